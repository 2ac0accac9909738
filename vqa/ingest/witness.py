"""Has the vision-language model look at a claim before it is stored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from uuid import uuid4

import numpy as np
from PIL import Image

from vqa.encoders.vectors import Vectors
from vqa.graph import EventGraph
from vqa.ingest.decode import VideoFile
from vqa.perception.boxes import crop
from vqa.perception.frames import Frame
from vqa.perception.scorer import Cue, likelihood, log_odds
from vqa.perception.vlm.base import Pictures, Prompt, Reply, View, Vlm
from vqa.perception.vlm.hiding import boxes_at, commanding, hidden

_FEWEST_LOOKS, _SECONDS_PER_LOOK = 2, 8  # for each stage; a look costs up to a second on two cores
_UNCHECKED = -0.4  # log odds


@dataclass(frozen=True)
class Query:
    prompt: Prompt
    view: View
    framing: Callable[[Image.Image, Vectors], Image.Image] = crop  # from a frame and the view's box to what is shown


class Witness:
    def __init__(self, file: VideoFile, vlm: Callable[[], Vlm] | None, graph: EventGraph) -> None:
        self._file, self._vlm, self._graph = file, vlm, graph
        self._name = uuid4().hex  # a model keeps what it has seen by the video's name

    def ask(self, queries: Sequence[Query]) -> list[Reply | None]:
        """They come in order of need. Only so many views are looked at, and none without a model."""
        numbers, most = dict[View, list[int]](), _FEWEST_LOOKS + self._file.duration // _SECONDS_PER_LOOK
        for number, query in enumerate(queries):
            if query.view in numbers or len(numbers) < most:
                numbers.setdefault(query.view, []).append(number)
        by_time, replies = defaultdict[float, list[View]](list), dict[int, Reply]()
        for view in numbers:
            by_time[view.t].append(view)
        for frame in self._frames(by_time):
            for view in by_time[frame.t]:
                own = [queries[number] for number in numbers[view]]
                replies.update(zip(numbers[view], self._look(frame.image, view, own), strict=True))
        return [replies.get(number) for number in range(len(queries))]

    def interviews(self, times: Iterable[float]) -> Iterator[tuple[Frame, Callable[[Sequence[Prompt]], list[Reply]]]]:
        """The frames at those times, each with a way to ask about it more than once. None without a model."""
        for frame in self._frames(times):
            yield frame, partial(self._show, frame.image, View(frame.t))

    def _frames(self, times: Iterable[float]) -> Iterator[Frame]:
        lines = commanding(self._graph)
        for frame in self._file.at(times) if self._vlm else ():
            yield Frame(frame.t, hidden(frame.image, boxes_at(lines, frame.t)))

    def _look(self, image: Image.Image, view: View, queries: list[Query]) -> list[Reply]:
        shown = queries[0].framing(image, np.array(view.box, np.float32)) if view.box else image
        return self._show(shown, view, [query.prompt for query in queries])

    def _show(self, image: Image.Image, view: View, prompts: Sequence[Prompt]) -> list[Reply]:
        assert self._vlm
        return self._vlm().ask(Pictures(self._name, (view,), lambda _: [image]), prompts)


def weighed(score: float, reply: Reply | None, cue: Cue, option: int = 0) -> float:
    """A claim's chance after a reply. `cue` turns the log odds of the `option` that backs it into evidence."""
    return round(likelihood(log_odds(score), cue(log_odds(reply.shares[option])) if reply else _UNCHECKED), 3)
