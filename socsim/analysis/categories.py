"""A column as the few categories that a figure can tell apart."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from socsim.analysis.plots import NO_VALUE, NO_VALUE_COLOUR, OTHERS_COLOUR, colours_for


@dataclass(frozen=True)
class Categories:
    """Each row's position in the labels. The rarest may be merged, and rows with no value come last."""

    codes: np.ndarray
    labels: list[str]
    colours: list[str]

    @classmethod
    def of(cls, column: pl.Series, most: int) -> "Categories":
        """Labels that nobody has now keep their place, so that a colour means the same in every step."""
        if isinstance(column.dtype, pl.Enum) and len(column.dtype.categories) <= most:
            named, others = column.dtype.categories.cast(column.dtype), 0
        elif column.dtype == pl.Boolean:
            named, others = pl.Series([False, True]), 0
        else:
            counts = column.drop_nulls().alias("label").value_counts().sort("count", "label", descending=[True, False])
            kept = most if counts.height <= most else most - 1
            named, others = counts["label"].head(kept).sort(), max(counts.height - kept, 0)
        labels = [f"{label:.10g}" if isinstance(label, float) else str(label) for label in named.to_list()]
        labels = [label.lower() for label in labels] if column.dtype == pl.Boolean else labels
        colours = colours_for(labels)
        positions = pl.DataFrame({"label": named}).with_row_index("code")
        found = column.to_frame("label").join(positions, "label", how="left", maintain_order="left")["code"]
        codes = found.fill_null(len(labels)).to_numpy().astype(np.int64)
        if others:
            labels, colours = [*labels, f"{others:,} others"], [*colours, OTHERS_COLOUR]
        if column.null_count():
            codes[column.is_null().to_numpy()] = len(labels)
            labels, colours = [*labels, NO_VALUE], [*colours, NO_VALUE_COLOUR]
        return cls(codes, labels, colours)

    def counts(self) -> np.ndarray:
        """The rows in each."""
        return np.bincount(self.codes, minlength=len(self.labels))

    def effective_sizes(self, sources: np.ndarray) -> np.ndarray:
        """Kish's, where each row is a copy of the one that `sources` numbers."""
        copies = pl.DataFrame({"code": self.codes, "source": sources}).group_by("code", "source").len()
        squares = np.bincount(copies["code"], copies["len"].to_numpy().astype(float) ** 2, len(self.labels))
        return self.counts().astype(float) ** 2 / np.maximum(squares, 1)
