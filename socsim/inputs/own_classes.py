"""A class that is handed over in Python, as from a notebook's cell, and so has no file to be named and hashed by."""

import ast
import hashlib
import inspect
import re
import textwrap
from contextlib import suppress
from typing import Any

import numpy as np

TITLE = re.compile(r"\(class (\w+)\)")


def title_of_class(kind: type) -> str:
    """What messages and the stored scenario call it."""
    return f"(class {kind.__name__})"


def class_named(title: str) -> str | None:
    """The name of the class, if this is the title of one."""
    return found[1] if (found := TITLE.fullmatch(title)) else None


def hash_of_class(kind: type) -> str:
    """Of its methods, its constants and its declarations. A notebook keeps the source of functions, not of classes."""
    bases = [base for base in kind.__mro__[:-1] if base.__module__.partition(".")[0] != "socsim"]
    members = [(name, each) for base in bases for name, each in vars(base).items() if not name.startswith("__")]
    described = [(name, _described(each, depth=2)) for name, each in members]
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _described(member: Any, depth: int) -> Any:
    function = getattr(member, "fget", None) or getattr(member, "__func__", member)
    if inspect.isfunction(function):
        with suppress(OSError):  # Python's own prompt keeps no source.
            return _without_layout(inspect.getsource(function))
    if isinstance(member, np.ndarray | np.generic):
        return member.tolist()
    if isinstance(member, set | frozenset):
        return sorted(map(repr, (_described(each, depth) for each in member)))
    if isinstance(member, str | int | float):
        return member
    if isinstance(member, list | tuple | dict):
        return [_described(each, depth) for each in (member.items() if isinstance(member, dict) else member)]
    if depth and not isinstance(member, type):
        return _described(getattr(member, "__dict__", {}), depth - 1)
    return None


def _without_layout(source: str) -> str:
    """Comments and spacing change nothing, and indentation does."""
    try:
        return ast.dump(ast.parse(textwrap.dedent(source)))
    except SyntaxError:  # A lambda's line may be part of a longer statement.
        return source
