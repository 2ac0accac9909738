"""The parts of the pretrained models that run often, each as a module from arrays to arrays."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from vqa.encoders.loading import load_pretrained, load_tokenizer, model_file
from vqa.encoders.vectors import Vectors
from vqa.errors import ModelError

_BYTES_PER_PICTURE = 2**26  # of a GPU's memory, with room to spare for a base-sized model
_LARGEST_BATCH = 256


class _Normalised(nn.Module):
    """(B, H, W, 3) bytes to the (B, 3, H, W) floats that a model was trained on."""

    def __init__(self, name: str) -> None:
        super().__init__()
        settings = load_pretrained(name, transformers.AutoImageProcessor)
        self.register_buffer("mean", 255 * torch.tensor(settings.image_mean)[:, None, None])
        self.register_buffer("spread", 255 * torch.tensor(settings.image_std)[:, None, None])

    def forward(self, pictures: Tensor) -> Tensor:
        return (pictures.permute(0, 3, 1, 2).to(self.mean.dtype) - self.mean) / self.spread


def _image_text_model(name: str) -> Any:
    model = load_pretrained(name, transformers.AutoModel)
    if not hasattr(model, "get_image_features") or not hasattr(model.config.vision_config, "image_size"):
        raise ModelError(f"{name!r} isn't an image-text model of one picture size, such as SigLIP or CLIP")
    return model


class Pictures(nn.Module):
    """(B, side, side, 3) bytes to (B, D) embeddings."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model, self.normalise = _image_text_model(name), _Normalised(name)
        del self.model.text_model

    def example(self) -> dict[str, tuple[Tensor, tuple[int, ...]]]:
        """Each input, with those of its axes that may change in size."""
        side = self.model.config.vision_config.image_size
        return {"pictures": (torch.zeros(1, side, side, 3, dtype=torch.uint8), ())}

    def forward(self, pictures: Tensor) -> tuple[Tensor]:
        return (self.model.get_image_features(pixel_values=self.normalise(pictures)).pooler_output,)


class _Given(nn.Module):
    def forward(self, _: Tensor) -> Tensor:
        return self.vectors


class Phrases(nn.Module):
    """(B, L) token ids and their (B, L, E) vectors to (B, D) embeddings.

    The table of token vectors is most of the model, and a phrase needs a few rows. So it stays outside.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = _image_text_model(name)
        del self.model.vision_model
        self.model.text_model.embeddings.token_embedding = _Given()

    def example(self) -> dict[str, tuple[Tensor, tuple[int, ...]]]:
        config = self.model.config.text_config
        ids = torch.zeros(1, config.max_position_embeddings, dtype=torch.int64)
        return {"ids": (ids, ()), "vectors": (torch.zeros(*ids.shape, config.hidden_size), ())}

    def forward(self, ids: Tensor, vectors: Tensor) -> tuple[Tensor]:
        self.model.text_model.embeddings.token_embedding.vectors = vectors
        return (self.model.get_text_features(input_ids=ids).pooler_output,)


def write_tokens(name: str, folder: Path) -> None:
    """What `Phrases` needs to be fed: the tokenizer, set to pad as the model was trained, and the token vectors."""
    model, tokenizer = _image_text_model(name), load_tokenizer(name)
    length = model.config.text_config.max_position_embeddings
    # For the first SigLIP, transformers has only a slow tokenizer.
    fast = getattr(tokenizer, "backend_tokenizer", None) or Tokenizer.from_file(model_file(name, "tokenizer.json"))
    fast.enable_padding(length=length, pad_id=tokenizer.pad_token_id)
    fast.enable_truncation(length)
    (folder / "tokenizer.json").write_text(json.dumps(json.loads(fast.to_str())))
    np.save(folder / "vectors.npy", model.text_model.embeddings.token_embedding.weight.detach().half().numpy())


class Boxes(nn.Module):
    """OWL-ViT or OWLv2: (B, H, W, 3) bytes and (labels, Q) queries to (B, N, 4) corners and (B, N, labels) scores."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = load_pretrained(name, transformers.AutoModelForZeroShotObjectDetection)
        self.normalise = _Normalised(name)

    def example(self) -> dict[str, tuple[Tensor, tuple[int, ...]]]:
        patch, width = self.model.config.vision_config.patch_size, self.model.config.text_config.hidden_size
        pictures = torch.zeros(1, 5 * patch, 7 * patch, 3, dtype=torch.uint8)
        return {"pictures": (pictures, (1, 2)), "queries": (torch.ones(3, width), (0,))}

    def forward(self, pictures: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
        grid = self.model.image_embedder(self.normalise(pictures), interpolate_pos_encoding=True)[0]
        features = grid.flatten(1, 2)
        logits = self.model.class_predictor(features, queries[None].to(grid.dtype))[0]
        boxes = self.model.box_predictor(features, grid, interpolate_pos_encoding=True)
        return _corners(boxes), logits.float().sigmoid()


class Classes(nn.Module):
    """DETR: (B, H, W, 3) bytes to (B, N, 4) corners and (B, N, classes) probabilities."""

    has_backbone = True

    def __init__(self, name: str) -> None:
        super().__init__()
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()  # it would report the batch norms' unused counters
        try:
            self.model = load_pretrained(name, transformers.AutoModelForObjectDetection)
        finally:
            transformers.logging.set_verbosity(verbosity)
        self.normalise = _Normalised(name)

    def example(self) -> dict[str, tuple[Tensor, tuple[int, ...]]]:
        return {"pictures": (torch.zeros(1, 160, 224, 3, dtype=torch.uint8), (1, 2))}

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        found = self.model(pixel_values=self.normalise(pictures))
        return _corners(found.pred_boxes), found.logits.float().softmax(dim=-1)[..., :-1]


class Spans(nn.Module):
    """(B, L) token types and ids to the (B, L) logits that an answer starts, and that it ends, at each token."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = load_pretrained(name, transformers.AutoModelForQuestionAnswering)

    def example(self) -> dict[str, tuple[Tensor, tuple[int, ...]]]:
        ids = torch.full((1, 9), 5)
        return {"types": (torch.zeros_like(ids), (1,)), "ids": (ids, (1,))}

    def forward(self, types: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
        has_types = getattr(self.model.config, "type_vocab_size", 0) > 1
        found = self.model(input_ids=ids, **({"token_type_ids": types} if has_types else {}))
        return found.start_logits, found.end_logits


def _corners(boxes: Tensor) -> Tensor:
    centre, half = boxes[..., :2].float(), boxes[..., 2:].float() / 2
    return torch.cat([centre - half, centre + half], dim=-1).clamp(0, 1)


def owl_queries(name: str) -> Callable[[list[str]], Vectors]:
    model = load_pretrained(name, transformers.AutoModelForZeroShotObjectDetection)
    tokenizer, length = (
        load_tokenizer(name),
        model.config.text_config.max_position_embeddings,
    )

    @torch.inference_mode()
    def encode(phrases: list[str]) -> Vectors:
        tokens = tokenizer(phrases, padding=True, truncation=True, max_length=length, return_tensors="pt")
        return np.asarray(getattr(model, model.config.model_type).get_text_features(**tokens).pooler_output.float())

    return encode


class OnDevice:
    """Runs a tower in torch. On a GPU that is in half precision, with batches sized to the free memory."""

    def __init__(self, tower: nn.Module, device: str) -> None:
        self._device = device
        self._tower = tower.eval().to(device, torch.float32 if device == "cpu" else torch.float16)
        free = torch.cuda.mem_get_info(device)[0] if device.startswith("cuda") else 8 * _BYTES_PER_PICTURE
        self.batch = max(1, min(_LARGEST_BATCH, free // _BYTES_PER_PICTURE))

    @torch.inference_mode()
    def __call__(self, *inputs: Any) -> Sequence[Vectors]:
        outputs = self._tower(*(torch.tensor(array, device=self._device) for array in inputs))
        return [output.float().cpu().numpy() for output in outputs]
