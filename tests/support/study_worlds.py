"""Worlds that misbehave on purpose, to test what studies do about it."""

import os
import time
from pathlib import Path

import numpy as np

import socsim


class Savers(socsim.World):
    """People put something by in each step. Each step leaves a line in the file `log`, if one is named."""

    class Params(socsim.Params):
        wage: float = socsim.Param(1.0, per_person=True)
        log: str = ""
        fails: bool = False
        dies: bool = False
        """With a log, only the first time."""
        pause: float = 0.0
        waits_for: str = ""
        """A file, which holds the run up until it is removed."""

    savings = socsim.Column(float)
    tips = socsim.Table(amount=np.float64)
    total_tips = socsim.Scalar(0.0)

    def step(self):
        params = self.params
        if params.dies and not (params.log and Path(params.log).exists()):
            Path(params.log or os.devnull).touch()
            os._exit(1)
        if params.fails:
            raise RuntimeError("the bank has failed")
        if params.log:
            with Path(params.log).open("a") as log:
                log.write(f"{self.now}\n")
        time.sleep(params.pause)
        while params.waits_for and Path(params.waits_for).exists():
            time.sleep(0.1)
        self.savings += self.personal("wage") * self.draw("pay").uniform()
        self.tips.append(amount=self.savings[0])
        self.total_tips += float(self.savings[0])

    def observe(self):
        self.measure(savings=socsim.Mean(self.savings))
