"""What is written: on a slide, in a caption, or on a thing in the picture."""

import re
from collections.abc import Callable

import numpy as np

from vqa.graph import Box
from vqa.graph.screens import Block, Screen, box_of, in_reading_order
from vqa.language.about_words import Reference, fits, has, reference
from vqa.language.keywords import keywords, tokens
from vqa.language.lexicon import can_be, kinds, noun
from vqa.perception.passages import Passage
from vqa.reasoning.answer import Answer
from vqa.reasoning.words import confidence
from vqa.reasoning.words.finding import as_match, find, missing
from vqa.reasoning.words.inquiry import Inquiry, evidence, told, truth, unknown

_MOST_BLOCKS = 8
_CAPTIONS, _ANY_TEXT = (
    r"\b(captions?|subtitles?|subs|subtitled|captioned)\b",
    r"\b(texts?|writing|words|screen|written)\b",
)
_WORN = r"\b((t-)?shirts?|jerseys?|hoodie|cap|hat|badge|jacket|back|chest)\b"
_PLACES: dict[str, Callable[[float, float], bool]] = {
    r"\b(top|upper)\b": lambda x, y: y < 0.4,
    r"\b(bottom|lower)\b": lambda x, y: y > 0.6,
    r"\bleft\b": lambda x, y: x < 0.45,
    r"\bright\b": lambda x, y: x > 0.55,
    r"\b(middle|cent(re|er))\b": lambda x, y: abs(x - 0.5) < 0.2 and abs(y - 0.5) < 0.25,
    r"\b(corner|watermark)\b": lambda x, y: abs(x - 0.5) > 0.2 and abs(y - 0.5) > 0.25,
}
_SORTS = {
    r"\byear\b": r"\b(?:1[5-9]|20)\d\d\b",
    r"\b(url|website)\b": r"(?i)\S*\w\.(?:com|org|net|edu|gov|io|tv|co\.uk)\b\S*",
    r"\bnumber\b(?! plate)": r"\d+(?:[ .,:-]\d+)*",
    r"\b(timestamp|timer|clock|date)\b": r".*\d[:/-]\d.*",
}


def on_slides(inquiry: Inquiry) -> Answer | None:
    text, slides = inquiry.text, [s for s in inquiry.index.slides if inquiry.is_within(s.start, s.end)]
    if not inquiry.index.slides:
        return None
    if fits("slide_count", text) and not re.search(r"\b(about|mention|with|show \w)", text):
        return told(
            str(len(slides)), confidence.STATED, evidence(as_match(s).passage for s in slides), value=len(slides)
        )
    content = fits("slide_content", text)
    if not content and not fits("which_slide", text):
        return None
    wanted = _slide_meant(content["slide"] or content["about"] if content else text)
    strength = confidence.PLAIN
    if wanted:
        if not (found := find(inquiry, wanted)):
            return missing(inquiry, wanted)
        slides, strength = [s for s in slides if s.start == found[0].span[0]], found[0].strength
    elif inquiry.side:
        slides = slides[:1] if inquiry.side > 0 else slides[-1:]
    if not slides:
        return unknown("I found no slide at that time")
    if content and len(slides) == 1:
        return _quoted(slides[0].blocks, strength)
    titles = [as_match(slide).passage for slide in slides]
    return told("; ".join(title.text for title in titles[:20]), strength, evidence(titles))


def _slide_meant(text: str) -> Reference | None:
    if about := re.search(
        r"slide (?:(?:is|was) about|mentions|shows|lists|has|contains|covers|talks about|says) (.+)", text
    ):
        return Reference("text", about[1], is_slide=True, is_loose=True)
    if pick := re.search(r"\b(first|second|third|last)$", text):
        return reference(f"the {pick[1]} slide")
    words = re.sub(r"( 's)? (title|heading|called|titled)$", "", text).split()
    found = (reference(" ".join(words[n:])) for n in reversed(range(len(words))) if words[n] in ("the", "slide"))
    return next((one for one in found if one and one.is_slide), None)


def has_text(inquiry: Inquiry) -> Answer | None:
    if not (asked := fits("has_text", inquiry.text)) or inquiry.unread("text"):
        return None
    blocks = _in_view(inquiry)
    if asked["what"] == "slides":
        return (
            truth(True, confidence.STATED, evidence(map(_titled, inquiry.index.slides)))
            if inquiry.index.slides
            else None
        )
    if not re.search(_CAPTIONS, inquiry.text):
        return truth(True, confidence.PLAIN, evidence(map(_passage, blocks))) if blocks else None
    if captions := [block for block in blocks if _is_a_caption(block)]:
        return truth(
            True,
            confidence.PLAIN if len(captions) > 1 else confidence.IN_OTHER_WORDS,
            evidence(map(_passage, captions)),
        )
    is_subtitled = any(line.score == 1 for line in inquiry.graph.speech)
    note = "they are in a track or a file, and not in the picture"
    return (
        truth(True, confidence.STATED, evidence(inquiry.passages("speech")), note)
        if is_subtitled
        else truth(False, confidence.STATED, [])
    )


def wording(inquiry: Inquiry) -> Answer | None:
    """What the text says that the question points at. None where no text fits."""
    text, blocks = inquiry.text, _in_view(inquiry)
    for cue, holds in _PLACES.items():
        blocks = [b for b in blocks if not re.search(cue, text) or holds(*_centre(box_of(b.line)))]
    if re.search(_CAPTIONS, text):
        moving = [block for block in blocks if not block.is_standing]
        blocks = [block for block in blocks if _is_a_caption(block)] or moving
    is_on_a_thing, on_it = _on_things(inquiry, blocks)
    blocks = on_it if is_on_a_thing else blocks
    if sort := next((pattern for cue, pattern in _SORTS.items() if re.search(cue, text)), None):
        found = [
            (match[0], block) for block in sorted(blocks, key=_faintness) if (match := re.search(sort, block.line.text))
        ]
        sure = confidence.STATED if len({part for part, _ in found}) == 1 else confidence.ONE_OF_SEVERAL
        return told(found[0][0], sure, evidence([_passage(found[0][1])])) if found else None
    if not blocks:
        return None
    if inquiry.side or re.search(r"\b(first|last)\b", text):
        is_first = "first" in text.split() or (inquiry.side > 0 and "last" not in text.split())
        edge = (min if is_first else max)(blocks, key=lambda block: (block.is_standing == is_first, block.line.start))
        blocks = [block for block in blocks if block.line.start == edge.line.start]
    if re.search(r"\b(title|heading|headline)\b", text):
        early = min((block for block in blocks), key=lambda block: (block.is_standing, block.line.start))
        with_it = [block for block in blocks if block.line.start < early.line.end]
        return _quoted([max(with_it, key=lambda block: block.size)], confidence.STATED)
    is_general = re.search(f"{_CAPTIONS}|{_ANY_TEXT}", text) and not has(
        "carrier", re.sub(f"{_CAPTIONS}|{_ANY_TEXT}", "", text)
    )
    if is_general or is_on_a_thing or text.endswith("it say"):
        return _quoted(blocks, confidence.PLAIN if len(blocks) == 1 else confidence.STATED)
    blocks = [block for block in blocks if not _is_a_caption(block)] or blocks
    best = min(blocks, key=lambda block: (block.is_standing != ("logo" in text.split()), _faintness(block)))
    beside = [block for block in blocks if _is_beside(best, block)]
    return _quoted(
        in_reading_order(beside), confidence.STATED if len(beside) == len(blocks) else confidence.ONE_OF_SEVERAL
    )


def brand(inquiry: Inquiry) -> Answer | None:
    """A name that is no word of the dictionary, and that is shown most. On slides that is their author's."""
    if not fits("brand", inquiry.text) or inquiry.index.is_slide_show:
        return None
    blocks = _in_view(inquiry)
    weights: dict[str, float] = {}
    shown: dict[str, tuple[str, Block]] = {}
    on_it = _on_things(inquiry, blocks)[1]
    for block in blocks:
        for word in re.findall(r"\b[A-Z][A-Za-z]{2,}\b", block.line.text):
            if not can_be(key := word.lower()) and keywords(key) and len(tokens(block.line.text)) <= 4:
                weights[key] = weights.get(key, 0) - _faintness(block) * (1 + 2 * (block in on_it))
                shown.setdefault(key, (word, block))
    if not weights:
        return None
    word, block = shown[max(weights, key=lambda key: weights[key])]
    sure = confidence.STATED if block in on_it else confidence.ONE_OF_SEVERAL
    return told(word, sure, evidence([_passage(block)]))


def _in_view(inquiry: Inquiry) -> list[Block]:
    return [block for block in inquiry.index.blocks if inquiry.is_within(block.line.start, block.line.end)]


def _on_things(inquiry: Inquiry, blocks: list[Block]) -> tuple[bool, list[Block]]:
    """Whether the graph has the thing that the question names, and the text within its boxes."""
    if re.search(r"\b(behind|above|below|under|next to|beside|near)\b", inquiry.text):
        return False, []
    names = (
        {"person"} if re.search(_WORN, inquiry.text) else {noun(t.name) for t in inquiry.form.things if not t.is_person}
    )
    graph = inquiry.graph
    meant = {entity.id for entity in graph.entities if names & kinds(entity.label)}
    boxes = [
        (scene.t, item.box) for scene in graph.scenes for item in scene.objects if item.entity in meant and item.box
    ]
    times, corners = np.array([t for t, _ in boxes]), np.array([box for _, box in boxes]).reshape(-1, 4)

    def is_on_one(block: Block) -> bool:
        centre, is_then = _centre(box_of(block.line)), (times >= block.line.start) & (times <= block.line.end)
        return bool((is_then & (corners[:, :2] <= centre).all(axis=1) & (corners[:, 2:] >= centre).all(axis=1)).any())

    return bool(meant), [block for block in blocks if not _is_a_caption(block) and is_on_one(block)]


def _centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _is_a_caption(block: Block) -> bool:
    """A wide phrase low in the picture."""
    left, top, right, bottom = box_of(block.line)
    return (
        bottom > 0.75
        and top > 0.55
        and right - left > 0.2
        and len(tokens(block.line.text)) > 2
        and not block.is_standing
    )


def _faintness(block: Block) -> float:
    return -block.size * block.line.score * (block.line.end - block.line.start) ** 0.5


def _is_beside(one: Block, other: Block) -> bool:
    """Lines of one sign."""
    a, b = box_of(one.line), box_of(other.line)
    is_then = one.line.start < other.line.end and other.line.start < one.line.end
    return one is other or (is_then and a[0] < b[2] and b[0] < a[2] and max(a[1] - b[3], b[1] - a[3]) < 1.5 * one.size)


def _passage(block: Block) -> Passage:
    line = block.line
    return Passage.of("text", line.text, line.start, line.end, line.score, line.box)


def _titled(slide: Screen) -> Passage:
    return as_match(slide).passage


def _quoted(blocks: list[Block], strength: float) -> Answer:
    distinct = list({block.line.text: block for block in blocks}.values())
    kept = [block for block in distinct if block in sorted(distinct, key=_faintness)[:_MOST_BLOCKS]]
    more = len(distinct) - len(kept)
    sure = strength * min(block.line.score for block in kept)
    reason = f"there are {more} more lines; name a time, or see `vqa show`" if more else None
    return told("; ".join(block.line.text for block in kept), sure, evidence(map(_passage, kept)), reason=reason)
