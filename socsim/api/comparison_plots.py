"""Takes from a comparison's file what each kind of figure needs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from socsim.analysis.effect_plots import draw_bands, draw_subgroups
from socsim.analysis.plots import Canvas
from socsim.errors import InputError, suggest

if TYPE_CHECKING:
    from socsim.api.comparing import Comparison

KINDS = ("effects", "levels", "subgroups")
MOST_PANELS = 6


def plot_comparison(study: "Comparison", wanted: list[str], kind: str | None, stratum: str | None, axes: Any) -> Any:
    """By default the figure has the declared outcomes, or else the first metrics that move."""
    facts = study._facts()
    design, declared = facts["design"], facts["scenario"].get("outcomes") or {}
    arms, seeds = [arm["name"] for arm in design["arms"]], len(design["seeds"])
    is_forecast = len(arms) == 1
    if (kind := kind or KINDS[is_forecast]) not in KINDS:
        raise InputError(f"there is no kind of plot '{kind}'. {suggest(kind, KINDS)}")
    if is_forecast and kind != "levels":
        raise InputError("this study has one arm, and so no effects. Give kind='levels'.")
    shown = "levels" if kind == "levels" else "effects"
    canvas = Canvas(f"{facts['name']}: {shown} from {seeds:,} seed{'s' * (seeds > 1)}", axes)
    if kind == "subgroups":
        if stratum is not None:
            raise InputError("`stratum` is for kind='effects' or 'levels'. This kind shows every subgroup.")
        return draw_subgroups(canvas, _chosen(study.effects, "effect", wanted, list(declared), axes), arms)
    rows, estimate = (study.levels, "mean") if kind == "levels" else (study.step_effects, "effect")
    if (stratum := stratum or "all") not in (strata := rows["stratum"].unique(maintain_order=True).to_list()):
        raise InputError(f"this comparison has no stratum '{stratum}'. {suggest(stratum, strata)}")
    rows = rows.filter(stratum=stratum).rename({"arm": "policy"}, strict=False)
    behind = {name: outcome["metric"] for name, outcome in declared.items() if outcome["metric"]}
    measured = set(rows["metric"])
    wanted = [name if name in measured else behind.get(name, name) for name in wanted]
    return draw_bands(canvas, _chosen(rows, estimate, wanted, list(behind.values()), axes), estimate, arms)


def _chosen(
    rows: pl.DataFrame, estimate: str, wanted: Sequence[str], usual: Sequence[str], axes: Any
) -> list[pl.DataFrame]:
    """The rows of each panel."""
    known = {name: own for (name,), own in rows.partition_by("metric", as_dict=True, maintain_order=True).items()}
    for name in wanted:
        if name not in known:
            raise InputError(f"this comparison has no '{name}' to draw in this kind of plot. {suggest(name, known)}")
    moving = [name for name, own in known.items() if (own[estimate] != 0).any()]
    by_default = [name for name in usual if name in known] or moving or list(known)
    if not (names := list(dict.fromkeys(wanted or by_default[:MOST_PANELS]))):
        raise InputError("this comparison has nothing to draw, since its world measures nothing.")
    if axes is not None and len(names) > 1:
        raise InputError(f"`ax` has room for one panel, and this figure has {len(names)}. Name one metric.")
    return [known[name] for name in names]
