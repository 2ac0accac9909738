"""Questions about a video as a whole: what it is about, its steps, its chapters and its shots."""

from collections.abc import Callable

from vqa.graph import EventGraph
from vqa.graph.timeline import Span
from vqa.language.about_words import fits
from vqa.reasoning.answer import Answer, Evidence
from vqa.reasoning.words import confidence
from vqa.reasoning.words.description import Part, chapters, steps, summary
from vqa.reasoning.words.inquiry import Inquiry, told, truth, unknown


def account(inquiry: Inquiry, with_vectors: Callable[[], EventGraph]) -> Answer | None:
    text, index, graph = inquiry.text, inquiry.index, inquiry.graph
    if not (graph.shots or index.passages):
        return None
    is_told = bool(index.passages) or len(_takes(inquiry)) > 2  # else the events tell it better
    if fits("summary", text) or (fits("happenings", text) and is_told):
        words, parts = summary(index, chapters(index, with_vectors))
        return told(words, confidence.SUMMARY, _evidence(parts)) if parts else None
    if fits("steps", text):
        parts = steps(index)
        listed = " ".join(f"{number}. {part}" for number, part in enumerate(parts, 1))
        return told(listed, confidence.IN_OTHER_WORDS, _evidence(parts)) if parts else unknown("I found no steps")
    if fits("chapters", text):
        parts = chapters(index, with_vectors)
        return (
            told("; ".join(map(str, parts)), confidence.SUMMARY, _evidence(parts))
            if parts
            else unknown("I found no chapters")
        )
    return None


def shots(inquiry: Inquiry) -> Answer | None:
    count, cuts = fits("shot_count", inquiry.text), fits("has_cuts", inquiry.text)
    if not (count or cuts):
        return None
    if not (takes := _takes(inquiry)):
        return (
            unknown("this video's shots haven't been found; run `vqa ingest` on it")
            if inquiry.graph.video.source == "pixels"
            else None
        )
    shown = [
        Evidence(*span, f"shot {number}" + f": {caption}" * bool(caption))
        for number, (span, caption) in enumerate(takes, 1)
    ]
    if cuts:
        return truth((len(takes) > 1) != bool(cuts["one"]), confidence.STATED, shown)
    number = len(takes) - bool(count and (count["change"] or count["what"] in ("cuts", "scene changes")))
    doubtful = 0 if inquiry.index.is_slide_show else len(takes) - 1
    sure = max(confidence.MANY_SHOTS, confidence.SHOTS * confidence.EACH_CUT**doubtful)
    return told(str(number), sure, shown, value=number)


def _takes(inquiry: Inquiry) -> list[tuple[Span, str | None]]:
    """From cut to cut, with the first caption."""
    found: dict[object, tuple[Span, str | None]] = {}
    for shot in (shot for shot in inquiry.graph.shots if inquiry.is_within(shot.start, shot.end)):
        key = shot.start if shot.take is None else ("take", shot.take)
        (start, _), caption = found.get(key, ((shot.start, 0), shot.caption))
        found[key] = (start, shot.end), caption
    return list(found.values())


def _evidence(parts: list[Part]) -> list[Evidence]:
    return [Evidence(part.start, part.end, part.text) for part in parts]
