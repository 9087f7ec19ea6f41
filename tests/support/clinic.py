"""A world whose means are known in closed form, so that data for a fit can be made without it."""

import socsim


class Clinic(socsim.World):
    """In each step people fall ill at a rate. From a step on, some of the ill are reported."""

    class Params(socsim.Params):
        rate: float = socsim.Param(0.1, least=0, most=1)
        growth: float = 0.0
        reporting: float = socsim.Param(0.5, least=0, most=1)
        opens: int = 1
        unused: float = 0.0
        fails_above: float = 1.0

        def model_post_init(self, context):
            if 0.7 < self.unused < 1:
                raise ValueError("unused may not be just under 1.")

    def step(self):
        params = self.params
        if params.rate > params.fails_above:
            raise RuntimeError("too many are ill")
        ill = self.draw("ill").chance(params.rate + params.growth * self.now)
        reported = ill & self.draw("report").chance(params.reporting) & (self.now >= params.opens)
        self.measure(ill=socsim.Mean(ill), reports=socsim.Count(reported), bare=float(ill.sum()))
