"""Any transformers image-text-to-text model, on any device. Importing this imports torch."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

import torch
import transformers
from PIL import Image

from vqa.encoders.loading import load_pretrained
from vqa.errors import ModelError, one_line
from vqa.perception.vlm.base import Pictures, Prompt, Reply, chosen, first_ids

_LONGEST_SIDE = 768  # some models spend tokens in proportion to the pixels


class TransformersVlm:
    def __init__(self, name: str, device: str) -> None:
        self._name, self._lock = name, threading.Lock()
        if (
            type(load_pretrained(name, transformers.AutoConfig))
            not in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        ):
            raise ModelError(f"{name!r} isn't an image-text-to-text model")
        self._processor = load_pretrained(name, transformers.AutoProcessor)
        if hasattr(self._processor.image_processor, "do_image_splitting"):  # else each frame becomes 17 tiles
            self._processor.image_processor.do_image_splitting = False
        has_bfloat16 = device.startswith("cuda") and torch.cuda.is_bf16_supported()
        dtype = torch.float32 if device == "cpu" else torch.bfloat16 if has_bfloat16 else torch.float16
        self._model = load_pretrained(name, transformers.AutoModelForImageTextToText, dtype=dtype).to(device).eval()
        self._images = lru_cache(maxsize=4)(_images)

    def ask(self, pictures: Pictures, prompts: Sequence[Prompt]) -> list[Reply]:
        images = self._images(pictures)
        try:
            with self._lock, torch.inference_mode():
                return [self._reply(images, prompt) for prompt in prompts]
        except (RuntimeError, ValueError) as cause:
            raise ModelError(f"{self._name!r} failed: {one_line(cause)}") from cause

    def _reply(self, images: list[Image.Image], prompt: Prompt) -> Reply:
        content = [*({"type": "image"} for _ in images), {"type": "text", "text": prompt.plain}]
        text = self._processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True, enable_thinking=False
        )
        inputs = self._processor(
            text=[text + prompt.lead * text.endswith("Assistant:")],
            images=[images],
            add_special_tokens=False,
            return_tensors="pt",
        )
        inputs, tokenizer = inputs.to(self._model.device, self._model.dtype), self._processor.tokenizer
        made = self._model.generate(
            **inputs,
            max_new_tokens=1 if prompt.options else prompt.most_tokens,
            do_sample=False,
            output_logits=True,
            return_dict_in_generate=True,
        )
        shares = torch.cat(made.logits).float().softmax(dim=-1).cpu()
        if prompt.options:
            ids = [
                first_ids(option, lambda text: tokenizer.encode(text, add_special_tokens=False))
                for option in prompt.options
            ]
            return chosen(prompt, [float(shares[0, found].sum()) for found in ids])
        special = {token for token, added in tokenizer.added_tokens_decoder.items() if added.special}
        special.update(tokenizer.encode("\n", add_special_tokens=False)[-1:])
        said = list(takewhile(lambda token: token not in special, made.sequences[0, -len(shares) :].tolist()))
        words = [
            (n, token)
            for n, token in enumerate(said)
            if tokenizer.decode(token, skip_special_tokens=True).strip(". \n")
        ]
        chance = torch.tensor([shares[n, token] for n, token in words]).prod()
        return Reply(tokenizer.decode(said, skip_special_tokens=True).strip(), float(chance))


def _images(pictures: Pictures) -> list[Image.Image]:
    images = [image.copy() for image in pictures.load(pictures.views)]
    for image in images:
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return images
