"""The files that a stored run may use. It may be someone else's, so its word alone never makes socsim run code."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from socsim.errors import InputError, Place
from socsim.inputs.own_files import OwnFiles, YamlFile, key_of
from socsim.store.inputs import read_inputs


class TrustedFiles(OwnFiles):
    """Runs only code that the user names now, with --world, or that they made the run with on this machine."""

    def __init__(
        self,
        run: Path,
        hashes: Mapping[str, str],
        named: str | None,
        made_with: Mapping[str, Path] | None = None,
        *,
        may_have_changed: bool = False,
    ) -> None:
        super().__init__(Path())
        self._run, self._stored_hashes, self._made_with = run, hashes, made_with or {}
        self._named = None if named is None else Path(named.partition(".py:")[0] + ".py" * (".py:" in named))
        self._may_have_changed = may_have_changed
        self.changed: list[Path] = []

    def read(self, name: str | Path, place: Place) -> YamlFile:
        """A run stores the content of every YAML file that it read."""
        raise InputError(f"{self._run} is damaged: its scenario names the file {name}, which it should hold.")

    def keep(self, place: Place, read: Callable[[], Sequence[Any]]) -> Sequence[Any]:
        """A run stores the tables and networks that it read."""
        return super().keep(place, lambda: read_inputs(self._run, key_of(place)))

    def code_path(self, file: str) -> Path:
        code = self._trusted(file)
        if not code.is_file():
            raise InputError(f"there is no file {code}. Say where the run's code is, with --world.")
        if hashlib.sha256(code.read_bytes()).hexdigest() not in self._stored_hashes.values():
            if not self._may_have_changed:
                problem = f"{code} has changed since the run was made: its hash differs."
                raise InputError(f"{problem} Put it back, or start a new run.")
            self.changed.append(code)
        return code

    def _trusted(self, file: str) -> Path:
        if self._named is not None and self._named.is_dir():
            inside = (self._named / file).resolve().is_relative_to(self._named.resolve())
            return self._named / (file if inside and (self._named / file).is_file() else Path(file).name)
        if self._named is not None and not self.modules:
            return self._named
        if file in self._made_with:
            return self._made_with[file]
        raise InputError(
            f"{self._run} was made with code of its own, {', '.join([*self.modules, file])}. A stored file never makes "
            f"socsim run code, so name it yourself if you trust it: --world {file}, or for several files their folder."
        )
