"""What a table's rows are like, judged from rows that lie well beneath any title."""

from collections.abc import Collection
from itertools import pairwise

from socsim.inputs.tables.grid import Row, filled
from socsim.inputs.tables.looks import is_figure, is_period, is_word

ROWS_JUDGED = 50


class Shape:
    """The columns in use, and which of them hold figures."""

    def __init__(self, top: list[Row]) -> None:
        self._top = top
        rows = [row for row in top if any(row)]
        several = [row for row in rows if len(filled(row)) > 1]
        rows = several if len(several) > min(1, len(rows) / 2) else rows
        self.rows = rows[len(rows) // 2 :][:ROWS_JUDGED]
        self.columns = [column for column, cells in enumerate(zip(*self.rows, strict=True)) if any(cells)]
        self.figures = [column for column in self.columns if self._holds_figures(column)]

    def _holds_figures(self, column: int) -> bool:
        cells = filled([row[column] for row in self.rows])
        return sum(map(is_figure, cells)) >= max(1, sum(map(is_word, cells)))

    def is_full(self, row: Row) -> bool:
        """The first column often has no name, so it may be empty."""
        return all(row[column] for column in self.columns[1:] or self.columns)

    def is_wide(self, row: Row) -> bool:
        """Wider than a title."""
        return self.is_full(row) or sum(bool(row[column]) for column in self.columns) > len(self.columns) / 2

    def has_figures(self, row: Row) -> bool:
        """In the columns where they belong."""
        return any(is_figure(row[column]) for column in self.figures)

    def words_over_figures(self, row: Row, codes: Collection[str] = ()) -> Row:
        """Words in the columns of figures, but for answers such as "refused", which other rows have too."""
        others = [other for other in self._top if other != row and self.has_figures(other)]
        words = ((column, row[column]) for column in self.figures if is_word(row[column]))
        return [
            word
            for column, word in words
            if word.lower() not in codes and not any(other[column] == word for other in others)
        ]

    def names_periods(self, row: Row) -> bool:
        """Whether a row reads as `region, 2019, 2020`, or as `item, 1, 2, 3`, above figures of another kind."""
        cells = {column: row[column] for column in self.figures if row[column]}
        if not cells or len(cells) == len(self.columns):
            return False
        others = [other for other in self.rows if other is not row]
        if all(map(is_period, cells.values())):
            return not any(all(is_period(other[column]) for column in cells) for other in others[:3])
        numbers = [int(cell) for cell in cells.values() if cell.isdecimal() and len(cell) < 4]
        counts_up = len(numbers) == len(cells) and all(after == before + 1 for before, after in pairwise(numbers))
        return counts_up and len(numbers) >= (3 if row[self.columns[0]] else 2) and numbers[0] <= 1

    def recurs(self, row: Row) -> bool:
        """Whether half of a row's words turn up again, as answers and nodes do and the names of columns do not."""
        others = [other for other in self._top if other != row and any(other)]
        elsewhere = {cell for other in others for cell in other}
        words = [cell for cell in row if is_word(cell)]
        again = sum(word in elsewhere for word in words)
        if again == 1 and len(words) == 2 and not {other[0] for other in others} & {other[-1] for other in others}:
            # In `sex, married` one name is also an answer. Nodes would turn up at both ends, or be all different.
            lone = next(column for column, cell in enumerate(row) if is_word(cell) and cell not in elsewhere)
            return 2 * len({other[lone] for other in others}) > len(others)
        return bool(words) and again >= len(words) / 2
