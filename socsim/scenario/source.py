"""A scenario as the user gave it, with their overrides, able to say where any key came from."""

import copy
import hashlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from socsim.errors import InputError, Place, suggest
from socsim.inputs.own_code import pointing_at_own_code
from socsim.inputs.own_files import MOST_BYTES
from socsim.inputs.text import read_text
from socsim.inputs.yaml_text import read_yaml, where_in
from socsim.scenario.catalogue import bundled_scenarios, find_scenario

Given = str | Path | Mapping[str, Any]
"""A scenario's path, a bundled name, or its keys as a dictionary."""


@dataclass
class Source:
    """Plain values that have not yet been checked."""

    title: str
    keys: dict[str, Any]
    path: Path | None = None
    lines: Mapping[Place, int] = field(default_factory=dict)
    hashes: Mapping[str, str] = field(default_factory=dict)
    overridden: list[Place] = field(default_factory=list)
    own_packages: set[str] = field(default_factory=set)
    """Where its world was written, if that is neither socsim nor a file that it names."""

    @classmethod
    def read(cls, given: Given) -> "Source":
        """Find and parse a scenario, with the keys of the bundled one that it extends."""
        source = cls._read_alone(given)
        if (name := source.keys.pop("extends", None)) is not None:
            if str(name) not in (bundled := bundled_scenarios()):
                problem = f"there is no bundled scenario '{name}' to extend. {suggest(name, bundled)}"
                raise InputError(f"{source._where(('extends',))}: {problem}")
            base = cls.read(bundled[name])
            base._forget_sources(own if isinstance(own := source.keys.get("params"), dict) else ())
            inherited = {key: value for key, value in base.keys.items() if key not in ("name", "description")}
            source.keys = inherited | {key: _laid_over(inherited.get(key), own) for key, own in source.keys.items()}
            source.hashes = {**base.hashes, **source.hashes}
        return source

    @classmethod
    def _read_alone(cls, given: Given) -> "Source":
        if isinstance(given, Mapping):
            return cls("scenario", _plain(given))
        path = find_scenario(given)
        text = read_text(path, MOST_BYTES)
        document = read_yaml(text, str(given))
        if not isinstance(document.value, dict):
            raise InputError(
                f"{given}: a scenario is keys with values, such as `world: choice`, and this file has none."
            )
        hashes = {path.name: hashlib.sha256(text.encode()).hexdigest()}
        return cls(str(given), document.value, path, document.lines, hashes)

    @property
    def folder(self) -> Path:
        """Where the scenario's relative paths start. A bundled one has none but those that the user sets."""
        return self.path.parent if self.path and self.is_users_file else Path()

    @property
    def is_users_file(self) -> bool:
        """Whether it came from a file that is not bundled."""
        return self.path is not None and self.path not in bundled_scenarios().values()

    def copy(self) -> "Source":
        """One whose keys can be overridden without touching these."""
        return replace(self, keys=_plain(self.keys), overridden=list(self.overridden))

    def override(self, dotted_key: str, value: Any) -> None:
        """Replace the value at a key such as `params.beta` or `minds.0.by`."""
        parts, place = dotted_key.split("."), []
        holder: Any = self.keys
        for depth, part in enumerate(parts, 1):
            key = _key_in(holder, part, dotted_key)
            place.append(key)
            if depth == len(parts):
                holder[key] = _plain(value)
            elif isinstance(holder, dict) and holder.get(key) is None:
                holder[key] = {}
                self.overridden.append(tuple(place))
            holder = holder[key]
        self.overridden.append(tuple(place))
        if parts[0] == "params":
            self._forget_sources(parts[1:2] or None)

    def _forget_sources(self, names: Collection[str] | None) -> None:
        """A source vouches for one value, and not for another that takes its place. None stands for all."""
        if isinstance(sources := self.keys.get("sources"), dict):
            self.keys["sources"] = {name: own for name, own in sources.items() if not (names is None or name in names)}

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Put the file, the line and the key in front of any mistake that is found inside, in the keys or the code."""
        try:
            with pointing_at_own_code(self.own_packages):
                yield
        except InputError as error:
            if not error.place:
                raise
            raise InputError(f"{self._where(error.place)}: {error}") from error.__cause__

    def _where(self, place: Place) -> str:
        if any(place[: len(own)] == own for own in self.overridden):
            return f"{self.title}, overridden key {'.'.join(map(str, place))}"
        return where_in(self.title, self.lines, place)


def _laid_over(inherited: Any, own: Any) -> Any:
    """A block keeps the keys that it leaves out. Anything deeper is replaced whole, or two sets of shares would mix."""
    if not isinstance(inherited, dict) or not isinstance(own, dict):
        return own
    return {key: value for key, value in (inherited | own).items() if value is not None or key not in inherited}


def _key_in(holder: Any, part: str, dotted_key: str) -> Any:
    if isinstance(holder, dict) and part:
        return part
    if isinstance(holder, list) and part.isdecimal() and int(part) < len(holder):
        return int(part)
    found = f"a list of {len(holder)}, numbered from 0" if isinstance(holder, list) else "a single value"
    problem = f"'{part}' would be inside {found}" if part else "part of the key is empty"
    raise InputError(f"cannot set {dotted_key}: {problem}. Keys look like params.beta or minds.0.by.")


def _plain(value: Any) -> Any:
    """A copy in the types that YAML gives, so that the caller's own values are never changed."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else copy.copy(value)
