"""A model on an OpenAI-compatible server that the user named, such as Ollama, llama.cpp or vLLM."""

import base64
import io
import math
import os
import re
from collections.abc import Sequence
from functools import lru_cache

import httpx
import msgspec

from vqa.errors import ModelError, UsageError, one_line
from vqa.perception.vlm.base import Pictures, Prompt, Reply, chosen

_CONNECTING, _ANSWERING = 10.0, 120.0  # seconds; a server may first have to load its model
_SAID = 0.75  # the chance given to a reply when the server gives no probabilities
_FAINT = 1e-3  # of an option that isn't among the likeliest tokens


class _Token(msgspec.Struct):
    token: str
    logprob: float
    top_logprobs: list[_Token] | None = None


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    logprobs: _Logprobs | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class ServerVlm:
    """Frames and prompts go to that address alone: through no proxy, and after no redirect."""

    def __init__(self, url: str, model: str) -> None:
        try:
            address = httpx.URL(url.rstrip("/"))
        except httpx.InvalidURL as cause:
            raise UsageError(f"vlm_url isn't an address: {cause}") from cause
        if address.scheme not in ("http", "https") or not address.host or address.userinfo:
            raise UsageError("vlm_url must look like http://localhost:11434/v1, with any key in VQA_VLM_KEY")
        self._key = os.environ.get("VQA_VLM_KEY", "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise UsageError("VQA_VLM_KEY may hold only printable ASCII characters, without spaces")
        self._model, self._name = model, f"the VLM server at {address}"
        self._url = address.copy_with(
            path=f"{address.path.removesuffix('/chat/completions').rstrip('/') or '/v1'}/chat/completions"
        )
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx.Timeout(_ANSWERING, connect=_CONNECTING),
            transport=httpx.HTTPTransport(),  # so that the environment's proxies aren't used
        )
        self._images = lru_cache(maxsize=8)(_images)
        self._scoring: dict[str, object] = {"logprobs": True, "top_logprobs": 10}

    def ask(self, pictures: Pictures, prompts: Sequence[Prompt]) -> list[Reply]:
        return [_reply(prompt, self._complete(self._images(pictures), prompt)) for prompt in prompts]

    def _complete(self, images: list[dict[str, object]], prompt: Prompt) -> _Choice:
        message = {"role": "user", "content": [*images, {"type": "text", "text": prompt.plain}]}
        body = {"model": self._model, "messages": [message], "max_tokens": prompt.most_tokens, "temperature": 0}
        try:
            response = self._client.post(self._url, json=body | self._scoring)
            if response.status_code in (400, 422) and self._scoring and "logprobs" in response.text:
                self._scoring = {}
                response = self._client.post(self._url, json=body)
        except httpx.TimeoutException as cause:
            raise ModelError(f"{self._name} didn't answer in time") from cause
        except httpx.HTTPError as cause:
            raise ModelError(f"can't reach {self._name} ({one_line(cause)}); is it running?") from cause
        if response.status_code in (401, 403):
            raise ModelError(f"{self._name} refused the key; check VQA_VLM_KEY")
        if not response.is_success:
            said = " ".join((response.text.replace(self._key, "...") if self._key else response.text).split())[:300]
            raise ModelError(f"{self._name} answered {response.status_code} for the model {self._model!r}: {said}")
        try:
            return msgspec.json.decode(response.content, type=_Completion).choices[0]
        except (msgspec.DecodeError, IndexError) as cause:
            raise ModelError(f"{self._name} gave no chat completion; check vlm_url") from cause


def _reply(prompt: Prompt, choice: _Choice) -> Reply:
    text = (choice.message.content or "").strip()
    tokens = [item for item in (choice.logprobs and choice.logprobs.content) or () if _bare(item.token)]
    if not prompt.options:
        return Reply(text, math.exp(sum(item.logprob for item in tokens)) if tokens else _SAID / 2)
    options = [option.lower() for option in prompt.options]
    if scored := next((item.top_logprobs for item in tokens if _bare(item.token) in options), None):
        chances = [sum(math.exp(item.logprob) for item in scored if _bare(item.token) == option) for option in options]
        return chosen(prompt, [chance or _FAINT for chance in chances])
    said = next(
        (word for word in re.findall(r"\w+", text) if word in prompt.options or word in options[: 2 * (len(word) > 1)]),
        "",
    )
    return chosen(prompt, [_SAID if option == said.lower() else (1 - _SAID) / len(options[1:]) for option in options])


def _bare(token: str) -> str:
    return re.sub(r"<.*>|\W", "", token).lower()


def _images(pictures: Pictures) -> list[dict[str, object]]:
    found: list[dict[str, object]] = []
    for image in pictures.load(pictures.views):
        image.save(jpeg := io.BytesIO(), "JPEG", quality=90)
        url = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
        found.append({"type": "image_url", "image_url": {"url": url}})
    return found
