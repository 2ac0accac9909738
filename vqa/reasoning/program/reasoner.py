"""The program reasoner: parse a question, run it on one video's facts, and word the answer."""

import re
from collections.abc import Callable

from msgspec import structs

from vqa.reasoning.answer import Answer, Evidence, Explanation, seconds
from vqa.reasoning.program.answers import Verdict, answer
from vqa.reasoning.program.executor import Executor, Unanswerable
from vqa.reasoning.program.facts import Facts
from vqa.reasoning.program.forecast import Forecast, mood_of
from vqa.reasoning.program.grammar.numbers import NUMBERS
from vqa.reasoning.program.habits import Habits
from vqa.reasoning.program.hits import Hit
from vqa.reasoning.program.matching import Matcher
from vqa.reasoning.program.nodes import Choose, Described, Option, Query
from vqa.reasoning.program.parse import parse, with_choices
from vqa.reasoning.program.sight import Sight
from vqa.reasoning.words import levels

MODEL = "program"
NOT_UNDERSTOOD = "I can't read that as a question about what the video shows"

_MOST_EVIDENCE = 8
_COUNT_WORDS = NUMBERS | {"none": 0, "never": 0, "once": 1, "twice": 2}


def reason(
    question: str,
    choices: list[str] | None,
    facts: Facts,
    matcher: Matcher,
    sight: Sight | None,
    habits: Callable[[], Habits],
    *,
    explain: bool = False,
) -> Answer:
    words, query = parse(question)
    yes_or_no = bool(choices) and {_bare(choice) for choice in choices or ()} <= {"yes", "no"}
    if choices:
        query = with_choices(query, choices) if query else None if yes_or_no else _by_choices_alone(choices)
    run = Executor(facts, matcher, sight, forced=bool(choices))
    try:
        if query is None:
            raise Unanswerable(NOT_UNDERSTOOD)
        verdict = Forecast(run, query, habits()).answer() if mood_of(query) else answer(run, query)
        confidence = verdict.confidence * (0.5 + 0.5 * run.premise)
        text = _nearest_choice(verdict, choices, matcher) if choices else verdict.answer
        result = Answer(text, round(min(confidence, 1.0), 3), MODEL, _evidence(verdict.hits, facts))
    except Unanswerable as why:
        if choices:
            pick = _nearest_choice(Verdict("no", 0.0), choices, matcher) if yes_or_no else choices[0]
            result = Answer(pick, round(1 / len(choices), 3), MODEL, [], f"a guess, since {why}")
        else:
            result = Answer(None, 0.0, MODEL, [], str(why))
    if not explain:
        return result
    return structs.replace(result, explanation=Explanation(levels(words), str(query or ""), run.steps()))


def _by_choices_alone(choices: list[str]) -> Query:
    return Choose(tuple(Option(choice, Described(_bare(choice))) for choice in choices))


def _bare(text: str) -> str:
    return re.sub(r"^(the|an?) ", "", text.lower().strip(" ."))


def _nearest_choice(verdict: Verdict, choices: list[str], matcher: Matcher) -> str:
    if verdict.answer in choices:
        return verdict.answer

    def closeness(choice: str) -> float:
        text, said = _bare(choice), _bare(verdict.answer)
        if verdict.amount is not None and (amount := _amount(text)) is not None:
            return 3 - abs(amount - verdict.amount) / (1 + abs(amount - verdict.amount))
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
    shown = [(hit.fact, hit.start, hit.end) if hit.end > hit.start else (hit.fact, hit.fact.start, hit.fact.end) for hit in hits]
    shown += [(fact, fact.start, fact.end) for hit in hits[:1] for fact in hit.support]
    distinct = {(fact.text(), fact.agent, start, end): (fact, start, end) for fact, start, end in shown}
    return [facts.evidence(*item) for item in list(distinct.values())[:_MOST_EVIDENCE]]
