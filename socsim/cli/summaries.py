"""What `list`, `check` and `run` tell their user."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from socsim.api.display.page import number
from socsim.api.display.scenarios import CASES, study_section
from socsim.cli.data_summaries import print_inputs, print_opinions, print_subgroups
from socsim.cli.next_steps import Invocation, nearby, next_steps
from socsim.cli.tables import print_columns, say

if TYPE_CHECKING:
    from socsim.api.results import Run

MOST_LABELS_SHOWN = 10
MOST_METRICS_SHOWN = 24


def print_json(found: Mapping[str, Any]) -> None:
    """One object, and nothing else, on standard output."""
    say(json.dumps(found, indent=2))


def print_warnings(warnings: Sequence[str]) -> None:
    """Warnings come last, where they are seen."""
    for warning in warnings:
        say(f"Warning: {warning}", to_errors=True)


def print_catalogue(found: Mapping[str, Mapping[str, str]]) -> None:
    """The bundled scenarios and worlds."""
    for heading, entries in found.items():
        say(heading.capitalize())
        print_columns(entries.items())
        say()
    say("Try: socsim run sir")


def print_check(found: Mapping[str, Any]) -> None:
    """A scenario's people, policies and cost."""
    say(f"{found['name']} is valid: world {found['world']}, {found['agents']:,} people, {found['steps']:,} steps.")
    say(f"They make {found['edges']:,} pairs in contact, and take about {found['memory_bytes'] / 2**20:,.0f} MiB.")
    print_inputs(found)
    say("\nPeople")
    names, missing = dict.fromkeys([*found["attributes"], *found["missing"]]), found["missing"]
    counts = [(name, _some_counts(found["attributes"].get(name, {}), missing.get(name, 0))) for name in names]
    print_columns([*counts, ("(minds)", _some_counts(found["minds"], 0))])
    print_subgroups(found["subgroups"])
    if found["policies"]:
        say("\nPolicies, and whom they match at the start")
        print_columns((name, f"matches {each['people']:,} people") for name, each in found["policies"].items())
    _print_forecast(found["llm"])
    say("\n".join(study_section(found).lines()))


def print_run(result: "Run", summary: Mapping[str, Any], invocation: Invocation) -> None:
    """The result in a few lines, and what to try next."""
    size = f"{summary['agents']:,} people, {summary['steps']:,} steps, {summary['seconds']:,.1f} s"
    say(f"\n{summary['name']} ({summary['policy']}, seed {summary['seed']}): {size}\n")
    _print_metrics(result, summary["final"])
    print_opinions(result.subgroups.to_dicts())
    parts = ", ".join(f"{part} {seconds:,.1f} s" for part, seconds in summary["timing"].items())
    facts = [*_model_lines(result, summary), ("Time", parts), ("Digest", summary["digest"])]
    print_columns([*facts, ("File", nearby(summary["file"])), ("Figure", nearby(summary["figure"]))], indent="")
    say("\nThis is one seed of a simulation, and no forecast. Try next:")
    for purpose, command in next_steps(result, summary, invocation):
        say(f"  # {purpose}\n  {command}")


def print_replay(found: Mapping[str, Any]) -> None:
    """Whether a replay matched."""
    if difference := found["first_difference"]:
        say(f"The replay does not match. It first differs in step {difference['step']}: {difference['what']}")
    elif found["stored_digest"] is None:
        say(f"The run is unfinished and has no digest. Its steps up to {found['steps_done']:,} match the replay.")
    else:
        say(f"The digest matches, after {found['steps_done']:,} steps: {found['digest']}")
    say(f"It used {found['llm']['cached']:,} answers from the file and sent no call, in {found['seconds']:,.1f} s.")


def print_interview(found: Mapping[str, Any]) -> None:
    """A person's answer, and what it was made from."""
    say(f"To {found['name']} (person {found['agent_id']}), at the end of step {found['step']}: {found['question']}")
    say(f'\n  "{found["answer"]}"\n')
    say(f"Written by {found['model']}. {found['caution']}")
    if not found["memories"]:
        say("\nThis person has no memories yet, so the answer rests on their identity alone.")
        return
    say("\nMemories used")
    for memory in found["memories"]:
        cites = f", from {', '.join(map(str, memory['cites']))}" if memory["cites"] else ""
        say(f"  {memory['memory_id']} (step {memory['step']}, {memory['kind']}{cites}): {memory['text']}")


def _print_forecast(llm: Mapping[str, Any]) -> None:
    for decision, prompt in llm["prompts"].items():
        say(f"\nA prompt for '{decision}'")
        say("\n".join(f"  | {line}".rstrip() for line in prompt.splitlines()))
    if not llm["models"]:
        say("\nCost: no model calls.")
        return
    say(f"\nCost of {', '.join(llm['models'])}, from an empty cache")
    rows = [(what, *(f"{llm[what][case]:,}" for case in CASES)) for what in ("calls", "tokens")]
    money = [("money", *(_money(llm["cost"][case]) for case in CASES))] if llm["cost"] else []
    print_columns([("", *CASES), *rows, *money], right=(False, True, True, True))
    if llm["cells"]:
        say(
            f"Likely is the {llm['cells']:,} cells of a rehearsal with the rule answering, "
            "and high is every possible cell."
        )
    if llm["individual_calls"]:
        say(
            f"Individuals make {llm['individual_calls']:,} of the likely calls, by a rehearsal with filler for their "
            "words. Low and high take half and twice that, and are not bounds."
        )
    if llm["cost"] and llm["unpriced"]:
        say(f"The money leaves out what has no price: {', '.join(llm['unpriced'])}.")
    at_most = "at most " * bool(llm["individual_calls"])
    say(f"The cache lacks {at_most}{llm['uncached']:,} of the likely calls. Retries are extra.")


def _print_metrics(result: "Run", final: Mapping[str, float | None]) -> None:
    peaks = dict(result.sql("SELECT metric, max(value) FROM metrics WHERE stratum = 'all' GROUP BY metric").rows())
    rows = [(name, _number(last), _number(peaks[name])) for name, last in final.items()]
    print_columns([("metric", "last", "highest"), *rows[:MOST_METRICS_SHOWN]], right=(False, True, True))
    say(f"  and {len(rows) - MOST_METRICS_SHOWN} more\n" if len(rows) > MOST_METRICS_SHOWN else "")


def _model_lines(result: "Run", summary: Mapping[str, Any]) -> list[tuple[str, str]]:
    models = result.sql("SELECT DISTINCT model FROM decisions WHERE model NOTNULL ORDER BY model")["model"]
    lines = [("Model", ", ".join(models) or "none was asked"), ("Calls", _spending(summary["llm"]))]
    return lines + [("In all", _spending(summary["llm_total"]))] * (summary["llm_total"] != summary["llm"])


def _spending(llm: Mapping[str, Any]) -> str:
    counts = f"{llm['calls']:,} sent, {llm['cached']:,} cached, {llm['failed']:,} failed, {llm['tokens']:,} tokens"
    return f"{counts}, costing {_money(llm['cost'])}" if llm["cost"] else counts


def _money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 0.1 else f"{amount:.5f}"


def _some_counts(counts: Mapping[str, int], missing: int) -> str:
    shown = [f"{label}: {count:,}" for label, count in counts.items()]
    if len(shown) > MOST_LABELS_SHOWN:
        shown[MOST_LABELS_SHOWN:] = [f"and {len(shown) - MOST_LABELS_SHOWN} more"]
    return "; ".join(shown + [f"(missing): {missing:,}"] * bool(missing))


def _number(value: float | None) -> str:
    return "undefined" if value is None else number(value)
