"""Recognises a rulebook's facts in what people hear."""

import re
from collections.abc import Mapping

from socsim.game_master.rulebook import Fact
from socsim.game_master.wording import words_in

END_OF_CLAIM = re.compile(r"[.!?;]|\b(?:but|although|though|except)\b", re.IGNORECASE)
DENIAL = re.compile(r"\b(?:no|not|never|nothing|cannot)\b|n['\u2019]t\b", re.IGNORECASE)


def knows(fact: str) -> str:
    """The name of the column that says who has heard a fact."""
    return f"knows_{fact}"


class Cues:
    """A text mentions a fact if it has all the words of one of its cues, in any order."""

    def __init__(self, facts: Mapping[str, Fact]) -> None:
        self._cues = [(name, words_in(cue)) for name, fact in facts.items() for cue in (*fact.cues, fact.text)]

    def mentioned(self, text: str) -> list[str]:
        """The names of the facts that a text mentions."""
        if not self._cues:
            return []
        words = words_in(text)
        return list(dict.fromkeys(name for name, cue in self._cues if cue <= words))

    def affirmed(self, text: str) -> list[str]:
        """Those that it mentions outside any clause with an English "no" or "not" in it."""
        return self.mentioned(" ".join(claim for claim in END_OF_CLAIM.split(text) if not DENIAL.search(claim)))
