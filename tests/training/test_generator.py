from collections import Counter
from contextlib import suppress
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reasoning.test_properties import ask
from tests.strategies import graphs
from vqa import EventGraph, InputError, Video
from vqa.evaluation.report import Outcome
from vqa.graph.formats import from_json, to_json
from vqa.language.words import asks_ahead
from vqa.reasoning.facts import Facts
from vqa.training import corpus
from vqa.training.generator import generate
from vqa.training.generator.happenings import happenings
from vqa.training.generator.situation import NoQuestion, Situation, Stock
from vqa.training.generator.speaker import Speaker
from vqa.training.simulator import simulate


@pytest.fixture(scope="module")
def truths():
    return [truth for truth, _ in simulate(60, seed=3)]


@pytest.fixture(scope="module")
def examples(truths):
    return list(islice(generate(truths), 6000))


def test_simulated_graphs_are_valid_and_repeatable():
    for (_, seen), (_, again) in zip(simulate(40), simulate(40), strict=True):
        assert from_json(to_json(seen)) == again


def test_answers_are_balanced(examples):
    for kind in ("exists", "before or after"):
        answers = Counter(e.answer[0] for e in examples if e.groups[0][1] == kind and not e.question.choices)
        assert len(answers) == 2
        assert max(answers.values()) < 0.56 * answers.total()
    places = Counter(e.question.choices.index(e.answer) for e in examples if len(e.question.choices or ()) == 4)
    assert max(places.values()) < 0.29 * places.total()


def test_the_program_agrees_with_generated_answers(truths, examples, library):
    """The two were written apart, so each checks the other. What is left over is wording that the parser misreads."""
    library.import_graph(*truths)
    kinds = ("object", "verb", "action", "exists", "before or after")
    chosen = [e for e in examples if e.groups[0][1] in kinds and e.question.choices][:200]
    answers = library.ask_many((example.question for example in chosen), model="program")
    assert sum(Outcome(*pair).right for pair in zip(chosen, answers, strict=True)) >= 192


@given(graphs(), st.randoms(use_true_random=False))
def test_before_after_and_while_mean_the_same_to_both(graph, rng):
    own = [item for item in happenings(Facts(graph)) if item.agent == "man" and item.label]
    situation = Situation(rng, Speaker(rng), Stock(own), "the man", own, [], [], set())
    with suppress(NoQuestion):
        limits = situation.limits()
        when = " and ".join(f"{word} {at.label}" for word, at in limits)
        then = {item.deed.key for item in situation.within(limits, own, lasting=False)}
        for item in (item for item in own if all(item.deed.key != at.deed.key for _, at in limits)):
            if all(sum(other.deed.key == at.deed.key for other in own) == 1 for _, at in limits):
                question = f"Did the man {item.deed.verb} the {item.deed.thing} {when}?"
                assert ask(graph, question) == ("yes" if item.deed.key in then else "no"), question


def test_no_forecast_is_taught_from_an_action_that_has_begun(truths, examples):
    by_id = {graph.video.id: graph for graph in truths}
    forecasts = [e.question for e in examples if e.groups[0][1] in ("next", "possible")]
    assert len(forecasts) > 100
    for question in forecasts:
        assert asks_ahead(question.question)
        assert any(action.start > question.end for action in by_id[question.video].actions)


def test_held_out_questions_are_about_other_videos():
    data = corpus.simulated(1000, 0, lambda *_: None)
    training, held_out = ({e.question.video for e in part} for part in (data.training, data.held_out))
    assert held_out
    assert training.isdisjoint(held_out)


def test_graphs_with_nothing_in_them_are_refused():
    with pytest.raises(InputError, match="too few actions"):
        next(generate([EventGraph(video=Video("empty", 5))]))
