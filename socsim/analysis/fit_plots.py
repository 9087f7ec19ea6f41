"""Draws how a fitted model follows the observed series, before and after the hold-out."""

import math
from typing import Any

import polars as pl

from socsim.analysis.plots import COLOURS, Canvas, ticks, wrapped
from socsim.analysis.time_axis import label_time

MODEL, PERSISTENCE = COLOURS[:2]
MOST_LARGE_POINTS = 80


def draw_fit(canvas: Canvas, rows: pl.DataFrame) -> Any:
    """A panel for each series in rows of `fit_series`."""
    series = rows.partition_by("series", maintain_order=True)
    across = min(len(series), 2)
    down = math.ceil(len(series) / across)
    with canvas.panels((max(5.0 * across, 7.0), 3.0 * down + 1.0), down, across) as axes:
        for own, points in zip(axes, series, strict=False):
            _draw_series(own, points)
        for unused in axes[len(series) :]:
            unused.remove()
        lines, labels = axes[0].get_legend_handles_labels()
        if canvas.axes is None:
            axes[0].figure.legend(lines, labels, loc="outside lower center", ncols=len(labels))
        else:
            axes[0].legend(lines, labels)
    return axes[0] if len(series) == 1 else axes[: len(series)]


def _draw_series(axes: Any, rows: pl.DataFrame) -> None:
    time = "date" if rows["date"].is_not_null().any() else "step"
    moments, size = rows[time].to_numpy(), 3.5 if len(rows) <= MOST_LARGE_POINTS else 1.8
    observed, simulated, low, high, persistence = (
        rows[name].cast(pl.Float64).to_numpy() for name in ("observed", "simulated", "low", "high", "persistence")
    )
    axes.plot(moments, observed, "o", color="black", markersize=size, label="observed", zorder=3)
    axes.plot(moments, simulated, color=MODEL, linewidth=1.6, label="best fit")
    if rows["low"].is_not_null().any():
        axes.fill_between(moments, low, high, color=MODEL, alpha=0.18, linewidth=0, label="range of good fits")
    if (held_out := rows["held_out"].to_numpy()).any():
        axes.plot(moments, persistence, "--", marker="_", color=PERSISTENCE, linewidth=1.3, label="persistence")
        axes.axvspan(moments[held_out][0], moments[-1], color="0.94", zorder=0, label="held out")
    name, metric, stratum = rows.select("series", "metric", "stratum").row(0)
    title = name if stratum == "all" else f"{name} ({stratum})"
    axes.set(title=wrapped(title, 48), ylabel=wrapped(metric.replace("_", " "), 36, 2))
    axes.yaxis.set_major_formatter(ticks())
    label_time(axes, time, rows["date"].dt.year().drop_nulls().unique().to_list())
