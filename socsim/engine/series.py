"""The keys of a dated series: figures over time, in a table as its publisher saved it."""

from typing import Annotated, Literal

import pydantic

from socsim.engine.origin import Origin
from socsim.engine.params import Label, MistakeError, Settings
from socsim.engine.reading import Reading

Period = Literal["day", "week", "week ending", "month", "quarter", "year"]
Several = Annotated[
    tuple[Label, ...],
    pydantic.BeforeValidator(lambda given: [given] if isinstance(given, str | int | float) else given),
]


class Series(Settings):
    """`date`, `value` and `period` are found from the table where it leaves no doubt."""

    origin: Origin = pydantic.Field(alias="from", description="A table's file. In Python, a frame will do too.")
    reading: Reading = pydantic.Field(Reading(), alias="read", description="Settles what the file leaves open.")
    date: Several = pydantic.Field((), description="A column of dates or steps, or several: [year, month, day].")
    value: Label | None = pydantic.Field(
        None, description="A column, or SQL over columns. An aggregate is taken over the rows of one date."
    )
    where: Label | None = pydantic.Field(None, description="Only rows that meet this condition.")
    period: Period | None = pydantic.Field(None, description="The time that one figure covers.")
    missing: Several = pydantic.Field((), description="Codes that stand for no figure.")
    scale: float = pydantic.Field(1.0, description="Multiplies each figure, as 0.01 does to percentages.")

    @pydantic.model_validator(mode="after")
    def _check_date(self) -> "Series":
        if len(self.date) > 3:
            raise MistakeError("give one column, or [year, month], [year, quarter] or [year, month, day].", "date")
        return self
