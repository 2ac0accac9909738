"""A graph from pixels is incomplete and noisy, so what it lacks is no evidence, and what it has isn't certain."""

from msgspec.structs import replace

from vqa.language.form import form_of
from vqa.language.grammar.compose import THE_VIDEO
from vqa.language.lexicon import COLOURS
from vqa.language.syntax import Ask, Choose, Compare, Event, Query
from vqa.reasoning.answer import Answer, Question
from vqa.reasoning.facts import Facts
from vqa.reasoning.program import weights

CHROMATIC = "|".join(colour for colour in COLOURS if colour not in ("black", "white", "grey"))
NO_COLOURS = "I can't tell colours from black-and-white pictures"


def from_pixels(answer: Answer, query: Query | None, question: Question, facts: Facts) -> Answer:
    if answer.answer is None or (question.choices and answer.value is None):
        return answer
    if _needs_colour(answer, question, facts):
        return Answer(None, 0.0, answer.model, [], NO_COLOURS)
    if isinstance(query, Choose) and answer.value is not None and form_of(question.question).kind == "either":
        return Answer(None, 0.0, answer.model, [], "the graph can't tell those alternatives apart")
    confidence, what = answer.confidence, query.what if isinstance(query, Ask) else ""
    what = "count" if isinstance(query, Compare) else what
    if isinstance(query, Ask) and query.condition == Event("be", agent=THE_VIDEO) and what == "duration":
        return answer
    if answer.value is False:
        confidence = 0.5 + weights.UNDETECTED * (confidence - 0.5) if confidence > 0.5 else confidence
    else:
        confidence *= weights.ZERO_TRUST if answer.is_negative else weights.TRUST_IN_PIXELS.get(what, 1.0)
    text = "person" if answer.answer == "hand" and form_of(question.question).has("^who") else answer.answer
    return replace(answer, answer=text, confidence=round(confidence, 3))


def _needs_colour(answer: Answer, question: Question, facts: Facts) -> bool:
    spans = [(item.start, item.end) for item in answer.evidence[:1]] or [(facts.start, facts.end)]
    is_grey = facts.graph.is_greyscale(*spans[0]) and not question.choices
    return is_grey and form_of(question.question).has(f"colou?rs?|{CHROMATIC}")
