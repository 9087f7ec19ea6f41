import pytest

from socsim.engine.labelled import MISSING
from socsim.engine.persona import persona_of
from socsim.engine.population import Population
from socsim.engine.wording import fill


def said(persona, **traits):
    return persona_of(traits, Population.read({"persona": persona}).persona)


def test_the_usual_sentences():
    expected = 'You are 47 years old. Your home town is Leeds. "Owns a car" does not apply to you.'
    assert said({}, age="47", faith=MISSING, home_town="Leeds", owns_a_car="false") == expected


@pytest.mark.parametrize(
    ("persona", "expected"),
    [
        ("Sie sind ca. {age} Jahre alt. Sie wohnen in {town}! Es ist Mai.", "Sie sind ca. 47 Jahre alt. Es ist Mai."),
        ("你住在{town}。你{age}岁。", "你47岁。"),
        ("{town} is your home\n{age} is your age", "47 is your age"),
        (["Sie wohnen z. B. in {town}.", "Alter: {age}."], "Alter: 47."),
    ],
)
def test_a_sentence_about_a_missing_value_is_left_out_in_any_language(persona, expected):
    assert said(persona, age="47", town=MISSING) == said(persona, age="47") == expected


def test_a_message_drops_only_the_sentence_that_it_cannot_say():
    message = "A grant is on offer.  You earn ${income}. Apply {{now}}, {name}."
    assert fill(message, {"income": MISSING, "name": "{income}"}) == "A grant is on offer. Apply {now}, {income}."
