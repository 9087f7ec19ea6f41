"""Turns a report into one HTML page."""

import re
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from socsim.report.blocks import Report, Verbatim
from socsim.report.privacy import Privacy

MOST_LETTERS = 1_500
UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""Controls, and marks that would turn the words after them round."""


def render(report: Report, privacy: Privacy) -> str:
    """It needs no other file, no network and no script."""

    def made_safe(value: Any) -> Any:
        if not isinstance(value, str) or isinstance(value, Markup):
            return value
        text = UNSEEN.sub("\N{REPLACEMENT CHARACTER}", privacy.without_secrets(value))
        if isinstance(value, Verbatim):
            return text
        text = privacy.without_folders(text)
        return text[:MOST_LETTERS] + "…" * (len(text) > MOST_LETTERS)

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("socsim.report"),
        autoescape=True,
        finalize=made_safe,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "verbatim": Verbatim}
    style = Markup((files("socsim.report") / "templates" / "report.css").read_text("utf-8"))
    return environment.get_template("report.html").render(report=report, style=style) + "\n"
