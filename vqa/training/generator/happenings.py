"""What a graph says that people do, in the parts that a question needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from vqa.graph.timeline import Span
from vqa.language.labels import read_label
from vqa.language.lexicon import NOUNS, is_animate, noun, sense
from vqa.language.matching import LIKELY
from vqa.reasoning.facts import Fact, Facts


@dataclass(frozen=True, slots=True)
class Deed:
    """Such as ("put", "down", "", "cup") or ("take", "", "something from", "box")."""

    verb: str
    particle: str
    link: str
    thing: str  # may be empty, or have alternatives: "cup/glass"

    @property
    def way(self) -> tuple[str, bool]:
        """The same for two ways to say one verb."""
        return self.link if self.verb == "be" else sense(self.verb, self.particle), "something" in self.link

    @property
    def what(self) -> str:
        return noun(self.thing.partition("/")[0]) if self.thing else ""

    @property
    def key(self) -> tuple[tuple[str, bool], str]:
        return self.way, self.what


@dataclass(frozen=True, slots=True)
class Happening:
    deed: Deed
    agent: str
    start: float
    end: float
    label: str | None  # an action's label; None for a relation

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def length(self) -> float:
        return self.end - self.start


def happenings(facts: Facts) -> Iterator[Happening]:
    for fact in (*facts.actions, *facts.relations):
        agent = fact.agent.name if fact.agent else "person"
        if fact.score >= LIKELY and is_animate(agent) and fact.senses != {"interact"} and fact.end > fact.start:
            yield Happening(_deed(fact), agent, fact.start, fact.end, fact.label if fact.kind == "action" else None)


def _deed(fact: Fact) -> Deed:
    verb, particle = read_label(fact.label).verb if fact.kind == "action" else "", fact.particle
    if sense(verb, particle) not in fact.senses:
        verb, _, particle = min(fact.senses).partition(" ")
    for index, role in enumerate(fact.roles):
        if role.filler and (role.filler.entity or noun(role.filler.name) in NOUNS):
            vague = "something" * (index > 0 and not fact.roles[0].preposition)
            link = f"{vague} {role.preposition.replace('*', 'with')}".strip()
            if verb == "watch" and link:
                verb, link = "look", link.removeprefix("something ")
            particle = particle or "down" * (verb == "put" and not link)
            return Deed(verb, particle, link, "/".join(role.filler.names[:3]))
    rest = fact.label.split()[1:] if fact.kind == "action" else []
    return Deed(verb, particle, " ".join(word for word in rest if word != particle), "")
