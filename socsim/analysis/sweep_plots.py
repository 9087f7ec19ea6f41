"""Draws a sweep: how its outcomes respond to its keys, and their Sobol indices."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from socsim.analysis import plots
from socsim.analysis.plots import COLOURS, Canvas, wrapped

MOST_KEYS_ACROSS = 6
MOST_DOTS_AS_SHAPES = 2_000
BINS = 8
MEAN = {"marker": "o", "markersize": 4, "linewidth": 1.6}


def draw_responses(
    canvas: Canvas, frame: pl.DataFrame, factors: Mapping[str, Any], outcomes: Sequence[str], is_grid: bool
) -> Any:
    """A panel for each outcome and key, from a frame that has a row for each run and a column for each of those."""
    keys = list(factors)
    # Each outcome starts a row of its own, unless it has only one panel.
    across = min(len(keys), MOST_KEYS_ACROSS) if len(keys) > 1 else min(len(outcomes), 2)
    places = math.ceil(len(keys) / across) * across if len(keys) > 1 else 1
    down = math.ceil(places * len(outcomes) / across)
    # In a grid of two keys, a line for each value of the other shows how they interact.
    others = dict(zip(keys, keys[::-1], strict=True)) if is_grid and len(keys) == 2 else {}
    others = {key: other for key, other in others.items() if frame[other].n_unique() <= len(COLOURS)}
    with canvas.panels((max((3.2 + 1.3 * bool(others)) * across, 6.5), 2.4 * down + 1.1), down, across) as axes:
        used = []
        for row, outcome in enumerate(outcomes):
            for column, key in enumerate(keys):
                used.append(own := axes[row * places + column])
                lines = _draw_response(own, frame, key, outcome, factors[key], others.get(key), is_grid)
                own.set(xlabel=wrapped(key, 36), ylabel=wrapped(outcome, 26) if column % MOST_KEYS_ACROSS == 0 else "")
                own.yaxis.set_major_formatter(plots.ticks())
                if column:
                    own.sharey(used[-2])
                if key in others and row == 0:
                    plots.legend_beside(own, list(lines.values()), list(map(wrapped, lines)), others[key])
        for unused in (each for each in axes if each not in used):
            unused.remove()
        where = "at each value" if is_grid else "at each value, or over each eighth of a range"
        canvas.caption(used[0], [f"A pale dot is a run. Solid dots are means {where}."])
    return used[0] if len(used) == 1 else np.array(used)


def _draw_response(
    axes: Any, frame: pl.DataFrame, key: str, outcome: str, factor: Mapping[str, Any], other: str | None, is_grid: bool
) -> dict[str, Any]:
    is_number = frame[key].dtype.is_numeric()
    x = frame[key].to_numpy().astype(float) if is_number else _as_places(axes, frame[key])
    y, groups = frame[outcome].to_numpy(), x
    if is_number:
        _mark_numbers(axes, factor, frame[key].dtype.is_integer())
    if not is_grid and "low" in factor and len(np.unique(x)) > 2 * BINS:
        edges = (np.geomspace if factor["log"] else np.linspace)(factor["low"], factor["high"], BINS + 1)
        groups = np.digitize(x, edges[1:-1])
    lines = {}
    parts = frame[other].unique(maintain_order=True).to_list() if other else [None]
    for part, colour in zip(parts, COLOURS, strict=False):
        own = np.isfinite(y) & ((frame[other] == part).to_numpy() if other else True)
        faint = {"alpha": 0.3 if len(x) < 300 else 0.12, "rasterized": len(x) > MOST_DOTS_AS_SHAPES}
        axes.scatter(x[own], y[own], s=10, color=colour, linewidths=0, **faint)
        _, codes, counts = np.unique(groups[own], return_inverse=True, return_counts=True)
        means = (np.bincount(codes, each[own]) / counts for each in (x, y))
        (lines[_label(part)],) = axes.plot(*means, color=colour, linestyle="-" if is_number else "", **MEAN)
    return lines


def _mark_numbers(axes: Any, factor: Mapping[str, Any], are_whole: bool) -> None:
    from matplotlib import ticker

    if factor.get("log"):
        axes.set_xscale("log")
        axes.tick_params("x", which="minor", labelbottom=False)
        if (ratio := factor["high"] / factor["low"]) < 100:
            axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)) if ratio >= 5 else ticker.MaxNLocator(5))
    else:
        axes.locator_params("x", nbins=5, integer=are_whole)
    axes.xaxis.set_major_formatter(plots.ticks())


def _as_places(axes: Any, values: pl.Series) -> np.ndarray:
    labels = values.unique(maintain_order=True).to_list()
    width = max(40 // len(labels), 8)
    axes.set_xticks(range(len(labels)), [wrapped(_label(each), width, 4) for each in labels])
    axes.set_xlim(-0.5, len(labels) - 0.5)
    return values.replace_strict(labels, list(range(len(labels))), return_dtype=pl.Float64).to_numpy()


def _label(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)


def draw_sensitivity(canvas: Canvas, indices: pl.DataFrame) -> Any:
    """A panel for each outcome, from rows of the table `sensitivity`."""
    outcomes = indices.partition_by("outcome", maintain_order=True)
    across = min(len(outcomes), 2)
    down = math.ceil(len(outcomes) / across)
    with canvas.panels((max(5.0 * across, 7.5), (1.1 + 0.42 * outcomes[0].height) * down + 1), down, across) as axes:
        for own, rows in zip(axes, outcomes, strict=False):
            handles = _draw_indices(own, rows)
        plots.legend_beside(axes[across - 1], handles, ["alone", "with interactions"], None)
        canvas.caption(axes[0], ["First-order and total Sobol indices, with 95% intervals for the sample of points."])
        for unused in axes[len(outcomes) :]:
            unused.remove()
    return axes[0] if len(outcomes) == 1 else axes[: len(outcomes)]


def _draw_indices(axes: Any, rows: pl.DataFrame) -> list[Any]:
    places, handles = np.arange(rows.height), []
    for index, shift, marker, colour in zip(("first", "total"), (-0.15, 0.15), "os", COLOURS, strict=False):
        axes.hlines(places + shift, *(rows[f"{index}_{end}"].to_numpy() for end in ("low", "high")), color=colour)
        handles += axes.plot(rows[index].to_numpy(), places + shift, marker, color=colour, markersize=5)
    if rows["first"].is_null().all():
        axes.text(0.5, 0.5, "undefined", transform=axes.transAxes, ha="center", color="0.35")
    axes.axvline(0, color="0.8", linewidth=0.8, zorder=0)
    axes.update_datalim([(0, 0), (1, 0)])
    axes.autoscale_view()
    axes.set_yticks(places, [wrapped(key) for key in rows["key"]])
    axes.set(ylim=(rows.height - 0.5, -0.5), title=wrapped(rows["outcome"][0], 44), xlabel="share of the variance")
    axes.xaxis.set_major_formatter(plots.ticks(percent=True))
    return handles
