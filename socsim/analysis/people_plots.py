"""Draws people one by one, on a network or a grid, coloured by a column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from socsim.analysis import plots
from socsim.analysis.categories import Categories
from socsim.analysis.plots import COLOURS, NO_VALUE_COLOUR, Canvas, wrapped

MOST_ARROWS = 300
MOST_CELLS = 25_000_000
LEAST_SHARE_OF_CELLS = 0.1
"""Fewer people than this are easier to see as dots."""
MOST_DOTS_AS_SHAPES = 5_000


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
            return cls(scale.to_rgba(numbers, bytes=True), column.name, scale=scale)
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
            axes.figure.colorbar(self.scale, ax=axes, shrink=0.6, label=label, format=plots.plain_numbers())


def draw_network(canvas: Canvas, graph: Any, column: pl.Series | None, title: str, notes: Sequence[str]) -> Any:
    """`column` has a value for each node, in the graph's order. The same graph always gets the same layout."""
    import networkx as nx

    places, colouring = _layout(graph), Colouring.of(column, len(graph))
    degrees = np.array([degree for _, degree in graph.degree])
    sizes = np.clip(9000 / len(graph), 10, 90) * np.sqrt((degrees + 1) / (degrees.mean() + 1))
    ties = max(graph.number_of_edges(), 1)
    arrows = {"arrows": True, "arrowsize": 7, "node_size": sizes} if graph.is_directed() and ties <= MOST_ARROWS else {}
    notes = [*notes, "Larger dots have more ties.", *["Direction is not shown."] * (graph.is_directed() and not arrows)]
    with canvas.panels((7.0, 6.0)) as (axes,):
        look = {"edge_color": "0.4", "width": 0.6, "alpha": float(np.clip(12 / np.sqrt(ties), 0.05, 0.7))}
        nx.draw_networkx_edges(graph, places, ax=axes, **look, **{"arrows": False, **arrows})
        x, y = np.array([places[node] for node in graph]).T
        axes.scatter(x, y, sizes, colouring.colours / 255, edgecolors="white", linewidths=0.4, zorder=3)
        axes.set(title=wrapped(title, 60), aspect="equal")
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
            axes.scatter(x, y, size, colours, linewidths=0, alpha=0.85, rasterized=len(x) > MOST_DOTS_AS_SHAPES)
            axes.set_aspect("equal", adjustable="datalim")
        axes.set(title=wrapped(title, 60), xlabel="x", ylabel="y")
        colouring.explain(axes)
        canvas.caption(axes, notes)
    return axes


def _layout(graph: Any) -> dict[int, np.ndarray]:
    import networkx as nx

    return nx.spring_layout(graph.to_undirected(as_view=True), weight=None, seed=1, method="energy", iterations=100)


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
