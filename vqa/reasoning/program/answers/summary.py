"""The answer to "what happens?": a few events in time order."""

from vqa.graph.timeline import clock, span_iou
from vqa.language.lexicon import is_animate, kinds
from vqa.language.syntax import Ask
from vqa.reasoning.facts import Fact, Facts
from vqa.reasoning.program import weights
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.execute.hits import Hit
from vqa.reasoning.program.verdict import Unanswerable, Verdict

_MOST_EVENTS = 8


def summary(run: Executor, _: Ask) -> Verdict:
    """The surest actions, spread over the video, and whoever is in view without doing anything known."""
    facts = run.facts
    agents = {fact.agent for fact in facts.actions}
    moving = (f for f in facts.presences if f.agent and (is_animate(f.label) or "vehicle" in kinds(f.label)))
    actions = [fact for fact in facts.actions if not _goes_without_saying(fact, facts)]
    pending = actions + [fact for fact in moving if fact.agent not in agents and None not in agents]
    chosen: list[Fact] = []

    def worth(fact: Fact) -> float:
        told = max((span_iou((fact.start, fact.end), (other.start, other.end)) for other in chosen), default=0.0)
        gap = min((abs(fact.start - other.start) for other in chosen), default=0.0) / (facts.end - facts.start or 1)
        return fact.score * (1 if fact.kind == "action" else weights.PRESENCE_IN_SUMMARY) * (1 - told / 2) * (1 + gap)

    while pending and len(chosen) < _MOST_EVENTS:
        chosen.append(best := max(pending, key=worth))
        repeats = [f for f in pending if f.text() == best.text() and f.start <= best.end and f.end >= best.start]
        pending = [fact for fact in pending if fact not in repeats]
    if not chosen:
        things = ", ".join(list(dict.fromkeys(thing.name for thing in facts.things.values()))[:_MOST_EVENTS])
        raise Unanswerable("the graph has no action and nobody in view" + f", only: {things}" * bool(things))
    chosen.sort(key=lambda fact: (fact.start, fact.end))
    text = "; ".join(f"{clock(fact.start)} {fact.text()}{' in view' * (fact.kind == 'presence')}" for fact in chosen)
    return Verdict(text, sum(fact.score for fact in chosen) / len(chosen), [Hit.of(fact) for fact in chosen])


def _goes_without_saying(fact: Fact, facts: Facts) -> bool:
    """Whoever leaves, or walks through a doorway, is walking."""
    if fact.label != "walking" or not fact.agent or not facts.follows_motion:
        return False
    others = facts.done_by({fact.agent.entity}, (fact.start, fact.end))
    return any(other is not fact and other.senses & {"walk", "enter", "leave"} for other in others)
