"""Draws people one by one, on a network or a grid, coloured by a column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from socsim.analysis import plots
from socsim.analysis.categories import Categories
from socsim.analysis.layout import layout
from socsim.analysis.plots import COLOURS, NO_VALUE_COLOUR, Canvas, wrapped

MOST_ARROWS = 300
MOST_CELLS = 25_000_000
LEAST_SHARE_OF_CELLS = 0.1
"""Fewer people than this are easier to see as dots."""
MOST_SHAPES = 5_000
"""More dots or lines are drawn as pixels, or a PDF would be huge."""


@dataclass(frozen=True)
class Colouring:
    """Each person's colour, as four bytes, and what the colours stand for."""

    colours: np.ndarray
    name: str = ""
    categories: Categories | None = None
    scale: Any = None

    @classmethod
    def of(cls, column: pl.Series | None, people: int) -> "Colouring":
        """A few whole numbers are taken for codes, and other numbers get a scale."""
        from matplotlib import cm, colormaps, colors

        if column is None:
            return cls(_as_bytes(COLOURS[:1]).repeat(people, axis=0))
        if column.dtype.is_numeric() and ((column % 1 != 0).any() or column.drop_nulls().n_unique() > len(COLOURS)):
            numbers = np.ma.masked_invalid(column.cast(pl.Float64).to_numpy())
            scale = cm.ScalarMappable(colors.Normalize(), colormaps["viridis"].with_extremes(bad=NO_VALUE_COLOUR))
            name = column.name + " (grey for no value)" * np.ma.is_masked(numbers)
            return cls(scale.to_rgba(numbers, bytes=True), name, scale=scale)
        categories = Categories.of(column, len(COLOURS))
        return cls(_as_bytes(categories.colours)[categories.codes], column.name, categories)

    def explain(self, axes: Any) -> None:
        """Add a legend or a colour bar."""
        from matplotlib.patches import Patch

        if self.categories:
            patches = [Patch(color=colour) for colour in self.categories.colours]
            plots.legend_beside(axes, patches, list(map(wrapped, self.categories.labels)), self.name)
        elif self.scale:
            label = wrapped(self.name, 40)
            axes.figure.colorbar(self.scale, ax=axes, shrink=0.6, label=label, format=plots.ticks())


def draw_network(canvas: Canvas, graph: Any, column: pl.Series | None, title: str, notes: Sequence[str]) -> Any:
    """`column` has a value for each node, in the graph's order. The same graph always gets the same layout."""
    import networkx as nx

    ties = nx.to_scipy_sparse_array(graph, weight=None, dtype=float)
    ties = ties.maximum(ties.T)
    places, colouring, degrees = layout(ties), Colouring.of(column, len(graph)), ties.sum(axis=1)
    sizes = np.clip(25_000 / len(graph), 8, 100) * np.sqrt((degrees + 1) / (degrees.mean() + 1)).clip(0.5, 5)
    with canvas.panels((7.0, 6.0)) as (axes,):
        is_direction_lost = graph.is_directed() != _draw_ties(axes, graph, places, ties, sizes)
        notes = [*notes, "Larger dots have more ties.", *["Direction is not shown."] * is_direction_lost]
        axes.scatter(*places.T, sizes, colouring.colours / 255, edgecolors="white", linewidths=0.3, zorder=3)
        axes.set_title(wrapped(title, 60))
        axes.set_aspect("equal", adjustable="datalim")
        axes.set_axis_off()
        colouring.explain(axes)
        canvas.caption(axes, notes)
    return axes


def draw_grid(
    canvas: Canvas, x: np.ndarray, y: np.ndarray, column: pl.Series | None, title: str, notes: Sequence[str]
) -> Any:
    """Squares where people have a cell each and fill many of them, and otherwise dots."""
    colouring = Colouring.of(column, len(x))
    with canvas.panels((7.0, 6.0)) as (axes,):
        if (picture := _picture(x, y, colouring.colours)) is not None:
            extent = (x.min() - 0.5, x.max() + 0.5, y.min() - 0.5, y.max() + 0.5)
            axes.imshow(picture, origin="lower", extent=extent)
            notes = [*notes, *["White cells are empty."] * (len(x) < picture.size // 4)]
        else:
            size, colours = np.clip(20_000 / len(x), 0.5, 50), colouring.colours / 255
            axes.scatter(x, y, size, colours, linewidths=0, alpha=0.85, rasterized=len(x) > MOST_SHAPES)
            axes.set_aspect("equal", adjustable="datalim")
        axes.set(title=wrapped(title, 60), xlabel="x", ylabel="y")
        colouring.explain(axes)
        canvas.caption(axes, notes)
    return axes


def _draw_ties(axes: Any, graph: Any, places: np.ndarray, ties: Any, sizes: np.ndarray) -> bool:
    """Whether they were drawn as arrows."""
    import networkx as nx
    from matplotlib.collections import LineCollection

    count = graph.number_of_edges()
    colour = (0.45, 0.45, 0.45, float(np.clip(450 / (count + 1), 0.03, 0.7)))
    if graph.is_directed() and count <= MOST_ARROWS:
        arrows = {"edge_color": [colour], "width": 0.6, "arrowsize": 8, "node_size": sizes}
        nx.draw_networkx_edges(graph, dict(zip(graph, places, strict=True)), ax=axes, **arrows)
        return True
    lines = places[np.column_stack(sparse.triu(ties).nonzero())]
    drawn = LineCollection(
        list(lines), linewidths=0.6, colors=[colour], rasterized=count > MOST_SHAPES, in_layout=False
    )
    axes.add_collection(drawn, autolim=False)
    return False


def _picture(x: np.ndarray, y: np.ndarray, colours: np.ndarray) -> np.ndarray | None:
    width, height = np.ptp(x) + 1, np.ptp(y) + 1
    if (x % 1).any() or (y % 1).any() or width * height > min(MOST_CELLS, len(x) / LEAST_SHARE_OF_CELLS):
        return None
    picture = np.zeros((int(height), int(width), 4), np.uint8)
    picture[(y - y.min()).astype(int), (x - x.min()).astype(int)] = colours
    return picture if np.count_nonzero(picture[..., 3]) == len(x) else None


def _as_bytes(colours: Sequence[str]) -> np.ndarray:
    from matplotlib.colors import to_rgba_array

    return np.round(255 * to_rgba_array(colours)).astype(np.uint8)
