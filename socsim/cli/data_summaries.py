"""What the commands say of a user's own tables and networks."""

from collections.abc import Mapping, Sequence
from typing import Any

from socsim.cli.tables import print_columns, say

MOST_ROWS_SHOWN = 60
MOST_EXAMPLE_LETTERS = 50

Rows = Sequence[Mapping[str, Any]]


def print_inputs(found: Mapping[str, Any]) -> None:
    """Each file as it was read, and what was then done to its rows."""
    for report in found["inputs"]:
        _print_file(report)
    if where := found["where"]:
        missing = f" It skips {where['skipped_as_missing']:,} because a value that it reads is missing."
        kept = f"\n`where` keeps {where['kept']:,} of {where['rows']:,} rows."
        say(kept + missing * bool(where["skipped_as_missing"]))
    if raking := found["raking"]:
        say(f"\nRaking moved weights by factors from {raking['least_factor']:.2f} to {raking['most_factor']:.2f}.")
        shares = ("target", "before", "after")
        rows = [(each["margin"], each["group"], *(f"{each[key]:.2%}" for key in shares)) for each in raking["groups"]]
        _print_some(("margin", "group", *shares), rows, (False, False, True, True, True))


def print_subgroups(subgroups: Rows) -> None:
    """Only people from a table have rows behind them."""
    if subgroups[0]["source_rows"] is None:
        return
    say("\nSubgroups. Copies of a row add no opinions, so a share is only as sure as its effective sample size.")
    sizes = ("people", "source_rows", "effective_size")
    rows = [(each["stratum"], *(f"{each[key]:,.0f}" for key in sizes)) for each in subgroups]
    _print_some(("", "people", "source rows", "effective size"), rows, (False, True, True, True))


def print_opinions(subgroups: Rows) -> None:
    """A reminder, where people are copies, of how few they really are."""
    everyone, least = subgroups[0], min(subgroups, key=lambda each: each["effective_size"] or 0)
    if everyone["source_rows"] in (None, everyone["people"]):
        return
    smallest = f" For {least['stratum']} it is {least['effective_size']:,.0f}." * (least is not everyone)
    rows = f"{everyone['source_rows']:,} rows, an effective sample size of {everyone['effective_size']:,.0f}"
    say(f"These people are copies of {rows}.{smallest}\n")


def _print_file(report: Mapping[str, Any]) -> None:
    size = f"{report['rows']:,} rows"
    if report["kind"] == "network":
        size = f"{report['nodes']:,} nodes and {report['rows']:,} {'directed ' * report['directed']}edges as listed"
    say(f"\nRead from {report['file']}: {size}")
    for note in report["notes"]:
        say(f"  {note}")
    rows = [(each["name"], _kind_of(each), _missing_in(each), _examples_of(each)) for each in report["columns"]]
    if rows:
        _print_some(("column", "type", "taken as missing", "for example"), rows, ())


def _kind_of(column: Mapping[str, Any]) -> str:
    count = column["categories"]
    return f"{count:,} categor{'y' if count == 1 else 'ies'}" if column["type"] == "category" else column["type"]


def _missing_in(column: Mapping[str, Any]) -> str:
    spellings = ", ".join(
        f"{count:,} {repr(text) if text else 'empty'}" for text, count in column["missing_as"].items()
    )
    return spellings or f"{column['missing']:,}" * bool(column["missing"])


def _examples_of(column: Mapping[str, Any]) -> str:
    text = "; ".join(column["examples"])
    return text if len(text) <= MOST_EXAMPLE_LETTERS else f"{text[: MOST_EXAMPLE_LETTERS - 3]}..."


def _print_some(heading: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[bool]) -> None:
    print_columns([heading, *rows[:MOST_ROWS_SHOWN]], right=right)
    if len(rows) > MOST_ROWS_SHOWN:
        say(f"  and {len(rows) - MOST_ROWS_SHOWN:,} more, which `check --json` lists")
