"""Whether there is sound, whether and when anyone speaks, and in which language."""

import re
from collections import Counter

from vqa.graph import Sound
from vqa.graph.timeline import merged
from vqa.language.about_words import fits, has
from vqa.language.languages import language_name
from vqa.reasoning.answer import Answer, Evidence
from vqa.reasoning.words import confidence
from vqa.reasoning.words.inquiry import Inquiry, evidence, timed, told, truth, unknown

_SILENT = "the video has no sound"
_MAYBE_A_VOICE = 0.9
_ONE_SPELL = 3.0  # seconds between two sentences
_WHEN = re.compile(r"(?P<wh>when|at what (?:time|point)|(?:for )?how long) (?P<rest>.+)")


def heard(inquiry: Inquiry) -> Answer | None:
    text, sounds = inquiry.text, [s for s in inquiry.graph.sounds if inquiry.is_within(s.start, s.end)]
    is_audible = bool(sounds or inquiry.rows("speech"))
    if (wants_sound := fits("has_sound", text)) or fits("is_silent", text):
        shown = [Evidence(sound.start, sound.end, "sound") for sound in sounds]
        return inquiry.unread("speech") or truth(bool(sounds) == bool(wants_sound), confidence.PLAIN, shown)
    if (asked := fits("has_speech", text)) and not (asked["verb"] == "talking" and not is_audible):
        return inquiry.unread("speech") or _speaks(inquiry, sounds, (asked["who"] or "").strip())
    if (when := _WHEN.fullmatch(text)) and fits("when_speech", when["rest"]) and inquiry.rows("speech"):
        return _when(inquiry, when)
    if spoken := _language(inquiry):
        return spoken
    is_about_hearing = has("other_sound", text) and re.search(
        r"^(is|are) there|\bhear|^what (\w+ ){0,2}(sound|noise)", text
    )
    if is_about_hearing and inquiry.graph.has_run("speech") and not inquiry.graph.sounds and not is_audible:
        return truth(False, confidence.PLAIN, [], _SILENT) if inquiry.form.kind == "yes or no" else unknown(_SILENT)
    return None


def _speaks(inquiry: Inquiry, sounds: list[Sound], who: str) -> Answer:
    if sentences := inquiry.passages("speech"):
        if not who or re.match("any|some|people|they", who):
            return truth(True, confidence.PLAIN, evidence(sentences))
        return truth(
            True, confidence.UNPLACED, evidence(sentences), "someone speaks, and I can't tell whose voice it is"
        )
    if not inquiry.graph.sounds:
        return truth(False, confidence.UNPLACED if who else confidence.PLAIN, [], _SILENT)
    if not inquiry.graph.speech and (voiced := [sound for sound in sounds if sound.voice >= _MAYBE_A_VOICE]):
        shown = [Evidence(sound.start, sound.end, "sound") for sound in voiced[:3]]
        return unknown("there may be a voice, but I couldn't make out any words", shown)
    return truth(False, confidence.STATED, [])


def _when(inquiry: Inquiry, asked: re.Match[str]) -> Answer:
    sentences = inquiry.passages("speech")
    spells = merged([(sentence.start, sentence.end) for sentence in sentences], _ONE_SPELL)
    if asked["wh"].endswith("long"):
        length = round(sum(end - start for start, end in spells), 1)
        return told(f"{length:g} seconds", confidence.STATED, evidence(sentences), value=length)
    if re.search(r"\b(stop|finish|end)", asked["rest"]):
        return timed((sentences[-1].start, sentences[-1].end), confidence.STATED, evidence(sentences[-1:]))
    if re.search(r"\b(start|begin|first)", asked["rest"]):
        return timed((sentences[0].start, sentences[0].end), confidence.STATED, evidence(sentences[:1]))
    return timed(spells[0], confidence.STATED, [Evidence(*spell, "speech") for spell in spells])


def _language(inquiry: Inquiry) -> Answer | None:
    is_open, asked = fits("language", inquiry.text), fits("in_language", inquiry.text)
    meant = asked and language_name(asked["name"].title())
    if not (is_open or meant):
        return None
    lengths: Counter[str | None] = Counter()
    for line in (line for line in inquiry.graph.speech if inquiry.is_within(line.start, line.end)):
        lengths[line.language and language_name(line.language)] += len(line.text)
    if not (names := [name for name, _ in lengths.most_common() if name]):
        return inquiry.unread("speech") or unknown(
            "its subtitles don't name their language" if lengths else "I heard no speech"
        )
    shown = evidence(inquiry.passages("speech")[:2])
    return truth(meant in names, 0.9, shown) if meant else told(" and ".join(names[:3]), 0.9, shown)
