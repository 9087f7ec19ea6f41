"""Holds an attempt against the state: applies all of it, refuses all of it, or only narrates it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from socsim.game_master.quotations import quoted
from socsim.game_master.setting import Setting
from socsim.game_master.stage import RefusalError, Stage
from socsim.game_master.terms import Bound
from socsim.game_master.verbs import Verb, in_words

Outcome = Literal["applied", "refused", "narrated"]
OUTCOMES: tuple[Outcome, ...] = ("applied", "refused", "narrated")
SLIGHT = 2
"""The importance of a refusal or of a mere attempt."""


@dataclass
class Intent:
    """What someone tries. With no verb, none covers their words. An argument is None where they left it unsaid."""

    actor: int
    words: str
    verb: Verb | None
    arguments: dict[str, Any] = field(default_factory=dict)

    @property
    def bound(self) -> Bound:
        """The actor, and the arguments that are settled."""
        return {"actor": self.actor} | {name: value for name, value in self.arguments.items() if value is not None}


class Ruling(NamedTuple):
    """What came of an intent, as the `ruling` event has it."""

    words: str
    verb: str | None
    arguments: dict[str, Any]
    outcome: Outcome
    reason: str | None
    place: str
    perceived_by: list[int]


def rule_on(intent: Intent, setting: Setting, stage: Stage) -> Ruling:
    """Change the state as the rules say, and leave in `stage.news` who is told what."""
    actor, verb, place = intent.actor, intent.verb, stage.place_of(intent.actor)
    outcome: Outcome = "applied"
    reason = None
    if verb is None:
        outcome = "narrated"
        _narrate(intent, stage)
    else:
        stage.words = intent.words
        try:
            _apply(verb, intent, setting, stage)
        except RefusalError as refusal:
            outcome, reason = "refused", str(refusal)
            stage.undo()
            stage.tell([actor], f"You could not {verb.means}. {reason}", SLIGHT, actor)
        stage.words = ""
    perceivers = {actor}.union(*(notice.people for notice in stage.keep()))
    if stage.place_of(actor) != place:
        stage.company.move(actor, stage.arrays["place"].item(actor))
    name = verb.name if verb else None
    return Ruling(intent.words, name, _as_said(intent, stage), outcome, reason, place, sorted(perceivers))


def _apply(verb: Verb, intent: Intent, setting: Setting, stage: Stage) -> None:
    if verb.name not in setting.scene_verbs[stage.when.scene]:
        raise RefusalError("That cannot be done now.")
    bound = intent.bound
    for name, argument in verb.arguments.items():
        if name not in bound:
            raise RefusalError(f"It was not clear what you meant: {verb.question(name)}")
        if argument.kind == "person" and bound[name] == intent.actor:
            raise RefusalError("That takes another person.")
        if argument.kind == "number" and not argument.least <= bound[name] <= argument.most:
            raise RefusalError(f"The number has to be from {argument.least:,} to {argument.most:,}.")
    verb.act(stage, bound)
    verb.report(stage, bound)


def _narrate(intent: Intent, stage: Stage) -> None:
    """The words stay in quotes and are marked as a mere attempt, so that nobody takes them for what happened."""
    actor, words = intent.actor, quoted(intent.words)
    # A small model that reads its own failed words tries them again, turn after turn.
    own = "What you tried had no effect." if stage.book.narrate == "nobody" else f"You tried, to no effect: {words}"
    stage.tell([actor], own, SLIGHT, actor)
    if stage.book.narrate == "present":
        stage.tell(stage.company.companions(actor), f"{stage.names[actor]} tried, to no effect: {words}", SLIGHT, actor)


def _as_said(intent: Intent, stage: Stage) -> dict[str, Any]:
    kinds = {name: argument.kind for name, argument in intent.verb.arguments.items()} if intent.verb else {}
    return {
        name: value if value is None or kinds[name] == "number" else in_words(value, kinds[name], stage)
        for name, value in intent.arguments.items()
    }
