"""Questions as people type them, about real footage, with the real models. The answers are model-labelled."""

import shutil

import numpy as np
import pytest

from tests.videos import write_video
from vqa import Library, UsageError
from vqa.graph import Action
from vqa.graph.timeline import clock
from vqa.ingest.decode import VideoFile
from vqa.perception.vlm.smol import SmolVlm
from vqa.reasoning.vlm import confidence

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("indoors or outdoors?", "outdoors"),
        ("is the cyclist in shorts or long pants", "shorts"),
        ("is this filmed indoors or is it outdoors", "outdoors"),
        ("is he wearing a helmet", "yes"),
        ("can u see a bollard", "yes"),
        ("Is there an elephant?", "no"),
        ("how many giraffes r there", "0"),
        ("who is wearing a tie", "man"),
        ("what is the man riding", "bicycle"),
        ("is there a man in a suit at 0:01.5", "yes"),
        ("is there a man in a suit at the very end", "no"),
    ],
)
def test_it_looks(street, question, expected):
    answer = street.ask("bikes", question)
    assert (answer.answer, answer.model) == (expected, "vlm")


@pytest.mark.parametrize(
    ("question", "why"),
    [
        ("what colour is the dog", "didn't see the dog"),
        ("is the dog black?", "didn't see the dog"),
        ("Who stole the bicycle?", "didn't see someone stealing the bicycle"),
        ("What did he do after feeding the horse?", "didn't see the horse"),
        ("the railings: before or after, you reckon", "couldn't find when"),
        ("what is there at 5:00", "outside 0 to 10 s"),
        ("what song is playing", "I only know the words"),
        ("what's his name", "don't guess who"),
        ("???", "can't read that"),
        ("¿qué hay en el vídeo?", "can't read that"),
    ],
)
def test_what_cannot_be_answered_gets_a_reason(street, question, why):
    answer = street.ask("bikes", question)
    assert answer.answer is None
    assert why in answer.reason


def test_the_evidence_is_what_was_shown_and_stays_in_the_window(street):
    answer = street.ask("bikes", "what colour is the bicycle", start=7, end=10, explain=True)
    [look] = [step for step in answer.explanation.steps if step.operation.startswith("look at")]
    shown = [item.start for item in answer.evidence if item.label.endswith("looked at")]
    assert shown
    assert all(7 <= t <= 10 and clock(t) in look.operation for t in shown)
    assert "What colour is the bicycle?" in look.nodes[0]


def test_when_is_found_by_looking_where_no_label_fits(street):
    first = street.ask("bikes", "when does the taxi sign appear").evidence[0]
    assert 1 <= first.start <= 2.5 <= first.end <= 4


def test_time_and_sure_facts_stay_with_the_graph_unless_told(street):
    for question in ("Is there a bicycle?", "How long is the bicycle there?"):
        assert street.ask("bikes", question) == street.ask("bikes", question, model="program")
    assert street.ask("bikes", "Is there a bicycle?", model="vlm").model == "vlm"


def test_the_program_is_not_sure_of_what_it_did_not_detect(street):
    for question in ("Is there a snake?", "How many snakes are there?"):
        answer = street.ask("bikes", question, model="program")
        assert answer.is_negative
        assert answer.confidence < 0.8
    assert street.ask("bikes", "is he cycling or swimming or flying a kite", model="program").answer not in (
        "yes",
        "no",
    )
    assert "I didn't find" in street.ask("bikes", "When did he feed the horse?", model="program").reason


@pytest.mark.parametrize("count", [1, 3, 12])
def test_any_number_of_choices(street, count):
    wrong = "soup piano tiger volcano sofa banana rocket violin sheep candle ladder".split()
    assert street.ask("bikes", "what leans on the wall at the end", [*wrong[: count - 1], "bike"]).answer == "bike"


def test_follow_ups_and_now(street):
    first = street.ask("bikes", "What is the man riding?")
    later = street.ask("bikes", "what colour is it?", history=[("What is the man riding?", first)], explain=True)
    assert later.explanation.steps[0].nodes == ["What colour is the bicycle?"]
    assert {item.start for item in street.ask("bikes", "is anyone cycling right now", now=9.5).evidence} == {9.5}


def test_encodings_are_kept_and_an_offline_file_is_owned_up_to(street, bikes, tmp_path, monkeypatch):
    clip = shutil.copy(bikes, tmp_path / "ride.mp4")
    shutil.copytree(street.path, tmp_path / "library", ignore=shutil.ignore_patterns("media", "search-*"))
    with Library(tmp_path / "library") as library:
        graph = library.graph("bikes", vectors=True)
        graph.video.name, graph.video.path = "ride", str(clip)
        library._catalog.save([graph])
        before = library.ask("ride", "indoors or outdoors?")
    clip.unlink()
    monkeypatch.setattr(SmolVlm, "_encode", lambda *_: pytest.fail("encoded again"))
    with Library(tmp_path / "library") as library:
        assert library.ask("ride", "indoors or outdoors?") == before
        offline = library.ask("ride", "Is there an elephant at 0:06?")
        assert (offline.answer, offline.model) == ("no", "program")
        assert offline.confidence < 0.8
        assert "couldn't look" in offline.reason
        assert library.search("a bicycle against a wall")[0].start >= 6
        library.remove("ride")
    assert not list(tmp_path.glob("library/media/*"))


def test_greyscale_has_no_colours(library, bikes, tmp_path):
    [frame] = VideoFile(bikes).at([4.5])
    library.ingest(write_video(tmp_path / "night.mp4", [np.asarray(frame.image.convert("L").convert("RGB"))] * 10))
    for question in ("what colour is the car", "is the sign red?"):
        assert "black-and-white" in library.ask("night", question).reason
    assert "black-and-white" in library.ask("night", "What colour is the bicycle?", model="program").reason
    assert {entity.colour for entity in library.graph("night").entities} == {None}
    assert library.ask("night", "is the video black and white?").answer == "yes"


def test_left_and_right_follow_the_picture(library, bikes, tmp_path):
    picture = np.asarray(next(VideoFile(bikes).at([4.5])).image)
    for side, pixels in {"right": picture, "left": picture[:, ::-1].copy()}.items():
        library.ingest(write_video(tmp_path / f"{side}.mp4", [pixels] * 10))
        assert library.ask(side, "is the cyclist on the left or the right?").answer == side


def test_across_the_library_it_looks_ranks_and_says_what_it_left_out(street, bikes, tmp_path, monkeypatch):
    with Library(shutil.copytree(street.path, tmp_path / "copy")) as library:
        for name, t in {"wall": 9.5, "roof": 0.5}.items():
            library.ingest(
                write_video(tmp_path / f"{name}.mp4", [np.asarray(next(VideoFile(bikes).at([t])).image)] * 10)
            )
        taxi = library.ask_all("Which videos show a taxi?")
        assert (taxi.videos, taxi.model, taxi.reason) == (["bikes"], "vlm", None)
        assert library.ask_all("Which video has the most cars?").answer == "bikes"
        monkeypatch.setattr("vqa.library.surveying.MOST_LOOKS", 1)
        assert library.ask_all("Which videos show a taxi?").videos == ["bikes"]
        for model, left_out in {"auto": 2, "program": 3}.items():
            none = library.ask_all("Which videos have a giraffe?", model=model)
            assert (none.answer, none.reason) == ("none", f"{left_out} of 3 videos weren't looked at")
            assert none.confidence < 0.8


def test_without_a_vlm_the_program_answers(street):
    with Library(street.path, vlm="none") as library:
        assert library.ask("bikes", "Is there an elephant?").model == "program"
        with pytest.raises(UsageError, match="needs a model"):
            library.ask("bikes", "Is there an elephant?", model="vlm")


def test_a_doubtful_stored_fact_is_checked_before_an_answer_rests_on_it(street, tmp_path):
    with Library(shutil.copytree(street.path, tmp_path / "copy")) as library:
        graph = library.graph("bikes", vectors=True)
        graph.actions.append(Action("playing a violin", "play", 7, 10, "person-1", score=0.6))
        library._catalog.save([graph])
        question = "How long did he play a violin?"
        assert library.ask("bikes", question, model="program").answer == "3 seconds"
        assert "didn't see" in library.ask("bikes", question).reason


def test_an_answer_is_no_surer_than_its_premise(street, monkeypatch):
    question = "what colour is the helmet at 0:04?"
    monkeypatch.setattr(confidence, "IS_THERE", confidence.Scale(5.0, (0, 0, 0)))
    sure = street.ask("bikes", question)
    monkeypatch.setattr(confidence, "IS_THERE", confidence.Scale(0.04, (0, 0, 0)))
    doubtful = street.ask("bikes", question)
    assert (doubtful.answer, doubtful.confidence) == (sure.answer, 0.51)
    assert sure.confidence > 0.51
