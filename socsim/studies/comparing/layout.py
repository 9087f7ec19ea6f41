"""Lays the rows of a comparison's runs out as arrays in which seeds line up, and gathers results into a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Layout:
    """Which run is which."""

    arms: Sequence[str]
    run_ids: Sequence[int]
    """By arm, and within an arm by seed."""

    def spread(self, rows: pl.DataFrame, keys: Sequence[str]) -> tuple[pl.DataFrame, dict[str, np.ndarray]]:
        """The distinct keys, and for each arm the rows' values by seed and by key. A gap is NaN."""
        cells = rows.select(keys).unique(maintain_order=True)
        runs = pl.DataFrame({"run_id": self.run_ids}, {"run_id": rows["run_id"].dtype}).with_row_index("run")
        placed = rows.join(cells.with_row_index("cell"), keys).join(runs, "run_id")
        values = np.full((runs.height, cells.height), np.nan)
        values[placed["run"].to_numpy(), placed["cell"].to_numpy()] = placed["value"].to_numpy()
        return cells, dict(zip(self.arms, np.split(values, len(self.arms)), strict=True))


def stacked(frames: Iterable[pl.DataFrame], schema: pl.Schema) -> pl.DataFrame:
    """One table with these columns, in which what is not a finite number is null."""
    number = pl.col(pl.Float64)
    tidied = (frame.with_columns(pl.when(number.is_finite()).then(number).name.keep()) for frame in frames)
    return pl.concat([schema.to_frame(), *(frame.select(schema.names()).cast(schema) for frame in tidied)])
