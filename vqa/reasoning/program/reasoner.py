"""The program reasoner: parse a question, run it on one video's facts, and word the answer."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from msgspec import structs

from vqa.graph.timeline import seconds
from vqa.language.form import form_of
from vqa.language.grammar.numbers import NUMBERS
from vqa.language.matching import Matcher
from vqa.language.parse import NOT_UNDERSTOOD, parse, with_choices
from vqa.language.syntax import Ask, Choose, Described, Option, Query
from vqa.language.words import levels
from vqa.reasoning.answer import Answer, Evidence, Explanation, Question, Step
from vqa.reasoning.base import Context, Resources
from vqa.reasoning.facts import Facts
from vqa.reasoning.limits import beyond_pictures
from vqa.reasoning.program import weights
from vqa.reasoning.program.answers.doubt import from_pixels
from vqa.reasoning.program.answers.queries import answer
from vqa.reasoning.program.answers.visitors import from_the_log
from vqa.reasoning.program.execute.executor import Executor
from vqa.reasoning.program.execute.hits import Hit, best_score
from vqa.reasoning.program.forecast.forecaster import Forecast, mood_of, now_of
from vqa.reasoning.program.forecast.transitions import Transitions
from vqa.reasoning.program.grounding.grounder import Grounder
from vqa.reasoning.program.verdict import Unanswerable, Undirected, Verdict

MODEL = "program"

_MOST_EVIDENCE = 8
_COUNT_WORDS = NUMBERS | {"none": 0, "never": 0, "once": 1, "twice": 2, "half": 0.5, "minute": 1}


@dataclass(frozen=True)
class Attempt:
    answer: Answer
    query: Query | None = None  # None when the question has no reading
    run: Executor | None = None
    shares: tuple[float, ...] = ()  # of each choice, where they were weighed against each other
    support: float = 1.0  # the score of the weaker of its two best facts
    is_settled: bool = False  # a look at a few stills would add nothing

    @property
    def has_reading(self) -> bool:
        """Whether the question itself was read, and not its choices alone."""
        options = self.query.options if isinstance(self.query, Choose) else ()
        return self.query is not None and not any(isinstance(option.value, Described) for option in options)


class ProgramReasoner:
    name = MODEL

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self.grounder = lru_cache(maxsize=64)(self._grounder)

    def answer(self, question: Question, context: Context, *, explain: bool, among_many: bool) -> Answer:
        attempt = self.attempt(question, context, among_many=among_many)
        return explained(attempt.answer, question, attempt) if explain else attempt.answer

    def attempt(self, question: Question, context: Context, *, among_many: bool) -> Attempt:
        queries, is_seen = parse(question.question)[1], context.video.source == "pixels"
        if is_seen and (why := beyond_pictures(form_of(question.question))):
            return Attempt(_failure(why, question.choices))
        if context.facts.follows_motion and (logged := self._from_the_log(question, context)):
            return logged
        if choices := question.choices:
            queries = _with_choices(queries, choices)
        else:
            queries = [query for query in queries if _fits_form(query, question.question, is_seen=is_seen)]
        transitions = partial(self._resources.transitions, context.video.source)
        best = Attempt(_failure(NOT_UNDERSTOOD, choices))
        for query in queries:
            run = self._executor(query, context, forced=bool(choices), among_many=among_many)
            attempt = _attempt(run, query, choices, transitions)
            # A later reading has to find something: that it finds nothing doesn't show it was meant.
            if best.run is None or (attempt.answer.answer is not None and not attempt.answer.is_negative):
                best = attempt
            if best.answer.answer is not None or _is_timeline(query):
                break
        return replace(best, answer=from_pixels(best.answer, best.query, question, context.facts)) if is_seen else best

    def _from_the_log(self, question: Question, context: Context) -> Attempt | None:
        try:
            verdict = from_the_log(form_of(question.question), context.facts, self.grounder(context))
        except Unanswerable as why:
            return None if question.choices else Attempt(_failure(str(why), None), is_settled=True)
        if verdict is None or (question.choices and verdict.value is None):
            return None
        matcher = self._resources.encoders.matcher
        text = _nearest_choice(verdict, question.choices, matcher) if question.choices else verdict.answer
        evidence = _evidence(verdict.hits, context.facts)
        return Attempt(
            Answer(text, round(verdict.confidence, 3), MODEL, evidence, value=verdict.value), is_settled=True
        )

    def _executor(self, query: Query, context: Context, *, forced: bool, among_many: bool) -> Executor:
        context = context.past(now_of(query, context.facts)) if mood_of(query) else context
        grounder = self.grounder(context)
        grounder = grounder.wary() if grounder and among_many else grounder
        return Executor(context.facts, self._resources.encoders.matcher, grounder, forced=forced)

    def _grounder(self, context: Context) -> Grounder | None:
        if not (encoder := context.video.encoder) or not context.facts.graph.scenes:
            return None
        return Grounder(context.facts, lambda: context.with_vectors, self._resources.encoders.scorer(encoder))


def _with_choices(queries: list[Query], choices: list[str]) -> list[Query]:
    if queries:
        return [with_choices(next((q for q in queries if not _is_timeline(q)), queries[0]), choices)]
    return [] if _are_yes_and_no(choices) else [_by_choices_alone(choices)]


def explained(answer: Answer, question: Question, attempt: Attempt, more: Sequence[Step] = ()) -> Answer:
    steps = [*(attempt.run.steps() if attempt.run else ()), *more]
    words = levels(parse(question.question)[0])
    return structs.replace(answer, explanation=Explanation(words, str(attempt.query or ""), steps))


def _fits_form(query: Query, question: str, *, is_seen: bool) -> bool:
    """From pixels, "landing or taking off?" is never a yes/no question, and "what room?" never asks for a thing."""
    if not is_seen or not isinstance(query, Ask):
        return True
    if query.what == "truth":
        return form_of(question).kind == "yes or no"
    return query.what != "gap" or not form_of(question).has(r"(what|which) (kind of |type of )?(room|place)")


def _attempt(run: Executor, query: Query, choices: list[str] | None, transitions: Callable[[], Transitions]) -> Attempt:
    try:
        verdict = Forecast(run, query, transitions()).answer() if mood_of(query) else answer(run, query)
    except Unanswerable as why:
        return Attempt(
            _failure(why.reason(run.facts.graph.video.source), choices),
            query,
            run,
            is_settled=isinstance(why, Undirected),
        )
    confidence = min(1.0, verdict.confidence * (weights.WITHOUT_PREMISE + weights.PREMISE_WEIGHT * run.premise))
    text = _nearest_choice(verdict, choices, run.matcher) if choices else verdict.answer
    if (escape := _none_of_these(choices)) and isinstance(query, Choose) and best_score(verdict.hits) < run.plausible:
        return Attempt(Answer(escape, round(1 - best_score(verdict.hits), 3), MODEL, []), query, run)
    found = Answer(text, round(confidence, 3), MODEL, _evidence(verdict.hits, run.facts), value=verdict.value)
    shares = verdict.shares if choices and len(verdict.shares) == len(choices) else ()
    return Attempt(
        found, query, run, shares, min((hit.score for hit in verdict.hits[:2]), default=1.0), verdict.is_settled
    )


def _is_timeline(query: Query) -> bool:
    return isinstance(query, Ask) and query.what == "timeline"


def _failure(why: str, choices: list[str] | None) -> Answer:
    if not choices:
        return Answer(None, 0.0, MODEL, [], why)
    pick = _none_of_these(choices) or choices[0]
    return Answer(pick, round(1 / len(choices), 3), MODEL, [], f"a guess, since {why}")


def _none_of_these(choices: list[str] | None) -> str | None:
    escape = r"no|(none|nothing|nobody|no one|neither)( of (the above|these|them))?"
    return next((choice for choice in choices or () if re.fullmatch(escape, _bare(choice))), None)


def _are_yes_and_no(choices: list[str]) -> bool:
    return set(map(_bare, choices)) <= {"yes", "no"}


def _by_choices_alone(choices: list[str]) -> Query:
    return Choose(tuple(Option(choice, Described(_bare(choice))) for choice in choices))


def _bare(text: str) -> str:
    return re.sub(r"^(the|an?) ", "", text.lower().strip(" ."))


def _nearest_choice(verdict: Verdict, choices: list[str], matcher: Matcher) -> str:
    if verdict.answer in choices:
        return verdict.answer

    def closeness(choice: str) -> float:
        text, said = _bare(choice), _bare(verdict.answer)
        if verdict.value is not None and not isinstance(verdict.value, bool) and (amount := _amount(text)) is not None:
            return 3 - abs(amount - verdict.value) / (1 + abs(amount - verdict.value))
        whole_words = re.search(rf"\b{re.escape(said)}\b", text)
        return 2 * (text == said) + bool(whole_words) + matcher.sentences.similarity(text, said)

    return max(choices, key=closeness)


def _amount(text: str) -> float | None:
    if digits := re.search(r"\d+(:[0-5]\d){0,2}(\.\d+)?", text):
        value: float | None = seconds(digits[0])
    else:
        value = next((_COUNT_WORDS[word] for word in text.split() if word in _COUNT_WORDS), None)
    return None if value is None else value * (60 if "minute" in text else 1)


def _evidence(hits: list[Hit], facts: Facts) -> list[Evidence]:
    """The hits, then the facts that they rest on. A hit squeezed to an instant shows its whole fact."""
    shown = [
        (hit.fact, hit.start, hit.end) if hit.end > hit.start else (hit.fact, hit.fact.start, hit.fact.end)
        for hit in hits
    ]
    shown += [(fact, fact.start, fact.end) for hit in hits[:1] for fact in hit.support]
    distinct = {(fact.text(), fact.agent, start, end): (fact, start, end) for fact, start, end in shown}
    return [facts.evidence(*item) for item in list(distinct.values())[:_MOST_EVIDENCE]]
