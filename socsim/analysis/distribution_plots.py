"""Draws how one column is distributed over people: bars for categories, and a histogram for numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from socsim.analysis import plots
from socsim.analysis.categories import Categories
from socsim.analysis.plots import COLOURS, Canvas, wrapped

MOST_BARS = 30
MOST_BINS = 50
LEAST_SHARE_WRITTEN = 0.08


@dataclass(frozen=True)
class Split:
    """The subgroups that have anyone in them."""

    column: str
    groups: Categories
    effective_sizes: np.ndarray | None

    def labels(self) -> dict[int, str]:
        """By code."""
        sizes = self.effective_sizes
        return {
            code: plots.with_size(self.groups.labels[code], None if sizes is None else sizes[code])
            for code in np.flatnonzero(self.groups.counts()).tolist()
        }


def draw_distribution(
    canvas: Canvas,
    values: pl.Series,
    by: pl.Series | None,
    sources: np.ndarray | None,
    title: str,
    notes: Sequence[str],
) -> Any:
    """`sources` numbers the row of a table that each person was copied from."""
    if values.dtype.is_numeric() and not (is_known := values.is_finite().fill_null(False)).all():
        notes = [*notes, f"{(~is_known).sum():,} of {len(values):,} people have no value, and are left out."]
        by, sources = None if by is None else by.filter(is_known), None if sources is None else sources[is_known]
        values = values.filter(is_known)
    split = None
    if by is not None:
        groups = Categories.of(by, MOST_BARS)
        split = Split(by.name, groups, None if sources is None else groups.effective_sizes(sources))
        notes = [*["n is the effective sample size."] * (sources is not None), *notes]
    bars = None if values.dtype.is_numeric() else Categories.of(values, len(COLOURS) if split else MOST_BARS)
    rows = split.labels().values() if split else map(wrapped, bars.labels if bars else ())
    height = 1.8 + sum((0.25 if split else 0.08) + 0.15 * len(label.split("\n")) for label in rows)
    respondents = len(values) if sources is None else pl.Series(sources).n_unique()
    with canvas.panels((7.0, max(height, 3.0 if bars else 4.0))) as (axes,):
        if bars is None:
            _draw_numbers(axes, values, split, respondents)
            notes = [*notes, *["Each histogram is scaled to its own peak, and a line marks its mean."] * bool(split)]
        elif split is None:
            _draw_bars(axes, bars, values.name)
        else:
            _draw_stacks(axes, bars, values.name, split)
        axes.set_title(wrapped(title, 48))
        canvas.caption(axes, notes)
    return axes


def _draw_bars(axes: Any, bars: Categories, name: str) -> None:
    shares = bars.counts() / len(bars.codes)
    drawn = axes.barh(range(len(shares)), shares, 0.7, color=list(map(_plain, bars.colours)))
    axes.bar_label(drawn, [f"{share:.1%}" for share in shares], padding=3)
    axes.margins(x=0.12)
    _label_bars(axes, list(map(wrapped, bars.labels)), name, "share of people")


def _draw_stacks(axes: Any, bars: Categories, name: str, split: Split) -> None:
    labels, width = split.labels(), len(bars.labels)
    counts = np.bincount(split.groups.codes * width + bars.codes, minlength=len(split.groups.labels) * width)
    counts = counts.reshape(-1, width)[list(labels)]
    shares, handles = counts / counts.sum(axis=1, keepdims=True), []
    for own, ends, colour in zip(shares.T, shares.cumsum(axis=1).T, bars.colours, strict=True):
        handles.append(axes.barh(range(len(labels)), own, 0.7, ends - own, color=colour, edgecolor="white"))
        written = [f"{share:.0%}" * bool(share >= LEAST_SHARE_WRITTEN) for share in own]
        axes.bar_label(handles[-1], written, label_type="center", fontsize=8, color=_ink_on(colour))
    axes.set_xlim(0, 1)
    plots.legend_beside(axes, handles, list(map(wrapped, bars.labels)), name)
    _label_bars(axes, list(labels.values()), split.column, "share of the subgroup")


def _ink_on(colour: str) -> str:
    from matplotlib.colors import to_rgb

    return "black" if np.dot(to_rgb(colour), (0.3, 0.59, 0.11)) > 0.55 else "white"


def _label_bars(axes: Any, labels: Sequence[str], name: str, quantity: str) -> None:
    _label_rows(axes, labels, name)
    axes.set_xlabel(quantity)
    axes.xaxis.set_major_formatter(plots.ticks(percent=True))


def _label_rows(axes: Any, labels: Sequence[str], name: str) -> None:
    axes.set_yticks(range(len(labels)), labels, parse_math=False, usetex=False)
    axes.set(ylim=(len(labels) - 0.45, -0.55), ylabel=wrapped(name))
    axes.tick_params(axis="y", length=0)


def _draw_numbers(axes: Any, values: pl.Series, split: Split | None, respondents: int) -> None:
    """Copies of a respondent add no detail, so the bins follow the number of respondents."""
    from matplotlib import ticker

    numbers = values.cast(pl.Float64).to_numpy()
    are_whole, per_histogram = not (numbers % 1).any(), respondents / (len(split.labels()) if split else 1)
    edges = _edges(numbers, are_whole, min(math.ceil(math.sqrt(per_histogram)) + 5, MOST_BINS))
    if split is None:
        shares = np.histogram(numbers, edges)[0] / len(numbers)
        axes.bar(edges[:-1], shares, np.diff(edges), align="edge", color=COLOURS[0], edgecolor="white", linewidth=0.4)
        axes.set_ylabel("share of people")
        axes.yaxis.set_major_formatter(plots.ticks(percent=True))
    else:
        _draw_histogram_rows(axes, numbers, edges, split)
    axes.set_xlabel(wrapped(values.name, 60))
    axes.xaxis.set_major_locator(ticker.MaxNLocator(7, integer=are_whole, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(plots.ticks())


def _draw_histogram_rows(axes: Any, numbers: np.ndarray, edges: np.ndarray, split: Split) -> None:
    for row, code in enumerate(labels := split.labels()):
        own, floor = numbers[split.groups.codes == code], row + 0.4
        counts, colour = np.histogram(own, edges)[0], _plain(split.groups.colours[code])
        axes.stairs(floor - 0.8 * counts / counts.max(), edges, baseline=floor, fill=True, color=colour, alpha=0.8)
        axes.vlines(own.mean(), floor - 0.8, floor, color="black", linewidth=1.2)
    _label_rows(axes, list(labels.values()), split.column)


def _plain(colour: str) -> str:
    """Rows that have labels need one colour, and grey for those that are not a category."""
    return COLOURS[0] if colour in COLOURS else colour


def _edges(numbers: np.ndarray, are_whole: bool, bins: int) -> np.ndarray:
    """Each bin has equally many whole numbers in it, or some would stand out for having one more."""
    low, high = numbers.min(), numbers.max()
    if not are_whole:
        return np.linspace(low, high, bins + 1) if low < high else np.array([low - 0.5, high + 0.5])
    width = math.ceil((high - low + 1) / bins)
    return low - 0.5 + width * np.arange((high - low) // width + 2)
