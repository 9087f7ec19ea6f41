"""Checks a replication package. Its code, like any stored file's, is run only if the user names it."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from socsim.api.packaging.contents import DATABASE
from socsim.api.packaging.manifest import check_manifest
from socsim.api.replaying.findings import Finding


def replay_package(folder: Path, replay_file: Callable[[Path], dict[str, Any]]) -> dict[str, Any]:
    """If a file is not the one that was packed, nothing is run."""
    files, faults = check_manifest(folder)
    manifest = {"manifest": {"files": files, "matches": not faults}}
    if not faults:
        return manifest | replay_file(folder / DATABASE)
    differences = [dataclasses.asdict(Finding(fault)) for fault in faults]
    return manifest | {"matches": False, "first_difference": differences[0], "differences": differences, "warnings": []}
