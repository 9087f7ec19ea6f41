"""The code and data that a stored file's scenarios name, and where each belongs in a package."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from socsim.api.packaging.contents import OWN_NAMES
from socsim.api.packaging.manifest import sha256_of
from socsim.errors import InputError
from socsim.store.facts import is_study
from socsim.store.reader import query

CODE = re.compile(r"(.+\.py):\w+")
FRAME = re.compile(r"\(\w+ \w+\)")
"""What a scenario calls data that was handed over in Python."""
ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:")


@dataclass(frozen=True)
class NamedFile:
    """The stored file may be a stranger's, so a file is only ever taken if its hash is the stored one."""

    name: str
    """As the scenario has it."""
    is_code: bool
    digest: str | None
    """None if no run read it from a file."""
    place: str
    """In a package."""

    def namesakes(self, folders: Sequence[Path]) -> list[Path]:
        """The files that might be it."""
        names = self.place, PurePosixPath(self.place).name
        return [folder / name for folder in folders for name in names if (folder / name).is_file()]

    def find(self, folders: Sequence[Path], *others: Path) -> Path | None:
        """The first that is it, of some files and those in some folders."""
        candidates = [*filter(Path.is_file, others), *self.namesakes(folders)]
        return next((path for path in candidates if sha256_of(path) == self.digest), None)


def named_files(path: Path) -> list[NamedFile]:
    """Of all the runs."""
    found: dict[str, NamedFile] = {}
    for scenario, hashes in _scenarios(path):
        for name, is_code in _names_in(scenario):
            parts = _parts(name)
            digest = hashes.get("/".join(parts[-2:])) or hashes.get(parts[-1])
            is_file = digest or ABSOLUTE.match(name) or FRAME.fullmatch(name)
            if is_file and not (name in found and found[name].digest):
                taken = {each.place.lower() for each in found.values() if each.digest not in (digest, None)}
                found[name] = NamedFile(name, is_code, digest, _place(name, is_code, taken))
    return list(found.values())


def renamed(keys: Any, names: Mapping[str, str]) -> Any:
    """A scenario, or a part of one, in which some files are called otherwise."""
    if isinstance(keys, dict):
        return {renamed(key, names): renamed(value, names) for key, value in keys.items()}
    if isinstance(keys, list):
        return [renamed(value, names) for value in keys]
    if isinstance(keys, str) and (code := CODE.fullmatch(keys)) and code[1] in names:
        return names[code[1]] + keys[code.end(1) :]
    return names.get(keys, keys) if isinstance(keys, str) else keys


def _scenarios(path: Path) -> Iterator[tuple[Any, Mapping[str, str]]]:
    """One for each combination of files."""
    groups = "GROUP BY input_hashes::TEXT, input_set, world ORDER BY min(run_id)"
    rows = query(path, "SELECT scenario, input_hashes FROM study").rows() if is_study(path) else []
    rows += query(path, f"SELECT arg_min(scenario, run_id), input_hashes::TEXT FROM runs {groups}").rows()
    try:
        return iter([(json.loads(scenario), dict(json.loads(hashes))) for scenario, hashes in rows])
    except (TypeError, ValueError):
        raise InputError(f"{path} is damaged: its scenario cannot be read.") from None


def _names_in(keys: Any, key: str = "") -> Iterator[tuple[str, bool]]:
    if isinstance(keys, dict):
        for own, value in keys.items():
            yield from _names_in(own)  # A rulebook names its apps' files in keys.
            yield from _names_in(value, own)
    elif isinstance(keys, list):
        for value in keys:
            yield from _names_in(value)
    elif isinstance(keys, str) and (code := CODE.fullmatch(keys)):
        yield code[1], True
    elif isinstance(keys, str) and key == "from":
        yield keys, False


def _parts(name: str) -> list[str]:
    """Of a path from any system, less those that could lead elsewhere."""
    parts = [re.sub(r"[:\x00-\x1f]", "_", part) for part in re.split(r"[/\\]", name)]
    return [part for part in parts if part not in ("", ".", "..", "~")] or ["_"]


def _place(name: str, is_code: bool, taken: set[str]) -> str:
    """Its own path where that can be, so that the scenario runs unchanged. `--world FOLDER` finds code at the top."""
    parts, folder = _parts(name), [] if is_code else ["data"]
    is_inside = not ABSOLUTE.match(name) and ".." not in re.split(r"[/\\]", name)
    for choice in [parts] * is_inside + [[*folder, *parts[-1:]], [*folder, *parts[-2:]]]:
        if choice[0].lower() not in map(str.lower, OWN_NAMES) and "/".join(choice).lower() not in taken:
            return "/".join(choice)
    raise InputError(f"two different files would have one place in a package, as {name} does. Rename one of them.")
