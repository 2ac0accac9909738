"""Shots, each with a short caption."""

import textwrap
from bisect import bisect_left

import numpy as np

from vqa.encoders.loading import absolute
from vqa.encoders.vectors import Vectors, unit, unpack
from vqa.graph import EventGraph, Scene, Shot
from vqa.graph.screens import SURFACES, Screen, blocks, screens
from vqa.ingest.shots.captions import Contents, caption
from vqa.ingest.shots.cuts import CutFinder
from vqa.ingest.shots.parts import shots_of
from vqa.ingest.stage import Stage
from vqa.ingest.witness import Witness
from vqa.perception.passages import TITLED

_FEWEST_LOOKS, _SECONDS_PER_LOOK = 8, 10
_SAME_VIEW = 0.95  # the cosine similarity from which two takes share a caption
_MOSTLY = 0.7  # of a shot


class ShotStage(Stage[CutFinder]):
    name = "shots"
    needs = ("objects", "places", "screen_text")
    signals = ("shots",)
    follows_motion = True

    def settings(self) -> dict[str, object]:
        return {"vlm": absolute(self.resources.settings.vlm)}

    def observer(self) -> CutFinder:
        return CutFinder()

    def write(self, graph: EventGraph, seen: CutFinder) -> None:
        cuts = seen.finish(graph.video.duration)
        graph.signals["shots"] = [*shots_of(graph, cuts, seen.jumps, screens(blocks(graph)))]

    def review(self, graph: EventGraph, witness: Witness) -> None:
        """The longest shots that differ are looked at. The others get the graph's own words."""
        entities, times = {entity.id: entity for entity in graph.entities}, [scene.t for scene in graph.scenes]
        titled, scorer = screens(blocks(graph)), self.resources.scorer
        looks: dict[float, tuple[Shot, Contents, list[Scene]]] = {}
        views, copies = list[tuple[Shot, Vectors]](), list[tuple[Shot, Shot]]()
        for shot in sorted(graph.shots, key=lambda shot: shot.start - shot.end):
            scenes = graph.scenes[bisect_left(times, shot.start) : bisect_left(times, shot.end)]
            shown, contents = [scene for scene in scenes if scene.embedding], Contents.of(scenes, entities)
            shot.caption = contents.caption()
            if not contents.most_at_once and set(contents.things) <= SURFACES and (title := _slide_title(shot, titled)):
                shot.caption = TITLED + title
            elif scenes and not shown:
                shot.caption = "A blank picture"
            elif shown and not contents.people and (twin := _twin(_mean(shown), views)):
                copies.append((shot, twin))
            elif len(looks) < _FEWEST_LOOKS + graph.video.duration / _SECONDS_PER_LOOK:
                looks[_typical(shot, shown)] = shot, contents, shown
                views += [(shot, _mean(shown))] if shown and not contents.most_at_once else []
        for frame, ask in witness.interviews(looks):
            shot, contents, shown = looks[frame.t]
            picture = scorer.encoder.images([frame.image])[0]
            whole = unit(picture + _mean(shown)) if shown else picture
            shot.caption = caption(ask, whole, contents, scorer) or shot.caption
        for shot, twin in copies:
            shot.caption = twin.caption


def _mean(scenes: list[Scene]) -> Vectors:
    return unit(unpack([scene.embedding or b"" for scene in scenes]).mean(axis=0))


def _twin(picture: Vectors, views: list[tuple[Shot, Vectors]]) -> Shot | None:
    return next((other for other, vector in views if vector @ picture >= _SAME_VIEW), None)


def _typical(shot: Shot, scenes: list[Scene]) -> float:
    """The time of the scene that is most like the rest, and near the middle."""
    middle = round((shot.start + shot.end) / 2, 2)
    if not scenes:
        return middle
    away = np.abs(np.array([scene.t for scene in scenes]) - middle) / (shot.end - shot.start)
    return scenes[int((unpack([scene.embedding or b"" for scene in scenes]) @ _mean(scenes) - 0.2 * away).argmax())].t


def _slide_title(shot: Shot, titled: list[Screen]) -> str | None:
    """Where one screen is up for most of the shot, with its title in the upper or middle part of the picture."""
    for screen in titled:
        is_up = min(shot.end, screen.end) - max(shot.start, screen.start) >= _MOSTLY * (shot.end - shot.start)
        if is_up and (box := screen.title.line.box) and box[1] < 0.55 and box[2] - box[0] > 0.15:
            return textwrap.shorten(screen.title.line.text, 100, placeholder="\u2026")
    return None
