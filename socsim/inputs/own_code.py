"""Runs a user's Python file, and turns a failure in their code into a message that points at their own line."""

import hashlib
import importlib.util
import linecache
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType

from socsim.errors import InputError, SocsimError

OWN_FILE = "socsim_own_"
"""Starts the name of each file's module, so that a user's `random.py` or `analysis.py` shadows nothing."""
NEVER_MISUSED = ("socsim.llm.", "socsim.store.")
"""A world reaches these only through the engine, so a failure in them is not its author's."""
MOST_CALLERS = 3
MOST_LINES_OF_CAUSE = 4

Frame = tuple[FrameType, int]


class OwnCodeError(InputError):
    """The user's code failed. What it raised is the `__cause__`."""


class _FreshLoader(SourceFileLoader):
    """Python's cache of compiled files would miss an edit that is made within the second and keeps the length."""

    def get_code(self, fullname: str) -> CodeType:
        try:
            return self.source_to_code(self.get_data(self.path), self.path)
        except (SyntaxError, ValueError) as error:
            if not isinstance(error, SyntaxError) or not error.lineno:
                raise OwnCodeError(f"{_title(self.path)} cannot be read as Python. Save it as UTF-8.") from error
            where = f"{_title(self.path)}, line {error.lineno}"
            raise OwnCodeError(f"{where}: {type(error).__name__}: {error.msg}{_quoted(error.text)}") from error


def import_file(path: Path) -> ModuleType:
    """Run a file afresh."""
    name = OWN_FILE + hashlib.sha256(bytes(path)).hexdigest()[:12]
    loader = _FreshLoader(name, str(path))
    specification = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert specification is not None
    sys.modules[name] = module = importlib.util.module_from_spec(specification)
    with pointing_at_own_code():
        loader.exec_module(module)
    return module


def packages_of(kind: type) -> set[str]:
    """Where a class and its bases were written, apart from socsim. A notebook is the package `__main__`."""
    return {base.__module__.partition(".")[0] for base in kind.__mro__} - {"socsim", *sys.stdlib_module_names}


@contextmanager
def pointing_at_own_code(packages: Collection[str] = ()) -> Iterator[None]:
    """Explain a failure that passed through a user's file, or through one of these packages."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = list(traceback.walk_tb(error.__traceback__))
        own = [depth for depth, (frame, _) in enumerate(frames) if _is_own(frame, packages)]
        if not own or _is_explained(error) or any(_module(each).startswith(NEVER_MISUSED) for each, _ in frames):
            raise
        raise OwnCodeError(_explanation(error, [frames[depth] for depth in reversed(own)])) from error


def _module(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "")


def _is_own(frame: FrameType, packages: Collection[str]) -> bool:
    return _module(frame).startswith(OWN_FILE) or _module(frame).partition(".")[0] in packages


def _is_explained(error: BaseException) -> bool:
    """An InputError with no place, such as for a column that the code asks for, does not yet say where it arose."""
    if isinstance(error, InputError) and not isinstance(error, OwnCodeError):
        return bool(error.place)
    return isinstance(error, SocsimError | MemoryError)


def _explanation(error: BaseException, frames: list[Frame]) -> str:
    (frame, line), *callers = dict.fromkeys(frames)
    file = frame.f_code.co_filename
    linecache.checkcache(file)
    said = "\n".join(str(error).strip().splitlines()[:MOST_LINES_OF_CAUSE])
    cause = said if isinstance(error, InputError) else ": ".join(filter(None, [type(error).__name__, said]))
    if isinstance(error, ModuleNotFoundError) and (Path(file).parent / f"{error.name}.py").is_file():
        cause += ". A scenario's code may import installed packages, but not files beside it: move that code in here."
    called_from = dict.fromkeys(f"\n  called from {_where(*each)}" for each in callers)
    source = _quoted(linecache.getline(file, line))
    return f"{_where(frame, line)}: {cause}{source}{''.join(list(called_from)[:MOST_CALLERS])}"


def _where(frame: FrameType, line: int) -> str:
    function = frame.f_code.co_name
    return f"{_title(frame.f_code.co_filename)}, line {line}" + f", in {function}" * (not function.startswith("<"))


def _title(file: str) -> str:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and (cell := shell.compile.format_code_name(file)):
        return " ".join(cell)
    return str(Path(file).relative_to(Path.cwd())) if Path(file).is_relative_to(Path.cwd()) else file


def _quoted(source: str | None) -> str:
    return f"\n    {source.strip()}" if source and source.strip() else ""
