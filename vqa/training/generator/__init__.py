"""Writes questions, with their answers, about any event graphs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from vqa.errors import InputError
from vqa.evaluation.question_sets import TYPE, Example
from vqa.graph import EventGraph
from vqa.graph.timeline import Span, lies_mostly_after
from vqa.language.lexicon import kinds, noun
from vqa.reasoning.answer import Question
from vqa.reasoning.facts import Facts
from vqa.training.generator import judgements, queries
from vqa.training.generator.happenings import Happening, happenings
from vqa.training.generator.situation import Draft, NoQuestion, Situation, Stock
from vqa.training.generator.speaker import Speaker

# Each kind with its weight.
_KINDS: dict[str, tuple[Callable[[Situation], Draft], float]] = {
    "object": (partial(queries.query, vary="thing"), 20),
    "verb": (partial(queries.query, vary="verb"), 11),
    "action": (partial(queries.query, vary=""), 15),
    "who": (queries.who, 2),
    "where": (queries.where, 1.5),
    "when": (queries.when, 1.5),
    "count": (queries.count, 3),
    "unanswerable": (queries.unanswerable, 4),
    "exists": (judgements.exists, 11),
    "present": (judgements.present, 3),
    "logic": (judgements.logic, 2),
    "choose": (judgements.choose, 2),
    "before or after": (judgements.before_or_after, 5),
    "compare": (judgements.compare, 7),
    "extreme": (judgements.extreme, 6),
}
_PER_WINDOW = 4
_FORECASTS = 0.45  # the share of windows that are cut to ask what comes after them; each has one question
_WITH_CHOICES = 0.6
_PATIENCE = 5_000  # windows in a row without a question


@dataclass(frozen=True)
class _Story:
    graph: EventGraph
    happenings: list[Happening]


def generate(graphs: Sequence[EventGraph], seed: int = 0) -> Iterator[Example]:
    """An endless, repeatable run of questions, which name their video by its id.

    As in AGQA, no answer is much commoner than its rivals, and wrong choices are drawn as right ones are.
    """
    rng = Random(seed)
    stories = [_Story(graph, found) for graph in graphs if (found := list(happenings(Facts(graph))))]
    stock = Stock(item for story in stories for item in story.happenings)
    stock.places = [label for graph in graphs for label in sorted({s.label for s in graph.scenes if s.label})]
    given: dict[str, Counter[str]] = defaultdict(Counter)
    barren = 0
    while stories and barren < _PATIENCE:
        story, barren = rng.choice(stories), barren + 1
        write = _about_the_future if rng.random() < _FORECASTS else _about_a_window
        for kind, draft, (start, end) in write(story, stock, rng):
            choices = None
            if draft.wrong and (draft.needs_choices or rng.random() < _WITH_CHOICES):
                choices = list(dict.fromkeys([draft.answers[0], *draft.wrong]))
                rng.shuffle(choices)
            elif draft.answers and not _balances(given[kind], draft.answers[0]):
                continue
            text, barren = Speaker.finish(draft.text), 0
            question = Question(video=story.graph.video.id, question=text, choices=choices, start=start, end=end)
            yield Example(question, ((TYPE, kind),), draft.answers[0] if choices else draft.answers or None)
    raise InputError("these graphs have too few actions and relations to write questions about")


def _balances(given: Counter[str], answer: str) -> bool:
    """Counts the answer in, unless it is already too common."""
    slack = 1.0 if len(given) <= 2 else 1.5 if len(given) <= 12 else 5.0
    if given[answer] > 2 + slack * given.total() / max(len(given), 2):
        return False
    given[answer] += 1
    return True


def _about_a_window(story: _Story, stock: Stock, rng: Random) -> Iterator[tuple[str, Draft, Span]]:
    duration, middle = story.graph.video.duration, rng.choice(story.happenings)
    window = (0.0, duration)
    if rng.random() < 0.6 or duration > 120:
        window = (max(0.0, middle.start - rng.uniform(0, 12)), min(duration, middle.start + rng.uniform(2, 15)))
    situation = _situation(story, stock, rng, middle.agent, window)
    for kind in rng.choices(list(_KINDS), [weight for _, weight in _KINDS.values()], k=_PER_WINDOW):
        with suppress(NoQuestion):
            yield kind, _KINDS[kind][0](situation), window


def _about_the_future(story: _Story, stock: Stock, rng: Random) -> Iterator[tuple[str, Draft, Span]]:
    """The window closes shortly before an action."""
    meant, possible = (
        rng.choice([item for item in story.happenings if item.label] or story.happenings),
        rng.random() < 0.5,
    )
    end = meant.start - rng.uniform(0.05, 4)
    if end > 2 and meant.label:
        window = (max(0.0, end - rng.uniform(3, 18)), end)
        known = [item for item in story.happenings if not (item.label and lies_mostly_after(item.span, end))]
        later = [item for item in story.happenings if lies_mostly_after(item.span, end)]
        situation = _situation(replace(story, happenings=known), stock, rng, meant.agent, window)
        with suppress(NoQuestion):
            draft = queries.forecast(
                situation, rng.choice(["", "", "thing", "thing", "verb"]), meant, later, possible=possible
            )
            yield "possible" if possible else "next", draft, window


def _situation(story: _Story, stock: Stock, rng: Random, agent: str, window: Span) -> Situation:
    start, end = window
    inside = [
        replace(item, start=max(item.start, start), end=min(item.end, end))
        for item in story.happenings
        if item.start < end and item.end > start
    ]
    own, others = ([item for item in inside if (item.agent == agent) == same] for same in (True, False))
    say, scenes = Speaker(rng), [scene for scene in story.graph.scenes if start <= scene.t <= end]
    pronouns = "|".join(word for word, other in (("he", "female"), ("she", "male")) if other not in kinds(agent))
    who = (
        f"the {agent}"
        if others
        else say.pick(f"(the person|the person|the person|the {agent}|someone|they|{pronouns})")
    )
    shown = {item.entity for scene in scenes for item in scene.objects}
    things = {noun(entity.label.partition("/")[0]) for entity in story.graph.entities if entity.id in shown}
    places = sorted({scene.label for scene in scenes if scene.label})
    return Situation(rng, say, stock, who, own, others, places, things | {item.deed.what for item in inside})
