"""Time in a graph: the stretch that a scene stands for, and cutting to a window."""

import re
from collections import defaultdict
from itertools import pairwise
from statistics import median

from msgspec.structs import replace

from vqa.errors import UsageError
from vqa.graph.model import EventGraph
from vqa.graph.nodes import Action, Signal

Span = tuple[float, float]


def scene_spans(graph: EventGraph, start: float = 0.0) -> list[Span]:
    """Each scene reaches halfway to its neighbours, or to the video's edge, but not far into a gap in the sampling."""
    times = [scene.t for scene in graph.scenes]
    gaps = [later - earlier for earlier, later in pairwise(times)]
    reach = median(gaps) / 2 if gaps else 0.5
    margins = (times[0] - start, graph.video.duration - times[-1]) if times else (0.0, 0.0)
    first, last = (margin if margin <= 3 * reach else reach for margin in margins)
    halves = [first, *(gap / 2 if gap <= 3 * reach else reach for gap in gaps), last]
    return [
        (round(max(start, t - before), 3), round(min(graph.video.duration, t + after), 3))
        for t, (before, after) in zip(times, pairwise(halves), strict=False)
    ]


def span_iou(one: Span, other: Span) -> float:
    union = max(one[1], other[1]) - min(one[0], other[0])
    return max(0.0, min(one[1], other[1]) - max(one[0], other[0])) / union if union else 1.0


def fill_entity_times(graph: EventGraph) -> None:
    """Give each entity without times the stretch in which scenes and actions mention it."""
    seen: dict[str | None, list[float]] = defaultdict(list)
    for scene, span in zip(graph.scenes, scene_spans(graph), strict=True):
        for shown in scene.objects:
            seen[shown.entity] += span
    for action in graph.actions:
        for role in (action.agent, action.target):
            seen[role] += (action.start, action.end)
    for entity in graph.entities:
        times = seen.get(entity.id) or [0.0, graph.video.duration]
        entity.start = min(times) if entity.start is None else entity.start
        entity.end = max(*times, entity.start) if entity.end is None else entity.end


def lies_mostly_after(span: Span, t: float) -> bool:
    return span[1] - t > t - span[0]


def cut(graph: EventGraph, start: float, end: float, *, for_forecast: bool = False) -> EventGraph:
    """The graph as if only `start`..`end` had been filmed. Times keep their origin.

    An action that lies mostly after `end` got its label from what came later, so a forecast doesn't see it.
    """
    end = min(end, graph.video.duration)
    scenes = [scene for scene in graph.scenes if start <= scene.t <= end]
    actions = _clipped(
        [a for a in graph.actions if not (for_forecast and lies_mostly_after((a.start, a.end), end))], start, end
    )
    signals = {name: kept for name, nodes in graph.signals.items() if (kept := _clipped(nodes, start, end))}
    inside = _mentioned(EventGraph(video=graph.video, actions=actions, scenes=scenes))
    anywhere = _mentioned(graph)
    entities = []
    for entity in graph.entities:
        first, last = max(entity.start or 0.0, start), min(end if entity.end is None else entity.end, end)
        if entity.id in inside or (entity.id not in anywhere and first < last):
            # An entity's embedding may come from a frame outside the window.
            whole = (first, last) == (entity.start, entity.end)
            embedding = entity.embedding if whole else None
            entities.append(replace(entity, start=min(first, last), end=last, embedding=embedding))
    video = replace(graph.video, duration=end)
    return EventGraph(video=video, entities=entities, actions=actions, scenes=scenes, signals=signals)


def _clipped[Timed: (Action, Signal)](nodes: list[Timed], start: float, end: float) -> list[Timed]:
    return [
        replace(node, start=max(node.start, start), end=min(node.end, end))
        for node in nodes
        if (node.start < end and node.end > start) or start <= node.start <= node.end <= end
    ]


def _mentioned(graph: EventGraph) -> set[str | None]:
    roles = {role for action in graph.actions for role in (action.agent, action.target)}
    return roles | {shown.entity for scene in graph.scenes for shown in scene.objects}


def runs(indices: list[int]) -> list[tuple[int, int]]:
    """Ascending indices as (first, last) pairs of unbroken runs."""
    found: list[tuple[int, int]] = []
    for index in indices:
        if found and index <= found[-1][1] + 1:
            found[-1] = (found[-1][0], index)
        else:
            found.append((index, index))
    return found


def merged(spans: list[Span], gap: float = 0.0) -> list[Span]:
    """The union of `spans`, bridging pauses of up to `gap` seconds."""
    union: list[Span] = []
    for start, end in sorted(spans):
        if union and start <= union[-1][1] + gap:
            union[-1] = (union[-1][0], max(union[-1][1], end))
        else:
            union.append((start, end))
    return union


def seconds(time: float | str) -> float:
    """25, "25.5", "0:25" or "1:02:03" in seconds."""
    if not re.fullmatch(r"\d+(:[0-5]?\d){0,2}(\.\d+)?(e-?\d+)?", text := str(time).strip()):
        raise UsageError(f"{time!r} isn't a time; give seconds, or minutes and seconds such as 1:05")
    return sum(float(part) * 60.0**power for power, part in enumerate(reversed(text.split(":"))))


def clock(seconds: float) -> str:
    """25.0 as "0:25.0", 3700.0 as "1:01:40.0"."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"
