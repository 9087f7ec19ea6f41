"""The scenarios and worlds that come with socsim, and the worlds that other packages add."""

import inspect
from pathlib import Path

from socsim.errors import InputError, suggest
from socsim.game_master.library import bundled_rulebooks
from socsim.inputs.bundled import bundled_files
from socsim.inputs.own_files import OwnFiles
from socsim.inputs.yaml_text import read_yaml
from socsim.worlds.registry import BUILT_IN, find_world, installed_worlds, packages_offering


def bundled_scenarios() -> dict[str, Path]:
    """Each scenario's file, by name."""
    return bundled_files(Path(__file__).with_name("bundled"), "scenarios")


def find_scenario(name: str | Path) -> Path:
    """A file at that path, or else the bundled scenario of that name."""
    path, bundled = Path(name).expanduser(), bundled_scenarios()
    if path.is_file():
        return path
    if str(name) in bundled:
        return bundled[str(name)]
    nearby = [str(each) for pattern in ("*.yaml", "*.yml", "*.yaml.txt") for each in path.parent.glob(pattern)]
    if (inside := path / "scenario.yaml").is_file():
        raise InputError(f"{name} is a folder. Did you mean '{inside}'?")
    raise InputError(f"'{name}' is neither a file nor a bundled scenario. {suggest(name, [*bundled, *nearby])}")


def catalogue() -> dict[str, dict[str, str]]:
    """The bundled `scenarios`, `worlds` and `rulebooks`, each with a line about it. Installed worlds are there too."""
    worlds = {name: first_paragraph(find_world(name, OwnFiles(Path()))) for name in BUILT_IN}
    worlds |= {name: _about_installed(name) for name in installed_worlds()}
    scenarios, rulebooks = _described(bundled_scenarios()), _described(bundled_rulebooks())
    return {"scenarios": scenarios, "worlds": worlds, "rulebooks": rulebooks}


def first_paragraph(world: type) -> str:
    """Of a world's docstring, as one line."""
    return " ".join(inspect.cleandoc(world.__doc__ or "").partition("\n\n")[0].split())


def _about_installed(name: str) -> str:
    try:
        about = first_paragraph(find_world(name, OwnFiles(Path())))
    except InputError as error:
        return f"Unusable: {str(error).splitlines()[0]}"
    packages = ", ".join(f"{package} {version}" for package, version in packages_offering(name).items())
    return f"{about} (from {packages})".strip()


def _described(files: dict[str, Path]) -> dict[str, str]:
    return {
        name: read_yaml(path.read_text(encoding="utf-8"), name).value["description"] for name, path in files.items()
    }
