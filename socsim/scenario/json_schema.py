"""The JSON Schema with which editors complete and check scenario files.

It errs on the side of accepting: an editor must never mark what socsim reads, and `socsim check` has the last word.
"""

from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from socsim.engine.world import World
from socsim.inputs.own_files import OwnFiles
from socsim.scenario.catalogue import bundled_scenarios, first_paragraph
from socsim.scenario.schema import Scenario
from socsim.worlds.registry import BUILT_IN, find_world

Schema = dict[str, Any]

NOTHING = {"type": "null"}
SINGLE_VALUE = {"type": ["string", "number", "boolean", "null"]}
NUMBER_AS_TEXT = {"type": "string", "pattern": "^[-+]?[0-9.][0-9_.eE+-]*$"}
"""Editors read 1_000_000 as text."""
TRUTH_AS_TEXT = {"type": "string", "pattern": "^([Yy]es|[Nn]o|YES|NO|on|off)$"}
MARKS_OF_PARAMS = ("source", "per_person", "fixed", "words", "read_by_world")


def schema() -> Schema:
    """The JSON Schema of a scenario file, with the `params` of each built-in world."""
    worlds = {name: find_world(name, OwnFiles(Path())) for name in BUILT_IN}
    # A world that reads its scenario first may take parameters that its class does not declare.
    known = {name: world.Params for name, world in worlds.items() if _takes_only_declared(world)}
    models = [(model, "validation") for model in (Scenario, *known.values())]
    references, shared = models_json_schema(models, schema_generator=_AsPeopleWrite)  # type: ignore[arg-type]
    scenario = shared["$defs"].pop("Scenario")
    keys = scenario["properties"]
    named = [{"const": name, "description": first_paragraph(world)} for name, world in worlds.items()]
    keys["world"] = {"description": keys["world"]["description"], "anyOf": [*named, {"type": "string"}]}
    keys["extends"] = {"description": "A bundled scenario to start from.", "enum": list(bundled_scenarios())}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A socsim scenario",
        "type": "object",
        "properties": keys,
        "additionalProperties": False,
        "anyOf": [{"required": ["world"]}, {"required": ["extends"]}],
        "allOf": [_params_of(name, references[params, "validation"]) for name, params in known.items()],
        "$defs": shared["$defs"],
    }


def _takes_only_declared(world: type[World]) -> bool:
    return world.for_scenario.__func__ is World.for_scenario.__func__  # type: ignore[attr-defined]


def _params_of(world: str, params: Schema) -> Schema:
    return {
        "if": {"properties": {"world": {"const": world}}, "required": ["world"]},
        "then": {"properties": {"params": _either(params, NOTHING)}},
    }


def _either(*forms: Schema) -> Schema:
    flat = [each for form in forms for each in (form["anyOf"] if form.keys() == {"anyOf"} else [form])]
    if SINGLE_VALUE in flat:
        flat = [each for each in flat if each not in (NOTHING, NUMBER_AS_TEXT, {"type": "string"})]
    distinct = [each for position, each in enumerate(flat) if each not in flat[:position]]
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _with_short_forms(full: Schema) -> Schema:
    """A key that has a reader of its own also takes a shorter form, such as one name in place of a list."""
    if full.get("type") == "array":
        return _either(full, full.get("items") or SINGLE_VALUE, NOTHING)
    if full.get("type") == "object" and isinstance(values := full.get("additionalProperties"), dict):
        return _either(full | {"additionalProperties": _either(values, SINGLE_VALUE)}, {"type": "array"}, SINGLE_VALUE)
    return _either(full, SINGLE_VALUE)


class _AsPeopleWrite(GenerateJsonSchema):
    """Pydantic describes values as they are once read. This adds the other ways in which they may be written."""

    def int_schema(self, schema: Any) -> Schema:
        return _either(super().int_schema(schema), NUMBER_AS_TEXT)

    def float_schema(self, schema: Any) -> Schema:
        return _either(super().float_schema(schema), NUMBER_AS_TEXT)

    def bool_schema(self, schema: Any) -> Schema:
        return _either(super().bool_schema(schema), TRUTH_AS_TEXT)

    def function_before_schema(self, schema: Any) -> Schema:
        full = super().function_before_schema(schema)
        return full if "properties" in full or "json_schema_input_schema" in schema else _with_short_forms(full)

    def function_wrap_schema(self, schema: Any) -> Schema:
        full = super().function_wrap_schema(schema)
        if "properties" in full:  # A block that may be given as plain shares.
            return _either(
                full, {"type": "object", "additionalProperties": _either({"type": "number"}, NUMBER_AS_TEXT)}
            )
        return full if "json_schema_input_schema" in schema else _with_short_forms(full)

    def function_plain_schema(self, schema: Any) -> Schema:
        return super().function_plain_schema(schema) if "json_schema_input_schema" in schema else {}

    def default_schema(self, schema: Any) -> Schema:
        """A key may be left empty, as when its entries are commented out. Only single values show their default."""
        written, default = _either(self.generate_inner(schema["schema"]), NOTHING), schema.get("default")
        return written | ({"default": default} if isinstance(default, str | int | float) and default != "" else {})

    def model_schema(self, schema: Any) -> Schema:
        block = super().model_schema(schema)
        block.pop("title", None)
        for key in block.get("properties", {}).values():
            for mark in MARKS_OF_PARAMS:
                key.pop(mark, None)
            if unit := key.pop("unit", ""):
                key["description"] = f"{key.get('description', '')} ({unit})"
        return block

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False
