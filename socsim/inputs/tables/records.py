"""Checks and tidies the bytes of a text table, all at once, so that polars can be trusted to split them.

polars fills a short row with nulls and loses count of rows at a stray quote, so fields are counted here.
"""

import re
from collections.abc import Sequence

import numpy as np

from socsim.errors import InputError

QUOTE, NEWLINE, SPACE, TAB = b'"\n \t'
PIECE = 1 << 17


def with_single_spaces(content: bytes) -> bytes:
    """One space for each run of spaces and tabs, and none at either end of a line. Quoted text is left alone."""
    letters = np.frombuffer(content, np.uint8)
    if TAB not in content and letters[0] > SPACE and not _has_double_gap(letters):
        return content
    is_space = (letters == SPACE) | (letters == TAB)
    if QUOTE in content:
        is_space &= ~np.logical_xor.accumulate(letters == QUOTE)
    kept = ~(is_space & np.roll(is_space | (letters == NEWLINE), 1))
    letters, is_space = letters[kept], is_space[kept]
    letters[is_space] = SPACE
    return letters[~(is_space & np.roll(letters == NEWLINE, -1))].tobytes()


def _has_double_gap(letters: np.ndarray) -> bool:
    """Piece by piece, since fresh memory for a mask of the whole file would take ten times as long."""
    pieces = (letters[start : start + PIECE + 1] <= SPACE for start in range(0, len(letters), PIECE))
    return any((is_gap[1:] & is_gap[:-1]).any() for is_gap in pieces)


def with_regular_quotes(content: bytes, separator: str, title: str, first_line: int) -> bytes:
    """Spaces around a quoted field are dropped, and a quote inside a bare field (5" nails) becomes part of it."""
    if QUOTE not in content or _are_quotes_regular(content, ord(separator)):
        return content

    def tidied(field: re.Match[bytes]) -> bytes:
        if field["quoted"]:
            return field["quoted"]
        if field[0].lstrip().startswith(b'"') and field[0].count(b'"') % 2:
            line = first_line + content.count(b"\n", 0, field.start())
            problem = "a quote opens here and does not close at the end of a field."
            raise InputError(f"{title}, line {line}: {problem} Close or remove it, or see whether the file is cut off.")
        return b'"' + field[0].replace(b'"', b'""') + b'"'

    inside = rf"[^{re.escape(separator)}\n]"
    padding = "" if separator == " " else " *"
    quoted = rf'{padding}(?P<quoted>"(?:[^"]++|"")*+"){padding}(?!{inside})'
    return re.sub(rf'(?<!{inside})(?:{quoted}|{inside}*?"{inside}*)'.encode(), tidied, content)


def _are_quotes_regular(content: bytes, separator: int) -> bool:
    letters = np.frombuffer(content, np.uint8)
    quotes = np.flatnonzero(letters == QUOTE)
    # The content ends with a newline, which therefore also stands "before" its first byte.
    outside = np.concatenate([letters[quotes[0::2] - 1], letters[quotes[1::2] + 1]])
    return len(quotes) % 2 == 0 and bool(((outside == separator) | (outside == NEWLINE) | (outside == QUOTE)).all())


def measure(content: bytes, separator: str, first_line: int) -> tuple[np.ndarray, Sequence[int]]:
    """For each record, its number of fields and the line on which it starts."""
    ignored = bytes(set(range(256)) - {ord(separator), QUOTE, NEWLINE})
    marks = np.frombuffer(content.translate(None, ignored), np.uint8)
    ends_record = None
    if QUOTE in content:
        is_quoted = np.logical_xor.accumulate(marks == QUOTE) | (marks == QUOTE)
        ends_record = ~is_quoted[marks == NEWLINE]
        marks = marks[~is_quoted]
    widths = np.diff(np.flatnonzero(marks == NEWLINE), prepend=-1)
    if ends_record is None or ends_record.all():
        return widths, range(first_line, first_line + len(widths))
    return widths, [first_line, *(np.flatnonzero(ends_record)[:-1] + first_line + 1).tolist()]
