"""Compares calibration's search with plain CMA-ES and Optuna's TPE, on a quick stand-in for an epidemic.

python benchmarks/search.py [--repeats N] [--tpe]      --tpe needs optuna

The stand-in has nine values, noisy weekly deaths among 100,000 people and monthly unemployment. What is printed is the
median loss, free of noise, of the candidate that looked best after so many runs.
"""

import argparse
import math

import numpy as np

from socsim.studies.calibrating import searching
from socsim.studies.calibrating.trying import Candidate

TRUTH = np.array([0.5, 0.6, 0.5, 0.5, 0.4, 0.7, 0.55, 0.6, 0.4])
START = np.array([0.25, 0.65, 0.5, 0.6, 0.25, 0.37, 0.37, 0.5, 0.3])
BUDGETS = (100, 300)


def course(position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    beta, seeded, season, isolation, absence, *orders = position.tolist()
    infectious, exposed, in_hospital, deaths, jobless = 2e-4 * 100**seeded, 0.0, 0.0, [], []
    susceptible = 1 - infectious
    for day in range(245):
        care, closed = (0, 0) if day < 21 else orders[day >= 99 :: 2]
        staying_in = min(0.7, 0.1 + 20 * infectious)
        contact = (1 + season / 2 * math.cos((day - 320) / 58)) * (1 - (0.2 + 0.8 * isolation) * staying_in)
        new = susceptible * (1 - math.exp(-(0.2 + beta) * contact * (1 - 0.8 * care) * infectious)) + 5e-6
        deaths.append(in_hospital * 1e4)
        jobless.append(0.04 + 0.4 * absence * staying_in + closed / 4)
        in_hospital += 0.008 * infectious / 6 - in_hospital / 10
        susceptible, exposed, infectious = susceptible - new, exposed * 2 / 3 + new, infectious * 5 / 6 + exposed / 3
    return np.reshape(deaths, (35, 7)).sum(axis=1), np.reshape(jobless[:240], (8, 30)).mean(axis=1)


class Problem:
    def __init__(self, seed: int) -> None:
        self.luck, self.tried = np.random.default_rng(seed), []
        deaths, jobless = course(TRUTH)
        self.observed = np.sqrt(deaths), jobless

    def misses(self, position: np.ndarray, noisy: bool) -> np.ndarray:
        deaths, jobless = course(position)
        pairs = zip((np.sqrt(self.luck.poisson(deaths) if noisy else deaths), jobless), self.observed, strict=True)
        return np.concatenate([(own - real) / real.std() / math.sqrt(2 * len(real)) for own, real in pairs])

    def judge(self, positions: list[np.ndarray]) -> list[Candidate]:
        all_misses = [self.misses(position, noisy=True) for position in positions]
        self.tried += [Candidate({}, own, each, each @ each) for own, each in zip(positions, all_misses, strict=True)]
        return self.tried[-len(positions) :]

    def loss_after(self, runs: int) -> float:
        return np.sum(self.misses(min(self.tried[:runs], key=lambda each: each.loss).position, noisy=False) ** 2)


def ours(problem: Problem, seed: int) -> None:
    searching.search(problem.judge, START.copy(), max(BUDGETS) + 1, seed)


def plain_cma(problem: Problem, seed: int) -> None:
    dampings, searching.DAMPINGS = searching.DAMPINGS, ()
    ours(problem, seed)
    searching.DAMPINGS = dampings


def tpe(problem: Problem, seed: int) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, multivariate=True, constant_liar=True))
    while len(problem.tried) < max(BUDGETS):
        trials = [study.ask() for _ in range(searching.generation_size(len(START)))]
        positions = [np.array([trial.suggest_float(str(n), 0, 1) for n in range(len(START))]) for trial in trials]
        for trial, candidate in zip(trials, problem.judge(positions), strict=True):
            study.tell(trial, candidate.loss)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--tpe", action="store_true")
    arguments = parser.parse_args()
    for method in (ours, plain_cma, *[tpe] * arguments.tpe):
        losses = []
        for seed in range(arguments.repeats):
            method(problem := Problem(seed), 1_000 * seed)
            losses.append([problem.loss_after(runs) for runs in BUDGETS])
        print(method.__name__, dict(zip(BUDGETS, np.median(losses, axis=0).round(4).tolist(), strict=True)), flush=True)


if __name__ == "__main__":
    main()
