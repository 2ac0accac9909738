"""Real footage through the real models."""

import shutil
from datetime import UTC, datetime
from itertools import islice

import av
import numpy as np
import pytest

from tests.videos import write_video
from vqa import InputError, Library, ModelError, UsageError
from vqa.graph import EventGraph, Video
from vqa.ingest.decode import VideoFile
from vqa.ingest.stages.objects import ObjectStage

pytestmark = pytest.mark.slow


@pytest.fixture
def black(tmp_path):
    return write_video(tmp_path / "black.mp4", [np.zeros((48, 64, 3), np.uint8)] * 10)


def test_all_four_levels_come_from_the_pixels(street):
    graph = street.graph("bikes", vectors=True)
    assert graph.video.duration == pytest.approx(10)
    assert {"person", "bicycle", "car"} <= {entity.label for entity in graph.entities}
    assert len(graph.scenes) == 10
    assert all(scene.embedding and all(item.box for item in scene.objects) for scene in graph.scenes)
    assert any(scene.relations for scene in graph.scenes)
    assert any("bicycle" in action.label and action.agent for action in graph.actions)


def test_questions_about_it(street):
    def ask(question, *choices):
        return street.ask("bikes", question, choices)

    seen = ask("Is there a bike?")
    assert seen.answer == "yes"
    assert seen.evidence[0].boxes[0].label == "bicycle"
    assert ask("Is there an elephant?").answer == "no"
    assert ask("Is anyone cooking?").answer == "no"
    assert ask("Where is this?", "a kitchen", "a street", "a beach").answer == "a street"
    assert ask("What is someone doing?", "swimming", "riding a bicycle", "reading a book").answer == "riding a bicycle"


def test_phrases_outside_the_vocabulary(street):
    assert street.ask("bikes", "What can be seen?", ["a volcano", "a railing", "a submarine"]).answer == "a railing"
    assert street.ask("bikes", "Is there a submarine?").answer == "no"


def test_neo4j_gets_the_same_graph_and_answers_without_a_second_reading(street, bikes, driver, neo4j_uri):
    with Library(street.path, neo4j=neo4j_uri) as server:
        assert len(server.ingest(bikes).skipped) == 1
        assert server.graph("bikes", vectors=True) == street.graph("bikes", vectors=True)
        for question in ("When does someone ride a bicycle?", "How many cars are there?"):
            assert server.ask("bikes", question) == street.ask("bikes", question)


def test_pixels_and_labels_of_one_name_stay_apart(street):
    street.import_graph(EventGraph(video=Video("bikes", 3)))
    assert (street.video("bikes").duration, street.video("bikes", "labels").duration) == (10, 3)
    street.remove("bikes", "labels")
    assert [video.source for video in street.videos()] == ["pixels"]


def test_a_black_video_shows_nothing_and_asking_by_path_ingests_it(library, black):
    assert library.ask(black, "Is anyone walking?").answer == "no"
    graph = library.graph("black")
    assert (graph.entities, graph.actions, {scene.label for scene in graph.scenes}) == ([], [], {None})


def test_a_video_is_read_again_only_when_something_changed(library, black, tmp_path):
    assert len(library.ingest(black).read) == 1
    moved = black.rename(tmp_path / "moved.mp4")
    assert [video.name for video in library.ingest(moved).skipped] == ["moved"]
    assert len(library.ingest(moved, force=True).read) == 1
    with Library(library.path, sample_interval=0.1) as denser:
        assert len(denser.ingest(moved).read) == 1
    assert len(library.graph("moved").scenes) == 10
    assert len(library.videos()) == 1


def test_a_new_action_is_looked_for_without_tracking_again_and_gives_what_a_whole_reading_does(
    lane, ride, tmp_path, monkeypatch
):
    (words := tmp_path / "words.toml").write_text(
        'actions = ["riding a bicycle in traffic", "cycling past cars", "sitting on a bicycle"]\nplaces = ["bike lane"]'
    )
    with Library(tmp_path / "whole", vocabulary=words) as whole:
        whole.ingest(ride)
        expected = whole.graph("ride", vectors=True)
    assert expected.scenes != lane.graph("ride", vectors=True).scenes
    monkeypatch.setattr(ObjectStage, "observer", lambda *_: pytest.fail("it was tracked again"))
    with Library(shutil.copytree(lane.path, tmp_path / "copy"), vocabulary=words) as library:
        assert len(library.ingest(ride).read) == 1
        assert library.graph("ride", vectors=True) == expected


def test_what_the_first_release_read_answers_at_once_and_is_read_anew_by_the_next_ingest(format_1, bikes, street):
    with Library(format_1) as library:
        assert library.ask("bikes", "Is there a bicycle?", model="program").answer == "yes"
        old = library.graph("bikes", vectors=True)
        old.video.recorded_at, old.video.path = datetime(2026, 5, 1, tzinfo=UTC), str(bikes)
        library._catalog.save([old])
        assert len(library.ingest(shutil.copy(bikes, format_1 / "copy.mp4")).read) == 1
        new = library.graph("bikes")
        assert (new.actions, new.shots) == (street.graph("bikes").actions, street.graph("bikes").shots)
        assert (new.video.recorded_at, new.video.path) == (old.video.recorded_at, old.video.path)


def test_bad_files_are_named_and_the_rest_go_on(library, black, tmp_path):
    folder = tmp_path / "videos" / "inner"
    folder.mkdir(parents=True)
    shutil.copy(black, folder / "GOOD É.MP4")
    for name in ("broken.mp4", "._GOOD.mp4", "notes.txt"):
        (folder / name).write_text(name)
    report = library.ingest(folder.parent, tmp_path / "missing.mp4")
    assert [video.name for video in report.read] == ["GOOD É"]
    assert sorted(error.split(":")[0].rpartition("/")[2] for error in report.errors) == [
        "broken.mp4",
        "missing.mp4",
    ]
    with pytest.raises(InputError, match="broken"):
        library.ask(folder / "broken.mp4", "Who is there?")


def test_a_vocabulary_adds_what_to_look_for(tmp_path, bikes):
    words = tmp_path / "words.toml"
    words.write_text('objects = ["bollard", "submarine"]\nplaces = ["moon"]\nrelations = ["leaning on"]\n')
    pictures = [np.asarray(frame.image) for frame in VideoFile(bikes).frames(1)]
    with Library(tmp_path / "library", vocabulary=words) as library:
        library.ingest(write_video(tmp_path / "kerb.mp4", pictures[8:9] * 4))
        assert {entity.label for entity in library.graph("kerb").entities} & {"bollard", "submarine"} == {"bollard"}


def test_a_wrong_model_or_device_is_named(tmp_path, black):
    with pytest.raises(ModelError, match="can't load the model"):
        Library(tmp_path / "a", detector=str(tmp_path)).ingest(black)
    with pytest.raises(UsageError, match="cuda:99"):
        Library(tmp_path / "b", device="cuda:99").ingest(black)


def test_a_test_pattern_and_an_empty_street_show_nobody(library, tmp_path, bikes):
    with av.open("smptehdbars=size=640x360", format="lavfi") as bars, av.open("testsrc2", format="lavfi") as moving:
        for name, source in (("bars", bars), ("moving", moving)):
            pictures = [frame.to_ndarray(format="rgb24") for frame in islice(source.decode(), 40)]
            write_video(tmp_path / f"{name}.mp4", pictures)
    write_video(tmp_path / "street.mp4", [np.asarray(list(VideoFile(bikes).frames(1))[9].image)] * 40)
    assert len(library.ingest(tmp_path).read) == 3
    for video in library.videos():
        graph = library.graph(video.id)
        assert not graph.actions
        assert {"person", "hand"}.isdisjoint(entity.label for entity in graph.entities)
        for question in ("Who is cooking?", "Who is on the screen?", "What does the man carry?"):
            assert library.ask(video.id, question).answer is None


def test_evidence_is_saved_as_frames_and_clips(street, tmp_path):
    answer = street.ask("bikes", "When does someone ride a bicycle?")
    files = street.save_evidence("bikes", answer, tmp_path / "evidence")
    assert len(files) == 2 * len(answer.evidence)
    clip = VideoFile(next(file for file in files if file.suffix == ".mp4"))
    assert clip.duration == pytest.approx(answer.evidence[0].end - answer.evidence[0].start, abs=0.2)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Did the man eat the bicycle?", "no"),
        ("Who ate the bicycle?", None),
        ("Did the man ride the bicycle?", "yes"),
        ("What happens in the kitchen?", None),
    ],
)
def test_a_thing_in_view_does_not_vouch_for_any_verb(street, question, expected):
    assert street.ask("bikes", question).answer == expected


def test_a_window_between_two_samples_cannot_say_no(street):
    assert street.ask("bikes", "Is there a bicycle?", start=8.6, end=9.4, model="program").answer is None
    assert street.ask("bikes", "Is there a bicycle?", start=8.6, end=9.4).answer == "yes"
