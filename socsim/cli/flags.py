"""The flags that commands share, and the reading of their values."""

from pathlib import Path
from typing import Annotated, Any

import typer

from socsim.errors import InputError

Scenario = Annotated[str, typer.Argument(metavar="SCENARIO", help="A YAML file, or a name from `socsim list`.")]
Policy = Annotated[str | None, typer.Option(metavar="NAME", help="One of the scenario's policies.")]
Seed = Annotated[str | None, typer.Option(metavar="N", help="Replaces the scenario's seed.")]
Agents = Annotated[str | None, typer.Option(metavar="N", help="The number of people, such as 50000 or 5e4.")]
Steps = Annotated[str | None, typer.Option(metavar="N", help="The number of steps.")]
Model = Annotated[
    str | None, typer.Option(metavar="NAME", help="The language model, as hf/ID, vllm/ID or openai/NAME.")
]
Mind = Annotated[
    str | None, typer.Option(metavar="KIND", help="Gives everyone this mind: rule, archetype or generative.")
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Replaces a key, as in params.beta=0.04. Repeatable."),
]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="A new file for the result. By default, one in runs/.")]
File = Annotated[Path, typer.Argument(metavar="FILE", help="The .duckdb file of a run or a study.")]
WorldFile = Annotated[str | None, typer.Option(metavar="FILE.py", help="The code of a world that is not built in.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Workers = Annotated[
    str | None, typer.Option(metavar="N", help="Local processes. By default one for each core, as memory allows.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use the workers of a Dask cluster instead.")]
FirstSeed = Annotated[
    str | None, typer.Option("--seed", metavar="N", help="The first seed. By default the scenario's.")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write the report.")]


def numbers_in(**typed: str | None) -> dict[str, Any]:
    """Those of the flags that were given."""
    return {flag: value_of(text, f"--{flag}") for flag, text in typed.items() if text is not None}


def overrides_in(settings: list[str] | None) -> dict[str, Any]:
    """Of --set."""
    overrides: dict[str, Any] = {}
    for setting in settings or []:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting}: expected KEY=VALUE, such as --set params.beta=0.04.")
        overrides.pop(key.strip(), None)  # A repeated key takes effect at its last place in the order.
        overrides[key.strip()] = value_of(text, f"--set {key}")
    return overrides


def value_of(text: str, flag: str) -> Any:
    """Read as YAML."""
    from socsim.inputs.yaml_text import read_yaml

    value = read_yaml(text, flag).value
    # Nobody writes a comment inside a flag, so in bare text a # is part of the text.
    return text.strip() if isinstance(value, str) and text.strip().startswith(f"{value} #") else value
