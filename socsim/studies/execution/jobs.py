"""What a worker is sent. It holds all that the runs need, so the worker need share no disk with the study."""

import hashlib
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from socsim.errors import Place
from socsim.inputs.own_files import OwnFiles, key_of
from socsim.scenario.source import Source
from socsim.store.inputs import unpack_inputs
from socsim.store.study_file import EndedRun


@dataclass(frozen=True)
class Materials:
    """What many jobs have in common, and is sent to a worker once."""

    name: str
    inputs: pl.DataFrame
    """Packed, as the file has them."""
    code: Mapping[str, tuple[Path, bytes]]
    """By what the scenario calls each file, where it was and what it held."""
    world: type | None
    """One that was handed over in Python."""


@dataclass(frozen=True)
class Job:
    """The runs of one scenario and one seed, which differ only in their policies."""

    source: Source
    """Resolved."""
    seed: int
    policies: Mapping[int, str]
    """By run."""
    tracked: int
    materials: str

    def failed(self, error: str) -> "Done":
        """For when no worker could say how the runs went."""
        return Done([failure(run_id, error) for run_id in self.policies])


@dataclass
class Done:
    """What comes back from a job."""

    runs: list[EndedRun]
    mistake: str | None = None
    """One in the scenario, which showed before the first step."""


def failure(run_id: int, error: str) -> EndedRun:
    """A run that leaves no rows."""
    return EndedRun(run_id, {"status": "failed", "error": error})


class ShippedFiles(OwnFiles):
    """A worker's view of the user's files."""

    def __init__(self, materials: Materials) -> None:
        super().__init__(Path())
        self._materials, self.given = materials, materials.world
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def keep(self, place: Place, read: Callable[[], Sequence[Any]]) -> Sequence[Any]:
        """Tables and networks were read once, where the study was started."""
        return super().keep(place, lambda: unpack_inputs(self._materials.inputs, key_of(place)))

    def code_path(self, file: str) -> Path:
        """The file itself where this machine has it unchanged, so that it finds what lies beside it. Else a copy."""
        path, code = self._materials.code[file]
        if path.is_file() and path.read_bytes() == code:
            return path
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="socsim-")
        copy = Path(self._scratch.name, hashlib.sha256(code).hexdigest()[:12], path.name)
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(code)
        return copy
