from pathlib import Path

import pytest
from support.helpers import run
from support.playing import Play, village

import socsim
from socsim.api import driving

SECRET = {"gold": {"text": "There is gold in the mill.", "known_by": "Ann", "cues": "gold"}}


def with_app(name, params=None, **keys):
    return village(apps={name: params}, verbs={}, **keys)


def test_a_message_reaches_only_its_recipient_wherever_they_are():
    play = Play(with_app("messages", facts=SECRET))
    assert play.turn(Ann="text someone, Di: Bob has gold")["Ann"]["perceived_by"] == [0, 3]
    assert play.told("Di") == ['Ann texts you: "Bob has gold"'] and not play.told("Bob")
    assert play.column("knows_gold") == [True, False, False, True]
    assert [play.world.messages[field].tolist() for field in ("sender", "recipient")] == [[0], [3]]


def test_email_waits_until_it_is_read():
    play = Play(with_app("email", facts=SECRET))
    play.turn(Ann="email someone, Di: I found gold")
    play.turn()
    assert "You have unread email." in play.shown("Di") and "unread" not in play.shown("Bob")
    assert not play.told("Di") and not play.column("knows_gold")[3]
    play.turn(Di="read your email")
    assert play.told("Di") == ['An email from Ann says: "I found gold"'] and play.column("knows_gold")[3]
    assert play.turn(Di="read your email")["Di"]["reason"] == "You have no unread email."
    assert (play.metric("emails.sent"), play.metric("emails.read")) == (1, 1)


def test_an_invitation_is_accepted_shown_and_kept():
    play = Play(village(apps={"calendar": None}))
    play.turn(
        Ann="invite someone to meet, Di, at the square in the evening",
        Bob="invite someone to meet, Di, at the tower in the evening",
    )
    play.turn(Di="accept an invitation from Ann")
    assert "Bob has invited you to the tower on Monday evening." in play.shown("Di")
    assert play.column("appointment") == ["the square", "nowhere", "nowhere", "the square"]
    rulings = play.turn(Di="walk to the square", Cy="accept an invitation from Ann")
    assert rulings["Cy"]["reason"] == "You have no invitation from Ann to answer."
    assert "You are to meet Di at the square on Monday evening." in play.shown("Ann")
    assert [play.metric(f"invitations.{each}") for each in ("sent", "accepted", "kept")] == [2, 1, 1]
    play.turn()
    assert "Bob has invited" not in play.shown("Di") and play.column("appointment") == ["nowhere"] * 4


def test_a_clashing_invitation_is_refused_and_can_still_be_declined():
    play = Play(with_app("calendar"))
    play.turn(
        Ann="invite someone to meet, Di, at the square in the morning",
        Bob="invite someone to meet, Di, at the tower in the morning",
    )
    play.turn(Di="accept an invitation from Ann")
    assert play.turn(Di="accept an invitation from Bob")["Di"]["reason"] == "You are expected at the square then."
    assert play.turn(Di="decline an invitation")["Di"]["arguments"] == {"person": "Bob"}
    assert play.told("Bob")[-1] == "Di declines your invitation."


def test_search_finds_the_document_with_the_rarest_shared_words():
    documents = {"Roads": "The mill road is shut.", "Mining": "There is gold in the mill.", "Bread": "The mill grinds."}
    play = Play(with_app("search", {"documents": documents}, facts=SECRET))
    play.turn(Bob="search online 'mill mining'", Cy="search online 'the weather'", Di="search online 'road shut gold'")
    assert play.told("Bob")[-1] == "You read online: There is gold in the mill."
    assert play.told("Cy") == ['You search for "the weather" and find nothing.']
    assert play.told("Di")[-1] == "You read online: The mill road is shut."
    assert play.column("knows_gold") == [True, True, False, False]


def test_each_person_has_one_secret_vote_until_the_poll_closes():
    play = Play(with_app("voting", {"options": ["Red", "Blue"], "closes": 2}))
    assert play.turn(Ann="vote Red", Bob="vote Blue")["Ann"]["perceived_by"] == [0]
    assert play.turn(Ann="vote Blue", Cy="vote Blue")["Ann"]["reason"] == "You have already voted."
    assert play.told("Di") == ["The votes are counted: Red 1 and Blue 2."]
    assert play.turn(Di="vote Red")["Di"]["reason"] == "The poll has closed."
    assert (play.column("ballot"), play.metric("turnout")) == (["Red", "Blue", "Blue", "not cast"], 0.75)


def market(**keys):
    book = village(apps={"trade": None})
    book["cast"]["Ann"]["has"] = {"loaf": 1}
    return Play(book, **keys)


def test_nothing_moves_until_an_offer_is_accepted():
    play = market()
    play.turn(Ann="offer to sell at a price of $7 to Bob")
    assert play.column("money") == [10] * 4
    rulings = play.turn(Bob="accept the offer", Cy="accept the offer from Ann")
    assert "Ann offers to sell you the loaf for $7." in play.shown("Bob") and "offers" not in play.shown("Cy")
    assert rulings["Cy"]["reason"] == "Ann has no offer open to you."
    assert (play.column("money"), play.column("loaf")) == ([17, 3, 10, 10], [0, 1, 0, 0])
    assert play.turn(Bob="accept the offer from Ann")["Bob"]["outcome"] == "refused"
    assert (play.metric("trades"), play.metric("mean_price")) == (1, 7)


def test_both_sides_are_checked_again_on_acceptance():
    play = market()
    play.turn(Bob="offer to buy at a price of $9 from Ann", Ann="offer to sell at a price of $11 to Cy")
    assert play.turn(Bob="pay Cy $2", Cy="decline the offer")["Cy"]["outcome"] == "applied"
    assert play.turn(Ann="accept the offer from Bob")["Ann"]["reason"] == "Bob has no offer open to you."
    play.turn(Ann="offer to sell at a price of $9 to Bob")
    assert play.turn(Bob="accept the offer")["Bob"]["reason"] == "You do not have enough money."
    assert (play.column("money"), play.column("loaf")) == ([10, 8, 12, 10], [1, 0, 0, 0])


def test_money_that_is_offered_and_spent_in_one_turn_is_paid_once():
    play = market()
    play.turn(Bob="offer to buy at a price of $9 from Ann")
    ruling = play.turn(Bob="pay Cy $2", Ann="accept the offer from Bob")
    assert [each["outcome"] for each in (ruling["Bob"], ruling["Ann"])].count("applied") == 1
    assert min(play.column("money")) >= 0 and sum(play.column("money")) == 40


def test_a_seller_cannot_switch_the_price_while_the_buyer_accepts():
    paid = set()
    for seed in range(8):
        play = market(seed=seed)
        play.turn(Ann="offer to sell at a price of $1 to Bob")
        play.turn(Ann="offer to sell at a price of $10 to Bob", Bob="accept the offer")
        paid.add(10 - play.column("money")[1])
    assert paid == {0, 1}


OWN_APP = """
import numpy as np

import socsim


class Tips(socsim.App):
    class Params(socsim.Params):
        fee: int = 1

    stars = socsim.Column(np.int16)
    fees = socsim.Scalar(0)
    tips = socsim.Table(giver=np.int32, note=str)

    @socsim.App.verb("tip", ["I tip Sam $2."], person="person", amount={"kind": "number", "options": [1, 2]})
    def tip(self, actor, person, amount):
        self.stars[person] += 1
        self.fees += self.params.fee
        self.tips.append(giver=actor, note=f"for {self.name(person)}")
        self.tell(person, f"{self.name(actor)} tips you.")
        self.transfer("money", amount, actor, person)
        self.transfer("money", self.params.fee, actor, self.place(actor))

    def shown(self, person):
        return f"You have {self.stars[person]} stars and gave {len(self.tips.rows('giver', person))} tips."

    def measures(self):
        return {"stars": socsim.Sum(self.stars.values), "fees": self.fees}
"""


def test_an_app_of_ones_own_is_atomic():
    Path("tips.py").write_text(OWN_APP)
    play = Play(with_app("tips.py:Tips", {"fee": 2}))
    assert play.turn(Ann="tip Bob $9")["Ann"]["reason"] == "You do not have enough money."
    assert (play.column("stars"), play.column("money")) == ([0] * 4, [10] * 4)
    assert (play.world.fees, len(play.world.tips), play.told("Bob")) == (0, 0, [])
    play.turn(Ann="tip Bob $8")
    assert (play.column("stars"), play.column("money")) == ([0, 1, 0, 0], [0, 18, 10, 10])
    assert (play.metric("fees"), play.metric("stars"), play.told("Bob")) == (2, 1, ["Ann tips you."])
    play.turn()
    assert "You have 0 stars and gave 1 tips." in play.shown("Ann")


def test_an_app_beside_its_rulebook_is_stored_resumed_and_replayed(monkeypatch):
    Path("books").mkdir()
    Path("books/tips.py").write_text(OWN_APP)
    Path("books/cafe.yaml").write_text("variables: {money: {start: 30, conserved: true}}\napps: {'tips.py:Tips': }")
    Path("cafe.yaml").write_text("world: rulebook\npopulation: {size: 5}\nparams: {rulebook: books/cafe.yaml}")
    monkeypatch.setattr(driving.Driver, "_checkpoint_is_due", lambda self: True)
    short, long = run("cafe.yaml", steps=3), run("cafe.yaml", steps=6)
    Path("books/cafe.yaml").unlink()
    assert socsim.resume(short.path, steps=6, progress=False).digest == long.digest
    assert long.sql("FROM tips").height == long.state_at(6)["stars"].sum() > 0
    with pytest.raises(socsim.InputError, match="never makes socsim run code"):
        socsim.replay(long.path, progress=False)
    assert socsim.replay(long.path, world="books/tips.py", progress=False)["digest"] == long.digest


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("person, amount):", "amount):", r"must take \(self, actor, person, amount\)"),
        ('person="person"', 'person="friend"', "the argument 'person' of the verb 'tip': expected 'person', 'place'"),
        ("fees = socsim", "money = socsim", "the name 'money' already means something else"),
        ("fees = socsim", "name = socsim", "declares 'name', which every app has"),
    ],
)
def test_a_mistake_in_an_app_is_explained(old, new, problem):
    Path("tips.py").write_text(OWN_APP.replace(old, new))
    with pytest.raises(socsim.InputError, match=problem):
        Play(with_app("tips.py:Tips"))


def test_an_app_cannot_keep_state_that_is_not_declared():
    Path("tips.py").write_text(OWN_APP.replace("self.fees += ", "self.takings = "))
    with pytest.raises(socsim.InputError, match="'takings' is not a declared Scalar"):
        Play(with_app("tips.py:Tips")).turn()
