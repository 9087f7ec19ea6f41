"""The memory stream of all individuals. Its tables only grow, and all else here is an index that they rebuild."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from socsim.engine.blocks import in_blocks
from socsim.engine.state import GrowingTable, Table
from socsim.minds.generative import retrieval
from socsim.minds.generative.meanings import Embed, Meanings

TABLES = {
    "individuals": Table(agent_id=np.int32, name=str, model=str),
    "memories": Table(memory_id=np.int64, agent_id=np.int32, hour=float, kind=str, text=str, importance=np.uint8),
    "memory_evidence": Table(memory_id=np.int64, cites=np.int64),
    "memory_recalls": Table(memory_id=np.int64, hour=float),
    "memory_losses": Table(memory_id=np.int64),
    "memory_clock": Table(hour=float, words=str),
}

REACH = 500
"""The most memories that a person can search, which keeps a recall's cost flat. The file keeps them all."""
MOST_RECENT = 100
SEARCHES_PER_BLOCK = 64
OBSERVATION, ACTION, REFLECTION = "observation", "action", "reflection"


class Memory(NamedTuple):
    """One row of the stream. With an importance of zero it is a working note, which recall passes over."""

    memory_id: int
    agent_id: int
    hour: float
    kind: str
    text: str
    importance: int


class Entry(NamedTuple):
    """A memory that is about to be made."""

    agent_id: int
    kind: str
    text: str
    importance: int
    evidence: Sequence[int] = ()


class MemoryStream:
    """Adds and recalls for many people at a time."""

    def __init__(self, tables: Mapping[str, GrowingTable], individuals: np.ndarray, embed: Embed) -> None:
        self.tables, self._individuals, self._meanings = tables, individuals, Meanings(embed)
        self._rebuild()

    def catch_up(self) -> None:
        """Rebuild the index if a checkpoint has put other rows in the tables."""
        if self._indexed != self._lengths():
            self._rebuild()

    def add(self, entries: Sequence[Entry], hour: float) -> None:
        """Make memories, in the order given."""
        if not entries:
            return
        first = len(self.tables["memories"])
        new = [Memory(number, entry.agent_id, hour, *entry[1:4]) for number, entry in enumerate(entries, first)]
        self.tables["memories"].append(**dict(zip(Memory._fields, zip(*new, strict=True), strict=True)))
        if cited := [(number, each) for number, entry in enumerate(entries, first) for each in entry.evidence]:
            self.tables["memory_evidence"].append(**dict(zip(("memory_id", "cites"), np.array(cited).T, strict=True)))
        self._index(new)
        self.tables["memory_losses"].append(memory_id=self._hold([each for each in new if each.importance], hour))
        self._indexed = self._lengths()

    def latest(self, agent_id: int, kind: str) -> Memory | None:
        """A person's newest memory of one kind."""
        return self._latest.get((agent_id, kind))

    def recent(self, agent_id: int) -> Sequence[Memory]:
        """The last things that a person observed or did, oldest first."""
        return self._recent[agent_id]

    def unreflected(self, agent_id: int) -> int:
        """The summed importance of what has happened to a person since they last reflected."""
        return self._unreflected[agent_id]

    def observations(self, agent_id: int) -> list[str]:
        """All that a person has been told."""
        return self._told[agent_id]

    def search(
        self,
        who: Sequence[int],
        queries: Sequence[str],
        count: int,
        hour: float,
        skipped: Sequence[Sequence[str]] = (),
        weights: Sequence[float] = (1, 1, 1),
    ) -> list[list[Memory]]:
        """For each query, its person's best memories, best first, leaving out its `skipped` texts."""
        people = np.searchsorted(self._individuals, who)
        if not self._counts[people].any():
            return [[] for _ in who]
        meanings, left_out = self._meanings, np.full((len(who), max(map(len, skipped), default=0)), retrieval.NONE)
        for row, texts in enumerate(skipped):
            left_out[row, : len(texts)] = list(map(meanings.known, texts))
        missing = retrieval.without_meaning(self._held, self._counts, people, meanings.lengths)
        asked = meanings.prepare(np.unique(missing), queries)
        blocks = in_blocks(
            retrieval.best_places, len(people), self._held, self._counts, people, asked, left_out, meanings.vectors,
            meanings.lengths, np.array(weights, np.float64), hour, count, block=SEARCHES_PER_BLOCK,
        )  # fmt: skip
        places = np.concatenate(blocks)
        found = iter(self._rows(self._held["memory"][people[:, None], places][places != retrieval.NONE]))
        return [[next(found) for _ in range(own)] for own in (places != retrieval.NONE).sum(axis=1).tolist()]

    def use(self, memories: Sequence[Memory], hour: float) -> None:
        """Note that memories came to mind, which makes them recent again."""
        if not memories:
            return
        ids = np.array([memory.memory_id for memory in memories])
        people = np.searchsorted(self._individuals, [memory.agent_id for memory in memories])
        retrieval.refresh(self._held, self._counts, people, ids, hour)
        self.tables["memory_recalls"].append(memory_id=ids, hour=hour)
        self._indexed = self._lengths()

    def _rows(self, ids: np.ndarray) -> list[Memory]:
        return list(map(Memory, *(self.tables["memories"][field][ids].tolist() for field in Memory._fields)))

    def _lengths(self) -> tuple[int, int]:
        return len(self.tables["memories"]), len(self.tables["memory_recalls"])

    def _index(self, memories: Sequence[Memory]) -> None:
        for memory in memories:
            self._latest[memory.agent_id, memory.kind] = memory
            if memory.kind == OBSERVATION:
                self._told[memory.agent_id].append(memory.text)
            if memory.kind in (OBSERVATION, ACTION):
                self._recent[memory.agent_id].append(memory)
                self._unreflected[memory.agent_id] += memory.importance
            elif memory.kind == REFLECTION:
                self._unreflected[memory.agent_id] = 0

    def _hold(self, memories: Sequence[Memory], last_used: float | np.ndarray) -> np.ndarray:
        new = np.zeros(len(memories), retrieval.HELD)
        new["memory"], new["last_used"] = [memory.memory_id for memory in memories], last_used
        new["importance"] = [memory.importance for memory in memories]
        new["text"] = self._meanings.number(memory.text for memory in memories)
        people = np.searchsorted(self._individuals, [memory.agent_id for memory in memories])
        return retrieval.hold(self._held, self._counts, people, new, float(np.max(last_used, initial=0)))

    def _rebuild(self) -> None:
        ids, rows, recalls = self._individuals.tolist(), self.tables["memories"], self.tables["memory_recalls"]
        self._held, self._counts = np.zeros((len(ids), REACH), retrieval.HELD), np.zeros(len(ids), np.int64)
        self._latest: dict[tuple[int, str], Memory] = {}
        self._recent: dict[int, deque[Memory]] = {person: deque(maxlen=MOST_RECENT) for person in ids}
        self._told: dict[int, list[str]] = {person: [] for person in ids}
        self._unreflected = dict.fromkeys(ids, 0)
        self._index(self._rows(np.arange(len(rows))))
        last_used, within_reach = rows["hour"].copy(), rows["importance"] > 0
        np.maximum.at(last_used, recalls["memory_id"], recalls["hour"])
        within_reach[self.tables["memory_losses"]["memory_id"]] = False
        self._hold(self._rows(np.flatnonzero(within_reach)), last_used[within_reach])
        self._indexed = self._lengths()
