"""Reads the flag --vary."""

import re
from collections.abc import Iterator
from typing import Any

from socsim.cli.flags import value_of
from socsim.errors import InputError

# A quotation mark opens a quotation only where a value begins, so that an apostrophe in a sentence opens none.
QUOTATION = r"""(?:^|(?<=[,\[{:]))\s*(?:"(?:\\.|[^"\\])*"|'(?:''|[^'])*')"""
PUNCTUATION = re.compile(rf"{QUOTATION}|[\[\]{{}},]")
DEPTHS = {"[": 1, "{": 1, "]": -1, "}": -1}


def varied_in(texts: list[str] | None) -> dict[str, list[Any]]:
    """From KEY=V1,V2 to each key's values, which are YAML."""
    varied: dict[str, list[Any]] = {}
    for text in texts or []:
        key, equals, values = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise InputError(f"--vary {text}: expected KEY=V1,V2, such as --vary params.beta=0.03,0.04.")
        if key in varied:
            raise InputError(f"--vary {key} is given twice. List all its values in one.")
        if not all(parts := list(_split(values))):
            raise InputError(f'--vary {text}: a value is empty. Write "" for no text, or null for no value.')
        varied[key] = [value_of(part, f"--vary {key}") for part in parts]
    return varied


def _split(text: str) -> Iterator[str]:
    """At the commas that are outside brackets and quotations."""
    depth = start = 0
    for found in PUNCTUATION.finditer(text):
        depth += DEPTHS.get(found[0], 0)
        if found[0] == "," and depth <= 0:
            yield text[start : found.start()].strip()
            start = found.end()
    yield text[start:].strip()
