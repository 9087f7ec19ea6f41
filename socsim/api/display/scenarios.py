"""What `socsim.check` found, to be read."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from socsim.api.display.page import Page, Section

CASES = ("low", "likely", "high")
MOST_LABELS_SHOWN = 8


class CheckedScenario(dict[str, Any]):
    """A plain dictionary that shows itself as a summary."""

    def _repr_html_(self) -> str:
        return _page(self).html()

    def __repr__(self) -> str:
        return _page(self).text()


def subgroups_section(subgroups: Sequence[Mapping[str, Any]]) -> Section:
    """People who were made up from shares have no source rows."""
    if not any(each["source_rows"] for each in subgroups):
        rows = [(each["stratum"], each["people"]) for each in subgroups]
        return Section("Subgroups", (), ("subgroup", "people"), rows if len(rows) > 1 else ())
    return Section(
        "Subgroups",
        ["A result is as precise as its effective sample size allows, however many people are simulated."],
        ("subgroup", "people", "source rows", "effective size"),
        [(each["stratum"], each["people"], each["source_rows"], round(each["effective_size"])) for each in subgroups],
    )


def study_section(found: Mapping[str, Any]) -> Section:
    """What `compare` would run, with the hash to register."""
    arms, runs = len(found["arms"]), found["runs"]
    size = f"Runs: {runs:,} (arms: {arms:,}, seeds: {runs // arms:,})."
    cost = " The cost above is that of one run." * bool(found["llm"]["models"])
    return Section("As a comparison", [size + cost, f"Study hash, for pre-registration: {found['hash']}"])


def _page(found: Mapping[str, Any]) -> Page:
    policies = [(name, each["people"]) for name, each in found["policies"].items()]
    return Page(
        f"Scenario {found['name']}",
        [
            f"World {found['world']}, {found['agents']:,} people, {found['steps']:,} steps, "
            f"{found['edges']:,} ties, about {max(found['memory_bytes'] / 2**20, 1):,.0f} MiB.",
            f"Minds: {_some_counts(found['minds'])}.",
        ],
        found["warnings"],
        [
            *map(_input_section, found["inputs"]),
            _people_section(found),
            _raking_section(found["raking"]),
            subgroups_section(found["subgroups"]),
            Section("Policies", (), ("policy", "people matched at the start"), policies),
            *(Section(f"A prompt for '{name}'", quotation=text) for name, text in found["llm"]["prompts"].items()),
            _cost_section(found["llm"]),
            study_section(found),
        ],
    )


def _input_section(read: Mapping[str, Any]) -> Section:
    size = f"{read['rows']:,} rows"
    if read["kind"] == "network":
        size = f"{read['nodes']:,} nodes, {read['rows']:,} {'directed' if read['directed'] else 'undirected'} edges"
    rows = [
        (each["name"], each["type"], each["missing"], _taken_as_missing(each), "; ".join(each["examples"]))
        for each in read["columns"]
    ]
    columns = ("column", "type", "missing", "taken as missing", "examples")
    return Section(f"Read from {read['file']}", [f"{size}.", *read["notes"]], columns, rows)


def _taken_as_missing(column: Mapping[str, Any]) -> str:
    return _some_counts({f'"{text}"' if text else "empty": count for text, count in column["missing_as"].items()})


def _people_section(found: Mapping[str, Any]) -> Section:
    attributes, missing = found["attributes"], found["missing"]
    rows = [(name, missing.get(name, 0), _some_counts(attributes.get(name, {}))) for name in attributes | missing]
    return Section("People", list(_left_out(found)), ("attribute", "missing", "people"), rows)


def _left_out(found: Mapping[str, Any]) -> Iterator[str]:
    if where := found["where"]:
        skipped = f", and skipped {where['skipped_as_missing']:,} for a missing value"
        yield f"`where` kept {where['kept']:,} of {where['rows']:,} rows{skipped}."
    for layer, unmatched in found["unmatched"].items():
        if unmatched["nodes"] or unmatched["people"]:
            yield f"{layer}: {unmatched['nodes']:,} nodes have no person, and {unmatched['people']:,} people no node."


def _raking_section(fit: Mapping[str, Any] | None) -> Section:
    if not fit:
        return Section("Raking")
    sentence = (
        f"The largest gap left is {100 * fit['largest_gap']:.2f} percentage points. "
        f"Weights were multiplied by {fit['least_factor']:.2f} to {fit['most_factor']:.2f}."
    )
    rows = [
        (each["margin"], each["group"], *(round(100 * each[share], 1) for share in ("target", "before", "after")))
        for each in fit["groups"]
    ]
    return Section("Raking", [sentence], ("margin", "group", "target %", "before %", "after %"), rows)


def _cost_section(llm: Mapping[str, Any]) -> Section:
    if not llm["models"]:
        return Section("Cost", ["No model calls."])
    sentences = [
        f"{', '.join(llm['models'])}, from an empty cache. Yours lacks {llm['uncached']:,} of the likely calls."
    ]
    if llm["cost"] and llm["unpriced"]:
        sentences.append(f"The cost leaves out what has no price: {', '.join(llm['unpriced'])}.")
    rows = [(what, *(llm[what][case] for case in CASES)) for what in ("calls", "tokens", "cost") if llm[what]]
    return Section("Cost", sentences, ("", *CASES), rows)


def _some_counts(counts: Mapping[str, int]) -> str:
    shown = [f"{label}: {count:,}" for label, count in counts.items()]
    if len(shown) > MOST_LABELS_SHOWN:
        shown[MOST_LABELS_SHOWN:] = [f"and {len(shown) - MOST_LABELS_SHOWN:,} more"]
    return "; ".join(shown)
