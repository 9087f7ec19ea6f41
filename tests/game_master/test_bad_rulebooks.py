from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.playing import village

import socsim

BOOK = """\
places: [the shop, the lane]
routes: {the shop: the lane}
variables:
  money: {start: 5, conserved: true, shown: "You have ${money}."}
  mood: {most: 9}
items: {pear: {lying: {the shop: 2}}}
cast:
  Ann: {at: the shop, has: {pear: 1}}
  Bob: {acquaintances: Ann}
facts:
  sale: {text: Pears are cheap., known_by: Ann}
verbs:
  tip:
    means: tip someone
    arguments: {person: person, amount: number}
    needs:
      actor.money >= amount: You have only ${money}.
    effects:
      - {give: money, amount: amount, to: person}
      - {add: person.mood}
    tells:
      person: "{actor} tips you."
apps: {trade: {price: "${}"}}
scenes: {day: {verbs: [tip]}}
habits: [{do: tip, when: "time = 'evening'"}]
measures: {interviews: {sale: "What news?"}}
"""


def model_of(text):
    Path("shop.yaml").write_text(text)
    return socsim.Model({"world": "rulebook", "params": {"rulebook": "shop.yaml"}})


def test_the_rulebook_that_the_others_spoil_is_sound():
    assert model_of(BOOK).world.pear.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("old", "new", "line", "problem"),
    [
        ("routes:", "rotues:", 2, "unknown key 'rotues'. Did you mean 'routes'?"),
        ("the shop: the lane", "the shop: the lame", 2, "no place 'the lame'. Did you mean 'the lane'?"),
        ("the lane]", "the lane, The Shop]", 1, "the name 'The Shop' already means something else"),
        ("start: 5", "start: 5.5", 4, "expected a whole number, not 5.5"),
        ("start: 5", "start: -5", 4, "expected a number from 0 to"),
        ("have ${money}", "have ${mood}", 4, "nothing named 'mood' to put in the braces"),
        ("mood: {most: 9}", "size: {most: 9}", 5, "the name 'size' already means something else"),
        ("mood: {most: 9}", "good mood: {}", 5, "must be one word"),
        ("mood: {most: 9}", "mood: {lying: {the shop: 1}}", 5, "only what is conserved can lie in a place"),
        ("{pear: 1}", "{paer: 1}", 8, "no item or personal variable 'paer'. Did you mean 'pear'?"),
        ("{pear: 1}", "{mood: 10}", 8, "expected a number from 0 to 9, not 10"),
        ("known_by: Ann", "known_by: Anne", 11, "no member of the cast 'Anne'. Did you mean 'Ann'?"),
        ("amount: number", "amount: money", 15, "expected 'person', 'place', 'item', 'number', 'choice' or 'text'"),
        ("person: person,", "person: person, mood: text,", 15, "the name 'mood' already means something else"),
        ("actor.money >=", "actor.mony >=", 17, "no personal variable 'mony'. Did you mean 'money'?"),
        ("actor.money >=", "money >=", 17, "say whose it is, as in actor.money"),
        ("actor.money >=", "person.money >=", 17, "the actor cannot know person.money"),
        ("actor.money >= amount", "person.place = 'the lane'", 17, "Write `person.place = here`"),
        ("actor.money >= amount", "actor.money == amount", 17, "cannot read this"),
        ("actor.money >= amount", "__import__('os').getpid()", 17, "cannot read this"),
        ("actor.money >= amount", "here > 'the shop'", 17, "`>` compares only numbers"),
        ("actor.money >= amount", "here = amount", 17, "expected a place here, not a number"),
        ("actor.money >= amount", "person", 17, "this is a person, and not true or false"),
        ("only ${money}", "only ${cash}", 17, "nothing named 'cash' to put in the braces"),
        ("give: money,", "give: mood,", 19, "no item or conserved variable 'mood'"),
        (", to: person}", "}", 19, "`give` needs `to`"),
        (", to: person}", ", from: person, to: actor}", 19, "unknown key 'from'"),
        ("add: person.mood", "add: actor.money", 20, "'money' is conserved, so it can only move"),
        ("add: person.mood", "add: person.mood, go: the lane", 20, "an effect has exactly one of"),
        ("add: person.mood", "go: the lame", 20, "Did you mean 'the lane'?"),
        ("add: person.mood", "reveal: sail", 20, "no fact 'sail'"),
        ("tips you.", "has {money}.", 22, "{money} is the actor's own, so 'person' cannot be told it"),
        ('person: "{actor}', 'target: "{actor}', 22, "no audience 'target'"),
        ("{trade:", "{trades:", 23, "no app 'trades'. Did you mean 'trade'?"),
        ('price: "${}"', "money: mood", 23, "apps.trade.money: there is no conserved variable 'mood'"),
        ('trade: {price: "${}"}', "voting: {options: [A, A]}", 23, "the options must differ"),
        ("[tip]", "[tap]", 24, "no verb 'tap'"),
        ("'evening'", "'night'", 25, "no label 'night'"),
        ("'evening'", "evening", 25, "put the name in quotes: 'evening'"),
        ("{sale: ", "{sail: ", 26, "no fact 'sail'"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(old, new, line, problem):
    with pytest.raises(socsim.InputError) as refusal:
        model_of(BOOK.replace(old, new, 1))
    assert str(refusal.value).startswith(f"shop.yaml, line {line}, ") and problem in str(refusal.value)


@pytest.mark.parametrize(
    ("given_as", "problem"),
    [
        ("{}", "line 2, params.rulebook: name a rulebook. Choose from: bargaining, election"),
        ("{rulebook: twon}", "line 2, params.rulebook: there is no rulebook 'twon'. Did you mean 'town'?"),
        ("{rulebook: gone.yaml}", "line 2, params.rulebook: there is no file"),
        ("{rulebook: {figure: {A: {metrics: ruling.*}}}}", "line 2, params.rulebook: the rulebook's figure shows"),
        ("{rulebook: {measures: {counts: {at.the room: day}}}}", "line 2, params.rulebook: the rulebook's count"),
        ("\n  rulebook:\n    earshot: 1", "line 4, params.rulebook.earshot: expected at least 2"),
    ],
)
def test_a_mistake_in_the_scenario_is_named_there(given_as, problem):
    Path("study.yaml").write_text(f"world: rulebook\nparams: {given_as}")
    with pytest.raises(socsim.InputError) as refusal:
        socsim.Model("study.yaml")
    assert f"study.yaml, {problem}" in str(refusal.value)


def test_a_verb_with_too_many_combinations_is_refused():
    book = village()
    book["verbs"]["pay"]["arguments"] |= {name: {"kind": "choice", "options": list(range(99))} for name in "ab"}
    with pytest.raises(socsim.InputError, match="'pay' can be done in 78,408 ways"):
        socsim.Model({"world": "rulebook", "params": {"rulebook": book}})


def test_the_catalogue_has_the_bundled_rulebooks():
    assert list(socsim.catalogue()["rulebooks"]) == ["bargaining", "election", "mystery", "town"]


PIECES = ["actor", "actor.money", "person", "person.place", "here", "here.loaf", "amount", "time", "not", "'Ann'"]
PIECES += ["'the mill'", "=", "!=", "<", "+", "*", "-", "3", "-2", "'", "(", ".", "\u00b2", "9" * 40]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map(" ".join))
def test_any_condition_either_runs_or_is_refused_when_read(condition):
    book = village(habits=[{"do": "pay", "when": condition}])
    try:
        model = socsim.Model({"world": "rulebook", "params": {"rulebook": book}})
    except socsim.InputError as error:
        assert "habits.0.when.0" in str(error)
    else:
        model.step()
        assert model.world.money.sum() == 40


def test_a_rulebook_set_on_a_bundled_scenario_is_found_from_the_working_folder():
    Path("mine.yaml").write_text("cast: {Ana: {}, Ben: {}}\n")
    assert socsim.check("town", mind="rule", set={"params.rulebook": "mine.yaml", "outcomes": {}})["agents"] == 2
