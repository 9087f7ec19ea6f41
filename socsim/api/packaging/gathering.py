"""Finds the code and the data that go into a package. A stored file holds no code, and only the columns it read."""

import inspect
from dataclasses import dataclass, field
from pathlib import Path

from socsim.api.packaging.named_files import FRAME, NamedFile, named_files
from socsim.engine.world import World
from socsim.errors import InputError
from socsim.inputs.own_classes import class_named, hash_of_class
from socsim.inputs.own_files import OwnFiles
from socsim.scenario.stored import OwnWorld, Stored, origin_of


@dataclass
class Gathered:
    """The user's files."""

    named: list[NamedFile]
    copies: dict[str, Path] = field(default_factory=dict)
    """By their place in the package."""
    code: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    """What the package's scenario calls each file, and a world that was handed over as a class."""

    @property
    def data(self) -> list[NamedFile]:
        """The files that were read."""
        return [file for file in self.named if file.digest and not file.is_code]

    @property
    def frames(self) -> list[str]:
        """Data that came from no file."""
        return [file.name for file in self.named if FRAME.fullmatch(file.name)]


def gather(stored: Stored, world: OwnWorld | None, data: Path | None, without_data: bool) -> Gathered:
    """A path in the stored file is followed only if the file was made on this machine."""
    gathered, origin = Gathered(named_files(stored.path)), origin_folder(stored)
    if without_data and gathered.frames:
        raise InputError(
            f"{stored.path} read data that was handed over in Python, so there is no file that a replicator could "
            "supply in its place. Save the data as a file and run from that, or leave out --without-data."
        )
    named = _file_of(world)
    for file in gathered.named:
        if file.place != file.name:
            gathered.names[file.name] = file.place
        made_with = [origin / Path(file.name).expanduser()] if origin else []
        if file.digest and file.is_code:
            folders = [] if named is None else [named if named.is_dir() else named.parent]
            found = file.find(folders, *filter(None, [named]), *made_with)
            gathered.copies[file.place] = found or _refuse(stored, file, [*filter(None, [named]), *made_with])
            gathered.code.append(file.place)
        elif file.digest and not without_data and (found := file.find([data or Path()], *made_with)):
            gathered.copies[file.place] = found
    if name := class_named(title := str(stored.scenario.get("world"))):
        code = _file_of_class(stored, title, world, named)
        gathered.copies[code.name], gathered.names[title] = code, f"{code.name}:{name}"
        gathered.code.append(code.name)
    return gathered


def origin_folder(stored: Stored) -> Path | None:
    """Where the scenario lay, if the file was made on this machine."""
    return Path(origin["folder"]) if (origin := origin_of(stored)) else None


def _file_of(world: OwnWorld | None) -> Path | None:
    if isinstance(world, type):
        # To load a class from a script would run the script, and a notebook's cell is no file.
        file = None if world.__module__ == "__main__" else inspect.getsourcefile(world)
        return Path(file) if file else None
    file, has_class, _ = str(world).partition(".py:")
    return None if world is None else Path(file + ".py" * bool(has_class)).expanduser()


def _refuse(stored: Stored, file: NamedFile, tried: list[Path]) -> Path:
    changed = "".join(f" {path} is not it: its hash differs." for path in list(filter(Path.is_file, tried))[:1])
    raise InputError(
        f"the package needs {file.name}, the code that {stored.path} was made with.{changed} "
        "Name that file with --world, or for several files their folder."
    )


def _file_of_class(stored: Stored, title: str, world: OwnWorld | None, named: Path | None) -> Path:
    name = class_named(title)
    if named is None or not named.is_file():
        advice = "Save it, with its imports, in a file of its own, and name that with --world."
        raise InputError(f"{stored.path} was made with the class {name}, which a package needs as a file. {advice}")
    given = world if isinstance(world, type) else OwnFiles(Path()).load_class(f"{named}:{name}", World, ())
    if hash_of_class(given) != stored.hashes.get(title):
        raise InputError(f"{name} in {named} is not the class that {stored.path} was made with: its hash differs.")
    return named
