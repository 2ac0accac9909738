"""Whether, when, how often and in which order something is said or written."""

import re
from dataclasses import replace

import numpy as np

from vqa.graph.screens import Screen
from vqa.graph.timeline import merged
from vqa.language.about_words import Reference, fits, has, reference, without_opening
from vqa.language.keywords import keywords, tokens
from vqa.language.lexicon import NOUNS, noun
from vqa.perception.passages import Passage, spaced
from vqa.reasoning.answer import Answer, Evidence, Step
from vqa.reasoning.words import confidence
from vqa.reasoning.words.claims import judged
from vqa.reasoning.words.index import Match, moment_of
from vqa.reasoning.words.inquiry import Inquiry, evidence, timed, told, truth, unknown

_WHEN = re.compile(
    r"(?:when|(?:at |around )?(?:what|which) (?:time|point|moment|second|timestamp)|where in the \w+) (.+)"
)
_HOW_OFTEN = re.compile(r"(?:how many times|how often) (.+)")
_HOW_LONG = re.compile(r"(?:for )?how (?:long|many seconds) (.+)")
_FIRST = re.compile(
    r"(?:what|which)(?: \w+)? (?P<verb>.+?) (?P<pick>first|last|earlier|later) [,:-]? ?(?P<a>.+) or (?P<b>.+)"
)
_MOST_OF_IT, _SOME_OF_IT = 0.66, 0.5  # of a topic's keywords
_SAME_TOPIC = 12.0  # seconds between two sentences about one thing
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
            alike = index.similarities(topic)
            for row in rows:
                is_most = share[row] >= _MOST_OF_IT or (share[row] >= _SOME_OF_IT and wanted.is_loose)
                is_whole = is_most and held[index.around(row)].max(axis=0).all()
                is_meant = alike[row] >= confidence.SAME_MEANING + (0 if wanted.is_loose else 0.15)
                if is_whole or (is_meant and (is_most or not _names_a_thing(topic))):
                    strengths[row] = confidence.IN_OTHER_WORDS
    found = ((index.passages[row], strength) for row, strength in strengths.items())
    return [Match(p, strength, (p.start, p.end), moment_of(p, terms)) for p, strength in found]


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
    if refusal := inquiry.unread(wanted.source) or _in_another_language(inquiry, wanted):
        return refusal
    if wanted.pick:
        return unknown(f"I found only {len(inquiry.index.slides)} slides")
    if wanted.source == "speech" and not inquiry.graph.speech:
        return unknown("I heard no speech" if inquiry.graph.sounds else "the video has no sound")
    where = " at that time" * bool(inquiry.span)
    return unknown(f'I found nothing {_VERBS[wanted.source]} about "{inquiry.unquoted(wanted.topic)}"{where}')


def _in_another_language(inquiry: Inquiry, wanted: Reference) -> Answer | None:
    others = [line for line in inquiry.graph.speech if line.language not in (None, "en", "eng")]
    if wanted.source != "text" and not wanted.is_literal and 2 * len(others) > len(inquiry.graph.speech):
        return unknown("the speech isn't in English, so I only find it by its own words")
    return None


def applies(inquiry: Inquiry, wanted: Reference) -> bool:
    """Not to a slide in a playground, or to a dog that is on screen."""
    if wanted.is_slide:
        return bool(inquiry.index.slides)
    if not wanted.may_be_a_thing:
        return True
    is_a_thing = (
        _names_a_thing(wanted.topic)
        and inquiry.graph.entities
        and not has("carrier", inquiry.text.replace("screen", ""))
    )
    return not is_a_thing and any(match.strength == confidence.PLAIN for match in _passages(inquiry, wanted))


def mentioned(inquiry: Inquiry) -> Answer | None:
    text = inquiry.text
    if first := _FIRST.fullmatch(text):
        return _earlier_of_two(inquiry, first)
    asks = next(filter(None, (pattern.fullmatch(text) for pattern in (_WHEN, _HOW_OFTEN, _HOW_LONG))), None)
    if not asks and inquiry.form.kind != "yes or no":
        return None
    wanted = reference(without_opening("auxiliary", asks[1] if asks else text))
    if not wanted or not applies(inquiry, wanted):
        return None
    if not asks:
        return _whether(inquiry, wanted)
    is_passed_on = fits("spoken_active", without_opening("auxiliary", asks[1])) and _is_a_clause(wanted.topic)
    if is_passed_on and not wanted.is_literal:  # "how long does she say it takes"
        return None
    found = find(inquiry, wanted)
    shown = evidence(match.passage for match in found)
    if not found:
        no = _whether(inquiry, wanted)
        is_none = asks.re is _HOW_OFTEN and no.answer
        return told("0", no.confidence, [], value=0) if is_none else missing(inquiry, wanted)
    strength = min(match.strength for match in found)
    if asks.re is _HOW_OFTEN:
        count = sum(_occurrences(inquiry, wanted, match) for match in found)
        return told(str(count), 0.9 * strength, shown, value=count)
    spans = merged([match.span for match in found], _SAME_TOPIC if wanted.is_loose and not wanted.is_slide else 0.0)
    if asks.re is _HOW_LONG:
        length = round(sum(end - start for start, end in spans), 1)
        return told(f"{length:g} seconds", strength * (1 if wanted.source == "text" else 0.6), shown, value=length)
    if re.search(r"\b(last|stop|finish)\b(?! slide)", text) and not wanted.pick:
        spans, shown = spans[::-1], evidence(match.passage for match in reversed(found))
    return timed(spans[0], strength, shown)


def _is_a_clause(topic: str) -> bool:
    return bool(re.search(r"\b(is|are|was|were|will|should|to|takes?|took|you|we|she|he|they|it|has|have)\b", topic))


def _occurrences(inquiry: Inquiry, wanted: Reference, match: Match) -> int:
    topic, passage = inquiry.unquoted(wanted.topic), match.passage
    if passage.source != "speech" or wanted.is_loose:
        return 1
    terms = keywords(topic)
    needle, hay = (
        (terms, keywords(passage.text)) if terms and not wanted.is_literal else (tokens(topic), tokens(passage.text))
    )
    return max(1, sum(hay[n : n + len(needle)] == needle for n in range(len(hay))))


def _whether(inquiry: Inquiry, wanted: Reference) -> Answer:
    topic = inquiry.unquoted(wanted.topic)
    if _is_a_clause(topic) and not wanted.is_literal and (claim := judged(inquiry, topic, wanted.source)):
        return claim
    if found := find(inquiry, wanted):
        return truth(True, max(match.strength for match in found), evidence(match.passage for match in found))
    if refusal := inquiry.unread(wanted.source) or _in_another_language(inquiry, wanted):
        return refusal
    if not (rows := inquiry.rows(wanted.source)):
        is_unclear = wanted.source != "text" and any(sound.voice > 0.9 for sound in inquiry.graph.sounds)
        if is_unclear and not inquiry.graph.speech:
            return unknown("there may be a voice, but I couldn't make out its words")
        return truth(False, confidence.STATED, [], missing(inquiry, wanted).reason)
    alike = inquiry.index.similarities(topic or "slide")[rows]
    if wanted.is_literal or alike.max() < confidence.NEAR_MEANING:
        return truth(False, confidence.ABSENT, [])
    nearest = evidence([inquiry.index.passages[rows[int(np.argmax(alike))]]])
    return truth(False, confidence.NEARLY_THERE, nearest, "this comes nearest")


def _earlier_of_two(inquiry: Inquiry, asked: re.Match[str]) -> Answer | None:
    """ "What does she mention first, the honey or the boots?" """
    verb, options = without_opening("auxiliary", asked["verb"]), (asked["a"], asked["b"])
    clauses = ("{0}", f"{verb} {{0}}", f"{{0}} {verb}", *(["the {0} slide"] if has("slide", asked[0]) else []))
    wanted = [next(filter(None, (reference(clause.format(option)) for clause in clauses)), None) for option in options]
    if not (wanted[0] and wanted[1] and all(applies(inquiry, one) for one in wanted if one)):
        return None
    found = [find(inquiry, one) for one in (wanted[0], wanted[1])]
    if not all(found):
        return missing(inquiry, wanted[1] if found[0] else wanted[0])
    winner = (found[0][0].moment > found[1][0].moment) != (asked["pick"] in ("last", "later"))
    strength = min(own[0].strength for own in found)
    return told(inquiry.unquoted(options[winner]), strength, evidence(own[0].passage for own in found))


def order(inquiry: Inquiry, anchor: list[Match]) -> Answer | None:
    """ "Does she talk about X before or after Y?", where `anchor` is Y and the inquiry's text is the rest."""
    wanted = reference(without_opening("auxiliary", re.sub(r" (comes?|came)$", "", inquiry.text)))
    if not wanted or not applies(inquiry, wanted):
        return None
    if not (found := find(replace(inquiry, span=None), wanted)):
        return missing(inquiry, wanted)
    first, other = found[0], anchor[0]
    is_during = first.passage.source != other.passage.source and other.span[0] <= first.moment <= other.span[1]
    shown: list[Evidence] = evidence([first.passage, other.passage])
    text = "during" if is_during else "before" if first.moment < other.moment else "after"
    return told(text, min(first.strength, other.strength), shown)
