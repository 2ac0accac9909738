"""The video language model that we compare with, through transformers at its defaults. It prints JSON.

python -m benchmarks.peer QUESTIONS.jsonl VIDEO...
"""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import torch
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.video_utils import load_video

NAME = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
_SLOT = "QUESTION"
_MOST_TOKENS = 8


class Peer:
    def __init__(
        self,
        name: str = NAME,
        dtype: str = "float32",
        media: Sequence[dict] = ({"type": "video"},),
        hint: str = "Answer with one word.",
    ) -> None:
        self._processor, self._hint = AutoProcessor.from_pretrained(name), hint
        self._model = AutoModelForImageTextToText.from_pretrained(name, dtype=getattr(torch, dtype)).eval()
        content = [*media, {"type": "text", "text": _SLOT}]
        prompt = self._processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        self._before, _, self._after = prompt.partition(_SLOT)

    def inputs(self, video: Path) -> dict:
        sample = self._processor.video_processor.sample_frames
        frames, about = load_video(str(video), backend="pyav", sample_indices_fn=sample)
        return {"videos": [[frames]], "video_metadata": [about], "do_sample_frames": False}

    @torch.inference_mode()
    def read(self, video: Path) -> None:
        """Keeps the video's keys and values, so that a question costs only its own words."""
        inputs = self._processor(text=[self._before], return_tensors="pt", **self.inputs(video)).to(self._model.dtype)
        self._cache = self._model(**inputs, use_cache=True, logits_to_keep=1).past_key_values

    @torch.inference_mode()
    def ask(self, question: str, choices: list[str]) -> str:
        lettered = "".join(f"\n{letter}. {choice}" for letter, choice in zip(ascii_uppercase, choices, strict=False))
        hint = "\nAnswer with the letter." if choices else f"\n{self._hint}"
        tokenizer, kept, said = self._processor.tokenizer, self._cache.get_seq_length(), []
        ids = tokenizer.encode(
            question + lettered + hint + self._after + " Answer:" * bool(choices), add_special_tokens=False
        )
        while len(said) < _MOST_TOKENS and (not said or said[-1] not in tokenizer.all_special_ids):
            logits = self._model(torch.tensor([ids]), past_key_values=self._cache, logits_to_keep=1).logits[0, -1]
            if choices:
                letters = [tokenizer.encode(f" {letter}")[-1] for letter in ascii_uppercase[: len(choices)]]
                said = tokenizer.encode(choices[int(logits[letters].argmax())], add_special_tokens=False)
                break
            said += (ids := [int(logits.argmax())])
        self._cache.crop(kept - self._cache.get_seq_length())
        return str(tokenizer.decode(said, skip_special_tokens=True)).strip()


def main() -> None:
    peer = Peer()
    questions = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    result: dict[str, Any] = {"reading": [], "asking": [], "replies": {}}
    for video in map(Path, sys.argv[2:]):
        began = time.perf_counter()
        peer.read(video)
        result["reading"].append(time.perf_counter() - began)
        for line in (line for line in questions if line["video"] == video.stem):
            began = time.perf_counter()
            result["replies"][line["id"]] = peer.ask(line["question"], line.get("choices") or [])
            result["asking"].append(time.perf_counter() - began)
            result.setdefault("first_answer_at", time.time())
    print(json.dumps(result))


if __name__ == "__main__":
    main()
