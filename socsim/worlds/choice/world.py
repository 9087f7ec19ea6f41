"""The rules of the `choice` world."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from socsim.analysis.plots import Panel
from socsim.engine.decision import Decision
from socsim.engine.draws import Draw
from socsim.engine.grouping import tally
from socsim.engine.labelled import Labelled
from socsim.engine.measures import Tally
from socsim.engine.network import Network
from socsim.engine.shares import deal
from socsim.engine.state import Column, from_params
from socsim.engine.wording import placeholders
from socsim.engine.world import World
from socsim.errors import InputError
from socsim.worlds.choice.params import ChoiceParams

SENTENCES = {
    "own": 'Last time you chose "{own}".',
    "neighbours": '{neighbours} of the people you know chose "{neighbours_choice}".',
    "everyone": '{everyone} of the people in the whole population chose "{everyone_choice}".',
}
HOW_MANY = {0: "None", 1e-12: "A few", 0.2: "Some", 0.4: "About half", 0.6: "Most", 0.9: "Almost all"}


@dataclass
class Others:
    """What the people around each row had chosen before this step. With no network, that is everyone."""

    choice: Labelled
    network: Network | None
    who: np.ndarray

    @cached_property
    def counts(self) -> np.ndarray:
        """A line for each option and a column for each row, or one column for all. Neighbours count by weight."""
        if self.network is None:
            return tally(self.choice.codes, len(self.choice.labels)).T
        if self.network.weights is not None:
            return np.stack([self.network.total(self.choice == option, self.who) for option in self.choice.labels])
        counts = [self.network.count(self.choice == option, self.who) for option in self.choice.labels[:-1]]
        return np.stack([*counts, (self.network.degree(self.who) - sum(counts)).astype(np.int32)])

    def share(self, option: int | np.ndarray) -> np.ndarray:
        """The share that chose an option: one for all rows, or each row's own."""
        own = self.counts[option] if isinstance(option, int) else np.take_along_axis(self.counts, option[None], 0)[0]
        everyone = self.counts.sum(axis=0)
        return own / np.where(everyone > 0, everyone, 1)

    def news(self, adoption: str) -> tuple[Any, Any]:
        """The share and option that a row is told of: the one that spreads if there are two, or else the commonest."""
        options = self.choice.labels
        option = options.index(adoption) if len(options) == 2 else self.counts.argmax(axis=0)
        share = self.share(option)
        if self.network is None:
            return share.item(), options[np.asarray(option).item()]
        return share, adoption if isinstance(option, int) else Labelled(option, options)

    def any_one(self, draw: Draw) -> np.ndarray:
        """The choice of one of them, at random by weight."""
        other = draw.integers(len(self.choice)) if self.network is None else self.network.any_neighbour(draw)
        return self.choice.codes[other]

    def majority(self, own: np.ndarray, draw: Draw) -> np.ndarray:
        """The commonest choice. In a tie people stay if their own is part of it, and otherwise toss up."""
        leading = np.broadcast_to(self.counts == self.counts.max(axis=0), (len(self.counts), len(own)))
        place = (draw.uniform() * leading.sum(axis=0)).astype(np.uint8)
        picked = (np.cumsum(leading, axis=0, dtype=np.uint8) <= place).sum(axis=0)
        return np.where(leading[own, np.arange(len(own))], own, picked)


def _rule(seen: Any) -> np.ndarray:
    params, own = seen.params, seen.own.codes
    if params.rule == "voter":
        return seen.others.any_one(seen.draw)
    if params.rule == "majority":
        return seen.others.majority(own, seen.draw)
    if params.threshold is not None:
        adoption = params.options.index(params.adoption)
        return np.where(seen.others.share(adoption) >= params.threshold, adoption, own)
    return seen.draw.pick(params.in_order(params.rule or params.start))


def _decision(params: ChoiceParams) -> Decision:
    situation = [sentence for source, sentence in SENTENCES.items() if source in params.sees]
    return Decision(
        params.question,
        params.options,
        situation=" ".join([*situation, "{message}"]),
        levels={source: HOW_MANY for source in ("neighbours", "everyone") if source in params.sees},
        examples=params.examples,
        rule=_rule,
    )


class Choice(World):
    """People pick one of some options, again and again, and may see what others picked."""

    Params = ChoiceParams
    figure = (
        Panel("Share choosing each option", ("share.*",), percent=True),
        Panel("People switching to it", ("new.*",)),
    )

    choice = from_params(lambda params: Column(params.options))
    last_choice = from_params(lambda params: Column(params.options, recorded=False))
    choose = from_params(_decision)

    def start(self) -> None:
        if "neighbours" in self.params.sees and not self.networks:
            problem = "seeing neighbours needs a network. Add `network: {kind: random, degree: 10}`."
            raise InputError(problem, ("params", "sees"))
        for name in filter(self.people.__contains__, placeholders(self.params.question)):
            problem = f"the question is the same for everyone, so {{{name}}} would not be filled in."
            raise InputError(f"{problem} Put that part in `message`.", ("params", "question"))
        shares = np.array([self.params.in_order(self.params.start)], np.float64)
        self.choice = deal(self.luck("start").key, shares, np.zeros(self.size, np.uint8))

    def step(self) -> None:
        """Some of those who are not at a final option reconsider. All choose at once, from what they saw before."""
        reconsiders = self.draw("reconsider").chance(self.personal("reconsider"))
        who = np.flatnonzero(reconsiders & ~self.choice.is_in(self.params.final))
        own, message = self.choice[who], self.personal("message", who)
        self.choice[who] = self.decide(self.choose, who=who, own=own, message=message, **self._sights(who))

    def observe(self) -> None:
        # Against the end of the last step, so that a switch that a policy made counts too.
        switched = (self.choice.codes != self.last_choice.codes) & (self.now > 0)
        self.last_choice = self.choice
        self.measure(
            Tally(self.choice, counts="count.{}", shares="share.{}"),
            Tally(self.choice, among=switched, counts="new.{}"),
        )

    def _sights(self, who: np.ndarray) -> dict[str, Any]:
        others = Others(self.choice, self.network if self.networks else None, who)
        sights: dict[str, Any] = {"others": others}
        if "neighbours" in self.params.sees:
            sights["neighbours"], sights["neighbours_choice"] = others.news(self.params.adoption)
        if "everyone" in self.params.sees:
            sights["everyone"], sights["everyone_choice"] = Others(self.choice, None, who).news(self.params.adoption)
        return sights
