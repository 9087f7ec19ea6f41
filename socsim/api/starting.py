"""Makes a folder from which to start a world of one's own."""

import json
from importlib.resources import files
from pathlib import Path

from socsim.errors import InputError

TEMPLATES = ("scenario.yaml", "world.py", "test_world.py")
SCHEMA = "scenario.schema.json"


def new(name: str | Path) -> Path:
    """Make a folder with a scenario, a small world, its test and the schema for editors, and return its path."""
    if not str(name).strip() or not str(name).isprintable():
        raise InputError(f"{str(name)!r} cannot be a folder's name. Give one such as my-study.")
    folder = Path(name).expanduser()
    texts = {file: (files("socsim.api") / "starter" / f"{file}.template").read_text("utf-8") for file in TEMPLATES}
    texts[SCHEMA] = (files("socsim.scenario") / SCHEMA).read_text("utf-8")
    try:
        quoted_name = json.dumps(folder.resolve().name, ensure_ascii=False)  # JSON's quotes are YAML's too.
        texts["scenario.yaml"] = texts["scenario.yaml"].replace("$name", quoted_name)
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} already exists, and nothing is ever overwritten. Choose another name.")
        folder.mkdir(parents=True, exist_ok=True)
        for file, text in texts.items():
            with (folder / file).open("x", encoding="utf-8") as opened:
                opened.write(text)
    except OSError as error:
        raise InputError(f"{folder} cannot be made: {error.strerror}. Choose another name or place.") from None
    return folder
