"""The scenario as the user wrote it, kept in the study's file so that the fitted one can be written at any time."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import polars as pl
import pydantic

from socsim.engine.origin import title_of
from socsim.errors import InputError
from socsim.inputs.own_classes import class_named
from socsim.inputs.own_files import MOST_BYTES, key_of
from socsim.inputs.text import read_text
from socsim.llm import default_model
from socsim.scenario.plan import Plan
from socsim.scenario.source import Source
from socsim.store.facts import study_facts
from socsim.store.inputs import read_inputs, read_packed
from socsim.store.schema import FIRST_INPUTS
from socsim.studies.calibrating.rewriting import rewritten
from socsim.studies.trials import as_json

PLACE = ("calibration", "draft")
NAME = key_of(PLACE)
KEYS_OF_PATHS = ("from", "rulebook")


@dataclass(frozen=True)
class Draft:
    """Its paths start at the study's folder. They are only ever written out, and never followed."""

    text: str
    keys: dict[str, Any]
    """With the overrides that were used."""
    paths: list[str]
    only_in_python: list[str]
    """What the scenario cannot run without, and no file can name."""

    @classmethod
    def of(cls, plan: Plan, data: Path, study_folder: Path) -> "Draft":
        """`data` is the folder of the observed files."""
        source, paths, in_python = plan.source.copy(), [], []
        if not plan.models and source.keys.get("llm") == {"model": default_model()}:
            del source.keys["llm"]

        def moved(folder: Path, is_needed: bool) -> Callable[[Any, Any], Any]:
            def move(key: Any, value: Any) -> Any:
                if key == "from" and not isinstance(value, str | Path | int | float) and hasattr(value, "__len__"):
                    in_python.extend([title_of(value)] * is_needed)
                    return title_of(value)
                if key == "world" and class_named(str(value)):
                    in_python.append(value)
                if _is_relative_path(key, value, folder):
                    paths.append(value := _seen_from(study_folder, folder, str(value)))
                return value

            return move

        observed = _mapped(source.keys["calibration"]["observed"], moved(data, False))
        source.keys["calibration"]["observed"] = None
        keys = _mapped(source.keys, moved(source.folder, True))
        keys["calibration"]["observed"] = observed
        return cls(_text_of(source), json.loads(as_json(keys)), paths, in_python)

    def keep(self, plan: Plan) -> None:
        """Among the plan's inputs, and not in the study's design: a comment does not change a study's hash."""
        plan.files.keep(PLACE, lambda: [pl.DataFrame({"draft": [as_json(asdict(self))]})])

    @classmethod
    def read(cls, study: Path) -> "Draft":
        """The one that a study's file holds."""
        if read_packed(study, FIRST_INPUTS, NAME).is_empty():
            return cls._of_package(study_facts(study)["scenario"])
        try:
            return pydantic.TypeAdapter(cls).validate_json(read_inputs(study, FIRST_INPUTS, NAME)[0].item())
        except (TypeError, ValueError):
            raise InputError(f"{study} is damaged: the scenario that it fitted cannot be read.") from None

    @classmethod
    def _of_package(cls, resolved: dict[str, Any]) -> "Draft":
        """A package leaves out the author's comments and folders. Its scenario names the files that lie beside it."""
        paths, in_python = [], []

        def note(key: Any, value: Any) -> Any:
            if key == "world" and class_named(str(value)):
                in_python.append(value)
            elif _names_a_file(key, value) and not Path(value).is_absolute():
                paths.append(value)
            return value

        return cls("", _mapped(resolved, note), paths, in_python)

    def written(self, changes: Mapping[str, Any], study_folder: Path, folder: Path) -> str:
        """The text of the scenario with some dotted keys replaced, for a file in `folder`."""

        def move(_: Any, value: Any) -> Any:
            return _seen_from(folder, study_folder, value) if isinstance(value, str) and value in self.paths else value

        source = Source("the scenario", _mapped(self.keys, move))
        for key, value in changes.items():
            source.override(key, value)
        return rewritten(self.text, source.keys)


def _text_of(source: Source) -> str:
    if source.path is None:
        return ""
    return read_text(source.path, MOST_BYTES) if source.is_users_file else f"extends: {source.path.stem}\n"


def _mapped(value: Any, change: Callable[[Any, Any], Any], key: Any = None) -> Any:
    """With each single value changed, given its key. Keys are changed too, since one may name a file of code."""
    if isinstance(value, dict):
        return {change(None, name): _mapped(inner, change, name) for name, inner in value.items()}
    return [_mapped(inner, change) for inner in value] if isinstance(value, list) else change(key, value)


def _names_a_file(key: Any, value: Any) -> bool:
    return isinstance(value, str | Path) and (key in KEYS_OF_PATHS or ".py:" in str(value))


def _is_relative_path(key: Any, value: Any, folder: Path) -> bool:
    if not _names_a_file(key, value):
        return False
    file = _split(str(value))[0]
    return not Path(file).expanduser().is_absolute() and len(file) < 256 and (folder / file).is_file()


def _seen_from(new: Path, old: Path, path: str) -> str:
    file, name = _split(path)
    whole = os.path.normpath(old.resolve() / file)
    try:
        return Path(os.path.relpath(whole, new.resolve())).as_posix() + name
    except ValueError:  # On Windows, two drives have no path between them.
        return whole + name


def _split(path: str) -> tuple[str, str]:
    """The file, and any `:Class` after it."""
    file, is_code, name = path.rpartition(".py:")
    return (f"{file}.py", f":{name}") if is_code else (path, "")
