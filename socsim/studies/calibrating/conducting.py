"""A calibration from start to end: search, measure the luck, gather the good fits, and confirm the best."""

import math
from operator import attrgetter

from socsim.errors import SocsimError
from socsim.studies.calibrating import doubts, results
from socsim.studies.calibrating.absorbing import absorptions
from socsim.studies.calibrating.designing import block_of
from socsim.studies.calibrating.searching import far_apart, search, widen, within
from socsim.studies.calibrating.targets import loss_of, misses_of
from socsim.studies.calibrating.trying import Candidate, Tryouts
from socsim.studies.laboratory import Laboratory

SEARCHING_SHARE = 0.75
LUCK_TRIES = 6
LEAST_TOLERANCE = 0.1
MEMBERS = 10
CONFIRMING_SEEDS = 3


def conduct(laboratory: Laboratory) -> None:
    """Each round follows from the losses of those before it, so a resumed study asks for the same runs."""
    scenario, design, block = laboratory.plan.scenario, laboratory.design, block_of(laboratory.plan)
    tryouts = Tryouts(laboratory, MEMBERS * block.seeds + CONFIRMING_SEEDS)
    budget = block.runs // block.seeds - LUCK_TRIES
    spent = search(tryouts.judge, tryouts.space.start, round(SEARCHING_SHARE * budget), scenario.seed)
    searched, limit = tryouts.candidates, _limit(tryouts)
    widen(tryouts.judge, lambda: tryouts.candidates, limit, budget - spent, scenario.seed + spent)
    good = within(tryouts.candidates, limit)
    members = sorted(far_apart(good, MEMBERS), key=attrgetter("loss"))

    arms = {f"member {number}": (each.values, tryouts.seeds(0)) for number, each in enumerate(members, 1)}
    ensemble = tryouts.simulate(arms, design["agents"], scenario.steps)
    fresh = range(first := tryouts.seeds(LUCK_TRIES + 1)[0], first + CONFIRMING_SEEDS)
    (confirmed,) = tryouts.simulate({"confirm": (members[0].values, fresh)}, design["confirm_agents"], scenario.steps)

    by_size = {design["agents"]: ensemble[0], design["confirm_agents"]: confirmed}
    laboratory.save("fits", results.fits(tryouts.space, members))
    laboratory.save("fit_series", results.series(tryouts.targets, confirmed, ensemble, scenario.calendar))
    laboratory.save("fit_errors", errors := results.errors(tryouts.targets, by_size))
    for warning in [
        *doubts.about_data(laboratory.plan, tryouts.targets),
        *doubts.about_fit(tryouts.targets, ensemble[0]),
        *doubts.about_search(searched, limit),
        *doubts.about_ensemble(members),
        *doubts.about_refusals(tryouts.refusals, len(tryouts.candidates)),
        *doubts.about_values(tryouts.space, good),
        *doubts.about_size(design, members[0].loss, loss_of(misses_of(tryouts.targets, confirmed)), limit),
        *doubts.about_forecasts(errors, design["confirm_agents"]),
        *absorptions(laboratory.plan, scenario.arms),
    ]:
        laboratory.warn(warning)


def _limit(tryouts: Tryouts) -> float:
    """The highest loss of a good fit: what luck alone does to the best one, or a tenth more than its own loss.

    The unluckiest try is passed over, or one epidemic that died out would make every candidate good.
    """
    best = _best(tryouts)
    arms = {f"luck {group}": (best.values, tryouts.seeds(group)) for group in range(1, LUCK_TRIES + 1)}
    by_luck = sorted(filter(math.isfinite, map(loss_of, tryouts.misses(arms))))
    return max([(1 + LEAST_TOLERANCE) * best.loss, *by_luck[:-1]])


def _best(tryouts: Tryouts) -> Candidate:
    best = min(tryouts.candidates, key=attrgetter("loss"))
    if not math.isfinite(best.loss):
        undefined = "In every run, a metric was undefined in a period that is fitted."
        cause = tryouts.refusals[0] if len(tryouts.refusals) == len(tryouts.candidates) else undefined
        raise SocsimError(f"No candidate could be scored. {cause} Check the metrics and the bounds.")
    return best
