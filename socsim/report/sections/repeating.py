"""The command that repeats the work, and all by which a repeat can be checked."""

from collections.abc import Iterator

from socsim.report.blocks import Aside, Block, Code, Facts, Quotation, Section, Text, Verbatim, Words
from socsim.report.record import Record
from socsim.report.wording import counted, day, joined, left_out

MOST_ENTRIES, MOST_LETTERS = 20, 4_000


def repeating(record: Record) -> Section:
    """The file's own name is left out, so that a copy of it gives the same report."""
    source = record.study or record.run
    what = "study" if record.study else "run"
    blocks: list[Block] = [Text(f"This is run {record.run['run_id']} of a study.")] * (record.facts is not source)
    if source["command"]:
        command = record.privacy.command(source["command"])
        shown = Verbatim(command[:MOST_LETTERS] + " [cut short]" * (len(command) > MOST_LETTERS))
        blocks += [Text(f"This command makes the {what} again, from the same files:", "lead"), Quotation(shown)]
        blocks += [Text("Folders, servers' addresses and keys are left out.", "note")] * (command != source["command"])
    else:
        blocks.append(Text(f"The {what} was set up in Python, so no command makes it again from the start."))
    replay = "This one checks every result from the stored file, with its recorded answers and no language model:"
    blocks += [Text(replay, "lead"), Quotation("socsim replay FILE.duckdb")]
    return Section("Repeating this", [*blocks, Facts(list(_provenance(record)))])


def _provenance(record: Record) -> Iterator[tuple[Words, Words]]:
    source = record.study or record.run
    if record.study:
        yield "Study hash", Code(record.study["hash"])
    if record.kind == "run":
        yield "Digest", Code(record.run["digest"])
    if source["started"]:
        yield "Started", f"{day(source['started'])}, {source['started']:%H:%M} UTC"
    yield "Versions", ", ".join(f"{name} {own}" for name, own in (source["versions"] or {}).items())
    for model, revision, precision, requests in record.models.head(MOST_ENTRIES).iter_rows():
        # A server's revision is its address, unless the scenario names one.
        version = [f"revision {revision}"] * bool(revision and "://" not in revision) + [precision] * bool(precision)
        yield "Language model", [model, Aside(", ".join([*version, counted(requests, "different request")]))]
    if hashes := list((record.facts["input_hashes"] or {}).items()):
        listed = joined([(name, Aside(own)) for name, own in hashes[:MOST_ENTRIES]], "")
        yield "Inputs (SHA-256)", [*listed, left_out(MOST_ENTRIES, len(hashes), "files", "runs")]
