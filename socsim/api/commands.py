"""Spells out the command that does what a call in Python did, for the file and its report."""

import json
import shlex
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

from socsim.errors import InputError
from socsim.inputs.yaml_text import read_yaml
from socsim.scenario.source import Given


def command_for(verb: str, scenario: Given, options: Mapping[str, Any], flags: Iterable[str] = ()) -> str | None:
    """None where the scenario, or a part of it, exists only in Python. `flags` are the verb's own words."""
    if isinstance(scenario, Mapping):
        return None
    try:
        words = [
            word
            for name, own in options.items()
            if name != "set" and own is not None
            for word in (f"--{name}", str(own))
        ]
        words += [word for key, own in (options.get("set") or {}).items() for word in ("--set", f"{key}={typed(own)}")]
    except TypeError:
        return None
    return shlex.join(["socsim", verb, str(scenario), *flags, *words])


def typed(value: Any) -> str:
    """A value as it is written in a flag, where it is read as YAML."""
    if isinstance(value, str) and _reads_as_itself(value):
        return value
    return json.dumps(value, ensure_ascii=False, default=_plain)


def _reads_as_itself(text: str) -> bool:
    """Also among the values of a --vary, which are split at the commas outside brackets."""
    try:
        return set(text).isdisjoint(",[]{}") and read_yaml(text, "").value == text
    except InputError:
        return False


def _plain(value: Any) -> Any:
    if isinstance(value, PurePath) or hasattr(value, "isoformat"):
        return str(value)
    if type(value).__module__ == "numpy":
        return value.tolist()
    raise TypeError(f"a flag cannot hold a {type(value).__name__}")
