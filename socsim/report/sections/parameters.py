"""Each parameter's value, and what it rests on."""

from dataclasses import dataclass
from typing import Any

from socsim.report.blocks import Aside, Block, Code, Part, Strong, Table, Text
from socsim.report.record import Record
from socsim.report.wording import left_out, number, setting
from socsim.scenario.calibration import is_in_use

MOST_PARAMETERS, MOST_LETTERS = 60, 260
NOTE = "Sources are those that the world declares, and those in the scenario's list of sources. "


@dataclass(frozen=True)
class Basis:
    """`mark` is Fitted, Varied or empty."""

    value: str
    mark: str
    source: str
    is_default: bool

    @property
    def is_unsourced(self) -> bool:
        """Whether the value is a bare assumption, as far as the file can tell."""
        return not (self.mark or self.source)


def bases(record: Record) -> dict[str, Basis]:
    """By the parameter's name."""
    found = {}
    for name, value in record.scenario.params.items():
        declared = record.description.parameters.get(name)
        is_default = declared is not None and declared.default == value
        mark, values = _marked(record, f"params.{name}")
        source = "" if mark else record.scenario.sources.get(name, declared.source if declared and is_default else "")
        found[name] = Basis(values or setting(value), mark, source, is_default)
    return found


def parameters(record: Record) -> Block:
    """Those that the scenario sets, and then those that it leaves as they are."""
    if not (found := bases(record)):
        return Text("The world has no parameters.")
    own = [name for name, basis in found.items() if basis.mark or not basis.is_default]
    shown = [*own, *(name for name in found if name not in own)][:MOST_PARAMETERS]
    parts = [
        Part(rows, heading)
        for heading, is_own in (("Set for this study", True), ("Left at the world's default", False))
        if (rows := [_row(record, name, found[name]) for name in shown if (name in own) == is_own])
    ]
    note = NOTE + left_out(len(shown), len(found), "parameters", "runs")
    subtitle = "Before any change by the timeline or a policy"
    return Table("Parameters", ("Parameter", "Value", "Unit", "Source"), "wttt", parts, subtitle, note)


def ensemble_values(record: Record) -> dict[str, list[Any]]:
    """For each key that a comparison's seeds take from the good fits, its values."""
    members = record.scenario.ensemble[: record.fits]
    keys = dict.fromkeys(key for member in members for key in member if key not in record.design["held"])
    return {key: [member[key] for member in members if key in member] for key in keys}


def values_of(factor: dict[str, Any]) -> str:
    """Of a key that is varied."""
    if "values" in factor:
        return setting(factor["values"])
    return f"{setting(factor['low'])} to {setting(factor['high'])}" + ", on a log scale" * bool(factor.get("log"))


def _marked(record: Record, key: str) -> tuple[str, str]:
    """The mark, and the values that stand in place of the scenario's one. A part of a parameter counts too."""

    def is_within(other: str) -> bool:
        return other == key or other.startswith(f"{key}.")

    if any(map(is_within, record.varied)):
        if record.kind == "calibrate":
            best = record.rows("SELECT value FROM fits WHERE key = ? ORDER BY fit LIMIT 1", key)["value"]
            return "Fitted", number(best[0]) if len(best) else "see the fitted values"
        return "Varied", values_of(record.varied[key]) if key in record.varied else ""
    result = record.scenario.calibration and record.scenario.calibration.result
    fits = [each for each in result.fits if is_within(each.key)] if result else []
    if any(map(is_within, ensemble := ensemble_values(record))):
        return "Fitted" if fits else "Varied", f"by seed: {setting(ensemble[key])}" if key in ensemble else ""
    return "Fitted" * any(is_in_use(record.facts["scenario"], each.key, each.value) for each in fits), ""


def _row(record: Record, name: str, basis: Basis) -> list[Any]:
    declared = record.description.parameters.get(name)
    meaning = [Aside(declared.description)] if declared and declared.description else []
    value = basis.value[:MOST_LETTERS] + "…" * (len(basis.value) > MOST_LETTERS)
    source = [Strong(basis.mark) if basis.mark else basis.source or Aside("None recorded")]
    if declared and declared.source and not basis.source:
        source.append(Aside(f"The default, {setting(declared.default)}, is from {declared.source}"))
    return [[Code(name), *meaning], value, declared.unit if declared else "", source]
