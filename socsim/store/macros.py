"""`state_at` and `history`: plain SQL, kept in the file, that unpacks the trajectories in any DuckDB client.

They nest their parts and use no WITH, which DuckDB 1.4 cannot read back from a macro that a later version stored.
"""

from collections.abc import Sequence
from typing import NamedTuple

from socsim.store.connection import quoted
from socsim.store.packing import PEOPLE_PER_ROW
from socsim.store.trajectories import LABEL, TRUTH

NOT_RECORDED = "error('This run kept no trajectories. Run it again with record.trajectories: true.')"
OTHER_FILE = "error('This reads only the database in use. For an attached file, first run USE with its name.')"

NUMBERS = {
    "BOOLEAN": ("BOOLEAN", ""), "BIGINT": ("BIGINT", ""),
    "FLOAT": ("FLOAT", "::INTEGER::BIT"), "DOUBLE": ("DOUBLE", "::BIGINT::BIT"),
}  # fmt: skip

UNPACK = """CREATE OR REPLACE MACRO _unpack(words, bits, base, place) AS
    base + ((words[place * bits // 64 + 1] >> (place * bits % 64)) & ((1::BIGINT << (bits % 64)) - 1 - bits // 64))"""

# The macros' arguments have the names of columns, so they are given others before they meet a table.
THE_RUN = "(SELECT run_id::INTEGER AS run)"
THE_STEP = "(SELECT run_id::INTEGER AS run, step::INTEGER AS moment)"
THE_PERSON = "(SELECT run_id::INTEGER AS run, agent_id::BIGINT AS person)"

LATEST_SNAPSHOTS = f"""(
    SELECT s.column_id, w.run, w.moment, max(s.step) AS since FROM _snapshots s, {THE_STEP} w
    WHERE s.run_id = w.run AND s.step <= w.moment GROUP BY s.column_id, w.run, w.moment)"""
RUN_WITH_THE_STEP = f"""(
    SELECT r.agents, r.tracked FROM runs r, {THE_STEP} w
    WHERE r.run_id = w.run AND w.moment BETWEEN 0 AND r.steps_done)"""
SLOT_OF_THE_PERSON = f"""(
    SELECT w.run, r.steps_done, (w.person * r.tracked + r.agents - 1) // r.agents AS own_slot
    FROM runs r, {THE_PERSON} w
    WHERE r.run_id = w.run AND w.person BETWEEN 0 AND r.agents - 1 AND own_slot * r.agents // r.tracked = w.person)"""
VALUES_OF_THE_PERSON = f"""(
    SELECT s.step AS moment, s.column_id, _unpack(s.words, s.bits, s.base, t.own_slot % {PEOPLE_PER_ROW}) AS value
    FROM _snapshots s JOIN {SLOT_OF_THE_PERSON} t ON s.run_id = t.run AND s.block = t.own_slot // {PEOPLE_PER_ROW}
    UNION ALL
    SELECT c.step, c.column_id, c.value
    FROM _changes c JOIN {SLOT_OF_THE_PERSON} t ON c.run_id = t.run AND c.slot = t.own_slot)"""


class Shown(NamedTuple):
    """One of people's columns. Its number is its position among them."""

    name: str
    kind: str
    changing: bool


def definitions(tracks: Sequence[Shown], file_id: str) -> list[str]:
    """The statements that make the macros."""
    if not tracks:
        return [
            f"CREATE OR REPLACE MACRO state_at(run_id, step) AS TABLE SELECT 0 AS agent_id WHERE {NOT_RECORDED}",
            f"CREATE OR REPLACE MACRO history(run_id, agent_id) AS TABLE SELECT 0 AS step WHERE {NOT_RECORDED}",
        ]
    # A macro finds tables in its caller's database, so called through ATTACH it would read another file's people.
    own_file = f"(SELECT CASE WHEN max(f.file_id) = '{file_id}' THEN true ELSE {OTHER_FILE} END FROM _format f)"
    return [UNPACK, _state_at(tracks, own_file), _history(tracks, own_file)]


def _state_at(tracks: Sequence[Shown], own_file: str) -> str:
    numbers = range(len(tracks))
    shown = [_shown(track, n, f"coalesce(c.value_{n}, u.value_{n})") for n, track in enumerate(tracks)]
    return f"""CREATE OR REPLACE MACRO state_at(run_id, step) AS TABLE
    SELECT u.slot * r.agents // r.tracked AS agent_id, {", ".join(shown)}
    FROM {_unpacked_snapshots(numbers)} u LEFT JOIN {_changes_since(numbers)} c ON c.slot = u.slot,
    {RUN_WITH_THE_STEP} r WHERE u.slot < r.tracked AND {own_file}"""


def _unpacked_snapshots(numbers: range) -> str:
    """Unpacking comes before the join with the changes, which would copy a whole block's words for each person."""
    fields = [
        f"any_value(s.{field}) FILTER (WHERE s.column_id = {n}) AS {field}_{n}"
        for n in numbers
        for field in ("words", "bits", "base")
    ]
    values = [f"_unpack(b.words_{n}, b.bits_{n}, b.base_{n}, p.place) AS value_{n}" for n in numbers]
    return f"""(SELECT b.block * {PEOPLE_PER_ROW} + p.place AS slot, {", ".join(values)} FROM (
        SELECT s.block, {", ".join(fields)} FROM _snapshots s JOIN {LATEST_SNAPSHOTS} l
        ON s.run_id = l.run AND s.column_id = l.column_id AND s.step = l.since GROUP BY s.block
    ) b, range({PEOPLE_PER_ROW}) p(place))"""


def _changes_since(numbers: range) -> str:
    values = [f"arg_max(c.value, c.step) FILTER (WHERE c.column_id = {n}) AS value_{n}" for n in numbers]
    return f"""(SELECT c.slot, {", ".join(values)} FROM _changes c JOIN {LATEST_SNAPSHOTS} l
    ON c.run_id = l.run AND c.column_id = l.column_id AND c.step > l.since AND c.step <= l.moment GROUP BY c.slot)"""


def _history(tracks: Sequence[Shown], own_file: str) -> str:
    changing = [(number, track) for number, track in enumerate(tracks) if track.changing]
    values = [f"any_value(p.value) FILTER (WHERE p.column_id = {n}) AS value_{n}" for n, _ in changing]
    shown = [
        _shown(track, n, f"last_value(k.value_{n} IGNORE NULLS) OVER (ORDER BY t.moment)") for n, track in changing
    ]
    return f"""CREATE OR REPLACE MACRO history(run_id, agent_id) AS TABLE
    SELECT {", ".join(["t.moment AS step", *shown])}
    FROM (SELECT unnest(range(o.steps_done + 1)) AS moment FROM {SLOT_OF_THE_PERSON} o) t
    LEFT JOIN (SELECT {", ".join(["p.moment", *values])} FROM {VALUES_OF_THE_PERSON} p GROUP BY p.moment) k
    ON k.moment = t.moment WHERE {own_file} ORDER BY t.moment"""


def _shown(track: Shown, number: int, stored: str) -> str:
    """From the stored whole number to what the user wrote. Labels are looked up, so they never become SQL."""
    if track.kind in (LABEL, TRUTH):
        labels = f"SELECT n.labels FROM _columns n, {THE_RUN} w WHERE n.run_id = w.run AND n.column_id = {number}"
        return f"({labels})[{stored} + 1]{'::BOOLEAN' * (track.kind == TRUTH)} AS {quoted(track.name)}"
    # A resumed study reads the kinds back from its file, so only the known ones may become SQL.
    kind, through = NUMBERS.get(track.kind, NUMBERS["BIGINT"])
    value = f"({stored}){through}::{kind}"
    return f"""{f"nullif({value}, 'NaN'::{kind})" if through else value} AS {quoted(track.name)}"""
