"""The list of a package's files with their hashes, in the form that `sha256sum --check` reads."""

import hashlib
import re
from pathlib import Path

from socsim.api.packaging.contents import DATABASE, MANIFEST
from socsim.errors import InputError
from socsim.inputs.text import read_text

LINE = re.compile(r"([0-9a-f]{64}) [ *]([^\x00]+)")
MOST_BYTES = 1 << 24


def sha256_of(path: Path) -> str:
    """Of a file's content."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def write_manifest(folder: Path) -> list[str]:
    """Returns the names of all the files, its own last."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    (folder / MANIFEST).write_bytes("".join(f"{sha256_of(folder / name)}  {name}\n" for name in names).encode())
    return [*names, MANIFEST]


def check_manifest(folder: Path) -> tuple[int, list[str]]:
    """How many files it lists, and what is wrong with them."""
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} has no {MANIFEST}. Name a .duckdb file, or a folder from `socsim export --package`."
        )
    listed = {}
    for number, line in enumerate(read_text(folder / MANIFEST, MOST_BYTES).splitlines(), 1):
        if found := LINE.fullmatch(line):
            listed[found[2]] = found[1]
        elif line.strip():
            raise InputError(f"{folder / MANIFEST}, line {number}: expected a SHA-256 hash and a file's name.")
    faults = [f"{name} {fault}" for name, digest in listed.items() if (fault := _fault(folder, name, digest))]
    return len(listed), faults + [f"{DATABASE} is not in the manifest"] * (DATABASE not in listed)


def _fault(folder: Path, name: str, digest: str) -> str | None:
    if not (path := folder / name).resolve().is_relative_to(folder.resolve()):
        return "lies outside the package, and was not read"
    if not path.is_file():
        return "is missing"
    return None if sha256_of(path) == digest else "is not the file that the manifest lists: its hash differs"
