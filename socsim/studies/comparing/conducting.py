"""Runs every arm on every seed, and works out the effects."""

from socsim.store.reader import kept_open
from socsim.studies.comparing.courses import courses_of
from socsim.studies.comparing.design import design_warnings, trials_of
from socsim.studies.comparing.doubts import doubts_about
from socsim.studies.comparing.effects import effects_of
from socsim.studies.comparing.layout import Layout
from socsim.studies.laboratory import Laboratory
from socsim.studies.outcomes import outcome_values


def conduct(laboratory: Laboratory) -> None:
    """A comparison."""
    plan, design, declared = laboratory.plan, laboratory.design, laboratory.plan.scenario.outcomes
    run_ids = laboratory.run(trials_of(plan, design), follows_people=True)
    layout = Layout([arm["name"] for arm in design["arms"]], run_ids)
    with kept_open(laboratory.path):
        outcomes = outcome_values(laboratory.path, run_ids)
        step_effects, levels = courses_of(laboratory.path, layout, design)
    laboratory.save("outcomes", outcomes)
    laboratory.save("effects", effects_of(outcomes, declared, layout, design))
    laboratory.save("step_effects", step_effects)
    laboratory.save("levels", levels)
    for warning in (*design_warnings(plan, design), *doubts_about(outcomes, declared, layout, design)):
        laboratory.warn(warning)
