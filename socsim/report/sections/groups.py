"""A comparison's effects in each subgroup."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from socsim.report import groupings as subgroups
from socsim.report.blocks import Aside, Block, Dot, Name, Part, Points, Section, Strong, Table, Text, Words
from socsim.report.groupings import Group, Grouping
from socsim.report.outcomes import Quantity, capitalised, leading
from socsim.report.record import Arm, Record
from socsim.report.sections.effects import axis_of, estimate_in
from socsim.report.wording import Estimate, common_places, counted, left_out

TITLE = "Who gains and who loses"
MOST_ARMS, MOST_OUTCOMES = 4, 4
CAUTION = (
    "These groups were not declared as outcomes, and among many intervals about one in twenty misses by chance. "
    "Whether a rise is a gain is for the reader to judge."
)


@dataclass(frozen=True)
class Breakdown:
    """One outcome's rows of `effects`, by arm and stratum. A count is given for so many `heads`."""

    outcome: Quantity
    rows: Mapping[tuple[str, str], Mapping[str, Any]]
    heads: int | None = None

    @property
    def unit(self) -> str:
        """Of what is drawn."""
        unit = self.outcome.unit_of_effects
        return f"{unit * (unit != 'people')} {subgroups.per(self.heads)}".strip() if self.heads else unit

    def total(self, arm: Arm, group: Group) -> Estimate | None:
        """As the file has it."""
        return estimate_in(self.rows.get((arm.name, group.stratum)), self.outcome.scale)

    def comparable(self, arm: Arm, group: Group, grouping: Grouping) -> Estimate | None:
        """Per head for a count, so that a large group does not stand out for its size alone."""
        if self.heads is None:
            return self.total(arm, group)
        has_size = grouping.is_fixed and group.people
        return estimate_in(self.rows.get((arm.name, group.stratum)), self.heads / group.people) if has_size else None


def groups(record: Record) -> Section:
    """A table for each of the first few outcomes."""
    if not (found := subgroups.groupings(record)):
        return Section(TITLE, [Text("No subgroups were recorded. A scenario names them in record.by.")])
    arms, counts = record.arms[1 : MOST_ARMS + 1], subgroups.counts_among(record, found)
    every = [own for each in leading(record) if (own := _breakdown(record, each, found, each.metric in counts)).rows]
    if not every:
        return Section(TITLE, [Text("These outcomes are measured only for everyone together.")])
    note = subgroups.notes_on(record, found) + left_out(len(arms), len(record.arms) - 1, "arms", "effects")
    ranges = (_range(every[0], arm, found, record.contrast(arm)) for arm in arms)
    blocks: list[Block] = [Text(CAUTION), Points(list(filter(None, ranges)))]
    blocks += [_table(record, each, arms, found, note) for each in every[:MOST_OUTCOMES]]
    cut = left_out(MOST_OUTCOMES, len(every), "outcomes", "effects")
    return Section(TITLE, [*blocks, Text(cut, "note")], is_exploratory=True)


def _breakdown(record: Record, outcome: Quantity, found: Sequence[Grouping], is_count: bool) -> Breakdown:
    people = {group.stratum: group.people for grouping in found for group in grouping.groups}
    sql = "FROM effects WHERE metric = ? AND stratum IN (SELECT unnest(?)) ORDER BY rowid"
    rows = {(row["policy"], row["stratum"]): row for row in record.rows(sql, outcome.name, list(people)).to_dicts()}
    rates = [(row["effect"] or 0) / people[stratum] for (_, stratum), row in rows.items() if people[stratum]]
    return Breakdown(outcome, rows, subgroups.heads_for(rates) if is_count else None)


def _range(own: Breakdown, arm: Arm, found: Sequence[Grouping], name: str) -> list[str]:
    """Groups with few rows behind them are passed over, since they would mostly be the extremes."""
    effects = [
        (effect, f"{grouping.name}: {group.label}")
        for grouping in found
        for group in grouping.groups
        if not group.is_small and (effect := own.comparable(arm, group, grouping))
    ]
    if len(effects) < 2:
        return []
    others = sum(len(grouping.strata) for grouping in found) - len(effects)
    rest = f" This leaves out {counted(others, 'group')}, for a small size or no comparable figure." * bool(others)
    if all(effect.is_zero for effect, _ in effects):
        told = f", the effect on {own.outcome.label} is exactly zero in each of {len(effects)} groups.{rest}"
        return ["Under ", Name(name), told]
    (least, first), (most, last) = (pick(effects, key=lambda pair: pair[0].value) for pick in (min, max))
    places = common_places(effect for effect, _ in effects)
    lowest, highest = Strong(least.written(places)), Strong(most.written(places))
    words = ["Under ", Name(name), f", the estimated effect on {own.outcome.label} runs from "]
    words += [lowest, f" ({first}) to ", highest, f" {own.unit}".rstrip(), f" ({last})."]
    if is_clear := [not effect.spans_zero for effect, _ in effects if effect.ends]:
        words.append(f" The interval excludes zero in {sum(is_clear) or 'none'} of the {len(effects)} groups.")
    return [*words, rest]


def _table(record: Record, own: Breakdown, arms: Sequence[Arm], found: Sequence[Grouping], note: str) -> Table:
    listed = [(group, grouping) for grouping in found for group in grouping.groups]
    drawn = {arm.name: [own.comparable(arm, *each) for each in listed] for arm in arms}
    axis = axis_of([effect for column in drawn.values() for effect in column])

    def cell(arm: Arm, group: Group, grouping: Grouping) -> Dot | Words:
        effect, total = own.comparable(arm, group, grouping), own.total(arm, group)
        if total is None:
            return "unbounded" if own.rows.get((arm.name, group.stratum), {}).get("unbounded") else "undefined"
        if effect is None:
            return [f"{total.written()} in all", Aside(total.interval())]
        places = common_places(drawn[arm.name])
        caption = [Strong(effect.written(places)), f" ({effect.interval(places)})" * bool(effect.interval())]
        caption += [Aside(f"{total.written()} in all")] * bool(own.heads and not effect.is_zero)
        return Dot(axis, effect.value, effect.low, effect.high, arm.colour, caption)

    parts = [
        Part(
            [[group.label, group.size(), *(cell(arm, group, each) for arm in arms)] for group in each.groups],
            each.heading,
        )
        for each in found
    ]
    subtitle = ", ".join(filter(None, [f"Difference from {record.reference}", own.unit]))
    subtitle += ", with 95% intervals. The upright line is zero" if record.has_intervals else ""
    columns = ["Group", "People", *map(record.contrast, arms)]
    title = f"{capitalised(own.outcome.label)}: effects by subgroup"
    return Table(title, columns, "tn" + "c" * len(arms), parts, subtitle, note)
