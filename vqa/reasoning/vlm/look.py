"""One question's use of the VLM, with a record of all that it was shown and asked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from vqa.graph import ScreenText
from vqa.graph.timeline import clock
from vqa.perception.frames import Frame
from vqa.perception.vlm.base import Pictures, Prompt, Reply, View, Vlm
from vqa.perception.vlm.hiding import boxes_at, commanding
from vqa.perception.vlm.views import load
from vqa.reasoning.answer import Evidence, Sighting, Step
from vqa.reasoning.base import Context


class Look:
    def __init__(self, vlm: Callable[[], Vlm], context: Context) -> None:
        self._vlm, self._context = vlm, context
        self.steps: list[Step] = []
        self.shown: list[View] = []

    def ask(self, views: Sequence[View], *prompts: Prompt) -> list[Reply]:
        """May raise `NoFrames`."""
        if not prompts:
            return []
        lines = _commanding(self._context)
        covered = {replace(view, hidden=boxes_at(lines, view.t)) for view in views}
        in_order = tuple(sorted(covered, key=lambda view: (view.t, view.box or ())))
        loader = partial(load, partial(_decoded, self._context))
        pictures = Pictures(self._context.video.id, in_order, loader, self._context.media)
        replies = self._vlm().ask(pictures, prompts)
        self.shown += [view for view in views if view not in self.shown]
        shown = ", ".join(clock(view.t) + (f" cropped to {list(view.box)}" if view.box else "") for view in in_order)
        said = [f"{p.text!r} -> {r.text!r} ({r.probability:.2f})" for p, r in zip(prompts, replies, strict=True)]
        self.steps.append(Step(f"look at {shown}", said))
        return replies

    def is_greyscale(self, views: Sequence[View]) -> bool:
        frames = _decoded(self._context, tuple(sorted({view.t for view in views})))
        return all(frame.is_greyscale for frame in frames) and not all(frame.is_blank for frame in frames)

    def evidence(self, views: Sequence[View], entities: set[str | None]) -> list[Evidence]:
        """The views, with the boxes that the graph has there for what the question names."""
        facts, found = self._context.facts, []
        for view in views:
            shown = scene.objects if (scene := facts.scene_at(view.t)) else []
            boxes = [
                Sighting(view.t, facts.things[item.entity].name, item.box, item.entity)
                for item in shown
                if item.box and item.entity in entities
            ]
            boxes += [Sighting(view.t, "looked at", view.box, "")] if view.box else []
            found.append(
                Evidence(view.t, view.t, "close-up looked at" if view.box else "frame looked at", tuple(boxes))
            )
        return found


@lru_cache(maxsize=4)
def _commanding(context: Context) -> list[ScreenText]:
    return commanding(context.facts.graph)


@lru_cache(maxsize=4)
def _decoded(context: Context, times: tuple[float, ...]) -> list[Frame]:
    return context.frames(times)
