"""Commands worth trying after a run, ready to be pasted."""

import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from socsim.api.results import Run


@dataclass(frozen=True)
class Invocation:
    """A `run` command as it was typed."""

    program: str
    scenario: str | None
    """None for a run that was resumed, whose first command is not known."""
    flags: Mapping[str, str | None]
    settings: Sequence[str]

    def again(self, **changed: str) -> str:
        """The same command with some flags changed."""
        flags = [*{**self.flags, **changed}.items(), *(("set", setting) for setting in self.settings)]
        words = [word for flag, value in flags if value is not None for word in (f"--{flag}", value)]
        return f"{self.program} {shlex.join(['run', str(self.scenario), *words])}"


def next_steps(result: "Run", summary: Mapping[str, Any], invocation: Invocation) -> Iterator[tuple[str, str]]:
    """Each suggestion's purpose and its command."""
    from socsim.store.memories import read_individuals

    query = f"{invocation.program} query {shlex.quote(nearby(summary['file']))}"
    voiced = summary["llm_total"]["calls"] or summary["llm_total"]["cached"]
    if invocation.scenario is not None:
        if others := [name for name in result.scenario["policies"] if name != summary["policy"]]:
            yield "A policy, with the same people and the same luck", invocation.again(policy=others[0])
        if voiced:
            yield "The same without the model, to see what it adds", invocation.again(mind="rule")
        else:
            yield "Other luck, to see how much is chance", invocation.again(seed=str(summary["seed"] + 1))
    if (individuals := read_individuals(result.path, result.run_id)).height:
        agent_id, name, _ = individuals.row(0)
        asking = f"{invocation.program} interview {shlex.quote(nearby(summary['file']))} --agent {agent_id}"
        yield f"A word with {name}", f'{asking} "What has happened to you lately?"'
        yield "What people remember", f'{query} "SELECT step, agent_id, kind, text FROM memories"'
    elif voiced:
        yield "What each kind of person decided", f'{query} "SELECT step, option, probability, cell FROM decisions"'
    if result.sql("SELECT tracked FROM runs").item():
        yield "One person's story", f'{query} "SELECT * FROM history({summary["run_id"]}, 0)"'


def first_steps(folder: Path) -> Iterator[tuple[str, str]]:
    """What to try in a folder that `new` has made."""
    scenario, test = (_as_argument(folder / file) for file in ("scenario.yaml", "test_world.py"))
    yield "Run it", f"{program_name()} run {scenario}"
    yield (
        "The same people and the same luck, under a policy",
        f"{program_name()} run {scenario} --policy warn-the-young",
    )
    yield "See what a language model would be asked", f"{program_name()} check {scenario} --mind archetype"
    yield "Test the world", f"{shlex.quote(nearby(sys.executable))} {test}"


def _as_argument(path: Path) -> str:
    return shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))


def program_name() -> str:
    """How to call socsim again. After `make run` it is in an environment that is not on the PATH."""
    started_as = sys.argv[0]
    if Path(started_as).stem != "socsim":
        return f"{shlex.quote(nearby(sys.executable))} -m socsim"
    on_path = shutil.which("socsim")
    return (
        "socsim"
        if on_path and Path(on_path).parent == Path(started_as).absolute().parent
        else shlex.quote(nearby(started_as))
    )


def nearby(path: str) -> str:
    """The path from the working folder, if it lies inside it."""
    return str(Path(path).relative_to(Path.cwd())) if Path(path).is_relative_to(Path.cwd()) else path
