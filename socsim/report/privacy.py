"""Keeps out of a report what is its author's own business: servers' addresses, keys, and the folders of their disk."""

import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any

WITHHELD = "(withheld)"
SECRET_KEY = re.compile(
    r"engine\b.*((key|token|secret|password)$|header|auth|cookie|credential)|base_url$", re.IGNORECASE
)
ABSOLUTE = re.compile(r"(hf/|vllm/)?(/|[A-Za-z]:[\\/]|\\\\)")
FOLDERS = re.compile(r"(?:(?<![^\s'\"(=`,\[])|(?<=hf/)|(?<=vllm/))(?:/(?:[^\s/'\",]+/)+|[A-Za-z]:\\(?:[^\s\\]+\\)+)")
SIGN_IN = re.compile(r"(?<=://)[^\s/@]+@")
KEYS_OF_FILES = ("from", "world", "model", "embedder", "rulebook")
SHORTEST_SECRET = 6


class Privacy:
    """Every text on the page passes through here, since a warning or an arm's name may repeat any setting."""

    def __init__(self, *settings: Any) -> None:
        texts = [pair for each in settings for pair in _texts(each, "")]
        secrets = {text for key, text in texts if SECRET_KEY.search(key) and len(text) >= SHORTEST_SECRET}
        self._secrets = sorted(secrets | {text.rstrip("/") for text in secrets}, key=lambda text: (-len(text), text))
        paths = {text for key, text in texts if key.rpartition(".")[2] in KEYS_OF_FILES and ABSOLUTE.match(text)}
        self._paths = sorted(paths, key=lambda text: (-len(text), text))

    def without_secrets(self, text: str) -> str:
        """For a prompt, which is otherwise quoted as it was."""
        for secret in self._secrets:
            text = text.replace(secret, WITHHELD)
        return SIGN_IN.sub("", text)

    def without_folders(self, text: str) -> str:
        """Paths that the scenario names are known whole, even with spaces in them. Others are known by their form."""
        for path in self._paths:
            text = text.replace(path, _name_of(path))
        return FOLDERS.sub("…/", text)

    def command(self, command: str) -> str:
        """Word by word, so that quoting hides nothing. It is unchanged where there is nothing to leave out."""
        try:
            words = shlex.split(command)
        except ValueError:
            words = command.split()
        safe = [self.without_folders(self.without_secrets(word)) for word in words]
        safe = [_name_of(word) if ABSOLUTE.match(word) else own for word, own in zip(words, safe, strict=True)]
        return command if safe == words else shlex.join(safe)


def _name_of(path: str) -> str:
    return f"…/{PureWindowsPath(path).name}"


def _texts(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, Mapping):
        for name, own in value.items():
            yield from _texts(own, key if name == "values" else f"{key}.{name}")  # A sweep lists a key's values.
    elif isinstance(value, list):
        for own in value:
            yield from _texts(own, key)
