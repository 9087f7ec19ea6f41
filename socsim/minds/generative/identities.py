"""Says who each individual is, from the world's characters and the scenario's attributes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from socsim.engine.characters import Character
from socsim.engine.labelled import as_categories
from socsim.engine.people import People
from socsim.engine.persona import Sentences, persona_of
from socsim.engine.wording import fill, placeholders
from socsim.minds.cells import tidy


@dataclass(frozen=True)
class Identities:
    """What a mind's people are told of themselves."""

    by: Sequence[str]
    sentences: Sentences
    goal: str | None
    """In place of the characters' own. Its placeholders are people's columns."""

    def of(self, who: np.ndarray, characters: Sequence[Character], people: People) -> list[str]:
        """A short paragraph for each person."""
        names = dict.fromkeys([*self.by, *placeholders(self.goal or "")])
        columns = {name: as_categories(people[name][who]) for name in names}
        paragraphs = []
        for row, character in enumerate(characters):
            labels = {name: column.labels[column.codes[row]] for name, column in columns.items()}
            persona = persona_of({name: labels[name] for name in self.by if name.lower() != "name"}, self.sentences)
            goal = character.goal if self.goal is None else fill(self.goal, labels)
            paragraphs.append(tidy(f"You are {character.name}. {character.about} {persona} {goal}"))
        return paragraphs
