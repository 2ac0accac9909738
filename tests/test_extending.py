"""A stage with a node type of its own, and a reasoner, added from outside. The architecture page walks through them."""

import json

import numpy as np
import pytest

from tests.videos import write_video
from vqa import Answer, Evidence, Library
from vqa.graph import Signal, schema
from vqa.ingest import stages
from vqa.ingest.stage import Stage
from vqa.ingest.tracking.features import FeatureExtractor
from vqa.reasoning.registry import REASONERS

pytestmark = pytest.mark.slow


class Flash(Signal):
    brightness: float


class LightMeter:
    def __init__(self):
        self.readings = {}

    def see(self, frame):
        self.readings[frame.t] = round(float(frame.thumbnail.mean()), 1)


class FlashStage(Stage):
    name = "flashes"
    signals = ("flashes",)
    least = 0.9

    def settings(self):
        return self.least and {"least": self.least, "sample_interval": self.resources.settings.sample_interval}

    def observer(self):
        return LightMeter()

    def write(self, graph, seen):
        bright = {t: level for t, level in seen.readings.items() if level >= self.least}
        graph.signals["flashes"] = [Flash(level, start=t - 0.5, end=t + 0.5) for t, level in bright.items()]


class FlashCounter:
    name = "flashes"

    def answer(self, question, context, *, explain, among_many):
        flashes = context.facts.graph.signals.get("flashes", [])
        frames = context.frames((flash.start + flash.end) / 2 for flash in flashes)
        evidence = [Evidence(frame.t, frame.t, f"brightness {frame.thumbnail.mean():.1f}") for frame in frames]
        return Answer(f"{len(flashes)} flashes", 1.0, self.name, evidence, value=len(flashes))


@pytest.fixture
def extend(monkeypatch):
    def add():
        schema.NODE_TYPES.append(schema.signal(Flash, "flashes", "HAS_FLASH", schema.Field("brightness", "DOUBLE")))
        stages.STAGES.append(FlashStage)
        monkeypatch.setitem(REASONERS, "flashes", lambda resources, options: FlashCounter())

    before = list(schema.NODE_TYPES), list(stages.STAGES)
    yield add
    schema.NODE_TYPES[:], stages.STAGES[:] = before


def test_a_new_stage_runs_alone_and_its_nodes_reach_every_part(tmp_path, address, extend, monkeypatch):
    levels = (0, 255, 0, 128, 255, 0)
    clip = write_video(tmp_path / "storm.mp4", [np.full((48, 64, 3), n, np.uint8) for n in levels for _ in range(10)])
    with Library(tmp_path / "library", neo4j=address) as library:
        library.ingest(clip)
        before = library.graph("storm", vectors=True)
    extend()
    monkeypatch.setattr(FeatureExtractor, "see", lambda *_: pytest.fail("the detector ran again"))
    with Library(tmp_path / "library", neo4j=address) as library:
        assert library.graph("storm", vectors=True) == before
        assert [len(library.ingest(clip).read) for _ in range(2)] == [1, 0]
        graph = library.graph("storm", vectors=True)
        assert graph.scenes == before.scenes
        assert graph.signals["flashes"] == [Flash(1.0, start=1, end=2), Flash(1.0, start=4, end=5)]
        query = "MATCH (:Video)-[:HAS_FLASH]->(f:Flash) RETURN f.t_start AS t ORDER BY t"
        assert library.cypher(query).rows == [[1], [4]]
        assert graph.to_dgl().nodes["Flash"].data["brightness"].tolist() == [1, 1]

        answer = library.ask("storm", "How many flashes?", start=3, model="flashes")
        assert (answer.value, answer.evidence) == (1, [Evidence(4.5, 4.5, "brightness 1.0")])
        (tmp_path / "copy.json").write_text(library.export("storm"))
        assert json.loads(library.export("storm"))["flashes"][0] == {"brightness": 1, "start": 1, "end": 2}
        library.import_graph(tmp_path / "copy.json")
        assert library.graph("storm", "labels").signals == graph.signals
        library.remove("storm", "labels")
        total = library.ask_all("How many times did it flash?", model="flashes")
        assert (total.answer, total.value, total.model) == ("2", 2, "flashes")

    for least, expected in ((0.4, [[1], [3], [4]]), (None, [])):  # changed, then switched off
        monkeypatch.setattr(FlashStage, "least", least)
        with Library(tmp_path / "library", neo4j=address) as library:
            library.ingest(clip)
            assert library.cypher(query).rows == expected
