"""Starts a study in a new file, or carries one on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from socsim.api.progress import Progress
from socsim.engine.policies import BASELINE
from socsim.scenario.plan import Plan
from socsim.scenario.stored import OwnWorld, require_changeable
from socsim.store import files
from socsim.store.claim import claimed
from socsim.store.facts import study_facts
from socsim.store.reader import kept_open
from socsim.studies.execution.hiring import Staffing
from socsim.studies.kinds import conductor_of
from socsim.studies.laboratory import RealLaboratory
from socsim.studies.origins import NewStudy, StoppedStudy, stored_study
from socsim.studies.register import Register


def start_study(
    plan: Plan,
    kind: str,
    design: Mapping[str, Any],
    command: str | None,
    *,
    out: str | Path | None,
    workers: int | None,
    scheduler: str | None,
    progress: bool,
) -> Path:
    """Carry a study through, and return its file."""
    if plan.policy != BASELINE:
        raise TypeError("A study takes no `policy`. `compare` takes `policies`.")
    shown, staffing = Progress(progress), Staffing(workers, scheduler)
    if out is not None:
        files.require_free(out := Path(out).expanduser())
    register = Register(NewStudy(plan, kind, design, command, out, shown.note))
    return RealLaboratory(register, staffing, shown).conduct(conductor_of(kind))


def resume_study(
    path: Path, changes: Mapping[str, Any], world: OwnWorld | None, staffing: Staffing, progress: bool
) -> None:
    """Make the runs that are waiting or have failed, and work out the results."""
    for key in changes:
        require_changeable(key, stored_study(path, has_answers=False))
    if study_facts(path)["status"] == "complete":
        return
    shown = Progress(progress)
    with claimed(path):
        with kept_open(path):
            register = Register(stopped := StoppedStudy(path, world, changes, shown.note))
        RealLaboratory(register, staffing, shown).conduct(conductor_of(stopped.kind))
