"""When a reply is right, how sure an accuracy is, and what can be scored without any graph."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from vqa.evaluation.question_sets import Example
from vqa.graph.timeline import Span, span_iou

_EXACT_ONLY = {"yes", "no", "before", "after"}
_MOST_WORDS = 5
_LEAST_IOU = 0.5
_Z95 = 1.96


def normalise(text: str) -> str:
    return re.sub(r"^(the|an?) ", "", " ".join(text.lower().split()).removesuffix("."))


def is_right(example: Example, reply: str | None, span: Span | None) -> bool:
    if example.span:
        return reply is not None and span is not None and span_iou(span, example.span) >= _LEAST_IOU
    if example.answer is None or reply is None:
        return example.answer is reply
    reply = normalise(reply)
    if isinstance(example.answer, str):
        return reply == normalise(example.answer)
    accepted = [normalise(text) for text in example.answer]
    if reply in accepted:
        return True
    if example.question.choices or len(reply.split()) > _MOST_WORDS or re.search(r"[,/;]|\b(or|and)\b", reply):
        return False
    return any(
        text not in _EXACT_ONLY and re.search(rf"(?<![\w.]){re.escape(text)}(?!\w|\.\d)", reply) for text in accepted
    )


def wilson(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    share, widening = right / total, _Z95**2 / total
    half = _Z95 * math.sqrt(share * (1 - share) / total + widening / (4 * total))
    return (share + widening / 2 - half) / (1 + widening), (share + widening / 2 + half) / (1 + widening)


def blind_results(examples: Sequence[Example]) -> list[bool]:
    """A baseline that sees no graph. It learns from the questions about the file's other videos.

    It picks the choice that is most often right when offered; else the commonest answer to questions
    that start with the same word; and for a span, their mean span.
    """
    everywhere: dict[str, Counter[str]] = defaultdict(Counter)
    per_video: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for example in examples:
        for key, tally in _tallies(example):
            everywhere[key].update(tally)
            per_video[key, example.question.video].update(tally)

    def guess(example: Example) -> tuple[str | None, Span | None]:
        def seen(key: str, item: str) -> float:
            return everywhere[key][item] - per_video[key, example.question.video][item]

        if example.span:
            count = seen("span", "count") or 1
            return "", (seen("span", "start") / count, seen("span", "end") / count)
        if choices := example.question.choices:
            return max(
                choices, key=lambda c: (seen("right", normalise(c)) + 1) / (seen("offered", normalise(c)) + 4)
            ), None
        key = _opening(example)
        best = max(everywhere[key], key=lambda text: seen(key, text))
        return (best or None) if seen(key, best) else None, None

    return [is_right(example, *guess(example)) for example in examples]


def _opening(example: Example) -> str:
    return "opening " + "".join(example.question.question.lower().split()[:1])


def _tallies(example: Example) -> list[tuple[str, dict[str, float]]]:
    if example.span:
        return [("span", {"start": example.span[0], "end": example.span[1], "count": 1})]
    texts = example.answer if isinstance(example.answer, list) and example.answer else [example.answer or ""]
    right = dict.fromkeys((normalise(str(text)) for text in texts), 1.0)
    if choices := example.question.choices:
        return [("right", right), ("offered", dict.fromkeys(map(normalise, choices), 1.0))]
    return [(_opening(example), right)]
