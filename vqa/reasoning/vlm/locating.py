"""When, and on which side. A small VLM can tell neither, so it is asked what a frame, or half of one, shows."""

import re

import numpy as np

from vqa.graph.timeline import Span, clock
from vqa.language.form import as_question
from vqa.language.grammar.chart import PHRASES
from vqa.language.lexicon import is_animate, sense
from vqa.perception.scorer import log_odds
from vqa.perception.vlm import prompts
from vqa.perception.vlm.base import View
from vqa.reasoning.answer import Answer, Evidence
from vqa.reasoning.program.reasoner import MODEL
from vqa.reasoning.program.verdict import Unanswerable
from vqa.reasoning.vlm import confidence
from vqa.reasoning.vlm.confidence import chance
from vqa.reasoning.vlm.examine import Examination
from vqa.reasoning.vlm.frames import FRAMES, within
from vqa.reasoning.vlm.scope import presences_of

# Chosen on half of the videos of the free questions.
_DEPTH = 0.5  # a stretch reaches this far from its peak down to the median
_LEAST_SEEN = 0.25
_LEAST_SHIFT = 0.05  # of the picture's width
_BY_BOXES = 0.7
_HALVES = {"left": (0.0, 0.0, 0.5, 1.0), "right": (0.5, 0.0, 1.0, 1.0)}


def when(exam: Examination) -> Answer:
    """Looks at the peaks of the embeddings' curve, each on its own, and gives the stretch around the best."""
    facts, curve = exam.run.facts, exam.pictured.copy()
    curve[~within(facts.times, exam.scope.spans)] = -np.inf
    if not np.isfinite(curve).any():
        raise Unanswerable("I found no picture to look at there")
    median, unused = np.median(curve[np.isfinite(curve)]), curve.copy()
    stretches: dict[int, Span] = {}
    while len(stretches) < FRAMES and np.isfinite(unused[peak := int(unused.argmax())]):
        level, first, last = curve[peak] - _DEPTH * abs(curve[peak] - median), peak, peak
        while first and curve[first - 1] >= level and np.isfinite(unused[first - 1]):
            first -= 1
        while last + 1 < len(curve) and curve[last + 1] >= level and np.isfinite(unused[last + 1]):
            last += 1
        stretches[peak], unused[first : last + 1] = (facts.spans[first][0], facts.spans[last][1]), -np.inf
    words = re.sub(rf"^({PHRASES['when']}) ", "", " ".join(exam.form.words))
    asked = prompts.yes_or_no(as_question(re.sub("^shows ", "does this show ", words).split()))
    views = {peak: View(float(facts.times[peak])) for peak in stretches}
    seen = {peak: exam.look.ask([view], asked)[0].shares[0] for peak, view in views.items()}
    ranked = sorted(seen, key=lambda peak: -log_odds(seen[peak]) - curve[peak])
    exam.ask(views=[views[ranked[0]]])
    if seen[ranked[0]] < _LEAST_SEEN:
        raise Unanswerable("I looked at the likeliest moments, and didn't see that")
    start, end = stretches[ranked[0]]
    sureness = chance(confidence.WHEN, log_odds(seen[ranked[0]]))
    found = exam.said(f"{clock(start)} to {clock(end)}", sureness, start, views=[views[peak] for peak in ranked])
    found.evidence.insert(0, Evidence(start, end, "the stretch around the frame that fits best"))
    return found


def side(exam: Examination) -> Answer | None:
    """Left or right in the picture. None for another question, such as which hand, or left of what."""
    form = exam.form
    is_asked = {option.split()[-1] for option in form.options} == set(_HALVES) or form.has(
        "(which|what) (side|way|direction)"
    )
    if (
        not is_asked
        or len(form.things) > 1
        or form.has("facing|looking|pointing|turn\\w*|(left|right|which) (hand|arm|leg|foot)")
    ):
        return None
    senses = {sense(verb) for verb in form.verbs}
    if senses & {"leave", "go", "walk", "run", "move", "head", "drive", "appear", "enter"}:
        arrives = bool(senses & {"appear", "enter"}) or form.has("from")
        if (found := _by_boxes(exam, arrives=arrives)) or not arrives:
            return found
    if not form.things:
        return None
    asked, t = prompts.is_visible(form.things[0].text), exam.views[0].t
    exam.ask(views=[View(t)])
    odds = {name: log_odds(exam.look.ask([View(t, half)], asked)[0].shares[0]) for name, half in _HALVES.items()}
    best, other = sorted(odds, key=lambda name: -odds[name])
    views = [View(t, _HALVES[best]), View(t, _HALVES[other])]
    return exam.said(best, chance(confidence.YES_OR_NO, odds[best] - odds[other]), views=views)


def _by_boxes(exam: Examination, *, arrives: bool) -> Answer | None:
    """A direction is a matter of time, so it is read from where the last stay's boxes begin or end."""
    facts, (start, end) = exam.run.facts, exam.scope.spans[0]
    things = exam.form.things
    stays = (
        presences_of(things[0], exam.run) if things else [fact for fact in facts.presences if is_animate(fact.label)]
    )
    stays = [fact for fact in stays if fact.start < end and fact.end > start]
    for stay in sorted(stays, key=lambda fact: fact.start, reverse=not arrives):
        shown = (item for scene in facts.graph.scenes if stay.start <= scene.t <= stay.end for item in scene.objects)
        centres = [
            (item.box[0] + item.box[2]) / 2 for item in shown if item.box and item.entity == stay.fillers()[0].entity
        ]
        edge = centres[0 if arrives else -1] if centres else 0.5
        shift = edge - 0.5 + (edge - float(np.median(centres)) if centres else 0)
        if abs(shift) >= _LEAST_SHIFT:
            evidence = [facts.evidence(stay, stay.start, stay.end)]
            return Answer("right" if shift > 0 else "left", round(_BY_BOXES * stay.score, 3), MODEL, evidence)
    return None
