"""Questions a generative person of a stored run. The file is only read."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from socsim.api.progress import Progress
from socsim.api.repeating import stored_run
from socsim.api.results import Run
from socsim.api.studies import Study
from socsim.engine.draws import Draw
from socsim.engine.hashing import stream_key
from socsim.engine.journal import Journal
from socsim.engine.people import People
from socsim.engine.state import GrowingTable
from socsim.errors import InputError, suggest
from socsim.llm import Budget
from socsim.minds.generative.interview import question_person
from socsim.minds.generative.memory import TABLES, Memory, MemoryStream
from socsim.minds.generative.mind import GenerativeMind
from socsim.minds.generative.turn import BYTES_PER_TOKEN, Turn
from socsim.minds.speaker import RecordedEmbedder, RecordedSpeaker
from socsim.minds.voices import Voices
from socsim.scenario.stored import models_to_interview
from socsim.store.facts import is_study
from socsim.store.memories import read_individuals, read_memories
from socsim.store.recorded import read_recording

MOST_LETTERS = 2_000
CAUTION = (
    "These are a language model's words, in the role of a simulated person. They are no evidence about real people."
)


def interview(
    run: Run | str | Path,
    question: str,
    *,
    agent: int | str,
    step: int | None = None,
    model: str | None = None,
    set: Mapping[str, Any] | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Ask a person, given by id or name, as they were at the end of a step: by default the last.

    Returns what `socsim interview --json` prints: the `answer`, the `memories` that were used, and the `prompt`.
    `model` answers in place of the person's own, and `set` changes keys of `llm` and `models`.
    """
    if isinstance(run, Study) or (not isinstance(run, Run) and is_study(Path(run).expanduser())):
        raise InputError("a study has many runs. Name one with --run ID, or in Python give study.run(ID).")
    result, question = run if isinstance(run, Run) else Run(run), _tidied(question)
    facts = result._facts()
    step = result._require_step(facts["steps_done"] if step is None else step)
    agent_id, name, own_model = _find(result, agent)
    _require_there(result, agent_id, name, step)
    changes = {**(set or {}), **({} if model is None else {"llm.model": model})}
    settings, llm = models_to_interview(stored_run(result, facts), own_model, changes)
    frames, journal = read_memories(result.path, result.run_id, agent_id, step), Journal()
    recording = read_recording(result.path, result.run_id, is_all=False, prompts=frames["memories"]["text"].to_list())
    clock = "SELECT hour, words FROM memory_clock WHERE run_id = ? AND step <= ? ORDER BY step DESC LIMIT 1"

    def draw(stream: str, who: np.ndarray, subject: np.ndarray) -> Draw:
        return Draw(stream_key(facts["seed"], stream, step), len(who), who, subject)

    with closing(Voices(Budget(llm.caps()), Progress(progress), recording)) as voices:
        stream = MemoryStream(
            _tables(frames), np.array([agent_id]), RecordedEmbedder(voices.embedder(llm.embedder), journal)
        )
        speaker = RecordedSpeaker(voices.for_individuals(settings), journal, "generative")
        hour, time_in_words = result.sql(clock, [result.run_id, step]).row(0)
        budget = BYTES_PER_TOKEN * GenerativeMind.USUAL_PROMPT_TOKENS
        answer, used = question_person(
            agent_id, question, Turn(hour, time_in_words, budget, True, stream, speaker, People(0), draw)
        )
    return {
        "agent_id": agent_id,
        "name": name,
        "step": step,
        "question": question,
        "answer": answer,
        "model": settings.model,
        "caution": CAUTION,
        "memories": [_described(memory, frames) for memory in used],
        "prompt": journal.answered[-1].cells[0].calls[0].request.prompt,
    }


def _tidied(question: str) -> str:
    question = " ".join(question.encode(errors="replace").decode().split())
    if not question or len(question) > MOST_LETTERS:
        raise InputError(f"A question has from 1 to {MOST_LETTERS:,} letters, and this one has {len(question):,}.")
    return question


def _find(result: Run, agent: int | str) -> tuple[int, str, str]:
    people = read_individuals(result.path, result.run_id)
    if people.is_empty():
        raise InputError(
            f"{result.path} has no generative people, and only they have memories to be asked about. "
            "Run the scenario with a mind such as {kind: generative, count: 10}."
        )
    wanted = str(agent).strip()
    found = people.filter(pl.col("agent_id").cast(pl.String) == wanted)
    found = found if found.height else people.filter(pl.col("name").str.to_lowercase() == wanted.lower())
    if found.height == 1:
        return found.row(0)
    listed = ", ".join(f"{each} ({name})" for each, name, _ in (found if found.height else people).head(25).rows())
    problem = f"several people named {wanted}" if found.height else f"no generative person {wanted}"
    nearest = "" if found.height or wanted.isdecimal() else suggest(wanted, people["name"]).partition("Choose")[0]
    raise InputError(
        f"{result.path} has {problem}. {nearest} Give one of: {listed}{', ...' * (people.height > 25)}".replace(
            "  ", " "
        )
    )


def _require_there(result: Run, agent_id: int, name: str, step: int) -> None:
    sql = "SELECT step, data->>'reason' FROM events WHERE run_id = ? AND kind = 'departure' AND agent_id = ?"
    for left, reason in result.sql(f"{sql} AND step <= ? ORDER BY step", [result.run_id, agent_id, step]).rows():
        raise InputError(f"{name} {reason or 'left'} in step {left}. To ask them before that, add --step {left - 1}.")


def _tables(frames: Mapping[str, pl.DataFrame]) -> dict[str, GrowingTable]:
    tables = {name: GrowingTable(TABLES[name].fields) for name in frames}
    for name, table in tables.items():
        table.append(**{field: frames[name][field].to_numpy() for field in table.fields})
    return tables


def _described(memory: Memory, frames: Mapping[str, pl.DataFrame]) -> dict[str, Any]:
    row = frames["memories"].row(memory.memory_id, named=True)
    cites = frames["memory_evidence"].filter(pl.col("memory_id") == memory.memory_id)["cites"].to_list()
    return {
        "memory_id": row["stored_id"],
        **{key: row[key] for key in ("step", "kind", "importance", "text")},
        "cites": cites,
    }
