"""The parser and executor together, against brute force on random graphs."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.reasoning.test_questions import ANSWERS
from tests.stories import story, studio
from tests.strategies import DURATION, VERBS, events, graphs
from vqa import Question
from vqa.graph.validate import complete
from vqa.perception.encoders import TextEncoders
from vqa.reasoning.base import Context, Resources
from vqa.reasoning.program.forecast.transitions import Transitions
from vqa.reasoning.program.reasoner import ProgramReasoner
from vqa.settings import Settings

PROGRAM = ProgramReasoner(Resources(Settings(), TextEncoders(Settings()), lambda _: Transitions([]), vlm=None))


def reply(graph, question, choices=None, window=(0.0, math.inf)):
    context = Context(lambda _: graph, lambda _: [], window)
    return PROGRAM.answer(
        Question(video="", question=question, choices=choices), context, explain=False, among_many=False
    )


def ask(graph, question):
    return reply(graph, question).answer


def instances(graph, event):
    return [action for action in graph.actions if (action.agent, action.verb, action.target) == event]


def did(event):
    return "the {} {} the {}".format(*event)


def past(event):
    return f"the {event[0]} {VERBS[event[1]][1]} the {event[2]}"


def yes_no(truth):
    return "yes" if truth else "no"


@st.composite
def graphs_with_events(draw):
    """A graph and two different events, which usually happen in it."""
    graph = draw(graphs())
    real = st.sampled_from([(a.agent, a.verb, a.target) for a in graph.actions])
    one = draw(st.one_of(real, real, events))
    return graph, one, draw(st.one_of(real, real, events).filter(lambda other: other != one))


@given(graphs_with_events())
def test_existence_logic_counts_and_lengths(case):
    graph, one, other = case
    found, also = instances(graph, one), instances(graph, (one[0], *other[1:]))
    assert ask(graph, f"Did {did(one)}?") == yes_no(found)
    assert ask(graph, f"Was the {one[2]} {VERBS[one[1]][1]} by the {one[0]}?") == yes_no(found)
    assert ask(graph, f"Did the {one[0]} never {one[1]} the {one[2]}?") == yes_no(not found)
    assert ask(graph, f"Did {did(one)} and {other[1]} the {other[2]}?") == yes_no(found and also)
    assert ask(graph, f"Did {did(one)} but not {other[1]} the {other[2]}?") == yes_no(found and not also)
    assert ask(graph, f"How many times did {did(one)}?") == str(len(found))
    length = ask(graph, f"How long did {did(one)}?")
    assert (length and float(length.split()[0])) == (sum(a.end - a.start for a in found) or None)


@given(graphs_with_events())
def test_a_before_b_and_b_after_a_agree_with_each_other_and_with_brute_force(case):
    graph, one, other = case
    firsts, seconds = instances(graph, one), instances(graph, other)
    expected = yes_no(any(a.start < b.start for a in firsts for b in seconds))
    assert ask(graph, f"Did {did(one)} before {past(other)}?") == (expected if seconds else None)
    assert ask(graph, f"Did {did(other)} after {past(one)}?") == (expected if firsts else None)
    during = yes_no(any(a.start < b.end and b.start < a.end for a in firsts for b in seconds))
    assert ask(graph, f"Did {did(one)} while {past(other)}?") == (during if seconds else None)


@given(graphs(), events)
def test_first_last_and_a_nested_reference(graph, event):
    agent, verb, _ = event
    done = sorted((a for a in graph.actions if (a.agent, a.verb) == (agent, verb)), key=lambda a: a.start)
    assert ask(graph, f"What did the {agent} {verb} first?") == (done[0].target if done else None)
    assert ask(graph, f"What was the last thing the {agent} {VERBS[verb][1]}?") == (done[-1].target if done else None)
    assert ask(graph, f"How many things did the {agent} {verb}?") == str(len({a.target for a in done}))
    expected = yes_no(instances(graph, ("woman", "kick", done[0].target))) if done else None
    assert ask(graph, f"Did the woman kick the first thing the {agent} {VERBS[verb][1]}?") == expected


@given(graphs(), st.integers(0, DURATION - 1))
def test_clock_times_against_the_scenes(graph, second):
    held = {link.target for link in graph.scenes[second].relations if link.subject == "man"}
    assert ask(graph, f"What was the man holding at {second + 0.5} seconds?") in (held or {None})


@given(graphs(), graphs(), st.integers(5, 15), st.integers(20, 30))
@settings(max_examples=40)
def test_what_lies_outside_a_window_changes_no_answer(graph, noise, start, end):
    inside = [a for a in graph.actions if a.end > start and a.start < end]
    changed = replace(
        graph,
        actions=[replace(a, end=DURATION) if a.end - end > end - a.start else a for a in inside]
        + [a for a in noise.actions if a.end <= start or a.start >= end],
        scenes=[
            ours if start <= ours.t <= end else theirs for ours, theirs in zip(graph.scenes, noise.scenes, strict=True)
        ],
    )
    for question in (
        "What did the man do last?",
        "What will the woman do next?",
        "How long was the box held?",
    ):
        assert reply(graph, question, None, (start, end)) == reply(changed, question, None, (start, end))


@given(graphs(), events, st.floats(0.55, 1))
def test_a_noisy_graph_gives_the_same_answer_with_its_score_as_confidence(graph, event, score):
    noisy = replace(graph, actions=[replace(action, score=score) for action in graph.actions])
    answer = reply(noisy, f"Did {did(event)}?")
    assert answer.answer == yes_no(instances(graph, event))
    assert answer.answer == "no" or answer.confidence == pytest.approx(score, abs=0.001)


WORDS = sorted({word for question in ANSWERS for word in question.rstrip("?").split()} | {"will", "can", "next", ","})
STUDIO = complete(studio())


@given(st.sampled_from(sorted(q for q in ANSWERS if len(q) < 100)), st.data())
@settings(max_examples=400)
def test_mangled_questions_get_an_answer_or_a_reason(question, data):
    words = question.rstrip("?").split()
    cut_at = data.draw(st.integers(0, len(words)))
    words[cut_at : cut_at + data.draw(st.integers(0, 2))] = data.draw(st.lists(st.sampled_from(WORDS), max_size=3))
    answer = reply(STUDIO, " ".join(words))
    assert answer.answer or answer.reason
    assert reply(STUDIO, " ".join(words), ["a cat", "Took."]).answer in ("a cat", "Took.")


# Nouns, adjectives, adverbs, participles and nonsense, none of which the studio's graph says anything about.
UNKNOWN = (
    "trombone zorb clean dry apart sticky broken wooden upstairs barefoot angrily plastic crime backwards"
).split()
TRUE = [
    *sorted(
        question
        for question, answer in ANSWERS.items()
        if answer == "yes" and not re.search(r"n't|\b(or|not|never|nor|without)\b", question)
    ),
    "Is there a cabinet?",
    "Is there a stool in the video?",
    "Did she take the woman's paintbrush?",
    "Did the boy eat a piece of apple?",
    "Quick question, did the boy kick the ball?",
    "Was there any yawning?",
]


@pytest.mark.parametrize("question", TRUE)
def test_an_unknown_content_word_never_leaves_a_confident_yes(question):
    assert ask(STUDIO, question) == "yes"
    words = question.rstrip("?").split()
    for place in range(1, len(words) + 1):
        for word in UNKNOWN:
            for inserted in (word, f", {word}") if place == len(words) else (word,):
                answer = reply(STUDIO, changed := " ".join([*words[:place], inserted, *words[place:]]))
                assert answer.answer != "yes" or answer.confidence < 0.7, changed


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is the cabinet clean?", None),
        ("Is the cabinet tight?", None),
        ("Is there a trombone stand?", "no"),
        ("Is there a stand?", "no"),
        ("Did he take the cup apart?", "no"),
        ("Did he cut himself?", "no"),
        ("Is there a crime scene?", "no"),
        ("Did he take the dog's cup?", None),
        ("Did he take the cup?", "yes"),
        ("Did he wipe the cabinet clean?", "yes"),
        ("Did he wave goodbye?", "yes"),
        ("Is there a wave?", "yes"),
        ("Is anyone else there?", "no"),
        ("Is anybody else with him?", "no"),
    ],
)
def test_no_word_is_dropped(question, expected):
    actions = [("standing", "stand", None), ("taking a cup", "take", "cup"), ("cutting bread", "cut", None)]
    actions += [("wiping a cabinet", "wipe", "cabinet"), ("waving", "wave", None)]
    timed = [(label, verb, "man", target, n, n + 1) for n, (label, verb, target) in enumerate(actions)]
    assert (
        ask(complete(story("room", 6, {name: name for name in ("man", "cup", "cabinet")}, timed)), question) == expected
    )
