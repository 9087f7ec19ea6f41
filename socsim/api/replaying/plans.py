"""The plans of a file's runs, with the code that the user names and any data that they supply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from socsim.api.packaging.named_files import named_files
from socsim.errors import InputError, Place
from socsim.inputs.own_files import OwnFiles
from socsim.scenario.plan import Plan, plan_from
from socsim.scenario.source import Source
from socsim.scenario.stored import OwnWorld, Stored
from socsim.scenario.trust import TrustedFiles
from socsim.store.reader import query


class Plans:
    """Runs in a row mostly share their code, their data and all but the seed and policy, and then those are kept."""

    def __init__(self, path: Path, world: OwnWorld | None, folders: Sequence[Path]) -> None:
        self._path, self._world, self._supplied = path, world, _supplied_data(path, folders)
        self._files: tuple[Any, TrustedFiles] | None = None
        self._plan: tuple[str, Plan] | None = None
        self._changed: list[list[Path | str]] = []

    def of(self, facts: Mapping[str, Any]) -> Plan:
        """From a row of `runs`."""
        stored = Stored.of(self._path, facts, has_answers=True)
        files, seed = self._files_of(stored), stored.scenario.get("seed")
        mark = repr(stored.scenario | {"seed": None})
        if self._plan and self._plan[0] == mark and type(seed) is int and stored.policy in self._plan[1].scenario.arms:
            plan = self._plan[1]
            return replace(plan, policy=stored.policy, scenario=plan.scenario.model_copy(update={"seed": seed}))
        self._plan = mark, plan_from(Source(str(self._path), stored.scenario), files, stored.policy)
        return self._plan[1]

    def warnings(self) -> list[str]:
        """One for each file of code that is not what it was."""
        changed = dict.fromkeys(code for own in self._changed for code in own)
        return [f"{code} has changed since the run was made." for code in changed]

    def _files_of(self, stored: Stored) -> TrustedFiles:
        if self._files is None or self._files[0] != (stored.input_set, stored.hashes):
            files = _SuppliedFiles(self._path, stored.input_set, stored.hashes, self._world, may_have_changed=True)
            files.supplied = self._supplied
            self._files, self._plan = ((stored.input_set, stored.hashes), files), None
            self._changed.append(files.changed)
        return self._files[1]


class _SuppliedFiles(TrustedFiles):
    """For a file from which the data was left out."""

    supplied: Mapping[str, Path]

    def keep(self, place: Place, read: Callable[[], Sequence[Any]]) -> Sequence[Any]:
        return OwnFiles.keep(self, place, read) if self.supplied else super().keep(place, read)

    def data(self, origin: Any, place: Place) -> Any:
        if origin not in self.supplied:
            raise InputError(f"the file has no hash of {origin}, so no copy of it can be checked.", place)
        return self.supplied[origin]


def _supplied_data(path: Path, folders: Sequence[Path]) -> dict[str, Path]:
    """By the scenario's name for each. There is none where the file holds its data."""
    if query(path, "SELECT count(*) FROM _inputs").item():
        return {}
    found = {file: file.find(folders) for file in named_files(path) if file.digest and not file.is_code}
    if missing := [file for file, own in found.items() if own is None]:
        lines = [
            f"\n  {file.place}, with SHA-256 {file.digest}"
            + "".join(f" ({other} has another)" for other in file.namesakes(folders)[:1])
            for file in missing
        ]
        raise InputError(
            f"{path} comes without its data, and needs:{''.join(lines)}\n"
            f"Put each in {folders[0]}, or name their folder with --data."
        )
    return {file.name: own for file, own in found.items() if own}
