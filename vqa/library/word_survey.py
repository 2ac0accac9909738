"""A question about speech, sound or writing put to the whole library. Only videos with words near it are asked."""

import json
import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from vqa.graph import Video
from vqa.language.about_words import Reference, anchors, fits, has, reference, set_quotes_aside, without_opening
from vqa.language.form import form_of
from vqa.reasoning import aggregate
from vqa.reasoning.answer import Answer
from vqa.reasoning.words import confidence
from vqa.reasoning.words.inquiry import MODEL

AskEach = Callable[[str, list[Video], bool], Iterator[tuple[Video, Answer]]]  # the last: whether pictures may be asked

_MOST_READ = 3  # videos that the reader goes through for an open question
_MOST_ANCHORED = 8
_VIDEOS = r"(?: of)?(?: the| my| these)? (?:video|clip|recording|talk|lecture|meeting|file|one)s?"
_THAT = "(?: (?:where|in which|that|which))?"
_OPENINGS = {
    "videos": rf"(?:(?:in )?(?:which|what)|find|list|show me|find all|list all){_VIDEOS}{_THAT}",
    "video count": rf"(?:in )?how many{_VIDEOS}",
    "every video": rf"(?:do|does) (?:all|every|each){_VIDEOS}",
    "truth": rf"(?:(?:do|does) any{_VIDEOS}|(?:is|are) there (?:an?|any){_VIDEOS}{_THAT})",
}
_AMOUNTS = {"when": "when", "how many times": "times", "how often": "times", "how long": "duration"}
_OF_EVERY_VIDEO = ("has_sound", "is_silent", "has_speech", "has_text")


def by_words(text: str, videos: list[Video], near: Callable[[str], list[str]], ask_each: AskEach) -> Answer | None:
    """None where the words don't answer it. `near` gives the ids of the videos that may hold a topic, best first."""
    plain, quotes = set_quotes_aside(text)
    what, asked = _of_one_video(" ".join(form_of(plain).timed_words), form_of(plain).kind == "yes or no")
    question = re.sub(r"\w+", lambda word: f'"{quotes[word[0]]}"' if word[0] in quotes else word[0], asked)
    by_id = {video.id: video for video in videos}

    def nearest(topic: str) -> list[Video]:
        return [by_id[key] for key in near(re.sub(r"\w+", lambda w: quotes.get(w[0], w[0]), topic)) if key in by_id]

    is_in_language = (named := fits("in_language", asked)) and _is_a_language(named["name"])
    if is_in_language or any(fits(name, asked) for name in _OF_EVERY_VIDEO):
        answers = list(ask_each(question, videos, False))
        return aggregate.combine(what, answers, len(videos), MODEL) if any(a.answer for _, a in answers) else None
    if anchor := next((one for one in anchors(asked) if not one.reference.may_be_a_thing), None):
        answers = list(ask_each(question, nearest(anchor.reference.topic)[:_MOST_ANCHORED], True))
        return aggregate.combine(what, answers, len(videos), MODEL) if answers else None
    if wanted := _reference(asked):
        answers = [(v, a) for v, a in ask_each(question, nearest(wanted.topic), False) if a.answer]
        if not any(not answer.is_negative for _, answer in answers) and (wanted.may_be_a_thing or wanted.is_slide):
            return None
        return _with_doubt(aggregate.combine(what, answers, len(videos), MODEL), videos, wanted)
    if what not in ("", "when", "duration") or (has("pictorial", asked) and not has("told", asked)):
        return None
    read = [
        (v, a) for v, a in ask_each(question, nearest(asked)[:_MOST_READ], False) if a.confidence >= confidence.SURE
    ]
    if not read:
        return None
    video, best = max(read, key=lambda pair: pair[1].confidence)
    return replace(best, evidence=[replace(item, video=video.name) for item in best.evidence], videos=[video.name])


def _is_a_language(name: str) -> bool:
    from vqa.language.languages import language_name

    return bool(language_name(name.title()))


def _of_one_video(text: str, is_yes_or_no: bool) -> tuple[str, str]:
    """How the answers add up, and the question for each video."""
    text = re.sub(rf" in (?:any|all|one){_VIDEOS}$", "", text)
    for what, opening in _OPENINGS.items():
        if found := re.fullmatch(rf"{opening} (.+)", text):
            rest = re.sub(
                r"^(?:(?:is|are) )?about ", "talk about ", re.sub(r"^(?:with|has|contains?) ", "have ", found[1])
            )
            if shown := re.fullmatch(
                r"(?:shows?|have) (the (?:words?|text|phrase) .+|.+ (?:logo|slide)|a slide .+)", rest
            ):
                return what, f"is {shown[1]} shown"
            if re.match(r"(is|are) (silent|muted?|in|subtitled)\b", rest):
                return what, f"is it {rest.partition(' ')[2]}"
            has_subject = not fits("says", rest.split()[0]) and not re.match(r"(have|talks?|speaks?|shows?)\b", rest)
            return what, rest if without_opening(
                "auxiliary", rest
            ) != rest and has_subject else f"does {'it ' * (not has_subject)}{rest}"
    amount = next((what for opening, what in _AMOUNTS.items() if text.startswith(f"{opening} ")), "")
    return amount or "truth" * is_yes_or_no, text


def _reference(asked: str) -> Reference | None:
    if (said := fits("what_is_said", asked)) and said["topic"]:
        return Reference("speech", said["topic"])
    rest = re.sub(rf"^({'|'.join(_AMOUNTS)}) ", "", asked)
    found = reference(without_opening("auxiliary", rest)) if not re.match(r"(wh|how)\w* ", rest) else None
    return found if found and found.topic else None


def _with_doubt(answer: Answer, videos: list[Video], wanted: Reference) -> Answer:
    """A video that was read without the stage may hold it too."""
    stage = "screen_text" if wanted.source == "text" else "speech"
    filmed = [video for video in videos if video.source == "pixels"]
    unread = sum(stage not in json.loads(video.settings or "{}") for video in filmed)
    if not answer.videos:
        answer = replace(answer, confidence=min(answer.confidence, confidence.ABSENT))
    if not unread:
        return answer
    note = (
        f"the {stage.replace('_', ' ')} of {unread} of {len(videos)} videos hasn't been read; run `vqa ingest` on them"
    )
    return replace(answer, reason=note) if answer.videos else Answer(None, 0.0, MODEL, [], note, [])
