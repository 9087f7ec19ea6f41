"""What the figures of this study, or this run, do not allow for."""

from collections.abc import Iterator

import polars as pl

from socsim.report.blocks import Block, Facts, Heading, Section, Text
from socsim.report.groupings import SMALL_SAMPLE
from socsim.report.record import Record
from socsim.report.sections.effects import seeds_needed
from socsim.report.sections.parameters import bases, ensemble_values
from socsim.report.wording import counted, left_out, listed, number

MOST_WARNINGS = 12
Limit = tuple[str, str]


def limits(record: Record) -> Section:
    """With the warnings that were given at the time."""
    entries = [("Chance", _chance(record)), *_parameters(record), *_models(record), _people(record)]
    if failed := record.failed_runs:
        told = "If failing depends on what happened in a run, the rest are not a fair sample."
        entries.append(("Failed runs", f"No result includes the {counted(failed, 'run')} that failed. {told}"))
    entries.append(("The world's rules", "They are taken as true. Whatever they leave out, the results leave out too."))
    blocks: list[Block] = [Facts(entries), *(seeds_needed(record) if record.arms[1:] else ())]
    if warnings := record.warnings:
        cut = left_out(MOST_WARNINGS, len(warnings), "warnings", "runs" if record.kind == "run" else "study")
        blocks += [
            Heading("Warnings"),
            *(Text(each, "warning") for each in warnings[:MOST_WARNINGS]),
            Text(cut, "note"),
        ]
    return Section(f"What the {'intervals' if record.has_intervals else 'figures'} leave out", blocks)


def _chance(record: Record) -> str:
    seeds = record.runs["seed"].n_unique()
    if record.kind == "calibrate":
        return "A search can miss values that fit as well, and one held-out period is a small test."
    if seeds == 1:
        return "Only one seed was used, so nothing here shows how much of a result is luck."
    if record.kind == "sweep":
        return f"Every point was run on the same {seeds:,} seeds. Ranges mix luck with the keys' effects."
    if len(record.arms) == 1:
        told = f"A band is where 95% of further runs would fall, judged from {seeds:,} runs and a normal spread."
        return f"{told} The real course may lie outside it."
    if record.fits > 1:
        told = (
            f"The intervals show where the effect would lie for one more set of values like the {record.fits:,} used."
        )
        return f"{told} More seeds would narrow them only as far as the spread among those."
    told = "More seeds would narrow them, and would do nothing about anything below."
    return f"The intervals show how closely {seeds:,} seeds pin down the model's mean effect. {told}"


def _parameters(record: Record) -> Iterator[Limit]:
    found, ensemble = bases(record), ensemble_values(record)
    sentences = []
    if ensemble and record.fits > 1:
        sentences.append(f"The seeds take turns among {record.fits:,} sets of values for {listed(ensemble, 6)}.")
        sentences.append("The intervals include their spread, which may be less than the data allow.")
    if record.varied:
        sentences.append(
            f"The study {'fitted' if record.kind == 'calibrate' else 'varied'} {listed(record.varied, 6)}."
        )
    if not (found or sentences):
        return
    sentences.append(
        f"{'Every other parameter' if sentences else 'Each'} is held at one value, as if it were known exactly."
    )
    if unsourced := sum(basis.is_unsourced for basis in found.values()):
        some = "any" if unsourced == len(found) else f"{unsourced:,}"
        sentences.append(f"No source is recorded for {some} of the world's {counted(len(found), 'parameter')}.")
    yield "Parameters", " ".join(sentences)


def _models(record: Record) -> Iterator[Limit]:
    if "rule" in record.minds["mind"]:
        yield (
            "Behaviour by rule",
            "The world's author wrote the rule that people follow. Real people may act otherwise.",
        )
    if not (names := record.models["model"].drop_nulls().unique(maintain_order=True).to_list()):
        return
    yield "The language model", f"Answers came from {listed(names, 4)}, not from people. Other models may differ."
    yield "The wording", "Models are sensitive to how a question is put. Other words could change the results."
    if "archetype" in record.minds["mind"]:
        shared = "Everyone of one kind in one situation draws from the same answer."
        yield "Shared answers", f"{shared} An error in it does not shrink with more people or more seeds."
    if failed := (record.facts["llm_total"] or {}).get("failed"):
        told = "failed or gave an unusable answer. No answer was ever replaced by a guess."
        yield "Failed calls", f"{counted(failed, 'call')} {told}"


def _people(record: Record) -> Limit:
    sql = "SELECT source_rows, effective_size, stratum FROM subgroups WHERE run_id = ?"
    sizes = record.rows(sql, record.run["run_id"]).drop_nulls()
    if (everyone := sizes.filter(stratum="all")).is_empty():
        return "The people", "They are made up to match the scenario, and differ only in the ways that it lists."
    rows, effective_size, _ = everyone.row(0)
    told = f"People come from {counted(rows, 'row')} of a table, with an effective size of {number(effective_size, 0)}."
    told += " If that is a sample, its own sampling error is left out, however many people are simulated."
    if small := sizes.filter(pl.col("stratum") != "all", pl.col("effective_size") < SMALL_SAMPLE).height:
        told += f" The effective size is under {SMALL_SAMPLE} in {counted(small, 'subgroup')}."
    return "The sample", told
