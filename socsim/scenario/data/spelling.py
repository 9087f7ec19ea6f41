"""Matches a file's headers to a scenario's names, whatever their case."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from socsim.engine.wording import placeholders

SQL_KEYS = ("where", "among", "head", "derive", "metrics")
NO_NAMES_IN = ("name", "description", "from", "read", "llm", "models")
NAME_IN_SQL = re.compile(r"""'(?:[^']|'')*'|"([^"]+)"|(\w+)""")


class Spelling:
    """All that could be a column's name in a scenario."""

    def __init__(self, keys: Mapping[str, Any]) -> None:
        # What the population block says of a column goes first.
        self._names = dict.fromkeys([*_names_in(keys.get("population"), False), *_names_in(dict(keys), False)])
        self._by_lower_case = {name.lower(): name for name in reversed(self._names)}

    def of(self, headers: Iterable[str]) -> dict[str, str]:
        """Each header as the scenario spells it, or as it is."""
        return {
            header: header if header in self._names else self._by_lower_case.get(header.lower(), header)
            for header in headers
        }


def _names_in(value: Any, is_sql: bool) -> Iterator[str]:
    if isinstance(value, str):
        in_sql = [quoted or bare for quoted, bare in NAME_IN_SQL.findall(value)] if is_sql else []
        yield from filter(None, (value, *placeholders(value), *in_sql))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _names_in(inner, is_sql)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _names_in(None if key in NO_NAMES_IN else inner, is_sql or key in SQL_KEYS)
        yield from (key for key in value if isinstance(key, str))
