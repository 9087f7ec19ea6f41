"""The user's files that a scenario names: further YAML, data and Python code. Each is hashed for the run's record."""

import copy
import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, Self, TypeVar

from socsim.errors import InputError, Place, suggest
from socsim.inputs.own_classes import class_named, hash_of_class, title_of_class
from socsim.inputs.own_code import OwnCodeError, import_file
from socsim.inputs.text import read_text
from socsim.inputs.yaml_text import read_yaml, where_in

MOST_BYTES = 1 << 20

Base = TypeVar("Base")


@dataclass(frozen=True)
class YamlFile:
    """What a file holds, with the line of each key."""

    title: str
    value: Any
    lines: Mapping[Place, int]

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Put this file, the line and the key in front of any mistake that is found inside."""
        try:
            yield
        except OwnCodeError:
            raise
        except InputError as error:
            raise InputError(f"{where_in(self.title, self.lines, error.place)}: {error}") from None


class OwnFiles:
    """Finds files from the folder in which the scenario lies."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.hashes: dict[str, str] = {}
        self.modules: dict[str, ModuleType] = {}
        """The code that was loaded, by what the scenario calls its file."""
        self.kept: dict[str, Sequence[Any]] = {}
        """The frames that were read from tables and networks, by the key that names them."""
        self._unhashed: list[Path] = []
        self.given: type | None = None
        """The class that was handed over in Python."""

    def again(self, *, keeping: bool) -> Self:
        """For a variant of the scenario. `keeping` spares reading again the code and the data that were read."""
        other = copy.copy(self)
        other._unhashed = []
        other.hashes, other.modules, other.kept = dict(self.hashes), dict(self.modules), dict(self.kept)
        if not keeping:
            other.hashes, other.modules, other.kept = {}, {}, {}
        return other

    def read(self, name: str | Path, place: Place) -> YamlFile:
        """A YAML file."""
        path = _existing(self.folder / Path(name).expanduser(), place)
        text = read_text(path, MOST_BYTES)
        self._note(path, hashlib.sha256(text.encode()))
        document = read_yaml(text, str(name))
        return YamlFile(str(name), document.value, document.lines)

    def data(self, origin: Any, place: Place) -> Any:
        """The path of a table or a network. A frame or a graph is returned as it is."""
        if not isinstance(origin, str):
            return origin
        self._unhashed.append(path := _existing(self.folder / Path(origin).expanduser(), place))
        return path

    def keep(self, place: Place, read: Callable[[], Sequence[Any]]) -> Sequence[Any]:
        """What `read` makes of some data, once. The run's file holds it, so a stored run needs no other file."""
        if (name := key_of(place)) not in self.kept:
            self.kept[name] = read()
        while self._unhashed:  # Only now, since a file past the limits is to be refused at once.
            with (path := self._unhashed.pop()).open("rb") as file:
                self._note(path, hashlib.file_digest(file, "sha256"))
        return self.kept[name]

    def load_class(self, name: str, base: type[Base], place: Place) -> type[Base]:
        """The subclass of `base` that `file.py:Class` names."""
        file, _, class_name = name.rpartition(":")
        if not file.endswith(".py"):
            raise InputError(f"expected a socsim.{base.__name__} of your own, as file.py:Class, not '{name}'.", place)
        if file not in self.modules:
            path = _existing(self.code_path(file).resolve(), place)
            self._note(path, hashlib.sha256(path.read_bytes()))
            self.modules[file] = import_file(path)
        classes = {name: each for name, each in vars(self.modules[file]).items() if isinstance(each, type)}
        found = {name: each for name, each in classes.items() if issubclass(each, base) and each is not base}
        if class_name not in found:
            problem = f"{file} has no socsim.{base.__name__} named '{class_name}'."
            raise InputError(f"{problem} {suggest(class_name, found)}", place)
        return found[class_name]

    def hand_over(self, kind: type) -> str:
        """Take a class that was given in Python, and return what the scenario is to call it."""
        self.given = kind
        return title_of_class(kind)

    def given_class(self, title: str, base: type[Base], place: Place) -> type[Base]:
        """The class that was handed over."""
        if self.given is None:
            raise InputError(
                f"give the class {class_named(title)} itself, in Python, or name it as file.py:Class.", place
            )
        if not issubclass(self.given, base):
            name, wanted = self.given.__name__, f"socsim.{base.__name__}"
            raise InputError(f"{name} is not a {wanted}. Define it as `class {name}({wanted}):`.", place)
        self.hashes[title] = hash_of_class(self.given)
        return self.given

    def code_path(self, file: str) -> Path:
        """Where a file of code is, which is about to be run."""
        return self.folder / file

    def _note(self, path: Path, hashed: Any) -> None:
        digest = hashed.hexdigest()
        name = path.name if self.hashes.get(path.name, digest) == digest else f"{path.parent.name}/{path.name}"
        self.hashes[name] = digest


def key_of(place: Place) -> str:
    """As --set would write it."""
    return ".".join(map(str, place))


def _existing(path: Path, place: Place) -> Path:
    if not path.is_file():
        beside = [each.name for each in islice(path.parent.glob("*"), 1_000)]
        nearest = "".join(f" Did you mean '{name}'?" for name in get_close_matches(path.name, beside, 1))
        raise InputError(f"there is no file {path}. Paths are relative to the scenario file.{nearest}", place)
    return path
