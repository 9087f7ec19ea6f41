"""A run's warnings: those that its starting state gives, and those that come of its course."""

from socsim.engine.schedule import Schedule
from socsim.engine.simulation import Simulation
from socsim.game_master.attached import attachment_warnings
from socsim.minds.voices import Voices
from socsim.scenario.condition_review import review_conditions
from socsim.scenario.plan import Plan
from socsim.scenario.policy_review import PolicyReview, triggers_that_never_fired


def warnings_at_start(plan: Plan, simulation: Simulation) -> list[str]:
    """About the run's conditions and its policy."""
    return review_conditions(plan, simulation) + PolicyReview(plan, plan.policy, simulation).warnings()


def warnings_so_far(plan: Plan, simulation: Simulation, voices: Voices, arm: Schedule | None = None) -> list[str]:
    """Reasons to doubt the model's part in the result, and the world's own doubts. `arm` has shared the simulation."""
    voiced = any(choice.kind != "rule" for choice in plan.scenario.minds)
    with plan.source.locating():
        doubts = simulation.world.doubts() or []
    doubts = [*doubts, *triggers_that_never_fired(arm or simulation.schedule, simulation.step)]
    if voiced and not any(voices.heard.values()) and simulation.step:
        return ["No model was asked anything: no decision was posed to anyone whom a model voices.", *doubts]
    return [*voices.warnings(), *attachment_warnings(simulation), *doubts]
