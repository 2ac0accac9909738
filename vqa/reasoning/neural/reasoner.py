"""HSTT or GHR-VQA as a reasoner. Importing this imports torch."""

from functools import lru_cache
from pathlib import Path

from vqa.encoders.device import choose_device
from vqa.errors import ModelError, UsageError
from vqa.language.words import asks_ahead
from vqa.reasoning.answer import Answer, Question
from vqa.reasoning.base import Context, Options, Resources
from vqa.reasoning.facts import Facts
from vqa.reasoning.neural import checkpoint
from vqa.reasoning.neural.config import model_name
from vqa.reasoning.neural.inference import reason
from vqa.reasoning.neural.model import Model
from vqa.reasoning.neural.outline import Outline


class NeuralReasoner:
    def __init__(self, resources: Resources, options: Options) -> None:
        self._path = Path(options.checkpoint or checkpoint.shipped(options.model))
        self._device, self._options = choose_device(resources.settings.device), options
        self._loaded = lru_cache(maxsize=1)(self._load)
        self._outline = lru_cache(maxsize=64)(_outline)
        self.name = model_name(self._model().config)

    def answer(self, question: Question, context: Context, *, explain: bool, among_many: bool) -> Answer:
        model = self._model()
        context = context.past() if asks_ahead(question.question) else context
        outline = self._outline(context, sees=bool(model.config.visual_encoder and context.video.encoder))
        return reason(model, outline, question.question, question.choices, explain=explain)

    def _model(self) -> Model:
        if not self._path.is_file():
            raise ModelError(f"{self._path}: no such checkpoint")
        return self._loaded(self._path.absolute(), self._path.stat().st_mtime_ns)  # it may have been trained again

    def _load(self, path: Path, _version: int) -> Model:
        model = checkpoint.load(path, self._device, self._options.gnn)
        wanted = "ghr" if self._options.gnn == "dgl" else self._options.model
        if wanted not in ("auto", name := model_name(model.config)):
            raise UsageError(f"{self._path} is a checkpoint of {name}, not of {wanted}")
        return model


def _outline(context: Context, *, sees: bool) -> Outline:
    return Outline(Facts(context.with_vectors, context.facts.start) if sees else context.facts)
