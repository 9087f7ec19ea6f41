"""How well the model follows observed data: from a calibration's own tables, or from the record that it left."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from socsim.report.blocks import Aside, Block, Card, Code, Figure, Name, Part, Points, Section, Strong, Table, Text
from socsim.report.charts import Chart, Course, axis_for
from socsim.report.outcomes import capitalised, in_words
from socsim.report.record import Record
from socsim.report.wording import counted, is_number, left_out, number, setting
from socsim.scenario.calibration import is_in_use
from socsim.studies.comparing.arms import overlap

MOST_SERIES, MOST_VALUES = 8, 40
NOTHING_FITTED = (
    "Nothing was fitted to data with socsim, and the file records no test against any. The results show what follows "
    "from the assumptions under Methods, and are not evidence that those assumptions hold."
)
PERSISTENCE = "Persistence is the forecast that nothing changes: it carries the last fitted figure on."
Rows = Sequence[Mapping[str, Any]]


def fit(record: Record) -> Section:
    """For a scenario that may have been calibrated before."""
    result = record.scenario.calibration and record.scenario.calibration.result
    if not result:
        return Section("Fit to data", [Text(NOTHING_FITTED)])
    errors, values = _at_full_size([each.model_dump() for each in result.errors]), [*map(dict, result.fits)]
    lead = (
        f"{counted(len(values), 'value was', 'values were')} fitted to data from before {record.when(result.hold_out)}"
    )
    blocks: list[Block] = [Text(f"{lead}, on {result.agents:,} people. Later data were held out, to test the fit.")]
    blocks.append(Points(_verdicts(errors)))
    blocks += [Text(each, "warning") for each in departures(record)]
    if series := {
        name: pl.DataFrame(own.model_dump(), strict=False) for name, own in result.series.items() if own.step
    }:
        blocks.append(_figure(record, series, result.hold_out))
    blocks += [_errors(errors), _values(values), *(Text(each, "warning") for each in result.warnings[:MOST_SERIES])]
    return Section("Fit to data", [*blocks, Text(("The calibration's hash is ", Code(result.study), "."), "note")])


def departures(record: Record) -> list[str]:
    """The ways in which these runs are not those that an earlier calibration tested."""
    result = record.scenario.calibration and record.scenario.calibration.result
    if not result or record.kind == "calibrate":
        return []
    found = []
    if replaced := [
        each.key
        for each in result.fits
        if not is_in_use(record.facts["scenario"], each.key, each.value)
        or any(overlap(each.key, key) for key in record.varied)
    ]:
        found.append(f"Other values were used here for {setting(replaced)}, so the fit to data may not hold.")
    tested = max((each.agents or 0 for each in result.errors), default=0) or result.agents
    if others := sorted(set(record.runs["agents"]) - {tested}):
        found.append(
            f"The fit to data was tested on {tested:,} people, and may not hold for the {setting(others)} simulated "
            "here. The results are for that many, and are not scaled to the number whom the data describe."
        )
    return found


def calibration(record: Record) -> list[Section]:
    """The main points and the evidence, for the calibration's own file."""
    design, errors = record.design, _at_full_size(record.rows("FROM fit_errors ORDER BY rowid").to_dicts())
    values = record.rows(
        """SELECT key, value, low, high, start, min(value) OVER same AS least, max(value) OVER same AS most
        FROM fits WINDOW same AS (PARTITION BY key) QUALIFY fit = min(fit) OVER () ORDER BY rowid"""
    ).to_dicts()
    lead = (
        f"{counted(len(values), 'value was', 'values were')} fitted to data from before "
        f"{record.when(design['hold_out'])}, on {design['agents']:,} people. The best fit was then run on "
        f"{design['confirm_agents']:,} people with fresh seeds, and set against later data that it had not seen."
    )
    if {design["agents"], design["confirm_agents"]} != {design["people"]}:
        lead += f" Counts were scaled to the {design['people']:,} people whom the data describe."
    card = Card("The test on held-out data", [Points(_verdicts(errors)), Text(PERSISTENCE, "note")], "blue")
    rows = record.rows("FROM fit_series ORDER BY rowid").partition_by("series", maintain_order=True)
    figure = _figure(record, {own["series"][0]: own for own in rows}, design["hold_out"])
    return [
        Section("Main points", [Text(lead), card, _values(values)]),
        Section("Fit to data", [figure, _errors(errors)]),
    ]


def _at_full_size(errors: Rows) -> dict[str, dict[tuple[str, str], Mapping[str, Any]]]:
    """For each series, its rows by period and forecast."""
    agents = max((row["agents"] or 0 for row in errors), default=0)
    by_series: dict[str, dict[tuple[str, str], Mapping[str, Any]]] = {}
    for row in errors:
        if row["agents"] in (None, agents):
            by_series.setdefault(row["series"], {})[row["period"], row["forecast"]] = row
    return by_series


def _verdicts(errors: Mapping[str, Mapping[tuple[str, str], Any]]) -> list[tuple[str, ...]]:
    sentences: list[tuple[str, ...]] = []
    for name, scores in list(errors.items())[:MOST_SERIES]:
        model, plain = (scores.get(("held out", each), {}).get("rmse") for each in ("model", "persistence"))
        lead = ("For ", Name(in_words(name)))
        if not (is_number(model) and is_number(plain)):
            sentences.append((*lead, ", no error could be worked out on held-out data, so the fit is untested."))
            continue
        size = "smaller than" if model < plain else "larger than" if model > plain else "the same as"
        points = counted(scores["held out", "model"]["points"], "held-out figure")
        told = f", the model's error over {points} was {number(model)}, "
        sentences.append((*lead, told, Strong(f"{size} that of persistence"), f" ({number(plain)})."))
    return sentences


def _figure(record: Record, series: Mapping[str, pl.DataFrame], hold_out: int) -> Figure:
    charts = []
    for name, rows in list(series.items())[:MOST_SERIES]:
        plain = rows.drop("low", "high", strict=False)
        courses = [Course.of(rows, "simulated", "blue"), Course.of(plain, "observed", "ink", shape="dots")]
        courses += [Course.of(plain, "persistence", "red")] if "persistence" in rows.columns else []
        axes = record.time_axis(rows["step"]), axis_for(courses)
        charts.append(Chart(capitalised(in_words(name)), courses, *axes, shaded=hold_out, is_wide=len(series) < 3))
    legend = [("Observed", "ink", "dots"), ("Best fit", "blue", "line")]
    if any("persistence" in rows.columns for rows in series.values()):
        legend += [("Range of good fits", "blue", "band"), ("Persistence", "red", "line")]
    note = left_out(len(charts), len(series), "series", "")
    return Figure("The model against the data", charts, [*legend, ("Held out", "ink", "shade")], note=note)


def _errors(errors: Mapping[str, Mapping[tuple[str, str], Any]]) -> Table:
    def error(row: Mapping[str, Any] | None) -> Sequence[str]:
        return (number(row["rmse"]), Aside(f"mean absolute {number(row['mae'])}")) if row else ("no data",)

    kinds = (("fitted", "model"), ("held out", "model"), ("held out", "persistence"))
    rows = [[in_words(name), *(error(scores.get(kind)) for kind in kinds)] for name, scores in errors.items()]
    columns = ("Series", "Fitted period: model", "Held out: model", "Held out: persistence")
    note = f"{PERSISTENCE} {left_out(MOST_VALUES, len(rows), 'series', '')}"
    return Table(
        "Errors", columns, "tnnn", [Part(rows[:MOST_VALUES])], "Root mean squared, in each series' units", note
    )


def _values(values: Rows) -> Table:
    def row(own: Mapping[str, Any]) -> list[str]:
        good = f"{number(own['least'])} to {number(own['most'])}"
        before, bounds = setting(own["start"]), f"{setting(own['low'])} to {setting(own['high'])}"
        return [Code(own["key"]), before, Strong(number(own["value"])), good, bounds]

    note = "The range of good fits shows how loosely the data hold a value. It is not a confidence interval. "
    note += left_out(MOST_VALUES, len(values), "values", "")
    columns = ("Key", "Before", "Best fit", "Good fits", "Searched")
    return Table("Fitted values", columns, "tnnnn", [Part(list(map(row, values[:MOST_VALUES])))], note=note)
