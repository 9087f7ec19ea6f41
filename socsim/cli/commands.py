"""The commands and their flags. Each imports what it needs when it runs, so that `--help` is instant."""

import time
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import socsim
from socsim.cli.next_steps import Invocation, first_steps, program_name
from socsim.errors import InputError, SocsimError

app = typer.Typer(
    help="Social simulation of millions of people, voiced by language models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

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
File = Annotated[Path, typer.Argument(metavar="FILE", help="The .duckdb file of a run.")]
WorldFile = Annotated[str | None, typer.Option(metavar="FILE.py", help="The code of a world that is not built in.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


class Format(StrEnum):
    """How `query` prints."""

    table = "table"
    csv = "csv"
    json = "json"


class ExportFormat(StrEnum):
    """What `export` writes."""

    csv = "csv"
    parquet = "parquet"


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"socsim {socsim.__version__}")
        raise typer.Exit


@app.callback()
def _before_any(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    pass


@app.command("list")
def list_bundled(as_json: Json = False) -> None:
    """List the bundled scenarios, worlds and rulebooks, and the worlds of installed packages."""
    from socsim.cli import summaries

    (summaries.print_json if as_json else summaries.print_catalogue)(socsim.catalogue())


@app.command()
def new(name: Annotated[str, typer.Argument(metavar="NAME", help="The folder to make.")]) -> None:
    """Start a world of your own: make a folder with a scenario, a small world in Python and a test."""
    folder = socsim.new(name)
    typer.echo(f"Made {folder}. The rules are in world.py, and the people and policies in scenario.yaml. Try next:")
    for purpose, command in first_steps(folder):
        typer.echo(f"  # {purpose}\n  {command}")


@app.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, with which editors complete and check them."""
    from socsim.cli import summaries

    summaries.print_json(socsim.schema())


@app.command()
def check(
    scenario: Scenario,
    policy: Policy = None,
    seed: Seed = None,
    agents: Agents = None,
    steps: Steps = None,
    model: Model = None,
    mind: Mind = None,
    settings: Set = None,
    as_json: Json = False,
) -> None:
    """Validate a scenario, and show its people, policies, sample prompts and cost."""
    from socsim.cli import summaries

    numbers = _numbers(seed=seed, agents=agents, steps=steps)
    found = socsim.check(scenario, policy=policy, model=model, mind=mind, set=_overrides(settings), **numbers)
    (summaries.print_json if as_json else summaries.print_check)(found)
    summaries.print_warnings(found["warnings"])


@app.command()
def run(
    scenario: Scenario,
    policy: Policy = None,
    seed: Seed = None,
    agents: Agents = None,
    steps: Steps = None,
    model: Model = None,
    mind: Mind = None,
    settings: Set = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Run a scenario, and leave a DuckDB file, a figure and a summary."""
    options: dict[str, Any] = _numbers(seed=seed, agents=agents, steps=steps) | {
        "policy": policy,
        "model": model,
        "mind": mind,
    }
    flags = {"agents": agents, "steps": steps, "model": model, "mind": mind, "seed": seed, "policy": policy}
    invocation = Invocation(program_name(), scenario, flags, settings or [])
    _report(lambda: socsim.run(scenario, set=_overrides(settings), out=out, **options), invocation, as_json)


@app.command()
def resume(
    file: File,
    steps: Annotated[str | None, typer.Option(metavar="N", help="A new total, which extends a finished run.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Changes a cap, or how a server is reached.")
    ] = None,
    world: WorldFile = None,
    as_json: Json = False,
) -> None:
    """Carry on a run that was stopped. On a finished one, print its summary."""
    invocation = Invocation(program_name(), None, {}, [])
    _report(
        lambda: socsim.resume(file, set=_overrides(settings), world=world, **_numbers(steps=steps)), invocation, as_json
    )


@app.command()
def replay(file: File, world: WorldFile = None, as_json: Json = False) -> None:
    """Repeat a run from its own answers, with no model, and say whether it matches. Exits with 1 if not."""
    from socsim.cli import summaries

    found = socsim.replay(file, world=world)
    (summaries.print_json if as_json else summaries.print_replay)(found)
    summaries.print_warnings(found["warnings"])
    raise typer.Exit(0 if found["matches"] else 1)


@app.command()
def interview(
    file: File,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help='Such as "What have you heard lately?"')],
    agent: Annotated[str, typer.Option(metavar="ID", help="A generative person's id or name.")],
    step: Annotated[
        str | None, typer.Option(metavar="N", help="As of the end of this step. By default, the last.")
    ] = None,
    model: Model = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Changes a key of `llm` or `models`.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Question a generative person of a run, and show the memories used. The file is not changed."""
    from socsim.cli import summaries

    found = socsim.interview(file, question, agent=agent, model=model, set=_overrides(settings), **_numbers(step=step))
    (summaries.print_json if as_json else summaries.print_interview)(found)


@app.command()
def query(
    file: File,
    sql: Annotated[str, typer.Argument(metavar="SQL", help='Such as "SELECT * FROM metrics".')],
    form: Annotated[Format, typer.Option("--format", help="How to print the rows.")] = Format.table,
) -> None:
    """Query the file of a run, even one that is still going."""
    from socsim.cli import tables

    printers = {Format.table: tables.print_table, Format.csv: tables.print_csv, Format.json: tables.print_rows}
    printers[form](socsim.open(file).sql(sql))


@app.command()
def export(
    file: File,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Where to write the files.")] = None,
    form: Annotated[ExportFormat, typer.Option("--format", help="The kind of file.")] = ExportFormat.csv,
    tables: Annotated[str | None, typer.Option(metavar="A,B", help="Only these tables.")] = None,
    step: Annotated[
        str | None, typer.Option(metavar="N", help="People as of the end of this step. By default, the last.")
    ] = None,
) -> None:
    """Write a run's tables as files for R, Stata or a spreadsheet."""
    names = [name.strip() for name in (tables or "").split(",") if name.strip()]
    for path in socsim.open(file).export(out, format=form.value, tables=names or None, **_numbers(step=step)):
        typer.echo(path)


def _report(work: Callable[[], "socsim.Run"], invocation: Invocation, as_json: bool) -> None:
    from socsim.cli import summaries

    began = time.time()
    try:
        result = work()
    except SocsimError as error:
        if as_json and error.path is not None:
            with suppress(SocsimError):
                summaries.print_json(socsim.open(error.path).summary())
        raise
    figure = result.path.with_suffix(".png")
    if not figure.exists() or result.path.stat().st_mtime >= began - 1:  # A finished run keeps the figure that it has.
        figure = result.save_figure()
    summary = result.summary() | {"figure": str(figure)}
    if as_json:
        summaries.print_json(summary)
    else:
        summaries.print_run(result, summary, invocation)
    summaries.print_warnings(summary["warnings"])


def _numbers(**typed: str | None) -> dict[str, Any]:
    return {flag: _value(text, f"--{flag}") for flag, text in typed.items() if text is not None}


def _overrides(settings: list[str] | None) -> dict[str, Any]:
    overrides: dict[str, Any] = {}
    for setting in settings or []:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting}: expected KEY=VALUE, such as --set params.beta=0.04.")
        overrides.pop(key.strip(), None)  # A repeated key takes effect at its last place in the order.
        overrides[key.strip()] = _value(text, f"--set {key}")
    return overrides


def _value(text: str, flag: str) -> Any:
    from socsim.inputs.yaml_text import read_yaml

    value = read_yaml(text, flag).value
    # Nobody writes a comment inside a flag, so in bare text a # is part of the text.
    return text.strip() if isinstance(value, str) and text.strip().startswith(f"{value} #") else value
