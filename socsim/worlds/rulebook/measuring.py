"""The metrics of a rulebook: from the state, and from interviews that are checked against memory."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from socsim.analysis.plots import Panel
from socsim.engine.decision import Speech
from socsim.engine.measures import Gini, Mean, Measure, Sum, Tally
from socsim.engine.world import World
from socsim.errors import InputError, suggest
from socsim.game_master.facts import knows
from socsim.game_master.quotations import quoted
from socsim.game_master.rulebook import Rulebook
from socsim.game_master.rulings import OUTCOMES
from socsim.game_master.setting import Setting
from socsim.game_master.stage import Stage
from socsim.game_master.views import Views

RULEBOOK = ("params", "rulebook")
MOST_INVENTED = 0.2
ANSWERS = ("says", "confirmed", "invented")
NO_NEWS = "I have not heard anything about that."


def interviews(book: Rulebook) -> dict[str, Speech]:
    """An open question for each fact that is asked about. By the rule, people tell the truth.

    Asked "Have you heard of it?", a small model says yes about as often as no, whatever it recalls.
    """
    return {
        f"interview-{fact}": Speech(
            "Someone asks you: {asked} What do you answer?",
            [NO_NEWS, book.facts[fact].text],
            rule=lambda seen: seen.truth.astype(int),
            cue="Someone asks you: {asked} You answer:",
            situation="{heard}",
            most_words=15,
        )
        for fact in book.measures.interviews
    }


class Measuring:
    """What it keeps between steps only saves work: all of it can be found again from the state and the memories."""

    def __init__(self, world: World, setting: Setting, stage: Stage, views: Views) -> None:
        self._world, self._setting, self._stage, self._views, self._book = world, setting, stage, views, setting.book
        self._pairs: set[tuple[int, int]] = set()
        self._memories_read = [0] * world.size
        self._remembered = {fact: np.zeros(world.size, bool) for fact in self._book.facts}

    def meet(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Note that some people have met."""
        if not self._book.measures.acquaintance:
            return
        table, done = self._stage.declared["acquaintances"], len(self._pairs)
        self._pairs.update(zip(table["person"][done:].tolist(), table["other"][done:].tolist(), strict=True))
        if new := sorted({(min(pair), max(pair)) for pair in pairs} - self._pairs):
            table.append(person=[person for person, _ in new], other=[other for _, other in new])

    def observe(self, outcomes: Mapping[str, int]) -> None:
        """Record this step's metrics."""
        book, world = self._book, self._world
        metrics: dict[str, Any] = {f"knows.{fact}": Sum(self._stage.arrays[knows(fact)]) for fact in book.facts}
        metrics |= {f"rulings.{outcome}": outcomes.get(outcome, 0) for outcome in OUTCOMES}
        metrics |= self._holdings()
        for app in self._setting.apps:
            own = app.measures()
            if taken := sorted(own.keys() & metrics.keys()):
                problem = (
                    f"the app {type(app).__name__} measures '{taken[0]}', and so does the rulebook or another app."
                )
                raise InputError(f"{problem} Rename one of them.", RULEBOOK)
            metrics |= own
        if book.measures.acquaintance:
            pairs = world.size * (world.size - 1) // 2
            metrics["density"] = len(self._stage.declared["acquaintances"]) / pairs if pairs else np.nan
        counts = self._counts()
        if not world.now:
            self._check_names(metrics, counts)
        elif world.now % (book.measures.interview_every or len(book.clock.times)) == 0:
            metrics |= self._interview()
        world.measure(Tally(self._stage.declared["place"], counts="at.{}"), **metrics, **counts)

    def doubts(self) -> list[str]:
        """In the last interview, those who cannot have heard of a thing are a control."""
        arrays, asked = self._stage.arrays, self._book.measures.interviews
        claims = [arrays[f"says_{fact}"][~arrays[knows(fact)]] for fact in asked]
        invented, unaware = sum(int(own.sum()) for own in claims), sum(map(len, claims))
        if invented <= MOST_INVENTED * unaware:
            return []
        return [
            f"In the last interviews, {invented:,} of {unaware:,} answers told of a thing that the person had not "
            "heard of. Go by knows.* and not by says.*, or use a larger model."
        ]

    def _check_names(self, metrics: Iterable[str], counts: Iterable[str]) -> None:
        """Only now is it known what the apps measure."""
        asked = [f"{kind}.{fact}" for kind in ANSWERS for fact in self._book.measures.interviews]
        names = [*metrics, *asked, *(f"at.{place}" for place in self._book.places)]
        for name in counts:
            if name in names:
                raise InputError(f"the rulebook's count '{name}' has another metric's name. Choose another.", RULEBOOK)
        names += counts
        for title, panel in self._book.figure.items():
            for name in panel.metrics:
                if not Panel(title, (name,)).among(names).metrics:
                    problem = f"the rulebook's figure shows '{name}', which is not a metric."
                    raise InputError(f"{problem} {suggest(name, names)}", RULEBOOK)

    def _holdings(self) -> dict[str, Measure | float]:
        stage, goods = self._stage, self._book.goods
        metrics: dict[str, Measure | float] = {f"held.{name}": Sum(stage.arrays[name]) for name in goods}
        for name, variable in self._book.variables.items():
            if variable.shared:
                metrics[name] = stage.declared[name]
            elif variable.conserved:
                metrics[f"gini.{name}"] = Gini(stage.arrays[name])
            else:
                metrics[f"mean.{name}"] = Mean(stage.arrays[name])
        return metrics

    def _counts(self) -> dict[str, Measure]:
        metrics: dict[str, Measure] = {}
        for name, conditions in self._setting.counts.items():
            people = list(range(self._world.size))
            for condition in conditions:
                people = [person for person in people if condition.of(self._stage, {"actor": person})]
            metrics[name] = Sum(np.isin(np.arange(self._world.size), people))
        return metrics

    def _interview(self) -> dict[str, Measure]:
        """An answer is invented if it tells of the fact, and no memory of that goes back to anyone who knew it."""
        if not self._book.measures.interviews:
            return {}
        world, arrays = self._world, self._stage.arrays
        is_individual = np.isin(np.arange(world.size), world.individuals)
        heard = ["" if own else self._views.heard(person) for person, own in enumerate(is_individual.tolist())]
        metrics: dict[str, Measure] = {}
        for fact, question in self._book.measures.interviews.items():
            truth, says = arrays[knows(fact)], arrays[f"says_{fact}"]
            speech = self._stage.declared[f"interview-{fact}"]
            said = world.interview(speech, asked=quoted(question), heard=heard, truth=truth)
            says[:] = said.picked == 1
            for person in world.individuals.tolist():
                says[person] = fact in self._stage.cues.affirmed(said.texts[person])
            self._read_memories(np.flatnonzero(is_individual & says & truth & ~self._remembered[fact]))
            has_grounds = truth & (self._remembered[fact] | ~is_individual)
            for kind, people in zip(ANSWERS, (says, says & has_grounds, says & ~has_grounds), strict=True):
                metrics[f"{kind}.{fact}"] = Sum(people)
        return metrics

    def _read_memories(self, people: np.ndarray) -> None:
        for person in people.tolist():
            memories = self._world.memories(person)
            for memory in memories[self._memories_read[person] :]:
                for fact in self._stage.cues.mentioned(memory):
                    self._remembered[fact][person] = True
            self._memories_read[person] = len(memories)
