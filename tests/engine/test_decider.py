"""An existing Mesa model, as the manual shows it."""

import enum
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support.helpers import SMALL_MODEL, scripted

import socsim

MODEL, USE = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/mesa.md").read_text("utf-8"), re.S)
AGREE = socsim.Decision("Do you agree?", {"yes": True, "no": False}, rule=lambda seen: seen.draw.chance(0.5))


def page(*blocks):
    exec("\n".join(blocks), names := {})  # noqa: S102
    return SimpleNamespace(**names)


def cyclists(town, steps=6):
    for _ in range(steps):
        town.step()
    return town.datacollector.model_vars["cyclists"]


def keen(told):
    return 0.0 if "raining" in told else 1.0 if "round the corner" in told else 0.3


def test_the_page_runs_as_written_and_pays_once_for_each_cell(monkeypatch):
    sent = scripted(keen, option="by bicycle")
    monkeypatch.setattr("socsim.scenario.plan.default_model", lambda: "scripted/test")
    shown = page(MODEL, USE)
    assert len(sent) == shown.town.decider.usage["calls"] == 12 * 2
    assert all(re.search("You are (young|old)", prompt) for prompt in sent)
    counts, near = shown.town.datacollector.model_vars["cyclists"], shown.town.agents.select(lambda a: a.distance < 3)
    assert counts[2::3] == [0, 0, 0] and all(near.get("cycles"))
    assert np.mean(counts[::3]) == pytest.approx(len(near) + 0.3 * (500 - len(near)), abs=20)
    assert cyclists(again := shown.Town(), 10) == counts != cyclists(shown.Town(seed=2), 10)
    assert (len(sent), again.decider.usage["calls"], again.decider.usage["cached"]) == (24, 0, 24)


def test_the_rule_is_the_model_as_it_was():
    town = page(MODEL).Town(mind="rule")
    near = sum(agent.distance < 5 for agent in town.agents)
    assert cyclists(town) == [near, near, 0] * 2


@pytest.mark.parametrize("mind", ["rule", "archetype"])
def test_luck_belongs_to_the_agent_whoever_else_is_asked(mind):
    scripted(lambda told: 0.5)
    decider = socsim.Decider(mind=mind, model="scripted/test")
    agents = [SimpleNamespace(unique_id=10**12 + 7 * number) for number in range(200)]
    everyone = decider.decide(AGREE, agents, step=1)
    assert 70 < sum(everyone) < 130
    assert decider.decide(AGREE, agents[::-3], step=1) == everyone[::-3]
    assert decider.decide(AGREE, agents, step=2) != everyone
    assert decider.decide(AGREE, [], step=1) == []


def test_attributes_may_be_enums_or_missing_and_a_misspelt_one_is_named():
    sent, Job = scripted(lambda told: 0.5), enum.Enum("Job", "BUS_DRIVER")
    agents = [SimpleNamespace(unique_id=1, job=Job.BUS_DRIVER), SimpleNamespace(unique_id=2, job=None)]
    told = socsim.Decision("Do you agree?", ["yes", "no"], situation="You are number {number}.", rule=lambda seen: 0)
    socsim.Decider("job", model="scripted/test").decide(told, agents, step=0, number=lambda agent: agent.unique_id)
    assert {("Your job is bus driver." in prompt, "number 1." in prompt) for prompt in sent} == {
        (True,) * 2,
        (False,) * 2,
    }
    assert not any("None" in prompt or "missing" in prompt for prompt in sent)
    with pytest.raises(socsim.InputError, match=r"no attribute 'jobs'\. Did you mean 'job'"):
        socsim.Decider("jobs", mind="rule").decide(AGREE, agents, step=0)
    with pytest.raises(socsim.CapReachedError):
        socsim.Decider(model="scripted/test", llm={"max_calls": 1}).decide(AGREE, agents, step=0)


@pytest.mark.model
def test_a_real_model_decides_for_mesas_agents():
    town = page(MODEL).Town(people=100, model=SMALL_MODEL)
    assert 0 < cyclists(town, 1)[0] < 100
    assert (town.decider.usage["calls"], town.decider.usage["failed"]) == (12, 0)


def test_a_situation_may_be_a_list_and_a_rule_may_name_a_label_that_nobody_has_now():
    agents, decider = [SimpleNamespace(unique_id=number) for number in range(3)], socsim.Decider(mind="rule")
    drive = socsim.Decision(
        "Drive?", {"yes": True, "no": False}, rule=lambda seen: (seen.mode == "car") | (seen.far > 1)
    )
    assert decider.decide(drive, agents, step=1, mode=["bus"] * 3, far=[0, 1, 2]) == [False, False, True]
    with pytest.raises(socsim.InputError, match="'far' has 6 values for 3 agents"):
        decider.decide(drive, agents, step=1, mode="bus", far=np.arange(6))
