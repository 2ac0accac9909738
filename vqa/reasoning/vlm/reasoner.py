"""The program and the VLM joined. The graph keeps what it is good at, which is time, and the VLM looks at the rest."""

import dataclasses
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from vqa.language.form import Form, form_of
from vqa.language.lexicon import noun
from vqa.language.syntax import Ask, Choose, Described, Event, Thing, events, walk
from vqa.language.wording import describe
from vqa.perception.frames import NoFrames
from vqa.reasoning.answer import Answer, Question
from vqa.reasoning.base import Context, Reasoner, Resources
from vqa.reasoning.limits import beyond_pictures
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.forecast.forecaster import mood_of
from vqa.reasoning.program.reasoner import Attempt, ProgramReasoner, explained
from vqa.reasoning.program.verdict import Unanswerable
from vqa.reasoning.vlm.examine import MODEL, Examination
from vqa.reasoning.vlm.look import Look
from vqa.reasoning.vlm.verdicts import confirmed, verdict

_SURE = 0.9  # a stored fact from here up needs no second look
_SURE_TIME = 0.5
_DOUBTFUL = 0.7  # under this, even a fact that an answer about time rests on gets one
_ABOUT_VIDEOS = ("videos", "video count", "every video")


class LookingReasoner:
    def __init__(self, resources: Resources, *, always: bool) -> None:
        self._program = ProgramReasoner(resources)
        self.screen: Reasoner = self._program
        self.name = MODEL if always else self._program.name
        self._resources, self._always = resources, always

    def answer(self, question: Question, context: Context, *, explain: bool, among_many: bool) -> Answer:
        attempt = self._program.attempt(question, context, among_many=among_many)
        look, found = Look(self._resources.vlm, context), attempt.answer
        if context.video.source == "pixels" and not beyond_pictures(form := form_of(question.question)):
            if self._always or not (attempt.is_settled or _stays_with_the_graph(form, attempt, question.choices)):
                judge = partial(verdict, choices=question.choices, among_many=among_many)
                found = self._looked(form, context, attempt, look, judge, is_forced=bool(question.choices))
            elif not question.choices and not attempt.is_settled and _rests_on_doubt(attempt):
                found = self._looked(form, context, attempt, look, confirmed, is_forced=False)
        elif self._always and context.video.source == "labels":
            found = _without_a_look(found, "an imported graph has no pictures")
        return explained(found, question, attempt, look.steps) if explain else found

    def _looked(
        self,
        form: Form,
        context: Context,
        attempt: Attempt,
        look: Look,
        judge: Callable[[Examination], Answer],
        *,
        is_forced: bool,
    ) -> Answer:
        self._resources.vlm()  # starts to load
        run = Executor(context.facts, self._resources.encoders.matcher, self._program.grounder(context))
        if isinstance(query := attempt.query, Ask) and query.what in _ABOUT_VIDEOS:
            if not isinstance(query.condition, Event):
                return attempt.answer
            asked = form_of(f"Does this show {describe(query.condition, with_agent=True)}?")
            form = dataclasses.replace(asked, clocks=form.clocks)
        try:
            exam = Examination(form, attempt, run, look)
        except Unanswerable as why:  # about a time that the video doesn't have
            return attempt.answer if attempt.query or is_forced else Answer(None, 0.0, self.screen.name, [], str(why))
        try:
            return judge(exam)
        except Unanswerable as why:
            return Answer(None, 0.0, MODEL, look.evidence(look.shown, set()), str(why))
        except NoFrames as why:
            return _without_a_look(attempt.answer, str(why))


def _without_a_look(answer: Answer, why: str) -> Answer:
    return replace(answer, reason="; ".join(filter(None, (answer.reason, f"I couldn't look, because {why}"))))


def _rests_on_doubt(attempt: Attempt) -> bool:
    query = attempt.query
    is_taken_as_true = isinstance(query, Ask) and (query.what == "timeline" or isinstance(query.condition, Described))
    return bool(
        query
        and attempt.answer.evidence
        and attempt.support < _DOUBTFUL
        and not is_taken_as_true
        and not mood_of(query)
    )


def _stays_with_the_graph(form: Form, attempt: Attempt, choices: list[str] | None) -> bool:
    query, answer = attempt.query, attempt.answer
    if (query and mood_of(query)) or (form.kind == "duration" and not choices) or len(set(choices or "ab")) == 1:
        return True
    if query is None and not form.is_english and not choices:
        return True
    if query is None or answer.answer is None or answer.reason:
        return False
    if not isinstance(query, Ask):
        return not isinstance(query, Choose) or bool(query.pick)
    asked = query.condition
    if query.what == "when":
        is_named = all(t.is_person or noun(t.name) in noun(e.label) for t in form.things for e in answer.evidence[:1])
        return isinstance(asked, Described) or bool(choices) or (answer.confidence >= _SURE_TIME and is_named)
    if query.what == "times":
        return not answer.is_negative or bool(choices)
    if answer.value is True and any(e.repeats or e.lasts or e.manner in ("again", "throughout") for e in events(asked)):
        return True
    is_there = isinstance(asked, Event) and asked.verb == "be" and not asked.obliques and answer.value is True
    if is_there and answer.confidence >= _SURE and any(item.boxes for item in answer.evidence[:1]):
        return not any(thing.adjectives for thing in form.things) and not any(
            isinstance(n, Thing) and n.number > 1 for n in walk(asked)
        )
    return query.what in ("duration", "margin", "timeline")
