"""A scenario that has been read, overridden and checked, with its world found."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, TypedDict

from socsim.engine.changes import Course
from socsim.engine.own_metrics import OwnMetric
from socsim.engine.params import Params
from socsim.engine.policies import BASELINE, Timeline
from socsim.engine.schedule import Schedule
from socsim.engine.world import World
from socsim.errors import InputError, Place, suggest
from socsim.inputs.own_code import packages_of
from socsim.inputs.own_files import OwnFiles
from socsim.llm import Embedder, ModelSettings, default_model
from socsim.minds.assignment import require_few_individuals
from socsim.minds.generative.makeup import Makeup
from socsim.scenario.data.loading import Data, load_data
from socsim.scenario.following import read_courses
from socsim.scenario.models import KEYS_OF_ONE_PROVIDER, settings_for
from socsim.scenario.outcomes import check_outcomes
from socsim.scenario.schema import Scenario
from socsim.scenario.source import Given, Source
from socsim.worlds.registry import find_world

SHORTHANDS = {"agents": "population.size", "steps": "steps", "seed": "seed", "model": "llm.model"}
MIND_KINDS = ("rule", "archetype", "generative")


class StudyOptions(TypedDict, total=False):
    """What every command that takes a scenario may change in it. For a study, `seed` is the first of its seeds."""

    seed: int | None
    agents: int | None
    steps: int | None
    model: str | None
    mind: str | None
    set: Mapping[str, Any] | None


class Options(StudyOptions, total=False):
    """A single run also has one policy."""

    policy: str | None


@dataclass(frozen=True)
class Plan:
    """All that can be known of a run before its people exist."""

    source: Source
    files: OwnFiles
    scenario: Scenario
    world: type[World]
    params: Params
    policy: str
    models: Mapping[str, ModelSettings]
    """Those that a mind or the game master uses, by what the scenario calls them."""
    makeups: Mapping[int, Makeup]
    """The components of each generative mind, by its position in `minds`."""
    referee: ModelSettings | None
    data: Data
    courses: Mapping[Place, Course]
    """The series that events and policies follow."""

    def model_of(self, mind: int) -> ModelSettings:
        """The model of an entry of `minds`."""
        return self.models[self.scenario.minds[mind].model or self.scenario.llm.model]

    def schedule(self, policy: str) -> Schedule:
        """The changes of one arm."""
        scenario = self.scenario
        timeline = Timeline(scenario.timeline, scenario.calendar, scenario.seed, self.courses)
        return Schedule(self.params, timeline.changes_under(policy, scenario.arms[policy]), scenario.steps)

    def own_metrics(self) -> list[OwnMetric]:
        """Those of `record.metrics`."""
        return [OwnMetric(name, text) for name, text in self.scenario.record.metrics.items()]

    def resolved(self) -> dict[str, Any]:
        """The scenario with every default filled in. It is itself a valid scenario."""
        llm = self.scenario.llm  # Where it points at a named model, its defaults would override that model's settings.
        own = {"llm": llm.model_dump(mode="json", exclude_unset=llm.model in self.scenario.models)}
        return self.scenario.model_dump(mode="json") | own | {"params": self.params.model_dump(mode="json")}

    def input_hashes(self) -> dict[str, str]:
        """The SHA-256 of each of the user's files that the run reads."""
        return {**self.files.hashes, **self.source.hashes}


def make_plan(given: Given, options: Options) -> Plan:
    """Read a scenario, apply the options, and check all that needs no people."""
    source = Source.read(given)
    source.keys.setdefault("name", source.path.stem if source.path else "scenario")
    _start_model_folders_at_scenario(source)
    _apply(options, source)
    llm = source.keys.get("llm") or {}
    if isinstance(llm, dict) and "model" not in llm:
        source.keys["llm"] = llm | {"model": default_model()}
    files = OwnFiles(source.folder)
    if isinstance(world := source.keys.get("world"), type):
        source.keys["world"] = files.hand_over(world)
    plan = plan_from(source, files, options.get("policy") or BASELINE)
    _require_model_reached(plan, options)
    return plan


def varied_plan(plan: Plan, changes: Mapping[str, Any]) -> Plan:
    """The plan with some keys replaced. Besides dotted keys there are `model`, `mind` and `agents`, as in flags."""
    if not changes:
        return plan
    source = plan.source.copy()
    changes = {"model" if key == "llm.model" else key: value for key, value in changes.items()}
    options: dict[str, Any] = {key: changes.pop(key) for key in ("model", "mind", "agents") if key in changes}
    # The size, and numbers outside these two blocks, cannot change what is read from a table or a network.
    reads_the_same = "mind" not in options and all(
        isinstance(value, int | float) and not key.startswith(("population.", "network.")) and ".read." not in key
        for key, value in changes.items()
        if key != SHORTHANDS["agents"]
    )
    reads_the_same &= all(".follow." not in key or key.endswith(".scale") for key in changes)
    _apply(options | {"set": changes}, source)
    _start_model_folders_at_scenario(source)
    varied = plan_from(source, plan.files.again(keeping=reads_the_same), plan.policy)
    _require_model_reached(varied, options)
    return varied


def _require_model_reached(plan: Plan, options: Mapping[str, Any]) -> None:
    if options.get("model") and plan.models and plan.scenario.llm.model not in plan.models:
        raise InputError(
            f"{plan.source.title}: --model would reach no mind, since each names its own. Use --set minds.0.model=NAME."
        )


def plan_from(source: Source, files: OwnFiles, policy: str, *, asks_models: bool = True) -> Plan:
    """Check plain values, and find their world and models. A study's worker asks none, and may not know them."""
    with source.locating():
        scenario = Scenario.read(source.keys)
        world = find_world(scenario.world, files)
        source.own_packages.update(packages_of(world))
        world, given = world.for_scenario(scenario.params, files)
        params = world.Params.read(given, ("params",))
        for name in scenario.sources:
            if name not in (known := params.model_dump()):
                raise InputError(f"this world has no parameter '{name}'. {suggest(name, known)}", ("sources", name))
        data = load_data(scenario, source.keys, files)
        is_stated = "size" in scenario.population.model_fields_set
        scenario = scenario.with_size(data.size or (None if is_stated else world.headcount(params)))
        if asks_models:
            _check_models(scenario)
        voices = _voices(scenario)
        referee = _referee(scenario, world)
        models = _by_name(scenario, [*voices, *filter(None, [referee])])
        makeups, courses = _makeups(scenario, files), read_courses(scenario, files)
        plan = Plan(source, files, scenario, world, params, policy, models, makeups, referee, data, courses)
        if scenario.calendar and world.step_length not in (None, scenario.calendar.step):
            raise InputError(f"a step of this world is a {world.step_length}. Say so here.", ("calendar", "step"))
        for arm in scenario.arms:
            plan.schedule(arm)
        plan.own_metrics()
        check_outcomes(scenario.outcomes, scenario.calendar)
    if policy not in scenario.arms:
        raise InputError(f"{source.title} has no policy '{policy}'. {suggest(policy, scenario.arms)}")
    return plan


def _makeups(scenario: Scenario, files: OwnFiles) -> dict[int, Makeup]:
    generative = {number: choice for number, choice in enumerate(scenario.minds) if choice.kind == "generative"}
    if 0 in generative and generative[0].where is None:
        count = generative[0].count
        require_few_individuals(scenario.population.size if count is None else min(count, scenario.population.size))
    return {
        number: Makeup(each.components, files, ("minds", number, "components")) for number, each in generative.items()
    }


def _referee(scenario: Scenario, world: type[World]) -> ModelSettings | None:
    """By default the game master shares the model of the first generative mind, so that no other need be loaded."""
    named, own = scenario.game_master.model, [each.model for each in scenario.minds if each.kind == "generative"]
    settings = scenario.settings_of(named or next(iter(own), None))
    return settings if own and (world.needs_referee or scenario.game_master.decisions) else None


def _check_models(scenario: Scenario) -> None:
    """Those that nothing uses are checked too."""
    wanted: list[tuple[Place, str | None]] = [((), name) for name in (None, *scenario.models)]
    wanted += [(("minds", n, "model"), each.model) for n, each in enumerate(scenario.minds) if each.kind != "rule"]
    for place, name in [*wanted, (("game_master", "model"), scenario.game_master.model)]:
        settings_for(name, scenario.llm, scenario.models, place)
    try:
        Embedder(scenario.llm.embedder)
    except InputError as error:
        raise InputError(str(error), ("llm", "embedder")) from None


def _voices(scenario: Scenario) -> list[ModelSettings]:
    """The model of each mind that has one."""
    return [scenario.settings_of(choice.model) for choice in scenario.minds if choice.kind != "rule"]


def _by_name(scenario: Scenario, used: list[ModelSettings]) -> dict[str, ModelSettings]:
    for settings in used:
        if scenario.llm.max_cost is not None and settings.price is None and settings.model.startswith("openai/"):
            problem = f"{settings.name} has no price, so its cost cannot be capped. Add price: {{input: N, output: N}}."
            raise InputError(problem, ("llm", "max_cost"))
    return {settings.name: settings for settings in used}


def _apply(options: Mapping[str, Any], source: Source) -> None:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"There is no option '{name}'. {suggest(name, Options.__annotations__)}")
    if (model := options.get("model")) and isinstance(llm := source.keys.get("llm"), dict):
        forget_settings_of_other_provider(llm, model)
    for key, value in (options.get("set") or {}).items():
        source.override(key, value)
    for name, key in SHORTHANDS.items():
        if options.get(name) is not None:
            source.override(key, options[name])
    if (kind := options.get("mind")) is not None:
        if kind not in MIND_KINDS:
            raise InputError(f"there is no mind '{kind}'. {suggest(kind, MIND_KINDS)}")
        source.override("minds", [{"kind": kind} | _own_makeup(source.keys, kind)])


def _own_makeup(keys: Mapping[str, Any], kind: str) -> dict[str, Any]:
    """What the scenario's own minds pass on to the one that everyone gets.

    Generative people keep their components, since policies may act through those. With people from a table, `by` is
    kept too: a world cannot know which of a stranger's columns make a persona.
    """
    minds, population = keys.get("minds"), keys.get("population")
    entries = [each for each in (minds if isinstance(minds, list) else [minds]) if isinstance(each, dict)]
    first = next((each for each in entries if each.get("kind") == kind == "generative"), {})
    makeup = {key: first[key] for key in ("goal", "components", "prompt_tokens") if key in first}
    if kind != "rule" and isinstance(population, dict) and "from" in population:
        alike_first = sorted(entries, key=lambda each: each.get("kind") != kind)
        makeup |= next(({"by": each["by"]} for each in alike_first if "by" in each), {})
    return makeup


def forget_settings_of_other_provider(llm: dict[str, Any], model: str) -> None:
    """So that `--model hf/...` can try out a scenario that was written for a server."""
    if "model" in llm and str(llm["model"]).partition("/")[0] != str(model).partition("/")[0]:
        for key in KEYS_OF_ONE_PROVIDER:
            llm.pop(key, None)


def _start_model_folders_at_scenario(source: Source) -> None:
    named, minds = source.keys.get("models"), source.keys.get("minds")
    blocks = [source.keys.get("llm"), *(named.values() if isinstance(named, dict) else ())]
    blocks += [source.keys.get("game_master"), *(minds if isinstance(minds, list) else [minds])]
    for block, key in product(blocks, ("model", "embedder")):
        provider, _, folder = str(block.get(key) if isinstance(block, dict) else "").partition("/")
        if isinstance(block, dict) and provider in ("hf", "vllm") and folder.startswith(("./", "../")):
            block[key] = f"{provider}/{(source.folder / folder).resolve()}"
