"""Fits the relation head or the action proposals, on videos that the library has both from pixels and from labels."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import msgspec
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from vqa.encoders.vectors import unpack
from vqa.errors import InputError
from vqa.graph import EventGraph
from vqa.graph.timeline import scene_spans
from vqa.ingest.learned import bmn, motifs
from vqa.language.labels import alternatives
from vqa.language.lexicon import kinds, noun
from vqa.library import Library
from vqa.training.corpus import Progress
from vqa.training.loop import Recipe, Worker, fit

Pair = tuple[EventGraph, EventGraph]  # from pixels, and from labels
Lesson = tuple[Any, Any]  # a model's input, and what its loss needs

_NEAR = 1.0  # seconds between a boundary or a labelled frame, and the scene that stands for it


def labelled_pairs(library: Library, excluded: Collection[str]) -> list[Pair]:
    labelled = {video.name: video.id for video in library.videos("labels") if video.name not in excluded}
    seen = [video for video in library.videos("pixels") if video.name in labelled and video.encoder]
    if len(encoders := sorted({str(video.encoder) for video in seen})) > 1:
        raise InputError(f"the videos were read with different encoders ({', '.join(encoders)}); ingest them again")
    pixels = list(library.graphs([video.id for video in seen], vectors=True))
    both = zip(pixels, library.graphs([labelled[video.name] for video in seen]), strict=True)
    if not (pairs := [pair for pair in both if any(scene.embedding for scene in pair[0].scenes)]):
        raise InputError("no video has both a graph from `vqa ingest` and one of the same name from `vqa import`")
    return pairs


def train_extractor(pairs: list[Pair], config: Any, recipe: Recipe, out: Path, me: Worker, progress: Progress) -> None:
    torch.manual_seed(recipe.seed)
    graph = pairs[0][0]
    width = unpack([scene.embedding for scene in graph.scenes if scene.embedding]).shape[1]
    config = msgspec.structs.replace(config, visual_encoder=graph.video.encoder, visual_width=width)
    model, lessons, loss = (_proposals if isinstance(config, bmn.BmnConfig) else _relations)(pairs, config)

    def loss_at(together: nn.Module, step: int) -> Tensor:
        inputs, truths = zip(*(lessons[n] for n in torch.randint(len(lessons), (recipe.batch,))), strict=True)
        return torch.stack(list(map(loss, together(list(inputs)), truths, strict=True))).mean()

    fit(model.to(me.device), loss_at, recipe, me, out, [graph.video.id for graph, _ in pairs], progress)


def _relations(
    pairs: list[Pair], config: motifs.MotifsConfig
) -> tuple[motifs.Motifs, list[Lesson], Callable[..., Tensor]]:
    names = {name for _, truth in pairs for entity in truth.entities for name in _names(entity.label)}
    labels = {entity.label for graph, _ in pairs for entity in graph.entities if kinds(entity.label) & names}
    predicates = {link.predicate for _, truth in pairs for scene in truth.scenes for link in scene.relations}
    config = msgspec.structs.replace(config, labels=tuple(sorted(labels)), predicates=tuple(sorted(predicates)))
    lessons = [lesson for pair in pairs for lesson in _scene_lessons(*pair, config)]
    if not any(truth.any() for _, truth in lessons):
        raise InputError("the labels give no relation between two things that ingest found")
    model = motifs.Motifs(config)
    model.average.copy_(torch.cat([lineup.features for lineup, _ in lessons]).mean(dim=0))
    return model, lessons, lambda logits, truth: cross_entropy(logits.float(), truth.to(logits.device), reduction="sum")


def _names(label: str) -> set[str]:
    return set(map(noun, alternatives(label) or (label,)))


def _scene_lessons(graph: EventGraph, truth: EventGraph, config: motifs.MotifsConfig) -> Iterator[Lesson]:
    """Each labelled frame with relations teaches the nearest scene. Objects are matched by label."""
    lineups, named = motifs.lineups(graph, config), {entity.id: _names(entity.label) for entity in truth.entities}
    for frame in (scene for scene in truth.scenes if scene.relations):
        gap, index = min((abs(scene.t - frame.t), index) for index, scene in enumerate(graph.scenes))
        if gap <= _NEAR and (lineup := lineups[index]):
            own = [kinds(config.labels[label]) for label in lineup.labels]
            right = torch.zeros(len(own), len(own), len(config.predicates))
            for link in frame.relations:
                subjects, targets = (
                    torch.tensor([bool(k & named[e]) for k in own]) for e in (link.subject, link.target)
                )
                right[..., config.predicates.index(link.predicate)][subjects[:, None] & targets] = 1
            yield lineup, right


def _proposals(pairs: list[Pair], config: bmn.BmnConfig) -> tuple[bmn.Bmn, list[Lesson], Callable[..., Tensor]]:
    lessons = []
    for graph, truth in (pair for pair in pairs if pair[1].actions):
        actions, (spans, valid) = torch.tensor([(a.start, a.end) for a in truth.actions]), bmn.grid(graph, config)
        is_boundary = (torch.tensor(scene_spans(graph))[:, None] - actions).abs().amin(dim=1).T <= _NEAR
        lessons.append((bmn.features(graph, config), (is_boundary, bmn.overlaps(spans, actions), valid)))
    if not lessons:
        raise InputError("the labels give no actions")
    return bmn.Bmn(config), lessons, _proposal_loss


def _proposal_loss(predicted: tuple[Tensor, Tensor], truth: tuple[Tensor, Tensor, Tensor]) -> Tensor:
    boundaries, (classified, regressed) = (logits.float() for logits in predicted)
    is_boundary, overlap, valid = (tensor.to(boundaries.device) for tensor in truth)
    regression = (regressed.sigmoid() - overlap)[valid].square().mean()
    return _balanced(boundaries, is_boundary) + 10 * regression + _balanced(classified[valid], overlap[valid] > 0.9)


def _balanced(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy in which the true and the false weigh the same in all."""
    losses = cross_entropy(logits, truth.float(), reduction="none")
    return sum((losses * part).sum() / part.sum().clamp(min=1) for part in (truth, ~truth)) / 2
