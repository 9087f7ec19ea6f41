"""What `replay` tells its user."""

from collections.abc import Mapping
from typing import Any

from socsim.cli import summaries
from socsim.cli.tables import say


def print_replay(found: Mapping[str, Any]) -> None:
    """Of a run, a study or a package."""
    if "manifest" in found and not found["manifest"]["matches"]:
        say("The package does not match its manifest, so nothing was replayed.")
        _print_differences(found)
        return
    if "manifest" in found:
        say(f"The manifest matches, for all {found['manifest']['files']:,} files.")
    (_print_study if "kind" in found else summaries.print_replay)(found)


def _print_study(found: Mapping[str, Any]) -> None:
    runs = f"{found['runs']['replayed']:,} of {found['runs']['stored']:,} runs"
    if found["matches"]:
        say(f"The study matches. {runs} were repeated from step 0, each to its stored digest.")
        if found["tables"]:
            say(f"These tables were worked out again, and match: {', '.join(found['tables'])}.")
        say(f"The hash matches: {found['hash']}")
    else:
        say(f"The study does not match, after {runs} were repeated.")
        _print_differences(found)
    say(f"It used {found['llm']['cached']:,} answers from the file and sent no call, in {found['seconds']:,.1f} s.")


def _print_differences(found: Mapping[str, Any]) -> None:
    for each in found["differences"]:
        places = [f"{word} {each[key]}" for word, key in (("Run", "run_id"), ("step", "step")) if each[key] is not None]
        say(f"  {', '.join(places)}{': ' * bool(places)}{each['what']}")
