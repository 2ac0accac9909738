"""How much of what graphs from pixels state is true, by the human labels of Charades and Action Genome."""

import pickle
from collections import Counter
from pathlib import Path
from statistics import fmean

from vqa import EventGraph, Library
from vqa.datasets.action_genome import ActionGenome
from vqa.datasets.charades import read_charades
from vqa.datasets.reading import ImportReport
from vqa.graph.timeline import span_iou
from vqa.language.lexicon import kinds, noun
from vqa.reasoning.facts import Fact, Facts

_LEAST_IOU = 0.3
_NO_CLAIM = {"interact"}  # "not looking at", "unsure" and the like

Classes = set[tuple[frozenset[str], frozenset[str]]]  # of action: their senses and things
Claim = tuple[str, str, str]  # verb, preposition, thing


def labelled_graphs(data: Path, work: Path) -> tuple[dict[str, EventGraph], Classes]:
    """The graphs of the videos that are there, and every class of action."""
    if not (kept := work / "labels.pickle").exists():
        charades = data / "charades"
        genome = ActionGenome(data / "action_genome" / "object_bbox_and_relationship.pkl.gz", charades / "fps.json")
        names, graphs, classes = {path.stem for path in (charades / "videos").iterdir()}, {}, set()
        for graph in read_charades(charades, genome, ImportReport()):
            classes |= {(fact.senses, _things(fact)) for fact in Facts(graph).actions}
            graphs |= {graph.video.name: graph} if graph.video.name in names else {}
        kept.write_bytes(pickle.dumps((graphs, classes)))
    return pickle.loads(kept.read_bytes())


def _things(fact: Fact) -> frozenset[str]:
    return frozenset(noun(name) for role in fact.roles if role.filler for name in role.filler.names)


def _is_of_class(ours: Fact, senses: frozenset[str], things: frozenset[str]) -> bool:
    own = {kind for name in _things(ours) for kind in kinds(name)}
    return bool(ours.senses & senses) and (bool(own & things) or not (things or own))


def action_counts(ours: Facts, truth: Facts, classes: Classes) -> Counter[str]:
    """Only actions of a class that Charades has can be judged. A labelled action confirms at most one of ours."""
    counts, unmatched = Counter(true=len(truth.actions)), list(truth.actions)
    for fact in sorted(ours.actions, key=lambda fact: -fact.score):
        if any(_is_of_class(fact, *known) for known in classes):
            fitting = (real for real in unmatched if _is_of_class(fact, real.senses, _things(real)))
            match = next(
                (real for real in fitting if span_iou((fact.start, fact.end), (real.start, real.end)) >= _LEAST_IOU),
                None,
            )
            unmatched = [real for real in unmatched if real is not match]
            counts.update(stated=1, right=int(match is not None))
    return counts


def _claims(facts: Facts, t: float, objects: dict[str, set[str]]) -> set[Claim]:
    """What holds between a person and `objects` at `t`. Spatial relations are read from the person's side."""
    return {
        (min(fact.senses), fact.roles[0].preposition * (fact.senses == {"be"}), label)
        for fact in facts.relations
        if fact.start <= t <= fact.end
        and fact.senses != _NO_CLAIM
        and fact.agent
        and "person" in kinds(fact.agent.name)
        for label, names in objects.items()
        if any(names & kinds(name) for name in _things(fact))
    }


def relation_counts(ours: Facts, truth: Facts) -> Counter[str]:
    counts: Counter[str] = Counter()
    for scene in truth.graph.scenes if truth.relations else ():
        objects = {
            item.entity: set(map(noun, item.entity.split("/"))) for item in scene.objects if item.entity != "person"
        }
        stated, true = (_claims(facts, scene.t, objects) for facts in (ours, truth))
        counts.update(stated=len(stated), true=len(true), right=len(stated & true))
        counts.update(
            f"{part} {claim[:2]}" for part, claims in (("true", true), ("right", stated & true)) for claim in claims
        )
    return counts


def graph_counts(graph: EventGraph, truth: EventGraph, classes: Classes) -> dict[str, Counter[str]]:
    both = Facts(graph), Facts(truth)
    return {"relations": relation_counts(*both), "actions": action_counts(*both, classes)}


def describe(counts: Counter[str]) -> str:
    precision, recall = (100 * counts["right"] / max(1, counts[total]) for total in ("stated", "true"))
    recalls = [counts[f"right{key[4:]}"] / total for key, total in counts.items() if key.startswith("true ")]
    mean = f", mean recall {100 * fmean(recalls):.1f}" if recalls else ""
    return f"precision {precision:.1f}, recall {recall:.1f}{mean} ({counts['stated']} stated, {counts['true']} true)"


def print_graph_scores(library: Library, data: Path, work: Path) -> None:
    labelled, classes = labelled_graphs(data, work)
    found = [graph_counts(library.graph(name), truth, classes) for name, truth in labelled.items()]
    for level in ("relations", "actions"):
        print(f"{level}: {describe(sum((counts[level] for counts in found), Counter[str]()))}")
