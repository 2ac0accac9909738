"""Real people, cut from the sample clip and moved over a street, through the real models."""

from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageOps
from typer.testing import CliRunner

from tests.videos import write_video
from vqa import Library
from vqa.cli.shared import app
from vqa.graph import Action
from vqa.graph.visitors import visitors
from vqa.ingest.checks import check_motions_and_things
from vqa.ingest.decode import VideoFile
from vqa.ingest.witness import Witness
from vqa.perception.vlm import open_vlm
from vqa.settings import Settings

pytestmark = pytest.mark.slow

FPS = 10


@pytest.fixture(scope="module")
def porch(tmp_path_factory, bikes):
    """The man in a suit passes from 1 to 5 s and from 17 to 21 s, and the cyclist goes the other way from 9 to 13 s."""
    suit, cyclist, street = (frame.image for frame in VideoFile(bikes).at([1.25, 4.6, 9.6]))
    suit, cyclist, folder = (
        suit.crop((175, 0, 400, 272)),
        cyclist.crop((345, 8, 495, 272)),
        tmp_path_factory.mktemp("porch"),
    )

    def visits(t):
        picture = street.copy()
        for who, start, is_rightwards in ((suit, 1, True), (cyclist, 9, False), (suit, 17, True)):
            if 0 <= (done := (t - start) / 4) <= 1:
                x = (done if is_rightwards else 1 - done) * street.width - who.width / 2
                picture.paste(who, (round(x), street.height - who.height))
        return np.asarray(picture)

    def fall(t):
        picture, body = street.copy(), cyclist.convert("RGBA").rotate(90 * np.clip(t - 3, 0, 1), expand=True)
        picture.paste(body, (420 - body.width, street.height - body.height), body)
        return np.asarray(picture)

    def cut(t):
        picture = street.copy() if t < 4 else ImageOps.invert(street).rotate(180)
        for who, x in [(suit, 200)] if t < 4 else [(cyclist, 60), (suit, 380)]:
            picture.paste(who, (x, street.height - who.height))
        return np.asarray(picture)

    write_video(folder / "cut.mp4", [cut(n / FPS) for n in range(8 * FPS)], fps=FPS)
    write_video(folder / "visits.mp4", [visits(n / FPS) for n in range(23 * FPS)], fps=FPS)
    write_video(folder / "fall.mp4", [fall(n / FPS) for n in range(7 * FPS)], fps=FPS)
    with Library(folder / "library") as library:
        assert len(library.ingest(*folder.glob("*.mp4")).read) == 3
        yield library


def test_each_person_is_there_once_with_each_of_their_visits(porch):
    log = visitors(porch.graph("visits"))
    stays = [[(visit.start, visit.end) for visit in one.visits] for one in log]
    assert [one.entity.id for one in log] == ["person-1", "person-2"]
    assert np.array(stays[0]) == pytest.approx(np.array([(1, 5), (17, 21)]), abs=1.1)
    assert np.array(stays[1]) == pytest.approx(np.array([(9, 13)]), abs=1.1)
    assert [(one.visits[0].came_from, one.visits[0].went_to) for one in log] == [("left", "right"), ("right", "left")]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("how many people came by?", "2"),
        ("How many people are there at 0:11?", "1"),
        ("which way did the second person go?", "left"),
        ("where did person 1 come from", "left"),
        ("did anyone come back?", "yes"),
        ("did the second person come back?", "no"),
        ("when does the fifth person leave?", None),
        ("does anyone fall?", "no"),
    ],
)
def test_the_log_answers(porch, question, expected):
    answer = porch.ask("visits", question)
    assert (answer.answer, answer.model) == (expected, "program")


def test_times_and_lists_come_from_the_log(porch):
    assert porch.ask("visits", "when does the last one leave?").value == pytest.approx(21, abs=1.1)
    assert porch.ask("visits", "when did person 2 arrive?").value == pytest.approx(9, abs=1.1)
    listed = porch.ask("visits", "who came and when?")
    assert [line.split("person ")[-1][0] for line in listed.answer.split("; ")] == ["1", "2", "1"]
    assert all(item.boxes for item in listed.evidence)
    assert porch.ask("visits", "how many people came by?", end=8).answer == "1"


def test_a_word_that_the_log_lacks_is_not_passed_over(porch):
    assert porch.ask("visits", "how many people with a dog came by?", model="program").answer != "2"


def test_show_numbers_them(porch):
    lines = CliRunner().invoke(app, ["show", "visits", "--library", str(porch.path)]).output.splitlines()
    first, second = lines[lines.index("People") + 1 :][:2]
    assert (first.split()[0], first.count("(from the left)"), second.split()[0]) == ("1", 2, "2")
    assert any(" 2 leaving to the left" in line for line in lines)


def test_a_fall_is_stored_and_the_answer_agrees(porch):
    [fall] = [action for action in porch.graph("fall").actions if action.verb == "fall"]
    assert (fall.start, fall.end) == pytest.approx((3, 4), abs=0.7)
    assert porch.ask("fall", "does he fall over?").answer == "yes"
    assert porch.ask("fall", "does he get back up?").answer == "no"


def test_all_that_is_stated_is_likelier_than_not(porch, street):
    for graph in (porch.graph("visits"), porch.graph("fall"), street.graph("bikes")):
        nodes = [*graph.entities, *graph.actions, *(link for scene in graph.scenes for link in scene.relations)]
        assert min(node.score for node in nodes) >= 0.5


def test_someone_who_gets_company_after_a_cut_stays_themselves(porch):
    graph = porch.graph("cut")
    first, second = (one.entity.id for one in visitors(graph))
    lefts = {item.entity: item.box[0] for item in graph.scenes[-1].objects if item.box}
    assert lefts[second] < 0.3 < 0.5 < lefts[first]


def test_two_people_who_stand_still_are_not_stored_as_fighting(porch):
    graph = deepcopy(porch.graph("cut"))
    one, other = (visitor.entity.id for visitor in visitors(graph))
    graph.actions = [
        Action("fighting", "fight", 5, 7, one, other, 0.7),
        Action("walking", "walk", 0, 2, one, score=0.7),
    ]
    vlm = open_vlm(Settings())
    check_motions_and_things(graph, Witness(VideoFile(Path(graph.video.path)), lambda: vlm, graph))
    assert [action.label for action in graph.actions] == ["walking"]


def test_a_moment_in_free_words_has_the_stored_action_s_times(porch):
    [fall] = [action for action in porch.graph("fall").actions if action.verb == "fall"]
    first = porch.ask("fall", "When does this happen: a person falls?").evidence[0]
    assert (first.start, first.end) == (fall.start, fall.end)
