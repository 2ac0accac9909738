"""One question about one video: what the VLM is shown, and whether what the question takes for granted is there."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.language.form import AUXILIARIES, WH_WORDS, Form, NounPhrase
from vqa.language.grammar.numbers import ORDINALS
from vqa.language.lexicon import is_animate, noun
from vqa.language.matching import LIKELY
from vqa.language.syntax import Ask, Event, Gap
from vqa.language.wording import describe
from vqa.perception.frames import NoFrames
from vqa.perception.scorer import log_odds
from vqa.perception.vlm import prompts
from vqa.perception.vlm.base import Prompt, Reply, View
from vqa.reasoning.answer import Answer, Value
from vqa.reasoning.program.answers.doubt import NO_COLOURS
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.reasoner import Attempt
from vqa.reasoning.program.verdict import Unanswerable
from vqa.reasoning.vlm import confidence
from vqa.reasoning.vlm.confidence import chance
from vqa.reasoning.vlm.frames import FRAMES, choose_times, close_up, within
from vqa.reasoning.vlm.look import Look
from vqa.reasoning.vlm.scope import presences_of, scope_of

MODEL = "vlm"

# Chosen on half of the videos of the free questions.
_CHECKED_THINGS = 3
_SURELY_DETECTED = 0.8
_IN_EVIDENCE = 1.0  # standard scores added to a scene that the program's evidence lies in
_LEAST_DEED = 0.1  # the VLM's chance for a deed that is taken for granted; stills show deeds poorly, so it is low
_COMES_WITH_A_BODY = {
    *map(noun, "hand hair face head mouth nose eye ear arm leg foot finger lap neck shoulder tail paw".split()),
    *map(noun, "clothes shirt top trousers".split()),
}
_ANYONE = NounPhrase("person or a hand", (), 0, 0, True, None)


class Examination:
    """Its methods raise `Unanswerable` for a false premise, and `NoFrames`."""

    def __init__(self, form: Form, attempt: Attempt, run: Executor, look: Look) -> None:
        self.form, self.attempt, self.run, self.look = form, attempt, run, look
        self.scope = scope_of(form, run)
        self._premise = 1.0  # the chance of the most doubtful thing that the question takes for granted
        if self.scope.entity:  # the crops show only that one, and the model would look for more
            picks = {thing.pick for thing in form.things} - {None}
            self.form = replace(form, words=tuple(word for word in form.words if ORDINALS.get(word) not in picks))

    @cached_property
    def event(self) -> Event | None:
        """The one deed that the program took the question to be about."""
        asked = self.attempt.query.condition if isinstance(self.attempt.query, Ask) else None
        return asked if isinstance(asked, Event) and asked.verb not in ("be", "equal", "have") else None

    @cached_property
    def is_stated(self) -> bool:
        """Whether the graph's own nodes, and not just its embeddings, give the program's answer."""
        query, run, answer = self.attempt.query, self.attempt.run, self.attempt.answer
        if not (run and run.facts.follows_motion and isinstance(query, Ask) and answer.answer) or answer.is_negative:
            return False
        stored = {*run.facts.actions, *run.facts.relations, *run.facts.presences}
        hits = (hit for hit in run.find(query.condition) if hit.fact in stored and hit.score >= LIKELY)
        is_plain = not any(thing.adjectives for thing in self.form.things)
        return is_plain and any(hit.filler is None or hit.filler.name == answer.answer for hit in hits)

    @cached_property
    def pictured(self) -> Vectors:
        """(scenes,): how well each one's embedding suits the question's words."""
        curves = self._curves(self.form.things)
        return (curves[:, 0] + curves[:, 1:].mean(axis=1)) / 2 if self.form.things else curves[:, 0]

    @cached_property
    def entities(self) -> set[str | None]:
        return {self.scope.entity} if self.scope.entity else self._entities(self.form.things)

    @cached_property
    def views(self) -> list[View]:
        """Best first."""
        facts, relevance = self.run.facts, self.pictured.copy()
        for item in self.attempt.answer.evidence[:1]:
            relevance[within(facts.times, [(item.start, item.end)])] += _IN_EVIDENCE
        times = choose_times(facts, self.scope.spans, relevance)
        if self.scope.entity:
            return close_up(facts, self.entities, times, however_large=True) or [*map(View, times)]
        wants_detail = self.form.kind != "count" and not self.form.has("where|left|right|side")
        crops = close_up(facts, self._entities(self.form.things[:1]), times, however_large=False)[:wants_detail]
        return [*map(View, times[: FRAMES - len(crops)]), *crops]

    def ask(self, *asked: Prompt, views: Sequence[View] = (), assuming: bool = True) -> list[Reply]:
        """The replies, once each premise has been checked as a question of its own."""
        things, deeds = (self._doubted_things(), self._doubted_deeds()) if assuming else ([], [])
        checks = [*(prompts.is_visible(thing.name) for thing in things), *map(prompts.shows, deeds)]
        replies = self.look.ask(views or self.views, *asked, *checks)
        seen = [reply.shares[0] for reply in replies[len(asked) :]]
        embedded = self._curves(things)[:, 1:].max(axis=0, initial=0)
        for thing, share, score in zip(things, seen, embedded, strict=False):
            is_there = chance(confidence.IS_THERE, log_odds(share), float(score), self._detected(thing))
            self._premise = min(self._premise, is_there)
            if is_there < LIKELY:
                raise Unanswerable(f"I looked, and didn't see {'anyone' if thing is _ANYONE else 'the ' + thing.name}")
        for deed, share in zip(deeds, seen[len(things) :], strict=True):
            if share < _LEAST_DEED:
                raise Unanswerable(f"I looked, and didn't see {deed}")
        return replies[: len(asked)]

    def check_colour(self) -> None:
        with suppress(NoFrames):  # the pictures may still be kept as the model encoded them
            if self.look.is_greyscale(self.views):
                raise Unanswerable(NO_COLOURS)

    def said(
        self, text: str, sureness: float, value: Value = None, *, agrees: bool = False, views: Sequence[View] = ()
    ) -> Answer:
        """Where the graph `agrees`, its evidence follows what was shown. No answer is surer than its premise."""
        evidence = self.look.evidence(views or self.views, self.entities) + self.attempt.answer.evidence * agrees
        return Answer(text, round(min(sureness, self._premise), 3), MODEL, evidence, value=value)

    def _curves(self, things: Sequence[NounPhrase]) -> Vectors:
        if self.run.grounder:
            return self.run.grounder.curves(self.form.gist, [thing.name for thing in things])
        return np.zeros((len(self.run.facts.spans), 1 + len(things)), np.float32)

    def _entities(self, things: Sequence[NounPhrase]) -> set[str | None]:
        return {fact.fillers()[0].entity for thing in things for fact in presences_of(thing, self.run)}

    def _detected(self, thing: NounPhrase) -> float:
        places = (place for place in self.run.facts.places if noun(place.label) == noun(thing.name))
        return max((fact.score for fact in (*presences_of(thing, self.run), *places)), default=0.0)

    def _doubted_things(self) -> list[NounPhrase]:
        """What the question takes for granted, and the graph doesn't surely have. Of a yes/no one, its subject."""
        form, doubted = self.form, []
        is_fragment = not form.verbs and (WH_WORDS | AUXILIARIES).isdisjoint(form.words) and form.kind == "open"
        for thing in form.things[:1] if form.kind == "yes or no" else form.things:
            is_role = thing.is_person and noun(thing.name) not in ("person", "man", "woman")  # "the zookeeper"
            is_sure = (
                thing.pick
                or noun(thing.name) in _COMES_WITH_A_BODY
                or (self._detected(thing) >= _SURELY_DETECTED and not is_role)
            )
            is_asked = any(thing.name in option for option in form.options) or (
                form.kind == "yes or no" and not form.is_subject(thing)
            )
            is_part = form.has(
                f"{re.escape(thing.name)} of (the|an?)"
            )  # "the roof of the car" is there when the car is
            if (thing.definite or is_fragment or form.kind in ("when", "duration")) and not (
                is_sure or is_asked or is_part
            ):
                doubted.append(thing)
        if form.has("he|she|his|her|him|^who") and not any(
            is_animate(thing.name) for thing in self.run.facts.things.values()
        ):
            doubted.append(_ANYONE)
        return doubted[:_CHECKED_THINGS]

    def _doubted_deeds(self) -> list[str]:
        deeds = [self.scope.unfound] if self.scope.unfound else []
        graph = self.attempt.answer
        event = self.event if self.form.kind == "open" and graph.answer is None else None
        if event and event.verb != "do" and not any(isinstance(item.ref, Gap) for item in event.obliques):
            deeds.append(describe(event, with_agent=True).replace("anyone", "someone"))
        return deeds
