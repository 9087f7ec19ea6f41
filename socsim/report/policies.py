"""Says what a policy or an event does, from its entries."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

from socsim.engine.origin import title_of
from socsim.engine.policies import Action, Event
from socsim.report.blocks import Code, Name
from socsim.report.record import Arm, Record
from socsim.report.wording import counted, day, is_number, joined, setting

MOST_ENTRIES, MOST_SETTINGS, MOST_MARKS = 6, 8, 30


def arm_in_words(record: Record, arm: Arm) -> list[list[str]]:
    """A sentence for each of its policy's entries, and one for the keys that it varies."""
    record = record.under(arm)
    actions = record.scenario.arms.get(arm.policy, ())
    sentences = [_action(record, action) for action in actions[:MOST_ENTRIES]]
    if len(actions) > MOST_ENTRIES:
        sentences.append([f"It has {counted(len(actions) - MOST_ENTRIES, 'further entry', 'further entries')}."])
    if arm.varied:
        varied = [(Code(key), " at ", _value(record, key, value)) for key, value in arm.varied.items()]
        sentences.append(["It is run with ", *joined(varied[:MOST_SETTINGS], ", "), "."])
    return sentences


def event_in_words(record: Record, event: Event) -> list[str]:
    """When, for whom and what."""
    changes: list[tuple[str, ...]] = []
    changes += [("sets ", Code(name), " to ", _value(record, name, value)) for name, value in event.set.items()]
    changes += [
        ("makes ", Code(name), " follow the series in ", Name(title_of(series.origin)))
        for name, series in event.follow.items()
    ]
    changes[MOST_SETTINGS:] = [("makes further changes",)] * (len(changes) > MOST_SETTINGS)
    what = joined([*filter(None, [joined(changes[:-1], ", ")]), changes[-1]], " and ")
    return [*_time(record, event), ", it ", *what, *_people(event), ".", *_lasting(record, event)]


def change_steps(record: Record, arm: Arm) -> list[int]:
    """Those in which the timeline or the policy began or ended a change, in the arm's first run."""
    sql = "SELECT DISTINCT step FROM events WHERE run_id = ? AND kind IN ('change', 'change ended') AND step > 1"
    steps = record.rows(f"{sql} ORDER BY step", record.runs.filter(arm=arm.name)["run_id"].min())["step"].to_list()
    return steps if len(steps) <= MOST_MARKS else []


def _action(record: Record, action: Action) -> list[str]:
    if action.drop is not None:
        return ["The event ", Name(action.drop), " does not happen."]
    if action.move is None:
        return event_in_words(record, action)
    words = ["The event ", Name(action.move), f" begins {_on(record, action.at)}"]
    if event := record.scenario.timeline.get(action.move):
        shift, calendar = record.step_of(action.at) - record.step_of(event.at), record.scenario.calendar
        steps = counted(abs(shift), calendar.step if calendar else "step")
        words.append(f", {steps} {'earlier' if shift < 0 else 'later'}" if shift else ", as it would anyway")
    return [*words, "." if action.until is None else f", and ends just before {_moment(record, action.until)}."]


def _time(record: Record, event: Event) -> Iterator[str]:
    if event.when is not None:
        yield from ("From the step after ", Code(event.when), " holds")
        yield f" (no earlier than {_moment(record, event.at)})" * (record.step_of(event.at) > 1)
    else:
        yield f"From {_moment(record, event.at)}"
    if event.lasts is not None:
        yield f" for {'at least ' * (event.stop_when is not None)}{counted(event.lasts, 'step')}"
    if event.stop_when is not None:
        yield from (" until ", Code(event.stop_when), " holds")
    if event.until is not None:
        has_other_end = event.lasts is not None or event.stop_when is not None
        yield f"{', and at most' * has_other_end} until just before {_moment(record, event.until)}"


def _lasting(record: Record, event: Event) -> list[str]:
    """Only parameters and the message go back at its end, which a reader would not guess."""
    undone = {*record.scenario.params, "message"}
    columns = [[Code(name)] for name in event.set if name not in undone][:MOST_SETTINGS]
    has_end = any(end is not None for end in (event.until, event.lasts, event.stop_when))
    return [" Its end does not undo the change to ", *joined(columns, " or "), "."] if columns and has_end else []


def _people(event: Event) -> Iterator[str]:
    if event.share is not None or event.where is not None:
        yield (
            ", for "
            + ("" if event.share is None else f"a random {setting(round(100 * event.share, 6))}% of ")
            + "people"
        )
    if event.where is not None:
        yield from (" marked " if event.where.isidentifier() else " with ", Code(event.where))


def _moment(record: Record, moment: int | dt.date) -> str:
    return day(moment) if isinstance(moment, dt.date) else record.when(moment)


def _on(record: Record, moment: int | dt.date) -> str:
    words = _moment(record, moment)
    return f"{'at' if words.startswith('step') else 'on'} {words}"


def _value(record: Record, name: str, value: Any) -> str:
    if isinstance(value, str):
        return f"“{value}”"
    parameter = record.description.parameters.get(name.removeprefix("params."))
    has_unit = parameter and parameter.unit and parameter.unit != "share" and is_number(value)
    return f"{setting(value)} ({parameter.unit})" if parameter and has_unit else setting(value)
