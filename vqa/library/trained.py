"""Keeps the trained models that questions have used. Importing this imports torch."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from vqa.encoders.device import choose_device
from vqa.errors import ModelError, UsageError
from vqa.graph import EventGraph
from vqa.library.reasoners import Reasoner
from vqa.reasoning.answer import Answer, Question
from vqa.reasoning.facts import Facts
from vqa.reasoning.neural import checkpoint
from vqa.reasoning.neural.config import model_name
from vqa.reasoning.neural.model import Model
from vqa.reasoning.neural.outline import Outline
from vqa.reasoning.neural.reasoner import reason

WithVectors = Callable[[], EventGraph]


class TrainedModels:
    def __init__(self, device: str) -> None:
        # The file's time is part of the key, so a checkpoint that is trained again is loaded again.
        self._load = lru_cache(maxsize=4)(lambda path, _, gnn: checkpoint.load(path, choose_device(device), gnn))
        self._outline = lru_cache(maxsize=64)(_outline)

    def model(self, reasoner: Reasoner) -> Model:
        path = Path(reasoner.checkpoint or checkpoint.shipped(reasoner.model))
        if not path.is_file():
            raise ModelError(f"{path}: no such checkpoint")
        model: Model = self._load(path.absolute(), path.stat().st_mtime_ns, reasoner.gnn)
        wanted = "ghr" if reasoner.gnn == "dgl" else reasoner.model
        if wanted not in ("auto", name := model_name(model.config)):
            raise UsageError(f"{path} is a checkpoint of {name}, not of {wanted}")
        return model

    def ask(
        self, reasoner: Reasoner, facts: Facts, with_vectors: WithVectors | None, question: Question, explain: bool
    ) -> Answer:
        model = self.model(reasoner)
        outline = self._outline(facts, with_vectors if model.config.visual_encoder else None)
        return reason(model, outline, question.question, question.choices, explain=explain)


def _outline(facts: Facts, with_vectors: WithVectors | None) -> Outline:
    return Outline(Facts(with_vectors(), facts.start) if with_vectors else facts)
