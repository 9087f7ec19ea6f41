"""A world whose effects are known beforehand, and ways to read a report."""

import re
from html.parser import HTMLParser

import numpy as np

import socsim
from socsim.report.assembling import report_of

HOSTILE = "<script>window.top.hacked=1</script><img src=x.png onerror=window.top.hacked=1>\"'$5 & $6{{7*7}}"


class Grants(socsim.World):
    """People are paid a grant, and some of them spend it."""

    class Params(socsim.Params):
        grant: float = socsim.Param(0.0, "Paid in each step", unit="dollars", source="The budget", per_person=True)
        keenness: float = socsim.Param(0.25, "The chance of spending", source="A survey")
        tip: float = 0.0
        unlucky_below: float = 0.0

    figure = (socsim.Panel("Spending", ("spending",), percent=True), socsim.Panel("Paid", ("paid",)))
    paid = socsim.Column(float)
    mood = socsim.Column(["calm", "cross"])
    spend = socsim.Decision(
        "Do you spend it?",
        {"spend it": True, "save it": False},
        situation="You have {grant}.",
        levels={"grant": {0: "no grant", 1: "a grant"}},
        rule=lambda seen: seen.draw.chance(seen.params.keenness),
    )

    def step(self):
        """First people are paid, and then they decide."""
        if self.luck("fate").uniform()[0] < self.params.unlucky_below:
            raise RuntimeError("the bank has failed")
        grant = self.personal("grant") * np.ones(self.size)
        self.paid += grant
        spends = self.decide(self.spend, grant=grant)
        noise = self.params.tip * float(self.draw("tip").uniform()[0] - 0.5)
        self.measure(spending=socsim.Mean(spends), paid=socsim.Sum(self.paid), noise=noise)


def grants(**keys):
    """Four steps of two dollars for each of 400 old people come to 3,200."""
    scenario = {"name": "grants", "world": Grants, "steps": 4, "record": {"by": ["age"]}}
    scenario["population"] = {"size": 2000, "attributes": {"age": {"young": 0.8, "old": 0.2}}}
    scenario["policies"] = {"pension": [{"where": "age = 'old'", "set": {"grant": 2}}]}
    return scenario | {"outcomes": {"cost": {"metric": "paid", "unit": "dollars"}}} | keys


class Page(HTMLParser):
    """A report as its reader sees it: the text of each section by title, the rows of its tables, and its tags."""

    def __init__(self, result, run_id=None):
        super().__init__()
        self.html, self.tags, self._pieces = report_of(result.path, run_id), [], []
        self.feed(re.sub(r"<style>.*?</style>", "", self.html, count=1, flags=re.DOTALL))
        self.text = " ".join("".join(self._pieces).split())
        parts = (part.partition("¶") for part in self.text.split("§")[1:])
        self.sections = {title.strip(" 0123456789").removesuffix(" Exploratory"): body for title, _, body in parts}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._pieces.append({"h2": "§", "td": " | ", "dd": " | ", "small": " ", "text": " "}.get(tag, ""))

    def handle_endtag(self, tag):
        self._pieces.append({"h2": "¶", "small": " "}.get(tag, ""))

    def handle_data(self, data):
        self._pieces.append(data.replace("\N{MINUS SIGN}", "-"))
