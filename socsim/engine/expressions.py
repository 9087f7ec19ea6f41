"""SQL expressions over people's columns, such as `income = 'low' and not vaccinated`."""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from socsim.engine.frames import as_series, as_values
from socsim.engine.grouping import cross, look_up
from socsim.engine.labelled import Labelled, Values, as_categories, has_missing, is_missing
from socsim.engine.people import People
from socsim.errors import InputError, Place, suggest

ROWS_AT_ONCE = 1 << 20
QUOTED = r"'(?:[^']|'')*'"
COMPARISON = re.compile(rf'\b(\w+)"?\s*(?:=|!=|<>|\s(?:not\s+)?in\s*\()((?:\s*{QUOTED}\s*,?)+)', re.IGNORECASE)
# SQL reserves these words, and surveys and worlds often have such a column.
KEYWORD_AS_NAME = re.compile(rf'{QUOTED}|"[^"]*"|\b(group|order)\b(?!\s+by\b)', re.IGNORECASE)
RANKING = re.compile(r"""\b(\w+)"?\s*(?:<=?|>=?|\sbetween)\s*'(?!\d{4}-\d\d)""", re.IGNORECASE)
HANDLES_NULL = re.compile(r"\b(null|coalesce|ifnull)\b", re.IGNORECASE)
FUNCTION_CALL = re.compile(r"\b(?!(?:in|and|or|not|when|then|else)\b)\w+\s*\(", re.IGNORECASE)


class Expression:
    """An expression from a scenario, which knows where it was written."""

    def __init__(self, text: str, place: Place = ()) -> None:
        self.text, self.place = text, place
        try:
            self._parsed = pl.sql_expr(
                KEYWORD_AS_NAME.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], text)
            )
        except pl.exceptions.PolarsError as error:
            raise self._error(f"cannot be read as SQL ({_first_line(error)}). An example: income = 'low'") from None
        self.columns = list(dict.fromkeys(self._parsed.meta.root_names()))
        # A function may look at everyone, as in `wealth > avg(wealth)`, so it has to be given everyone at once.
        self._by_row = not FUNCTION_CALL.search(text)

    def mask(self, people: People) -> np.ndarray:
        """Who meets the condition. Null counts as false."""
        results, positions = self._evaluate(people)
        if results.dtype not in (pl.Boolean, pl.Null):
            raise self._error("is not a condition. Compare it with something, as in income = 'low'")
        return _spread(results.cast(pl.Boolean).fill_null(False).to_numpy(), positions)

    def undecided(self, people: People) -> int:
        """How many people are skipped because a value that the condition reads is missing."""
        if not self._reads_missing(people):
            return 0
        results, positions = self._evaluate(people)
        return int(np.count_nonzero(_spread(results.is_null().to_numpy(), positions)))

    def values(self, people: People) -> Values:
        """The result for each person, as a new column. What is made from a missing value is missing."""
        results, positions = self._evaluate(people)
        if not (results.dtype in (pl.Boolean, pl.String) or results.dtype.is_numeric()):
            raise self._error("must give a number, text, or true and false")
        if results.null_count() and positions is not None:  # Some combinations of categories hold nobody.
            is_used = np.bincount(positions, minlength=len(results)) > 0
            results, positions = results.filter(is_used), look_up(np.cumsum(is_used) - 1, positions)
        if results.null_count() and not self._reads_missing(people):
            if results.dtype != pl.Boolean:
                raise self._error("gives no value for some people. Add an `else` to the case, or use coalesce")
            results = results.fill_null(False)
        values = as_values(results)
        if isinstance(values, Labelled):
            return Labelled(_spread(values.codes, positions), values.labels)
        return _spread(values, positions)

    def filled_in(self, people: People) -> int:
        """How many people get a value although one that it reads is missing, where the text does not ask for that."""
        if HANDLES_NULL.search(self.text) or not self._reads_missing(people):
            return 0
        results, positions = self._evaluate(people)
        if results.dtype == pl.Boolean and not re.search(r"\bcase\b", self.text, re.IGNORECASE):
            return 0  # In `a or b`, either may settle it.
        lacking = np.any([is_missing(self._column(people, name)) for name in self.columns], axis=0)
        return int(np.count_nonzero(lacking & _spread(results.is_not_null().to_numpy(), positions)))

    def _reads_missing(self, people: People) -> bool:
        return any(has_missing(self._column(people, name)) for name in self.columns)

    def stray_labels(self, people: People) -> list[str]:
        """A sentence for each label that a column is compared with and does not have, or is ranked against."""
        ranked = [name for name in RANKING.findall(self.text) if isinstance(people.columns.get(name), Labelled)]
        return [
            f"`{self.text}` ranks the labels of {name} by the alphabet. List those that you mean: {name} in ('a', 'b')."
            for name in ranked
        ] + [
            f"`{self.text}` names '{label}', which is not a value of {name}. {suggest(label, people[name].labels)}"
            for name, label in self._labels_compared()
            if isinstance(people.columns.get(name), Labelled) and label not in people[name].labels
        ]

    def _labels_compared(self) -> list[tuple[str, str]]:
        return [
            (name, quoted[1:-1].replace("''", "'"))
            for name, labels in COMPARISON.findall(self.text)
            if name in self.columns
            for quoted in re.findall(QUOTED, labels)
        ]

    def _evaluate(self, people: People) -> tuple[pl.Series, np.ndarray | None]:
        """Results, and for each person the position of theirs where people share them."""
        columns = {name: self._column(people, name) for name in self.columns}
        for name, _ in self._labels_compared():
            if name in people.stated_values:  # So that both zone = 1 and zone = '1' can be written.
                columns[name] = people.categories(name)
        if not self._by_row:
            return self._select(columns, people.size), None
        if all(isinstance(column, Labelled) or column.dtype == bool for column in columns.values()):
            # Millions of people have only a few combinations of categories between them.
            categories = [as_categories(column) for column in columns.values()]
            groups = cross(categories, people.size)
            examples = {
                name: Labelled(codes, column.labels) if isinstance(column, Labelled) else codes.astype(bool)
                for (name, column), codes in zip(columns.items(), groups.members.T, strict=True)
            }
            return self._select(examples, len(groups)), groups.codes
        parts = []
        for start in range(0, people.size, ROWS_AT_ONCE):
            stop = min(start + ROWS_AT_ONCE, people.size)
            parts.append(self._select({name: column[start:stop] for name, column in columns.items()}, stop - start))
        return pl.concat(parts), None

    def _column(self, people: People, name: str) -> Values:
        if name == "agent_id":
            return np.arange(people.size)
        if name not in people:
            problem = f"names '{name}', and there is no such column. {suggest(name, [*people, 'agent_id'])}"
            raise self._error(f"{problem}{people.advice} Text goes in single quotes, as in income = 'low'")
        return people[name]

    def _select(self, columns: Mapping[str, Values], rows: int) -> pl.Series:
        frame = pl.DataFrame({name: as_series(column) for name, column in columns.items()})
        try:
            results = frame.select(self._parsed).to_series()
        except pl.exceptions.PolarsError as error:
            raise self._error(f"cannot be worked out: {_first_line(error)}{_texts_in(frame)}") from None
        if len(results) not in (1, rows):
            raise self._error("does not give one value for each person")
        return results if len(results) == rows else results.new_from_index(0, rows)

    def _error(self, problem: str) -> InputError:
        return InputError(f"the expression `{self.text}` {problem}.", self.place)


def _texts_in(frame: pl.DataFrame) -> str:
    """Most often, a column that was taken for numbers has a word in it."""
    for column in frame:
        if column.dtype == pl.String and len(texts := column.drop_nulls()):
            words = texts.filter(texts.cast(pl.Float64, strict=False).is_null())
            example = (words if len(words) else texts)[0]
            advice = f"Compare it with text in quotes, as in {column.name} = '{example}'"
            return f". '{column.name}' holds text. {advice}, or if it is numbers, list its words in population.missing"
    return ""


def _spread(results: np.ndarray, positions: np.ndarray | None) -> np.ndarray:
    return np.array(results) if positions is None else look_up(np.array(results), positions)


def _first_line(error: Exception) -> str:
    return str(error).strip().splitlines()[0].rstrip(".")
