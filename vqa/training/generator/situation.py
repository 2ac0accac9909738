"""One person in one window of a video: what a question can draw on."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random

from vqa.reasoning.temporal import holds
from vqa.training.generator.happenings import Deed, Happening
from vqa.training.generator.speaker import Speaker


class NoQuestion(Exception):
    """The situation has nothing to ask of this kind."""


@dataclass
class Draft:
    text: str
    answers: list[str]  # each is right; none means that the graph can't tell
    wrong: list[str] = field(default_factory=list)  # choices to offer beside the first answer
    needs_choices: bool = False


class Stock:
    """The deeds of all videos, as often as they occur, so that a wrong choice is as likely as a right one."""

    def __init__(self, found: Iterable[Happening]) -> None:
        self.places: list[str] = []
        self.like: dict[Hashable, list[Deed]] = defaultdict(list)
        for item in found:
            for group in (item.label is None, item.deed.way, item.deed.what * (item.label is not None)):
                self.like[group].append(item.deed)


@dataclass
class Situation:
    rng: Random
    say: Speaker
    stock: Stock
    who: str  # such as "the woman"
    own: list[Happening]  # theirs, clipped to the window
    others: list[Happening]
    places: list[str]
    things: set[str]  # all that the window shows

    def one(self, items: Sequence[Happening], where: Callable[[Happening], object] = lambda _: True) -> Happening:
        """Mostly an action, and each deed equally often, however many times it is done."""
        fitting = {item.deed.key: item for item in items if where(item)}
        actions = [item for item in fitting.values() if item.label]
        if not fitting:
            raise NoQuestion
        return self.rng.choice(actions if actions and self.rng.random() < 0.8 else list(fitting.values()))

    def anchor(self, *, actions: bool = True) -> Happening:
        """Something that happens only once, so that a question can point to it."""
        keys = [item.deed.key for item in self.own if item.label or not actions]
        return self.one(self.own, lambda item: (item.label or not actions) and keys.count(item.deed.key) == 1)

    def timed(self, chance: float = 0.6) -> tuple[str, list[Happening], list[Happening]]:
        """A clause such as "after opening the door", or none; what happens then; and what may be said to."""
        if self.rng.random() > chance:
            return self.say.pick("(|||in the video|at some point)"), self.own, self.own
        limits = self.limits()
        (word, anchor), last = limits[0], limits[-1][1]
        if word == "while":
            doing = " and ".join(self.say.deed(item.deed, "ing").removeprefix("being ") for _, item in limits)
            text = self.say.pick(f"(while|while they were|when they were|while {self.who} was) {doing}")
        elif last is not anchor:
            text = f"between {self.say.deed(anchor.deed, 'ing')} and {self.say.deed(last.deed, 'ing')}"
        else:
            text = self.clause(word, anchor.deed)
        rest = [item for item in self.own if item.deed.key != anchor.deed.key and item is not last]
        # An "-ing" wording makes any event lasting, so what holds only then is never offered as false.
        return text, self.within(limits, rest, lasting=False), self.within(limits, self.own, lasting=True)

    def limits(self) -> list[tuple[str, Happening]]:
        """One or two relations in time, each with its anchor."""
        word = self.rng.choices(["before", "after", "while", "between"], [4, 4, 3, 0.6])[0]
        anchor = self.anchor(actions=word != "while")
        rest = [item for item in self.own if item.deed.key != anchor.deed.key]
        if word == "between":
            return [("after", anchor), ("before", self.one(rest, lambda item: item.label and is_before(anchor, item)))]
        if word == "while" and self.rng.random() < 0.3:
            return [(word, anchor), (word, self.one(rest, lambda h: not h.label and holds(h.span, word, anchor.span)))]
        return [(word, anchor)]

    @staticmethod
    def within(limits: list[tuple[str, Happening]], items: list[Happening], *, lasting: bool) -> list[Happening]:
        return [item for item in items if all(holds(item.span, word, at.span, lasting=lasting) for word, at in limits)]

    def clause(self, word: str, deed: Deed) -> str:
        form = self.rng.choices(["ing", "past", "base"], [4, 4, 1])[0]
        subject = "" if form == "ing" else "they" if form == "base" else self.say.pick(f"(they|{self.who})")
        return f"{self.say.pick(f'(|||||just|right) {word}')} {subject} {self.say.deed(deed, form)}"

    def ask(self, template: str, clause: str = "") -> str:
        core = self.say.pick(template)
        return f"{clause}, {core}" if clause and self.rng.random() < 0.25 else f"{core} {clause}"

    def unlike(self, deed: Deed, true: Iterable[Deed], vary: str = "", *, relation: bool = False) -> list[Deed]:
        """Up to three deeds that aren't `true`: from this window, or of the same verb, or on the same thing.

        With `vary` "thing" they keep the deed's verb, and with "verb" its thing.
        """
        taken, rng = {deed.key, *(item.key for item in true)}, self.rng
        nearby = [item.deed for item in (*self.own, *self.others) if relation or item.label]
        same_verb, same_thing = self.stock.like[deed.way], self.stock.like[deed.what]
        anything = self.stock.like[relation]
        weights = {"": [2, 1, 1, 3], "thing": [2, 4, 0, 1], "verb": [1, 0, 4, 2]}[vary]
        found = []
        for _ in range(24):
            other = rng.choice(rng.choices([nearby, same_verb, same_thing, anything], weights)[0] or [deed])
            if vary and not other.thing:
                continue
            if vary == "thing":
                other = Deed(deed.verb, deed.particle, deed.link, other.thing)
            elif vary == "verb":
                other = Deed(other.verb, other.particle, other.link, deed.thing)
            if other.key not in taken:
                taken.add(other.key)
                found.append(other)
            if len(found) == 3:
                break
        if not found:
            raise NoQuestion
        return found


def is_before(one: Happening, other: Happening) -> bool:
    return holds(one.span, "before", other.span)
