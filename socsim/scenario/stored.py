"""The plan of a stored run. The file may be someone else's, so no path in it is followed on its word alone."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from socsim.engine.network import Network
from socsim.engine.people import People
from socsim.errors import InputError
from socsim.llm import ModelSettings
from socsim.llm.ledger import cache_folder
from socsim.llm.model_files import FolderFiles, locate
from socsim.scenario.data.loading import load_data
from socsim.scenario.models import Llm, settings_for
from socsim.scenario.plan import Plan, forget_settings_of_other_provider, plan_from
from socsim.scenario.schema import Scenario
from socsim.scenario.source import Source
from socsim.scenario.trust import TrustedFiles
from socsim.store.facts import file_id_of

OwnWorld = str | Path | type
"""The code of a world that is not built in: its file, a folder of several, or the class itself."""

CAPS = ("max_calls", "max_tokens", "max_cost")
FREE_TO_CHANGE = (*CAPS, "price", "base_url", "api_key_env", "concurrency", "timeout", "retries", "thinking_tokens")
FREE_UNTIL_ANSWERED = ("elicit", "style", "samples", "temperature", "precision", "engine")
"""What the first call may show to be wrong."""


@dataclass(frozen=True)
class Stored:
    """What a file says of its run."""

    path: Path
    file_id: str
    scenario: dict[str, Any]
    policy: str
    hashes: Mapping[str, str]
    input_set: int
    has_answers: bool
    is_of_study: bool = False

    @classmethod
    def of(cls, path: Path, facts: Mapping[str, Any], has_answers: bool) -> "Stored":
        """From a row of `runs`, with its JSON read."""
        if not all(isinstance(facts[key], dict) for key in ("scenario", "input_hashes", "versions")):
            raise InputError(f"{path} is damaged: its scenario cannot be read.")
        file_id = file_id_of(path)
        scenario, hashes, is_of_study = facts["scenario"], facts["input_hashes"], facts["arm"] is not None
        return cls(path, file_id, scenario, facts["policy"], hashes, facts["input_set"], has_answers, is_of_study)


def remember_origin(file_id: str, plan: Plan, *variants: Plan) -> None:
    """Note, outside the file, which of the user's own files a run, or a study with its variants, was made from."""
    plans = plan, *variants
    origin: dict[str, Any] = {"folder": str(plan.source.folder.absolute())}
    origin["scenario"] = plan.source.path.name if plan.source.path and plan.source.is_users_file else None
    origin["code"] = list(dict.fromkeys(file for each in plans for file in each.files.modules))
    if origin["code"] or plan.source.is_users_file or any(map(_folder_models, plans)):
        origin["scenario_hashes"] = sorted({fingerprint(each.resolved()) for each in plans})
        with suppress(OSError):  # Resuming then asks for the files by name.
            _origin_path(file_id).parent.mkdir(parents=True, exist_ok=True)
            _origin_path(file_id).write_text(json.dumps(origin), "utf-8")


def plan_to_resume(stored: Stored, world: OwnWorld | None, changes: Mapping[str, Any]) -> tuple[Plan, Plan, list[str]]:
    """The plan with the changes that cannot alter its past, the plan without, and what has changed on disk."""
    origin = origin_of(stored)
    source = Source(str(stored.path), json.loads(json.dumps(stored.scenario)))
    made_with = {file: Path(origin["folder"], file) for file in origin["code"]} if origin else {}
    plan = before = plan_from(
        source, TrustedFiles(stored.path, stored.input_set, stored.hashes, world, made_with), stored.policy
    )
    for key, value in changes.items():
        if not (key.endswith((".model", ".embedder")) and value in _folder_models(before)):
            plan = _changed(plan, stored, key, value)
    _require_trusted(_folder_models(plan), stored, changes)
    return plan, before, _changed_scenario(stored, origin)


def models_to_interview(stored: Stored, name: str, changes: Mapping[str, Any]) -> tuple[ModelSettings, Llm]:
    """The model that a person had, and the `llm` block. An interview needs nothing of the world, so no code is run."""
    source = Source(str(stored.path), json.loads(json.dumps(stored.scenario)))
    if (model := changes.get("llm.model")) is not None and isinstance(source.keys.get("llm"), dict):
        forget_settings_of_other_provider(source.keys["llm"], name := model)
    for key, value in changes.items():
        if not key.startswith(("llm.", "models.")):
            raise InputError(f"{key} has no bearing on an interview. Only keys of `llm` and `models` can be set.")
        source.override(key, value)
    with source.locating():
        scenario = Scenario.read(source.keys)
        settings = settings_for(name, scenario.llm, scenario.models, ("llm", "model"))
    _require_trusted(filter(_is_in_folder, (settings.model, scenario.llm.embedder)), stored, changes)
    return settings, scenario.llm


def people_and_networks(stored: Stored) -> tuple[People, dict[str, Network]]:
    """Made again from the seed and the stored data. They need nothing of the world, so no code is run."""
    source = Source(str(stored.path), stored.scenario)
    with source.locating():
        scenario = Scenario.read(source.keys)
        data = load_data(scenario, source.keys, TrustedFiles(stored.path, stored.input_set, stored.hashes, None))
        return data.people_and_networks(scenario)


def require_changeable(key: str, stored: Stored) -> None:
    """Refuse a change that would make the rest of a run another run."""
    free = FREE_TO_CHANGE + FREE_UNTIL_ANSWERED * (not stored.has_answers)
    blocks = ["llm.", *(f"models.{name}." for name in stored.scenario.get("models") or ())]
    if any(f"{key}.".startswith(f"{block}{name}.") for block in blocks for name in free):
        return
    allowed = f"in `llm` or `models`: {', '.join(free)}."
    if stored.is_of_study:
        raise InputError(f"{key} cannot change in a study that has begun. Only these can, {allowed}")
    if key != "steps":
        raise InputError(f"{key} cannot change in a run that has begun. Only `steps` can, and {allowed}")


def _require_trusted(folder_models: Iterable[str], stored: Stored, changes: Mapping[str, Any]) -> None:
    for model in folder_models if origin_of(stored) is None else ():
        if model not in changes.values():
            raise InputError(f"{stored.path} uses the model in a folder, {model}. To allow that, name it with --set.")


def _changed(plan: Plan, stored: Stored, key: str, value: Any) -> Plan:
    require_changeable(key, stored)
    plan.source.override(key, value)
    new = plan_from(plan.source, plan.files, plan.policy)
    is_for_a_model = key != "steps" and key.removeprefix("llm.") not in CAPS and not stored.is_of_study
    if is_for_a_model and new.scenario != plan.scenario and new.models == plan.models:
        raise InputError(f"{key} would change no model that this run uses. Set it where that model has it.")
    return new


def _changed_scenario(stored: Stored, origin: Mapping[str, Any] | None) -> list[str]:
    if not origin or not origin["scenario"]:
        return []
    path = Path(origin["folder"], origin["scenario"])
    with suppress(InputError):
        if Source.read(path).hashes[path.name] == stored.hashes.get(path.name):
            return []
    return [f"{path} has changed or gone since the run began. The run goes on with the scenario that it stored."]


def _folder_models(plan: Plan) -> list[str]:
    embedder = [plan.scenario.llm.embedder] * bool(plan.makeups)
    return list(filter(_is_in_folder, [*(settings.model for settings in plan.models.values()), *embedder]))


def _is_in_folder(model: str) -> bool:
    return model.startswith(("hf/", "vllm/")) and isinstance(locate(model.partition("/")[2]), FolderFiles)


def origin_of(stored: Stored) -> dict[str, Any] | None:
    """Where the run came from, if it was made here and still names the same code and models."""
    with suppress(OSError, ValueError):
        origin = json.loads(_origin_path(stored.file_id).read_text("utf-8"))
        return origin if fingerprint(stored.scenario) in origin["scenario_hashes"] else None
    return None


def fingerprint(scenario: Mapping[str, Any]) -> str:
    """A hash of the code and the models that a scenario names."""
    blocks = [scenario.get("llm", {}), *scenario.get("models", {}).values(), *scenario.get("minds", ())]
    named = [(each.get("model"), each.get("embedder")) for each in (*blocks, scenario.get("game_master", {}))]
    return hashlib.sha256(json.dumps([scenario.get("world"), named]).encode()).hexdigest()


def _origin_path(file_id: str) -> Path:
    return cache_folder() / "origins" / f"{hashlib.sha256(file_id.encode()).hexdigest()[:32]}.json"
