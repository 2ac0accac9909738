"""Brings an answer from a video's words to one of the choices that were offered."""

from collections.abc import Sequence

from msgspec.structs import replace

from vqa.errors import UsageError
from vqa.graph.timeline import seconds
from vqa.language.keywords import keywords, tokens
from vqa.reasoning.answer import Answer


def among(answer: Answer, choices: Sequence[str]) -> Answer | None:
    """The choice that the answer's words, or else its evidence's, single out."""
    if answer.answer is None:
        return None
    if isinstance(answer.value, float) and (times := _times(choices)):
        return replace(answer, answer=min(times, key=lambda choice: abs(times[choice] - (answer.value or 0))))
    own = [set(keywords(choice) or tokens(choice)) for choice in choices]
    shared = set.intersection(*own) if len(own) > 1 else set()
    quoted = [] if isinstance(answer.value, bool) else [" ".join(item.label for item in answer.evidence[:2])]
    for text in (answer.answer, *quoted):
        terms = {*keywords(text), *tokens(text)}
        fits = [len((words - shared) & terms) / (len(words - shared) or 1) for words in own]
        if max(fits) >= 0.5 and fits.count(max(fits)) == 1:
            return replace(answer, answer=choices[fits.index(max(fits))])
    return None


def _times(choices: Sequence[str]) -> dict[str, float]:
    try:
        return {choice: seconds(choice.removesuffix("seconds").removeprefix("at").strip(" s")) for choice in choices}
    except UsageError:
        return {}
