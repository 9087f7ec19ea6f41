"""The metrics of `record.metrics`: SQL aggregates over people's columns, and arithmetic on them."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from socsim.engine.aggregates import FUNCTIONS, Aggregate
from socsim.engine.draws import Rows
from socsim.engine.expressions import QUOTED, Expression
from socsim.engine.people import People
from socsim.engine.subgroups import Metric, Subgroups
from socsim.errors import InputError

IN_QUOTES = re.compile(rf'{QUOTED}|"[^"]*"')
CALL = re.compile(rf"\b({'|'.join(FUNCTIONS)})\s*\(", re.IGNORECASE)
FILTER = re.compile(r"\s*filter\s*\(\s*where\b", re.IGNORECASE)
EXAMPLE = "sum(subsidy) filter (where choice = 'yes')"


class OwnMetric:
    """One entry. Each aggregate in it becomes a column with a row for each stratum, and the rest is SQL over those."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.place, self._text = name, ("record", "metrics", name), text
        Expression(text, self.place)  # Text that is not SQL is refused whole, before it is taken apart.
        self._aggregates: dict[str, Aggregate] = {}
        rest, done = "", 0
        for start, stop, aggregate in self._found():
            self._aggregates[column := f"aggregate {len(self._aggregates)}"] = aggregate
            rest, done = f'{rest}{text[done:start]}"{column}"', stop
        self._formula = self._read_formula(rest + text[done:])

    @property
    def expressions(self) -> list[Expression]:
        """What it reads of each person."""
        return [each for aggregate in self._aggregates.values() for each in aggregate.expressions]

    def check(self, people: People) -> None:
        """Refuse a misspelt label, which would count nobody in silence."""
        for problem in (stray for each in self.expressions for stray in each.stray_labels(people)):
            raise InputError(problem, self.place)

    def measure(self, people: People, subgroups: Subgroups, present: Rows) -> Metric:
        """Its value in each stratum. Null, and a division by zero, are undefined."""
        columns = {name: each.of(people, subgroups, present) for name, each in self._aggregates.items()}
        try:
            results = pl.DataFrame(columns, nan_to_null=True).with_columns(result=self._formula)["result"]
            values = results.cast(pl.Float64).to_numpy()
        except pl.exceptions.PolarsError as error:
            raise self._error(f"does not give a number: {str(error).strip().splitlines()[0].rstrip('.')}") from None
        return Metric(subgroups.strata, np.where(np.isfinite(values), values, np.nan))

    def _found(self) -> Iterator[tuple[int, int, Aggregate]]:
        """Each aggregate, with where it starts and stops."""
        text, stop = self._text, 0
        plain = IN_QUOTES.sub(lambda quoted: "?" * len(quoted[0]), text)
        while call := CALL.search(plain, stop):
            stop = self._closing(plain, call.end())
            argument, condition = text[call.end() : stop - 1].strip(), None
            if narrowed := FILTER.match(plain, stop):
                stop = self._closing(plain, narrowed.end())
                condition = text[narrowed.end() : stop - 1]
            if CALL.search(plain, call.end(), stop):
                raise self._error("has one aggregate inside another. Use a number or a column there")
            yield call.start(), stop, Aggregate(call[1].lower(), argument, condition, self.place)

    def _closing(self, plain: str, start: int) -> int:
        """The position just after the bracket that closes the one which is open at `start`."""
        depth = 1
        for position in range(start, len(plain)):
            depth += {"(": 1, ")": -1}.get(plain[position], 0)
            if not depth:
                return position + 1
        raise self._error("has a bracket that is never closed")

    def _read_formula(self, text: str) -> pl.Expr:
        try:
            formula = pl.sql_expr(text)
        except pl.exceptions.PolarsError:
            raise self._error(f"has more than aggregates and arithmetic on them. An example: {EXAMPLE}") from None
        loose = [name for name in formula.meta.root_names() if name not in self._aggregates]
        if loose or not self._aggregates:
            where = f"has '{loose[0]}' outside any aggregate" if loose else "is not an aggregate"
            advice = f"A metric is one number for many people, made with {', '.join(FUNCTIONS)}"
            raise self._error(f"{where}. {advice}. An example: {EXAMPLE}")
        return formula

    def _error(self, problem: str) -> InputError:
        return InputError(f"`{self._text}` {problem}.", self.place)
