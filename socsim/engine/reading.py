"""The `read` block, which settles what a table's file leaves open."""

from typing import Annotated, Any

import pydantic

from socsim.engine.params import Label, Settings
from socsim.inputs.tables import TableOptions
from socsim.inputs.tables.request import DateOrder, DecimalMark

SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}

Words = Annotated[
    tuple[Label, ...], pydantic.BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Reading(Settings):
    """Each key is found from the file where it is left out."""

    sheet: Label | None = pydantic.Field(default=None, description="A workbook's sheet, by name or by number from 1.")
    header: bool | int | None = pydantic.Field(
        default=None, description="The line of the columns' names, or false for none."
    )
    separator: str | None = pydantic.Field(
        default=None, description="One character, or tab, or space for runs of spaces."
    )
    decimal: DecimalMark | None = pydantic.Field(
        default=None, description="The decimal mark, for numbers such as 1.234."
    )
    encoding: str | None = pydantic.Field(default=None, description="Of the text, such as cp1251 or shift_jis.")
    dates: DateOrder | None = pydantic.Field(default=None, description="The order in dates such as 01/02/2024.")
    text: Words = pydantic.Field(default=(), description="Columns that stay text whatever they look like.")
    keep: Words = pydantic.Field(default=(), description="Words to take at face value, such as NA or Total.")

    @pydantic.field_validator("header", mode="before")
    @classmethod
    def _check_header(cls, given: Any) -> Any:
        if given is None or isinstance(given, bool) or (isinstance(given, int) and given >= 1):
            return given
        raise ValueError("expected the number of the header's line, counting from 1, or false if there is none.")

    @pydantic.field_validator("separator")
    @classmethod
    def _check_separator(cls, given: str | None) -> str | None:
        if given is None:
            return None
        separator = SEPARATORS.get(given.lower(), given)
        if len(separator) != 1 or not separator.isascii() or separator.isalnum() or separator in '"\r\n\0':
            raise ValueError('expected one punctuation mark in quotes, such as ";", or the word tab or space.')
        return separator

    @pydantic.field_validator("encoding")
    @classmethod
    def _check_encoding(cls, given: str | None) -> str | None:
        try:
            "text".encode(given or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(f"unknown encoding '{given}'. Give one such as utf-8, cp1251 or shift_jis.") from None
        return given

    def options(self) -> TableOptions:
        """As the reader takes them."""
        return TableOptions(**dict(self))
