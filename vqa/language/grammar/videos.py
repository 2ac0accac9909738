"""Questions about which videos: "Which show a dog?", "In how many does someone cook?", "Is there one where ...?"."""

from collections.abc import Iterator

from vqa.language.grammar import clauses, measures, price
from vqa.language.grammar.chart import PHRASES, Parse, Sentence, priced
from vqa.language.grammar.compose import SUBJECT, THE_VIDEO, with_subject
from vqa.language.syntax import (
    Ask,
    Condition,
    Not,
    Query,
    Wanted,
    events,
)

_OPENERS: dict[Wanted, str] = {
    "videos": "which_videos",
    "video count": "how_many_videos",
    "truth": "any_video",
    "every video": "every_video",
}


def question(s: Sentence, i: int) -> Iterator[Parse[Query]]:
    starts: list[tuple[Wanted, int]] = [
        (what, j) for what, name in _OPENERS.items() for j in s.match(s.skip(i, "in"), PHRASES[name])
    ]
    starts.append(("videos", i))
    for what, j in starts:
        # "How many have a dog?" names no video, but "What has she opened?" asks for none.
        find = s.optional if j > i and what in ("videos", "video count") and s.at(j - 1) != "what" else s.match
        for k in find(j, PHRASES["video_nouns"]):
            for end, cost, condition in _content(s, k, named=k > j):
                yield end, cost - price.SET_PHRASE, Ask(what, condition)
    for j, cost, condition in clauses.inverted(s, i):
        for end in s.match(
            j, "in every video|in all videos|in all the videos|in each video|in every clip|in all clips"
        ):
            yield end, cost - price.WHOLE_SET_PHRASE, Ask("every video", condition)


def _content(s: Sentence, i: int, *, named: bool) -> Iterator[Parse[Condition]]:
    links = PHRASES["shows"] + "|showing|with|of|containing|without" * named
    for j in s.optional(s.skip(i, "that|which|are there"), "do not|does not"):
        negated = s.at(j - 1) == "not" or s.at(j) == "without"
        for k in s.match(j, links):
            for end, cost, scene in clauses.existential(s, k):
                yield s.skip(end, "in it|in them"), cost, Not(scene) if negated else scene
    if named:
        yield from priced(measures.body(s, s.skip(i, "where|in which"), stranded=True), price.VIDEO_WHERE)
        for end, cost, said in clauses.predicate(s, i, "finite"):
            is_plain = all(event.agent in (SUBJECT, None) for event in events(said))
            if is_plain and (shown := with_subject(said, THE_VIDEO)):
                yield end, cost + price.VIDEO_AS_SUBJECT, shown
