"""The failures that socsim explains to its user. Anything else is a bug and keeps its traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

Place = tuple[str | int, ...]
"""A path of keys into a scenario, such as ("minds", 0, "by")."""


class SocsimError(Exception):
    """A failure whose message says all that the user needs."""

    path: Path | None = None
    """The file of the run that this stopped, which can be resumed."""


class InputError(SocsimError):
    """Something the user gave is wrong. The message names the cause and the fix.

    Code that knows only the scenario key gives it as `place`; the scenario layer adds the file and the line.
    """

    def __init__(self, message: str, place: Place = ()) -> None:
        super().__init__(message)
        self.place = place


class ModelError(SocsimError):
    """A language model could not be loaded, or gave no usable answer."""


class UnusableAnswerError(ModelError):
    """The model is there, and what it says to one prompt cannot be used."""


class CapReachedError(SocsimError):
    """The next model call could pass one of the scenario's caps, which `key` names."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


def suggest(word: object, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or else lists them."""
    names = list(valid)
    by_lower_case = {name.lower(): name for name in names}
    if nearest := get_close_matches(str(word).lower(), by_lower_case, n=1):
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}."


def status_after(error: BaseException) -> str:
    """Of the run or the study that an error has ended."""
    return "interrupted" if is_interrupt(error) else "stopped" if isinstance(error, CapReachedError) else "failed"


def how_to_resume(path: Path, error: BaseException) -> str:
    """After a cap, with the key to raise."""
    higher = f" --set llm.{error.key}=N" if isinstance(error, CapReachedError) else ""
    return f"To go on: socsim resume {path}{higher}"


def is_interrupt(error: BaseException | None) -> bool:
    """Compiled libraries wrap a Ctrl-C that reaches them in errors of their own."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or is_interrupt(error.__context__))
