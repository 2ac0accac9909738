"""Finds the sentences, text or slides that a part of a question refers to."""

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.graph.screens import Screen
from vqa.language.about_words import Reference, has
from vqa.language.keywords import keywords, stem, tokens
from vqa.language.lexicon import NOUNS, noun
from vqa.perception.passages import Passage, spaced
from vqa.reasoning.answer import Answer, Step
from vqa.reasoning.words import confidence
from vqa.reasoning.words.index import Match, moment_of
from vqa.reasoning.words.inquiry import Inquiry, unknown

_MOST_OF_IT, _SOME_OF_IT = 0.66, 0.5  # of a topic's keywords
_AS_GOOD, _STRICTLY, _NEARER = 0.1, 0.17, 0.02  # of a cosine similarity
_VERBS = {"speech": "said", "text": "written on screen", None: "said or written"}


def find(inquiry: Inquiry, wanted: Reference) -> list[Match]:
    """In time order."""
    found = _slides(inquiry, wanted) if wanted.is_slide else _passages(inquiry, wanted)
    spoken = [match for match in found if match.passage.source == "speech"]
    found = sorted(spoken or found, key=lambda match: match.span)
    shown = [match.passage.quoted for match in found[:8]]
    inquiry.steps.append(Step(f"find {inquiry.unquoted(wanted.topic) or 'the slide'!r}", shown))
    return found


def _passages(inquiry: Inquiry, wanted: Reference) -> list[Match]:
    index, topic, rows = inquiry.index, inquiry.unquoted(wanted.topic), inquiry.rows(wanted.source)
    if not rows or not (words := tokens(topic)):
        return []
    terms = keywords(topic)
    strengths = {row: confidence.PLAIN for row in rows if spaced(words) in index.passages[row].wording}
    if terms and not (wanted.is_literal and (strengths or len(words) > len(terms))):
        held = index.holding(terms)
        share = held.mean(axis=1)
        strengths |= {row: confidence.PLAIN for row in rows if share[row] == 1}
        if not strengths and not wanted.is_literal:
            strengths = dict.fromkeys(_in_other_words(inquiry, wanted, held), confidence.IN_OTHER_WORDS)
    found = ((index.passages[row], strength) for row, strength in strengths.items())
    return [Match(p, strength, (p.start, p.end), moment_of(p, terms)) for p, strength in found]


def _in_other_words(inquiry: Inquiry, wanted: Reference, held: Vectors) -> list[int]:
    """A word that the video lacks has to bring the topic nearer to a passage: "volcanoes on Mars" doesn't."""
    index, topic = inquiry.index, inquiry.unquoted(wanted.topic)
    alike, share, terms = index.similarities(topic), held.mean(axis=1), keywords(topic)
    known = " ".join(word for word in tokens(topic) if stem(word) in terms and held[:, terms.index(stem(word))].any())
    without = index.similarities(known) if known and not held.max(axis=0).all() else np.zeros_like(alike)
    whole, meant = [], []
    for row in inquiry.rows(None if wanted.is_loose and wanted.source == "speech" and index.slides else wanted.source):
        is_most = share[row] >= _MOST_OF_IT or (share[row] >= _SOME_OF_IT and wanted.is_loose)
        whole += [row] * bool(is_most and held[index.setting(row)].max(axis=0).all())
        # Two short texts are alike when their things are: "wasps" and "Keeping Bees".
        is_strict = not wanted.is_loose or (
            not share[row] and (len(terms) == 1 or index.passages[row].source == "text")
        )
        is_meant = alike[row] >= max(confidence.SAME_MEANING + _STRICTLY * is_strict, without[row] + _NEARER)
        meant += [row] * bool(is_meant and (is_most or not _names_a_thing(topic)))
    found = whole or meant
    return [row for row in found if alike[row] + share[row] >= max(alike[found] + share[found]) - _AS_GOOD]


def _names_a_thing(topic: str) -> bool:
    """Embeddings put cats beside dogs, and red wine beside white."""
    return any(noun(word) in NOUNS or word.isdecimal() for word in tokens(topic))


def _slides(inquiry: Inquiry, wanted: Reference) -> list[Match]:
    slides = inquiry.index.slides
    if pick := wanted.pick:
        return [as_match(slides[pick - (pick > 0)])] if abs(pick) <= len(slides) else []
    lines = _passages(inquiry, wanted)
    holding = [(slide, line) for slide in slides for line in lines if slide.start <= line.moment <= slide.end]
    titled = [(slide, line) for slide, line in holding if line.passage.text == slide.title.line.text]
    return list({slide.start: as_match(slide, line.strength) for slide, line in titled or holding}.values())


def as_match(slide: Screen, strength: float = confidence.PLAIN) -> Match:
    title = Passage.of("text", slide.title.line.text, slide.start, slide.end, box=slide.title.line.box)
    return Match(title, strength, (slide.start, slide.end), round((slide.start + slide.end) / 2, 2))


def missing(inquiry: Inquiry, wanted: Reference) -> Answer:
    """The refusal where nothing is found."""
    if refusal := inquiry.unread(wanted.source) or in_another_language(inquiry, wanted):
        return refusal
    if wanted.pick:
        return unknown(f"I found only {len(inquiry.index.slides)} slides")
    if wanted.source == "speech" and not inquiry.graph.speech:
        return unknown("I heard no speech" if inquiry.graph.sounds else "the video has no sound")
    where = " at that time" * bool(inquiry.span)
    return unknown(f'I found nothing {_VERBS[wanted.source]} about "{inquiry.unquoted(wanted.topic)}"{where}')


def in_another_language(inquiry: Inquiry, wanted: Reference) -> Answer | None:
    others = [line for line in inquiry.graph.speech if line.language not in (None, "en", "eng")]
    if wanted.source != "text" and not wanted.is_literal and 2 * len(others) > len(inquiry.graph.speech):
        return unknown("the speech isn't in English, so I only find it by its own words")
    return None


def applies(inquiry: Inquiry, wanted: Reference) -> bool:
    """Not to a slide in a playground, or to a dog that is on screen."""
    if wanted.is_slide:
        return bool(inquiry.index.slides)
    if not wanted.may_be_a_thing or (
        inquiry.index.slides and has("slide", inquiry.text) and not _names_a_thing(wanted.topic)
    ):
        return True
    is_a_thing = (
        _names_a_thing(wanted.topic)
        and not inquiry.index.is_slide_show
        and not has("carrier", inquiry.text.replace("screen", ""))
    )
    return not is_a_thing and any(match.strength == confidence.PLAIN for match in _passages(inquiry, wanted))
