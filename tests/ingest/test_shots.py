"""Cuts and captions. The VLM's sentence is given, and agrees with itself; the encoder is the real one."""

import pytest
from PIL import ImageEnhance, ImageOps

from vqa.graph import Entity
from vqa.ingest.decode import VideoFile
from vqa.ingest.shots.captions import Contents, caption, phrases_of
from vqa.ingest.shots.cuts import CutFinder
from vqa.ingest.stage import Resources
from vqa.perception.frames import Frame
from vqa.perception.vlm.base import Reply
from vqa.settings import Settings
from vqa.vocabulary.terms import load_vocabulary

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def checked(bikes):
    scorer = Resources(Settings(), load_vocabulary(None)).scorer
    picture = scorer.encoder.images([next(VideoFile(bikes).at([4.5])).image])[0]
    contents = Contents([Entity("a", "person", kind="man")], 1, [], None)

    def check(sentence):
        return caption(lambda prompts: [Reply(sentence, 1.0, (0.99, 0.01))] * len(prompts), picture, contents, scorer)

    return check


def test_a_true_caption_stays(checked):
    assert checked("A man is riding a bicycle.") == "A man riding a bicycle"


@pytest.mark.parametrize(
    ("sentence", "invented"),
    [
        ("A man is riding a horse.", "horse"),
        ("A man is riding a tractor.", "tractor"),
        ("A man is riding a bicycle with a woman.", "woman"),
        ("Three men are riding bicycles.", "Three"),
        ("A man is riding a bicycle in Amsterdam.", "Amsterdam"),
    ],
)
def test_what_is_invented_is_left_out(checked, sentence, invented):
    found = checked(sentence)
    assert found.startswith(("A man", "A person"))
    assert invented not in found


def test_a_stutter_is_dropped():
    assert phrases_of("A bottle with a rainbow rainbow.") == ["A bottle", "with a rainbow"]


def test_the_shots_cover_the_video_and_have_captions(street):
    graph = street.graph("bikes")
    edges = [edge for shot in graph.shots for edge in (shot.start, shot.end)]
    assert (edges[0], edges[-1], edges[1:-1:2]) == (0, graph.video.duration, edges[2::2])
    assert len({shot.take for shot in graph.shots}) > 2
    assert any(word in (shot.caption or "") for shot in graph.shots for word in ("bicycle", "bike"))


def test_cuts_in_quick_succession_are_found_and_a_change_of_light_is_none(bikes):
    one, other = (frame.image for frame in VideoFile(bikes).at([2.5, 8.5]))
    pictures = [one, ImageOps.invert(one), ImageOps.colorize(other.convert("L"), "navy", "yellow")]
    busy, lit = CutFinder(), CutFinder()
    for n, picture in enumerate([one] * 5 + pictures[1:] + pictures[:2] + [pictures[2]] * 5):
        busy.see(Frame(0.1 + 0.2 * n, picture))
        lit.see(Frame(0.1 + 0.2 * n, ImageEnhance.Brightness(one).enhance(1 if n < 7 else 0.4)))
    assert (busy.finish(2.8), lit.finish(2.8)) == ([1.0, 1.2, 1.4, 1.6, 1.8], [])
