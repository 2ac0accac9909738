"""An account of a video that is put together from its graph alone: captions, quotations and sure events, with times."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np

from vqa.encoders.vectors import unit, unpack
from vqa.graph import EventGraph
from vqa.graph.timeline import Span, clock
from vqa.graph.visitors import visitors
from vqa.language.keywords import keywords, tokens
from vqa.language.lexicon import verb_lemma
from vqa.perception.passages import TITLED, Passage
from vqa.perception.segments import segments
from vqa.reasoning.words.gist import central, is_clear, key_words
from vqa.reasoning.words.index import WordIndex

_LONG, _CHAPTER, _MOST_CHAPTERS = 180.0, 90.0, 12  # seconds from which there are chapters, and their usual least length
_MOST_CAPTIONS, _MOST_SLIDES, _MOST_QUOTES, _MOST_EVENTS, _MOST_STEPS = 5, 8, 2, 4, 20
_SURE_EVENT, _LIKELY_EVENT = 0.85, 0.5
_SURE_TEXT = 0.95
_SHORTEST_SHOT, _A_SLIDE = 1.0, 5.0  # seconds
_STEP_MARK = re.compile(
    r"(first(ly)?|second(ly)?|third|next|then|now|after that|finally|lastly|step \w+|start by|begin by|once)\b,? ?",
    re.IGNORECASE,
)
_PETTY = re.compile(r" (walking|standing)$|^hand holding ")
_NO_COMMAND = set("is are was were of can has will".split())  # after a word that may be a noun
_NO_STEP = set("be have thank subscribe like welcome see let look hope say imagine enjoy know think".split())


class Part(msgspec.Struct, frozen=True):
    start: float
    end: float
    text: str

    def __str__(self) -> str:
        return f"{brief(self.start)} {self.text}"


class Person(msgspec.Struct, frozen=True):
    number: int
    text: str  # "woman in grey"
    visits: list[Span]


class Description(msgspec.Struct, frozen=True):
    name: str
    duration: float
    summary: str
    chapters: list[Part]  # only in a long video
    shots: list[Part]
    people: list[Person]
    events: list[Part]

    def to_dict(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))


def brief(seconds: float) -> str:
    """65.7 as "1:05"."""
    return clock(int(seconds)).removesuffix(".0")


def describe(index: WordIndex, with_vectors: Callable[[], EventGraph]) -> Description:
    graph, parts = index.graph, chapters(index, with_vectors)
    people = [Person(v.number, v.description, [(one.start, one.end) for one in v.visits]) for v in visitors(graph)]
    shots = [Part(shot.start, shot.end, shot.caption or "") for shot in graph.shots]
    text = summary(index, parts)[0]
    return Description(
        graph.video.name, graph.video.duration, text, parts, shots, people, _events(graph, _LIKELY_EVENT)
    )


def summary(index: WordIndex, chaptered: list[Part]) -> tuple[str, list[Part]]:
    """With the parts that it rests on."""
    graph, slides, captions = index.graph, _slides(index), _captions(index)
    rows = [
        row
        for row in index.of("speech")
        if is_clear(index.passages[row]) and len(index.passages[row].terms.split()) > 1
    ]
    quotes = [_quote(sentence) for sentence in central(index, rows, _MOST_QUOTES + bool(chaptered))] if rows else []
    is_one_view = len({shot.take for shot in graph.shots}) < 3
    events = _spread(_telling_events(graph), _MOST_EVENTS) if is_one_view and not rows else []
    sections = {
        "Chapters": chaptered,
        "Slides": [] if chaptered else _spread(slides, _MOST_SLIDES),
        "It shows": _spread(captions, 2 if chaptered or slides else _MOST_CAPTIONS),
        "Events": events or ([] if graph.shots else _spread(_events(graph, _LIKELY_EVENT), 2 * _MOST_EVENTS)),
        "Said": quotes,
        "On screen": [] if slides else _spread(_writing(index), 3),
    }
    counted = f"{len(slides)} slides" * (len(slides) > 1)
    traits = " and ".join(filter(None, (counted, "speech" * bool(graph.speech))))
    sentences = [f"A video of {brief(round(graph.video.duration))}{f', with {traits}' * bool(traits)}."]
    for title, parts in ((title, parts) for title, parts in sections.items() if parts):
        sentences.append(f"{title}: {'; '.join(f'{part.text} ({brief(part.start)})' for part in parts)}.")
    return " ".join(sentences), [part for parts in sections.values() for part in parts]


def chapters(index: WordIndex, with_vectors: Callable[[], EventGraph]) -> list[Part]:
    """By the slides, else where the talk changes its subject, else where the picture changes."""
    graph, rows = index.graph, index.of("speech")
    if (length := graph.video.duration) < _LONG:
        return []
    most, slides = int(min(_MOST_CHAPTERS, max(3, length // _CHAPTER))), _slides(index)
    if len(slides) > 2 and len(slides) <= 2 * most:
        starts = [slide.start for slide in slides]
    elif len(rows) >= 4 * most:
        starts = [index.passages[rows[row]].start for row in segments(index.vectors[rows], 1.2, most=most)]
    elif scenes := [scene for scene in with_vectors().scenes if scene.embedding]:
        pictures = unit(unpack([scene.embedding or b"" for scene in scenes]))
        starts = [scenes[row].t for row in segments(pictures, 1.0, most=most, fullest=60)]
    else:
        return []
    spans = list(zip([0.0, *starts[1:]], [*starts[1:], length], strict=True))
    spoken = [[index.passages[row] for row in rows if start <= index.passages[row].start < end] for start, end in spans]
    found, captions = list[Part](), [Part(s.start, s.end, s.caption) for s in graph.shots if s.caption]
    for span, words in zip(spans, key_words(spoken, 3), strict=True):
        title = _longest(slides, span) or ", ".join(words).capitalize() or _longest(captions, span) or "Untitled"
        found.append(Part(found.pop().start if found and found[-1].text == title else span[0], span[1], title))
    return found if len(found) > 1 else []


def steps(index: WordIndex) -> list[Part]:
    """Spoken instructions, else changing text on screen, else what is seen to happen."""
    spoken = [_quote(sentence) for row in index.of("speech") if _is_an_instruction(sentence := index.passages[row])]
    written = [part for part in _writing(index, least_words=2) if len(part.text) < 200]
    sources = (spoken, _slides(index), written, _captions(index), _events(index.graph, _LIKELY_EVENT))
    return _spread(next((parts for parts in sources if len(parts) > 1), []), _MOST_STEPS)


def _is_an_instruction(sentence: Passage) -> bool:
    text = re.sub(r"^((and|so|okay|ok|just|please)\b,? )+", "", sentence.text, flags=re.IGNORECASE)
    mark = _STEP_MARK.match(text)
    first, *following = tokens(text[mark.end() if mark else 0 :])[:3] or [""]
    is_command = verb_lemma(first) == first and first not in _NO_STEP and _NO_COMMAND.isdisjoint(following)
    is_plan = re.search(
        r"\b(you|we|I)('re| are|'m| am)? (need to|want to|should|going to|gonna)\b(?! (show|talk))", text
    )
    return bool(mark or is_command or is_plan) and is_clear(sentence) and len(keywords(text)) > 1


def _quote(sentence: Passage) -> Part:
    return Part(sentence.start, sentence.end, f'"{textwrap.shorten(sentence.text, 200, placeholder=chr(0x2026))}"')


def _slides(index: WordIndex) -> list[Part]:
    """Where they fill at least half of the video. Among people, a logo or a glimpse of a page is no slide."""
    titles = _joined([Part(slide.start, slide.end, f'"{slide.title.line.text[:100]}"') for slide in index.slides])
    if not index.is_slide_show and len({p.text for p in titles if p.end - p.start >= _A_SLIDE}) < 3:
        return []
    return titles if 2 * sum(part.end - part.start for part in titles) >= index.graph.video.duration else []


def _writing(index: WordIndex, least_words: int = 1) -> list[Part]:
    lines = (block.line for block in index.blocks if not block.is_standing and block.line.score >= _SURE_TEXT)
    telling = (line for line in lines if sum(len(word) > 2 for word in keywords(line.text)) >= least_words)
    return _distinct([Part(line.start, line.end, f'"{line.text[:200]}"') for line in telling])


def _captions(index: WordIndex) -> list[Part]:
    """Without those that say no more than another."""
    shots = [s for s in index.graph.shots if s.caption and not s.caption.startswith((TITLED, "A blank"))]
    lasting = [shot for shot in shots if shot.end - shot.start >= _SHORTEST_SHOT] or shots
    found = _distinct(
        _joined([Part(s.start, s.end, s.caption[0].lower() + s.caption[1:]) for s in lasting if s.caption])
    )
    terms = [set(keywords(part.text)) - set(keywords("person people")) for part in found]
    return [part for part, own in zip(found, terms, strict=True) if not any(own < other for other in terms)]


def _events(graph: EventGraph, least: float) -> list[Part]:
    names = {entity.id: entity.kind or entity.label for entity in graph.entities}
    if len(people := visitors(graph)) > 1:
        names |= {one.entity.id: f"{names[one.entity.id]} {one.number}" for one in people}
    actions = sorted((a for a in graph.actions if a.score >= least), key=lambda action: action.start)
    return [Part(a.start, a.end, f"{names[a.agent]} {a.label}" if a.agent else a.label) for a in actions]


def _telling_events(graph: EventGraph) -> list[Part]:
    """Each sure one once. Small steps are often taken for walking, and a hand near a thing for holding it."""
    return _distinct([part for part in _events(graph, _SURE_EVENT) if not _PETTY.search(part.text)])


def _joined(parts: list[Part]) -> list[Part]:
    found: list[Part] = []
    for part in parts:
        found.append(Part(found.pop().start, part.end, part.text) if found and found[-1].text == part.text else part)
    return found


def _distinct(parts: list[Part]) -> list[Part]:
    return sorted({part.text: part for part in reversed(parts)}.values(), key=lambda part: part.start)


def _spread(parts: list[Part], most: int) -> list[Part]:
    """The longest of each of `most` runs."""
    runs = np.array_split(np.arange(len(parts)), min(most, len(parts)) or 1)
    return [max((parts[n] for n in run), key=lambda part: part.end - part.start) for run in runs if len(run)]


def _longest(parts: Sequence[Part], span: Span) -> str | None:
    lengths: Counter[str] = Counter()
    for part in parts:
        lengths[part.text.strip('"')] += max(0, round(10 * (min(part.end, span[1]) - max(part.start, span[0]))))
    return next((text for text, length in lengths.most_common(1) if length), None)
