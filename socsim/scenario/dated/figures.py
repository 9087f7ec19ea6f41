"""Works out a series' `where` and `value` over the rows of its table."""

from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from socsim.engine.expressions import Expression
from socsim.errors import InputError, Place, suggest
from socsim.inputs.tables import ReadTable


class OverRows(Expression):
    """SQL over a table's columns, whatever the case of their names."""

    def inputs(self, table: ReadTable) -> pl.DataFrame:
        """The columns that it reads, as it spells them."""
        columns = [column_of(table, name, self.place).alias(name) for name in self.columns]
        return pl.DataFrame(columns or {"row": range(table.frame.height)})

    def of(self, rows: pl.DataFrame) -> pl.Series:
        """A result for each row, or one for them all."""
        try:
            return rows.select(self._parsed).to_series()
        except pl.exceptions.PolarsError as error:
            raise self._error(f"cannot be worked out: {str(error).strip().splitlines()[0].rstrip('.')}") from None

    def is_aggregate(self, rows: pl.DataFrame) -> bool:
        """Whether it makes one number of several rows."""
        return len(self.of(rows[[0, 0]])) == 1


def names_in(text: str | None) -> list[str]:
    """Whatever may be a column, before the table's headers are known."""
    if text is None:
        return []
    with suppress(InputError):
        return [text, *Expression(text).columns]
    return [text]


def column_of(table: ReadTable, name: str, place: Place) -> pl.Series:
    """With categories as plain text."""
    for column in table.frame:
        if column.name.lower() == name.lower():
            return column.cast(pl.String) if column.dtype == pl.Enum else column
    raise InputError(f"{table.title} has no column '{name}'. {suggest(name, table.headers)}", place)


def rows_meeting(condition: str | None, table: ReadTable, place: Place) -> pl.Series:
    """Their numbers."""
    if condition is None:
        return pl.int_range(table.frame.height, eager=True)
    where = OverRows(condition, place)
    meets = where.of(inputs := where.inputs(table))
    if meets.dtype != pl.Boolean or len(meets) != inputs.height:
        raise InputError(f"`{condition}` is not a condition on a row, such as region = 'North'.", place)
    if not meets.any():
        texts = [column.drop_nulls().unique(maintain_order=True) for column in inputs if column.dtype == pl.String]
        advice = f"'{texts[0].name}' has values such as {', '.join(texts[0].head(8))}." if texts else "Widen it."
        raise InputError(f"no row of {table.title} meets this condition. {advice}", place)
    return meets.arg_true()


def formula_for(value: str | None, table: ReadTable, others: Sequence[str], place: Place) -> OverRows:
    """A header is taken as it stands, even if it could be read as SQL. `others` hold dates or choose rows."""
    if value is None:
        taken = {name.lower() for name in others}
        numbers = [each.name for each in table.frame if each.dtype.is_numeric() and each.name.lower() not in taken]
        if len(numbers) != 1:
            known = ", ".join((numbers or list(table.headers))[:30])
            raise InputError(f"say which column of {table.title} holds the figures, with `value`: {known}.", place)
        value = numbers[0]
    if value.lower() in map(str.lower, table.headers):
        return OverRows('"' + value.replace('"', '""') + '"', place)
    try:
        formula = OverRows(value, place)
    except InputError:
        formula = None
    if formula is None or not (formula.columns or "(" in value):
        problem = f"'{value}' is no column of {table.title}, and no SQL over its columns."
        raise InputError(f"{problem} {suggest(value, table.headers)}", place)
    return formula


def as_numbers(results: pl.Series, formula: OverRows, table: ReadTable, rows: pl.Series) -> pl.Series:
    """With null for what is undefined. `rows` says where in the table each result is from."""
    if results.dtype == pl.String or results.dtype.is_temporal():
        numbers = results.cast(pl.String).cast(pl.Float64, strict=False)
        for position in (numbers.is_null() & results.is_not_null()).arg_true().head(1):
            problem = f"{table.where(rows[position])}: {formula.text} is '{results[position]}', which is no number."
            raise InputError(f"{problem} Correct it, or list it under `missing`.", formula.place)
    numbers = results.cast(pl.Float64)
    return pl.select(pl.when(numbers.is_finite()).then(numbers)).to_series()
