"""A world whose outcomes are formulas of its parameters, so that a sweep's results are known beforehand."""

import math

import socsim


class Formula(socsim.World):
    class Params(socsim.Params):
        x1: float = 0.0
        x2: float = 0.0
        x3: float = socsim.Param(0.0, least=-4, most=4)
        count: int = 1
        colour: str = "red"
        fails_above: float = 1e9

    def step(self):
        p = self.params
        if p.x1 > p.fails_above:
            raise RuntimeError("too high")
        self.measure(
            ishigami=math.sin(p.x1) + 7 * math.sin(p.x2) ** 2 + 0.1 * p.x3**4 * math.sin(p.x1),
            tally=p.count + 10 * (p.colour == "blue"),
            lucky=p.x1 + float(self.draw("luck").uniform()[0]),
            still=0.1,
        )
