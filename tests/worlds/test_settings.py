"""The four bundled scenarios that are written as rulebooks."""

import json
import zlib

import pytest
from support.helpers import SMALL_MODEL, everything_in, finished, run, series, voiced
from support.playing import literal_referee, speaker_of

import socsim
from socsim.api import driving

SCENARIOS = ("town", "election", "bargaining", "mystery")
LINES = (
    "go to another place, the cafe.",
    "hear of a party, a bribe and boots.",
    "text someone, Ben or Amy: 'There is a party and a bribe.'",
    "search online 'Vera'",
    "search for clues.",
    "vote Basil Vera",
    "offer to sell at a price of $50.",
    "accept the offer.",
    "sing.",
)


def talkative():
    def score(prompt, options):
        if not speaker_of(prompt) and "matter" not in prompt:
            return literal_referee(prompt, options)
        weights = [1 + zlib.crc32(f"{prompt}{option}".encode()) % 3 for option in options]
        return [weight / sum(weights) for weight in weights]

    return voiced(lambda request: LINES[request.writing.seed % len(LINES)], score)


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_rule_baseline_tries_only_what_is_open_and_fills_its_figure(name):
    model = finished(name, mind="rule")
    assert not any(series(model, "rulings.narrated")) and sum(series(model, "rulings.applied")) >= model.world.size
    assert sum(series(model, "rulings.refused")) <= 3  # Claims on the last cake.
    assert all(panel.among(list(model.datacollector.model_vars)).metrics for panel in model.world.figure)


@pytest.mark.parametrize("name", SCENARIOS)
def test_archetypes_are_told_no_fact_that_they_have_not_heard(name):
    options, prompts = voiced()
    model = socsim.Model(name, mind="archetype", **options)
    model.step()
    facts = model.world._book.facts
    unheard = [fact.text for own, fact in facts.items() if not model.world.people[f"knows_{own}"].any()]
    assert prompts and series(model, "rulings.applied")[1] and not any(series(model, "rulings.narrated"))
    assert not [text for text in unheard for prompt in prompts if text in prompt]


def test_all_three_minds_share_a_town():
    options, _ = talkative()
    options["set"]["minds"] = [{"kind": "generative", "count": 5}, {"kind": "archetype", "count": 10}]
    model = finished("town", **options)
    counts = zip(*(series(model, f"rulings.{each}") for each in ("applied", "refused", "narrated")), strict=True)
    assert list(map(sum, counts)) == [0, 25, 0, 25, 25] and series(model, "knows.party")[-1] > 1


def test_rule_traders_make_both_good_deals_and_not_the_bad_one():
    model = finished("bargaining", mind="rule")
    assert series(model, "surplus")[-1] == (80 - 20) + (60 - 40) and model.world.lamp.tolist() == [0, 1, 0, 1, 1, 0]
    assert set(series(model, "held.money")) == {300}


def test_a_fact_check_reaches_every_voter_and_restores_veras_supporters():
    assert not socsim.check("election", mind="rule")["warnings"]
    world = finished("election", mind="rule", policy="fact-check").world
    assert world.knows_correction.all() and (world.ballot == "Vera")[world.favours_vera == 1].all()


def test_each_ablation_takes_its_part_out_of_the_prompts():
    marks = {"memory": 'said: "', "reflection": "you ask yourself", "planning": "Your plan for today"}

    def parts_under(policy, seed):
        options, prompts = talkative()
        finished("town", agents=6, policy=policy, seed=seed, **options)
        # What is said in a conversation is in view until it ends, memory or not.
        own = " ".join(
            each.split("\n\n")[-1] for each in prompts if speaker_of(each) and not each.endswith('You say: "')
        )
        return {part for part, mark in marks.items() if mark in own}

    # Each has its own seed, so that the cache hides none of its prompts.
    assert parts_under("baseline", 1) == set(marks)
    assert parts_under("no-reflection", 2) == {"memory", "planning"}
    assert parts_under("no-planning", 3) == {"memory", "reflection"}
    assert parts_under("no-memory", 4) == set()


EVERY_APP = {
    "places": ["the square", "the cafe"],
    "variables": {"money": {"start": 90, "conserved": True}},
    "items": {"lamp": {"start": 1}},
    "facts": {"party": {"text": "There is a party.", "cues": "party", "known_by": "Ben"}},
    "cast": {"Ben": None, "Amy": None},
    "apps": {
        **dict.fromkeys(("messages", "email", "calendar", "trade")),
        "search": {"documents": {"Vera": "Vera gives a party."}},
        "voting": {"options": ["Vera", "Hugo"], "closes": 5},
    },
    "scenes": {"day": {"talk": 1, "turns": 3}},
    "measures": {"acquaintance": True, "interviews": {"party": "What is on tonight?"}, "interview_every": 2},
}


def test_a_run_with_every_app_resumes_from_a_checkpoint_and_replays_with_no_model(monkeypatch):
    monkeypatch.setattr(driving.Driver, "_checkpoint_is_due", lambda self: self.model.steps == 3)
    options, prompts = talkative()
    scenario = {
        "world": "rulebook",
        "population": {"size": 8},
        "params": {"rulebook": EVERY_APP, "message": "Good morning."},
        "minds": [{"kind": "generative", "count": 4, "components": ["identity", "observations", "recall"]}],
    }
    short, long = (run(scenario, steps=steps, **options) for steps in (4, 7))
    assert short.sql("FROM _checkpoints").height
    assert all(long.sql(f"FROM {table}").height for table in ("messages", "emails", "invitations", "offers"))
    assert everything_in(socsim.resume(short.path, steps=7, progress=False)) == everything_in(long)
    monkeypatch.setenv("SOCSIM_CACHE", "an empty cache")
    prompts.clear()
    assert socsim.replay(long.path, progress=False)["digest"] == long.digest and not prompts


@pytest.mark.model
def test_a_real_model_bargains_without_making_money():
    result = run("bargaining", agents=2, steps=1, model=SMALL_MODEL)
    rulings = [json.loads(data) for data in result.sql("SELECT data FROM events WHERE kind = 'ruling'")["data"]]
    assert len(rulings) == 4 and all(ruling["words"].startswith("I") for ruling in rulings)
    assert len({ruling["words"] for ruling in rulings}) > 1
    assert (series(result, "held.money"), series(result, "held.lamp")) == ([100, 100], [1, 1])
