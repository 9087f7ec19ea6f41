"""The files that a stored run may use. It may be someone else's, so its word alone never makes socsim run code."""

import hashlib
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from socsim.errors import InputError, Place
from socsim.inputs.own_classes import class_named
from socsim.inputs.own_files import Base, OwnFiles, YamlFile, key_of
from socsim.store.inputs import read_inputs


class TrustedFiles(OwnFiles):
    """Runs only code that the user names now, with --world, or that they made the run with on this machine."""

    def __init__(
        self,
        run: Path,
        input_set: int,
        hashes: Mapping[str, str],
        named: str | Path | type | None,
        made_with: Mapping[str, Path] | None = None,
        *,
        may_have_changed: bool = False,
    ) -> None:
        super().__init__(Path())
        self._run, self._input_set = run, input_set
        self._stored_hashes, self._made_with = hashes, made_with or {}
        file, has_class, _ = str(named).partition(".py:")
        self._named = Path(file + ".py" * bool(has_class)) if isinstance(named, str | Path) else None
        self.given = named if isinstance(named, type) else None
        self._may_have_changed = may_have_changed
        self.changed: list[Path | str] = []

    def read(self, name: str | Path, place: Place) -> YamlFile:
        """A run stores the content of every YAML file that it read."""
        raise InputError(f"{self._run} is damaged: its scenario names the file {name}, which it should hold.")

    def keep(self, place: Place, read: Callable[[], Sequence[Any]]) -> Sequence[Any]:
        """A run stores the tables and networks that it read."""
        return super().keep(place, lambda: read_inputs(self._run, self._input_set, key_of(place)))

    def given_class(self, title: str, base: type[Base], place: Place) -> type[Base]:
        """The class that the user gives now, or the one of its name in the file that they name."""
        name = class_named(title)
        if self.given is None and self._named is None:
            advice = f"In Python, pass world={name}. On the command line, save it in a file and name that with --world."
            raise InputError(f"{self._run} was made with the class {name}, which a stored file cannot hold. {advice}")
        if self.given is None:
            self.given = OwnFiles(Path()).load_class(f"{self._named}:{name}", base, ())
        found = super().given_class(title, base, place)
        self._require_unchanged(f"the class {name}", self.hashes[title])
        return found

    def load_class(self, name: str, base: type[Base], place: Place) -> type[Base]:
        """A class that the user has imported for themselves stands in for its file."""
        if self.given is None or not issubclass(self.given, base):
            return super().load_class(name, base, place)
        file = getattr(sys.modules.get(self.given.__module__), "__file__", None)
        digest = hashlib.sha256(Path(file).read_bytes()).hexdigest() if file else ""
        self._require_unchanged(f"the file of the class {self.given.__name__}", digest)
        return self.given

    def code_path(self, file: str) -> Path:
        code = self._trusted(file)
        if not code.is_file():
            raise InputError(f"there is no file {code}. Say where the run's code is, with --world.")
        self._require_unchanged(code, hashlib.sha256(code.read_bytes()).hexdigest())
        return code

    def _require_unchanged(self, code: Path | str, digest: str) -> None:
        if digest not in self._stored_hashes.values():
            if not self._may_have_changed:
                problem = f"{code} has changed since the run was made: its hash differs."
                raise InputError(f"{problem} Put it back, or start a new run.")
            self.changed.append(code)

    def _trusted(self, file: str) -> Path:
        if self._named is not None and self._named.is_dir():
            inside = (self._named / file).resolve().is_relative_to(self._named.resolve())
            return self._named / (file if inside and (self._named / file).is_file() else Path(file).name)
        if self._named is not None and not self.modules and not self.hashes:
            return self._named
        if file in self._made_with:
            return self._made_with[file]
        raise InputError(
            f"{self._run} was made with code of its own, {', '.join([*self.modules, file])}. A stored file never makes "
            f"socsim run code, so name it yourself if you trust it: --world {file}, or for several files their folder."
        )
