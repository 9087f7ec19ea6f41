"""Changes a scenario's text so that it says something else, and leaves the rest as its author wrote it."""

import io
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter

from socsim.errors import InputError
from socsim.inputs.yaml_text import read_yaml
from socsim.scenario.source import Source

LINE_WIDTH = 120
LONGEST_INLINE_TEXT = 60
LAST = ("calibration", "ensemble")
"""Long blocks, which would hide the fitted values."""
SPACE_AT_A_BREAK = re.compile(r"(?<=[,:]) $", re.MULTILINE)
ABSENT = object()


def rewritten(text: str, keys: Mapping[str, Any]) -> str:
    """Text that reads as `keys`. Comments are lost only where editing would go wrong, as through a shared anchor."""
    before = read_yaml(text, "the scenario").value or {}
    wanted = _beyond_base(before, keys) if "extends" in before else dict(keys)
    with suppress(YAMLError, InputError, LookupError, TypeError, ValueError), warnings.catch_warnings(action="ignore"):
        document = _edited(_yaml().load(text), before, wanted)
        for name in filter(document.__contains__, LAST):
            document.move_to_end(name)
        if read_yaml(edited := SPACE_AT_A_BREAK.sub("", _dumped(document)), "the scenario").value == wanted:
            return edited
    return _dumped(_styled(wanted))


def _beyond_base(before: Mapping[str, Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    """What a scenario that extends a bundled one must say for itself."""
    base, own = Source.read({"extends": before["extends"]}).keys, {"extends": before["extends"]}
    for name, value in (dict.fromkeys(base) | dict(keys)).items():
        inherited, said = base.get(name, ABSENT), before.get(name)
        if isinstance(inherited, dict) and isinstance(value, dict):
            block = dict.fromkeys(inherited) | value
            stated = said if isinstance(said, dict) else {}
            value = {key: each for key, each in block.items() if key in stated or each != inherited.get(key, ABSENT)}
            if value:
                own[name] = value
        elif value != inherited or name in before:
            own[name] = value
    first = [name for name in ("name", "description") if name in own]
    return {name: own[name] for name in (*first, *own)}


def _edited(node: Any, before: Any, wanted: Any) -> Any:
    """`node` is the part of the document that socsim reads as `before`."""
    if before == wanted:
        return node
    if isinstance(before, dict) and isinstance(wanted, dict) and isinstance(node, dict) and before:
        as_typed = dict(zip(before, node, strict=True))  # Keys such as 2020 are text to socsim, and numbers here.
        for key in before.keys() - wanted.keys():
            del node[as_typed[key]]
        for key, value in wanted.items():
            own = as_typed.get(key, key)
            node[own] = _edited(node[own], before[key], value) if key in before else _styled(value)
        return node
    if isinstance(before, list) and isinstance(wanted, list) and len(before) == len(wanted):
        for number, value in enumerate(wanted):
            node[number] = _edited(node[number], before[number], value)
        return node
    return _styled(wanted)


def _styled(value: Any) -> Any:
    """What holds only short, single values goes on one line."""
    if isinstance(value, dict):
        node: Any = CommentedMap({key: _styled(inner) for key, inner in value.items()})
    elif isinstance(value, list):
        node = CommentedSeq(map(_styled, value))
    else:
        return value
    inside = value.values() if isinstance(value, dict) else value
    if not any(isinstance(each, dict | list) or len(str(each)) > LONGEST_INLINE_TEXT for each in inside):
        node.fa.set_flow_style()
    return node


def _dumped(document: Any) -> str:
    _yaml().dump(document, text := io.StringIO())
    return text.getvalue()


class _SayingNull(RoundTripRepresenter):
    """An empty value is written as a word, so that it does not look forgotten."""


_SayingNull.add_representer(type(None), SafeRepresenter.represent_none)


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Representer, yaml.preserve_quotes, yaml.width = _SayingNull, True, LINE_WIDTH
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml
