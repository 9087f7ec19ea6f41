"""Reads a text file however an editor saved it."""

import codecs
import re
from pathlib import Path

from socsim.errors import InputError

BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# Western words never have four accented letters in a row, and a Windows-1252 file holds no UTF-8 letters.
NOT_WINDOWS_1252 = re.compile(rb"[\xa1-\xff\x81-\x90]{4}|[\xc3\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]")
CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19]")


def read_text(path: Path, most_bytes: int) -> str:
    """The file's text, with plain line ends: UTF-8, UTF-16 or Windows-1252, with a byte order mark or without."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > most_bytes:
        raise InputError(f"{path} is larger than {most_bytes >> 20} MiB, the limit. Is it the right file?")
    try:
        text = content.decode(_encoding(content))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not plain text in a known encoding. Save it as UTF-8.")
    # Old Windows tools end a file with Ctrl-Z.
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def as_utf8(content: bytes, title: str, encoding: str | None = None) -> tuple[bytes, str | None]:
    """A data file's bytes as UTF-8 with plain line ends, and a note if they were in another encoding."""
    found = encoding or _encoding(content)
    if encoding or found != "utf-8":
        content = _recoded(content, title, found, is_guess=encoding is None)
    if b"\0" in content:
        if CONTROL_BYTES.search(content, 0, 1 << 16):
            raise InputError(f"{title} is neither plain text nor in a format that socsim reads. Save it as CSV.")
        # Exports from fixed-width databases pad their text so.
        content = content.replace(b"\0", b"")
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    content = content.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    if encoding or found == "utf-8":
        return content, None
    if found == "cp1252":
        return content, "Read as Windows-1252. If accented letters look wrong, set `encoding` under `read`."
    return content, f"Read as {found[:6].upper()}."


def _recoded(content: bytes, title: str, encoding: str, is_guess: bool) -> bytes:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        start = error.start
    else:
        doubt = NOT_WINDOWS_1252.search(content) if is_guess and encoding == "cp1252" else None
        if doubt is None:
            return text.encode()
        start = doubt.start()
    if is_guess and CONTROL_BYTES.search(content, 0, 1 << 16) and encoding == "cp1252":
        raise InputError(f"{title} is neither plain text nor in a format that socsim reads. Save it as CSV.")
    line = content.count(b"\n", 0, start) + 1
    problem = "is in an unknown encoding, mixes two, or is cut off" if is_guess else f"is not in {encoding}"
    advice = "Save it as UTF-8, or name its encoding, as in `read: {encoding: cp1251}`."
    raise InputError(f"{title}, line {line}: the text {problem}. {advice}", ("encoding",))


def _encoding(content: bytes) -> str:
    for mark, encoding in BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    if b"\0" in content[:2]:
        return "utf-16-be" if content[0] == 0 else "utf-16-le"
    try:
        if not content.isascii():
            content.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"
