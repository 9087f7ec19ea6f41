"""Turns a plan into a simulation: makes the people and networks, and hands the engine its minds."""

from socsim.engine.network import Network
from socsim.engine.people import People
from socsim.engine.persona import check_persona
from socsim.engine.simulation import Setup, Simulation
from socsim.scenario.casting import Casting, Models
from socsim.scenario.plan import Plan
from socsim.scenario.sizing import require_room

Crowd = tuple[People, dict[str, Network]]


def make_crowd(plan: Plan) -> Crowd:
    """The people and their networks, which are the same under every policy."""
    require_room(plan)
    return plan.data.people_and_networks(plan.scenario)


def wire(plan: Plan, models: Models, crowd: Crowd | None = None) -> Simulation:
    """A simulation that is ready to begin. A mistake in any policy is found now, whichever one is run."""
    scenario = plan.scenario
    people, networks = crowd or make_crowd(plan)
    simulation = Simulation(
        Setup(
            world=plan.world,
            seed=scenario.seed,
            steps=scenario.steps,
            people=people,
            networks=networks,
            schedule=plan.schedule(plan.policy),
            make_minds=lambda simulation: Casting(plan, models, simulation).minds(),
            calendar=scenario.calendar,
            rewordings=scenario.decisions,
            record_by=scenario.record.by,
            own_metrics=plan.own_metrics(),
            other_arms=[plan.schedule(policy) for policy in scenario.arms if policy != plan.policy],
        )
    )
    check_persona(scenario.population.persona, people)
    return simulation
