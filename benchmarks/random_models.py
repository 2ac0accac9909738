"""Randomly initialised stand-ins for every pretrained model, for a machine that can't download."""

import os
import string
from pathlib import Path

import spacy
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from vqa.encoders.english import english_folder
from vqa.settings import Settings


def random_models(folder: Path) -> tuple[Settings, dict[str, str]]:
    """The settings for ingest, and the changes to a reasoner's preset, that use them."""
    torch.manual_seed(0)
    os.environ["VQA_CACHE"] = str(folder / "cache")
    spacy.blank("en").to_disk(english_folder())
    encoder, detector, quick, text = (folder / name for name in ("encoder", "detector", "quick", "text"))
    unused = {"text_config": {"num_hidden_layers": 1}}
    transformers.SiglipModel(transformers.SiglipConfig(**unused)).save_pretrained(encoder)
    transformers.SiglipImageProcessor().save_pretrained(encoder)
    transformers.OwlViTForObjectDetection(transformers.OwlViTConfig(**unused)).save_pretrained(detector)
    transformers.OwlViTImageProcessor().save_pretrained(detector)
    transformers.DetrForObjectDetection(transformers.DetrConfig()).save_pretrained(quick)
    transformers.DetrImageProcessor().save_pretrained(quick)
    pieces = ["[PAD]", "[UNK]", *string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    sizes = {"vocab_size": len(pieces), "hidden_size": 384, "num_hidden_layers": 6, "intermediate_size": 1536}
    (bert := transformers.BertModel(transformers.BertConfig(**sizes))).save_pretrained(text)
    tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.save(str(text / "tokenizer.json"))
    (text / "onnx").mkdir()
    names = {"input_names": ["input_ids"], "dynamic_axes": {"input_ids": {0: "phrases", 1: "pieces"}}}
    example = (torch.zeros(1, 2, dtype=torch.int64),)
    torch.onnx.export(bert.embeddings.word_embeddings, example, text / "onnx" / "model.onnx", dynamo=False, **names)
    settings = Settings(encoder=str(encoder), detector=str(detector), quick_detector=str(quick))
    return settings, {"text_encoder": str(text), "label_encoder": str(text)}
