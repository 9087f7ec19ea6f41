"""Checks that the places, people and facts which a rulebook mentions are ones that it declares."""

from collections.abc import Collection, Iterable

from socsim.errors import InputError, Place
from socsim.game_master.facts import Cues
from socsim.game_master.rulebook import MOST_AMOUNT, Member, Rulebook
from socsim.game_master.wording import require, words_in

EVERYONE = "everyone"
NOT_NAMES = (EVERYONE, "extra", "actor", "here", "nowhere")


def check_references(book: Rulebook) -> None:
    """Refuse the first name that means nothing, or two things."""
    _require_distinct(book.places, "places")
    _require_distinct(book.cast, "cast")
    for start, ends in (book.routes or {}).items():
        _require_all([start, *ends], book.places, "place", ("routes", start))
    for name, good in book.goods.items():
        block = "items" if name in book.items else "variables"
        _require_all(good.lying, book.places, "place", (block, name, "lying"))
    for name, scene in book.scenes.items():
        _require_all([scene.gather] if scene.gather else [], book.places, "place", ("scenes", name, "gather"))
    for name, member in book.cast.items():
        _check_member(member, book, ("cast", name))
    for name, fact in book.facts.items():
        _require_all(fact.known_by, [*book.cast, EVERYONE], "member of the cast", ("facts", name, "known_by"))
        if not all(map(words_in, (fact.text, *fact.cues))):
            raise InputError("the text and each cue need at least one word.", ("facts", name))
    for name, question in book.measures.interviews.items():
        require(name, book.facts, "fact", place := ("measures", "interviews", name))
        if name in Cues(book.facts).mentioned(question):
            problem = "the question has one of the fact's cues in it, so repeating it would count as knowing."
            raise InputError(f"{problem} Ask an open question that does not give the answer away.", place)


def _check_member(member: Member, book: Rulebook, place: Place) -> None:
    _require_all([member.at] if member.at else [], book.places, "place", (*place, "at"))
    _require_all(member.acquaintances, book.cast, "member of the cast", (*place, "acquaintances"))
    personal = [*book.items, *(name for name, variable in book.variables.items() if not variable.shared)]
    for name, amount in member.has.items():
        require(name, personal, "item or personal variable", (*place, "has", name))
        variable = book.variables.get(name)
        least, most = (variable.least, variable.most) if variable else (0, MOST_AMOUNT)
        if not least <= amount <= most:
            raise InputError(f"expected a number from {least:,} to {most:,}, not {amount:,}.", (*place, "has", name))


def _require_all(names: Iterable[str], known: Collection[str], what: str, place: Place) -> None:
    for name in names:
        require(name, known, what, place)


def _require_distinct(names: Iterable[str], block: str) -> None:
    seen = set(NOT_NAMES)
    for name in names:
        if name.casefold() in seen:
            raise InputError(f"the name '{name}' already means something else. Choose another.", (block, name))
        seen.add(name.casefold())
