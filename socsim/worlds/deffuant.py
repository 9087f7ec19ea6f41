"""The bounded-confidence model of Deffuant and others, with opinions from 0 to 1."""

import numpy as np

import socsim

BANDS = 100
CROWDED_BAND = 0.02
MAJOR_CLUSTER = 0.05


class Deffuant(socsim.World):
    """People talk in pairs, and are swayed only by views close to their own. Camps form."""

    class Params(socsim.Params):
        confidence: float = socsim.Param(
            0.2, "The rule is swayed by opinions closer than this", least=0, most=1, per_person=True
        )
        convergence: float = socsim.Param(
            0.5, "How much of the gap someone who is swayed moves", unit="share", least=0, most=0.5, per_person=True
        )

    figure = (
        socsim.Panel("Major clusters of opinion", ("clusters",)),
        socsim.Panel("Standard deviation of opinions", ("spread",)),
    )

    opinion = socsim.Column(np.float32)
    listen = socsim.Decision(
        "What do you do after the talk?",
        options={"move towards their view": True, "keep your own view": False},
        situation="You are {opinion} a proposed law. You talk with someone whose view of it is {gap} yours.",
        levels={
            "opinion": {0: "firmly against", 0.2: "against", 0.4: "unsure about", 0.6: "for", 0.8: "firmly for"},
            "gap": {0: "almost the same as", 0.1: "close to", 0.2: "some way from", 0.35: "very far from"},
        },
        examples={
            "move towards their view": "A friend who mostly agrees with you makes a good point.",
            "keep your own view": "A stranger says the opposite of all that you believe.",
        },
        rule=lambda seen: seen.gap < seen.confidence,
    )

    def start(self) -> None:
        self.opinion = self.luck("opinion").uniform()

    def step(self) -> None:
        who, others = self._pairs()
        gap = self.opinion[others] - self.opinion[who]
        swayed = self.decide(self.listen, who=who, gap=np.abs(gap), confidence=self.personal("confidence", who))
        self.opinion[who] += swayed * self.personal("convergence", who) * gap
        self.measure(swayed=socsim.Mean(swayed, who=who))

    def observe(self) -> None:
        spread = self.opinion.std(dtype=np.float64)
        self.measure(mean_opinion=socsim.Mean(self.opinion), spread=spread, clusters=self._clusters())

    def _pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """All who talk, and with whom. Everyone calls on someone, and of calls that share a person the loudest wins."""
        call, loudness = self.draw("call"), self.draw("loudness").uniform()
        called = self.network.any_neighbour(call) if self.networks else call.integers(self.size)
        loudest = loudness.copy()
        np.maximum.at(loudest, called, loudness)
        callers = np.flatnonzero((loudness == loudest) & (loudness == loudest[called]))
        callers = callers[called[callers] != callers]
        return np.concatenate([callers, called[callers]]), np.concatenate([called[callers], callers])

    def _clusters(self) -> int:
        """Runs of crowded bands that hold a good part of the people between them."""
        shares = np.histogram(self.opinion, BANDS, (0, 1))[0] / self.size
        is_crowded = shares >= CROWDED_BAND
        return int(np.count_nonzero(np.bincount(np.cumsum(~is_crowded), shares * is_crowded) > MAJOR_CLUSTER))
