"""A comparison's main points, as sentences that are computed from its numbers and never judge them."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from socsim.report.blocks import Block, Card, Name, Points, Section, Strong, Text
from socsim.report.outcomes import UNDECLARED, Quantity, capitalised, definitions, leading, quantities
from socsim.report.policies import arm_in_words
from socsim.report.record import MOST_ARMS, Arm, Record
from socsim.report.wording import Estimate, joined, left_out


def findings(record: Record) -> Section:
    """A card for each arm."""
    rows = record.rows("FROM effects WHERE stratum = 'all' ORDER BY rowid")
    (against, *arms), shown, seeds = record.arms, leading(record), len(record.design["seeds"])
    lead = ["Each arm is set against ", Name(against.name) if record.has_one_reference else "another"]
    lead.append(
        ", with the same simulated people and the same luck" + " as far as its keys allow" * bool(record.varied)
    )
    blocks: list[Block] = []
    if seeds > 1:
        lead.append(f", on {seeds:,} seeds. These are results of a model. Their intervals allow for chance")
        lead.append(f" and for the spread among {record.fits:,} sets of parameter values" * (record.fits > 1))
        blocks.append(Text([*lead, ", but not for errors in the model."]))
    else:
        blocks.append(Text([*lead, ". These are results of a model."]))
        blocks.append(
            Text("Only one seed was run, so there are no intervals, and any difference may be chance.", "warning")
        )
    blocks += [UNDECLARED] * (not record.scenario.outcomes)
    if own := arm_in_words(record, against):
        blocks.append(Text([Strong(f"{against.name}. "), *joined(own, " ")]))
    blocks += [_card(record, arm, shown, rows.filter(policy=arm.name)) for arm in arms[:MOST_ARMS]]
    cut = "Figures are rounded, so they may not add up. " + left_out(MOST_ARMS, len(arms), "arms", "effects")
    cut += left_out(len(shown), len(record.scenario.outcomes), "outcomes", "effects")
    return Section("Main points", [*blocks, definitions(shown), Text(cut, "note")])


def _card(record: Record, arm: Arm, shown: list[Quantity], rows: pl.DataFrame) -> Card:
    by_name, seeds = {row["metric"]: row for row in rows.iter_rows(named=True)}, len(record.design["seeds"])
    sentences = [
        sentence(each, by_name.get(each.name), seeds) + _falling_divisor(record, each, by_name) for each in shown
    ]
    what = joined(arm_in_words(record, arm), " ") or ["It adds nothing to the timeline."]
    lead = ("Had we done this instead of ", Name(arm.against), ":")
    return Card(arm.name, [Text(what, "what"), Text(lead, "lead"), Points(sentences)], arm.colour)


def _falling_divisor(record: Record, outcome: Quantity, rows: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """A cost for each extra adopter would otherwise read as a price, where the policy loses adopters."""
    own, below = rows.get(outcome.name), rows.get(outcome.divisor or "")
    if not (own and below) or own["unbounded"] or (below["effect"] or 0) >= 0:
        return []
    label = next(each.label for each in quantities(record) if each.name == outcome.divisor)
    return [" It is divided by ", Strong("a fall"), f" in {label}, not a rise."]


def sentence(outcome: Quantity, row: Mapping[str, Any] | None, seeds: int) -> list[str]:
    """For a row of `effects`, in a study of so many seeds."""
    name = capitalised(outcome.label)
    if row and row["unbounded"]:
        why = ": the effect that it is divided by cannot be told from zero, so no figure can be relied on."
        return [f"{name} is ", Strong("unbounded"), why]
    if row is None or (effect := Estimate.of(row, outcome.scale)) is None:
        return [f"{name} could not be worked out: no seed gave a value in both arms."]
    fewer = f" This rests on {row['seeds']:,} of the {seeds:,} seeds." * (row["seeds"] < seeds)
    if outcome.metric is None:
        value = outcome.with_unit(effect.written(signed=False))
        return [f"{name} would have been ", Strong(value), f"{_interval(effect)}.{fewer}"]
    places = None if effect.is_zero else effect.places
    before, after = (outcome.level(row[column], places) for column in ("level_against", "level"))
    if effect.is_zero:
        return [f"{name} would have been ", Strong("exactly the same"), f", at {after}.{fewer}"]
    if effect.spans_zero:
        ends = outcome.with_unit(effect.interval(), is_effect=True)
        why = f" in {outcome.label}: the 95% interval includes zero ({ends})."
        estimate = (
            f" The estimate is {outcome.with_unit(effect.written(), is_effect=True)}, from {before} to {after}.{fewer}"
        )
        return ["There is ", Strong("no clear difference"), why, estimate]
    size, direction = effect.size(), "higher" if effect.value > 0 else "lower"
    change = Strong(f"{direction} by {outcome.with_unit(size.written(signed=False), is_effect=True)}")
    return [f"{name} would have been ", change, f"{_interval(size)}, from {before} to {after}.{fewer}"]


def _interval(effect: Estimate) -> str:
    if effect.ends and effect.low == effect.high:
        return " (the same on every seed)"
    return f" (95% interval {effect.interval(signed=False)})" if effect.ends else ""
