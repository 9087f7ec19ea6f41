"""The value of a `from` key: a file's path, or a frame or graph that was handed over in Python."""

from pathlib import PurePath
from typing import Annotated, Any

import pydantic

LIBRARIES = ("polars", "pandas", "geopandas", "networkx")


def title_of(origin: Any) -> str:
    """What messages and the stored scenario call it."""
    return origin if isinstance(origin, str) else f"({_library_of(origin)} {type(origin).__name__})"


def _library_of(given: Any) -> str | None:
    packages = (kind.__module__.partition(".")[0] for kind in type(given).__mro__)
    return next((package for package in packages if package in LIBRARIES), None)


def _read(given: Any) -> Any:
    if isinstance(given, PurePath):
        return str(given)
    if (isinstance(given, str) and given.strip()) or _library_of(given):
        return given
    raise ValueError("expected the path of a file, such as people.csv. In Python, a frame or a graph will do too.")


Origin = Annotated[
    Any, pydantic.PlainValidator(_read, json_schema_input_type=str), pydantic.PlainSerializer(title_of, return_type=str)
]
