"""The relation head and BMN learn a rule that only the stored features reveal."""

import numpy as np
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from vqa import InputError, Library, ModelError
from vqa.cli import app
from vqa.encoders.vectors import pack, unit
from vqa.graph import Action, Entity, EventGraph, Object, Relation, Scene, Video
from vqa.graph.timeline import span_iou
from vqa.graph.validate import complete
from vqa.ingest.learned.loading import load_extractor
from vqa.library.catalog import Catalog
from vqa.settings import Settings
from vqa.training.extractors import labelled_pairs

pytestmark = pytest.mark.slow


def pair(seed):
    """A person looks different while they hold the cup. The graph from pixels knows only roughly when."""
    chance = np.random.default_rng(seed)
    start = int(chance.integers(2, 8))
    end = start + int(chance.integers(5, 10))

    def look(holds):
        return pack(unit(np.eye(768)[0] + 0.6 * holds * np.eye(768)[1] + chance.normal(0, 0.002, 768)))

    def graph(video, action, scene):
        entities = [Entity("person", "person"), Entity("cup", "cup")]
        scenes = [scene(t + 0.5, start <= t < end) for t in range(20)]
        return complete(EventGraph(video=video, entities=entities, actions=[action], scenes=scenes))

    action, video = Action("holding a cup", "hold", start, end), Video(f"v{seed}", 20)
    seen = graph(
        replace(video, id=f"{seed:016x}", source="pixels", encoder=Settings().encoder),
        replace(action, start=start + 1, end=end + 3),
        lambda t, holds: Scene(t, None, [Object("person", embedding=look(holds)), Object("cup")], [], 1, look(False)),
    )
    objects = [Object("person"), Object("cup")]
    return seen, graph(
        video,
        action,
        lambda t, holds: Scene(t, None, objects, [Relation("person", "holding" if holds else "facing", "cup")]),
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extractors")
    seen, labelled = zip(*map(pair, range(12)), strict=True)
    Catalog(folder, None).save(seen)
    Library(folder).import_graph(*labelled)
    for kind in ("relations", "proposals"):
        words = ["train", kind, f"--library={folder}", f"--out={folder / kind}", "--set=steps=80", "--set=batch=4"]
        assert "on 12 videos" in CliRunner().invoke(app, words, catch_exceptions=False).stdout
    return folder


@pytest.mark.parametrize("tde", [False, True])
def test_relations(trained, tde):
    head, (seen, truth) = load_extractor("relations", trained / "relations", Settings().encoder), pair(99)
    head.config = replace(head.config, tde=tde)
    head.refine(seen)
    assert [[replace(link, score=1) for link in s.relations] for s in seen.scenes] == [
        s.relations for s in truth.scenes
    ]


def test_proposals(trained):
    seen, truth = pair(99)
    load_extractor("proposals", trained / "proposals", Settings().encoder).refine(seen)
    assert span_iou(*((graph.actions[0].start, graph.actions[0].end) for graph in (seen, truth))) > 0.8


def test_ingest_uses_them_and_records_it(trained, tmp_path, bikes):
    with Library(tmp_path, relations=trained / "relations", proposals=trained / "proposals") as library:
        [video] = library.ingest(bikes).read
        assert '"proposals"' in video.settings
        assert library.graph("bikes").actions


def test_the_wrong_checkpoint_or_no_labels_is_named(trained, library):
    with pytest.raises(ModelError, match="another kind"):
        load_extractor("relations", trained / "proposals", Settings().encoder)
    with pytest.raises(ModelError, match="not from clip"):
        load_extractor("proposals", trained / "proposals", "clip")
    with pytest.raises(InputError, match="no video has both"):
        labelled_pairs(library, ())
