"""Schelling's model of segregation, on a square grid whose edges wrap round."""

import math

import numpy as np

import socsim

HOW_MANY = {0: "None", 0.01: "Only a few", 0.3: "Some", 0.45: "About half", 0.6: "Most", 0.85: "Nearly all"}


class Schelling(socsim.World):
    """People move house if too few neighbours are like them. Mild wishes make a divided town."""

    class Params(socsim.Params):
        wanted: float = socsim.Param(
            0.3, "The rule moves with fewer like neighbours", unit="share", least=0, most=1, per_person=True
        )
        vacancy: float = socsim.Param(0.1, "Homes that are empty", unit="share", least=0, most=0.9, fixed=True)
        red: float = socsim.Param(0.5, "People in the red group", unit="share", least=0, most=1, fixed=True)

    figure = (
        socsim.Panel("Neighbours of one's own group", ("like_neighbours",), percent=True),
        socsim.Panel("People moving house", ("moving",), percent=True),
    )

    group = socsim.Column(["red", "blue"], start="blue")
    x = socsim.Column(np.int32, protected=True)
    y = socsim.Column(np.int32, protected=True)
    alike = socsim.Column(np.float32, protected=True)
    move = socsim.Decision(
        "Do you move house?",
        options={"move away": True, "stay where you are": False},
        situation="Two groups live in your town. {alike} of your neighbours belong to your own group.",
        levels={"alike": HOW_MANY},
        examples={
            "move away": "Everyone in your street is a stranger to you, and you feel out of place.",
            "stay where you are": "Your street is full of people like you, and you feel at home.",
        },
        rule=lambda seen: seen.alike < seen.wanted,
    )

    def start(self) -> None:
        self.group[self.luck("group").sample(round(self.params.red * self.size))] = "red"
        self._settle(np.arange(self.size), np.arange(self._side**2))

    def step(self) -> None:
        moves = self.decide(self.move, alike=self._share_alike(), wanted=self.personal("wanted"))
        is_free = np.ones(self._side**2, bool)
        is_free[self._homes()[~moves]] = False
        self._settle(np.flatnonzero(moves), np.flatnonzero(is_free))
        self.tell(moves, "You moved house, to another part of town.", importance=6)
        self.measure(moving=socsim.Mean(moves))

    def observe(self) -> None:
        self.alike = self._share_alike()
        self.measure(like_neighbours=socsim.Mean(self.alike))

    @property
    def _side(self) -> int:
        # With fewer than three homes across, one neighbour would be counted on both sides.
        return max(math.ceil(round(math.sqrt(self.size / (1 - self.params.vacancy)), 6)), 3)

    def _homes(self) -> np.ndarray:
        return self.x.astype(np.int64) * self._side + self.y

    def _settle(self, movers: np.ndarray, free: np.ndarray) -> None:
        """Deal the movers out among the free homes, at random."""
        queue = movers[np.argsort(self.draw("queue", movers).uniform())]
        self.x[queue], self.y[queue] = np.divmod(self.draw("home", free).sample(len(movers)), self._side)

    def _share_alike(self) -> np.ndarray:
        """Among the people in the eight homes around. It is undefined for someone with none, whom the rule leaves."""
        homes, is_red = self._homes(), self.group == "red"
        reds, everyone = self._around(homes, is_red), self._around(homes, True)
        with np.errstate(invalid="ignore"):
            return np.where(is_red, reds, everyone - reds) / everyone

    def _around(self, homes: np.ndarray, counted: np.ndarray | bool) -> np.ndarray:
        grid = np.zeros((self._side, self._side), np.uint8)
        grid.ravel()[homes] = counted
        strips = grid + np.roll(grid, 1, 0) + np.roll(grid, -1, 0)
        return (strips + np.roll(strips, 1, 1) + np.roll(strips, -1, 1) - grid).ravel()[homes]
