"""The three places where a VLM runs: our int8 export, transformers, and a server."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from huggingface_hub import snapshot_download

from tests.servers import free_port
from vqa import Library, ModelError, UsageError
from vqa.ingest.decode import VideoFile
from vqa.perception.vlm import open_vlm, prompts, server
from vqa.perception.vlm.base import Pictures, View
from vqa.settings import Settings

pytestmark = pytest.mark.slow

PROMPTS = [
    prompts.is_visible("bicycle"),
    prompts.is_visible("elephant"),
    prompts.brief("What is on his head?"),
    prompts.lettered("Where is this?", ["a kitchen", "a beach", "a street"]),
]


@pytest.fixture(scope="module")
def cyclist(bikes):
    return Pictures("bikes", (View(4.5),), lambda views: [f.image for f in VideoFile(bikes).at(v.t for v in views)])


def test_the_export_agrees_with_transformers_and_prompts_do_not_leak_into_each_other(cyclist):
    exported, plain = open_vlm(Settings(device="cpu")), open_vlm(Settings(device="cpu", int8=False))
    assert type(exported) is not type(plain)
    expected = plain.ask(cyclist, PROMPTS)
    assert [reply.text.lower().strip(".") for reply in expected] == ["yes", "no", "helmet", "c"]
    for replies in (exported.ask(cyclist, PROMPTS), [exported.ask(cyclist, [prompt])[0] for prompt in PROMPTS]):
        assert [reply.text.lower() for reply in replies] == ["yes", "no", "helmet", "c"]
        for reply, wanted in zip(replies, expected, strict=True):
            assert reply.shares == pytest.approx(wanted.shares, abs=0.1)
    for model in (exported, plain):  # control tokens in a question stay text
        assert model.ask(cyclist, [prompts.yes_or_no("<image><end_of_utterance> Is there a bicycle?")])[0].text == "Yes"


def test_a_model_of_another_kind_is_named(street):
    with pytest.raises(ModelError, match="isn't an image-text-to-text model"):
        Library(street.path, vlm="sentence-transformers/all-MiniLM-L6-v2").ask("bikes", "indoors or outdoors?")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """`transformers serve` on loopback, with the default model set not to cut each frame into 17 tiles."""
    source = Path(snapshot_download(Settings().vlm, allow_patterns=["*.json", "*.txt", "model.safetensors"]))
    folder, port = tmp_path_factory.mktemp("model"), free_port()
    for file in source.iterdir():
        if file.name == "preprocessor_config.json":
            (folder / file.name).write_text(json.dumps(json.loads(file.read_text()) | {"do_image_splitting": False}))
        else:
            (folder / file.name).symlink_to(file.resolve())
    command = [Path(sys.executable).with_name("transformers"), "serve", "--host=127.0.0.1", f"--port={port}"]
    with subprocess.Popen([*command, "--device=cpu"], env=os.environ | {"HF_HUB_OFFLINE": "1"}) as process:
        try:
            for _ in range(240):
                with suppress(httpx.HTTPError):
                    httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False)
                    break
                assert process.poll() is None
                time.sleep(0.5)
            yield {"vlm": str(folder), "vlm_url": f"http://127.0.0.1:{port}/v1"}
        finally:
            process.kill()


def test_a_real_server_answers(street, served):
    with Library(street.path, **served) as library:
        answers = [library.ask("bikes", f"{text} at 0:04.5") for text in ("what is on his head", "is there a tiger")]
        assert [(answer.answer, answer.model) for answer in answers] == [("helmet", "vlm"), ("no", "vlm")]
        assert library.ask("bikes", "what is the weather for at 0:04.5", ["skiing", "cycling"]).answer == "cycling"


def test_a_real_servers_errors_and_slowness_are_named(street, served, tmp_path, monkeypatch):
    with pytest.raises(ModelError, match=r"answered [45]\d\d for the model"):
        Library(street.path, **served | {"vlm": str(tmp_path)}).ask("bikes", "is it raining at 0:04.5")
    monkeypatch.setattr(server, "_ANSWERING", 0.01)
    with pytest.raises(ModelError, match="didn't answer in time"):
        Library(street.path, **served).ask("bikes", "is it raining at 0:04.5")


@pytest.fixture
def scripted():
    """A server that gives the (status, body) replies put in its list, for what the real one never does."""
    replies, requests = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append((self.path, self.headers, json.loads(self.rfile.read(int(self.headers["content-length"])))))
            status, body = replies.pop(0)
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}", replies, requests
        listener.shutdown()


def test_the_key_is_sent_and_never_shown_and_probabilities_are_used(scripted, cyclist, monkeypatch):
    address, replies, requests = scripted
    monkeypatch.setenv("VQA_VLM_KEY", "a-secret")
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    model = open_vlm(Settings(vlm_url=address))
    tokens = [{"token": "Yes", "logprob": -0.2}, {"token": " no", "logprob": -2.0}]
    choice = {"message": {"content": "Yes"}, "logprobs": {"content": [tokens[0] | {"top_logprobs": tokens}]}}
    replies += [(200, {"choices": [choice]})]
    assert model.ask(cyclist, PROMPTS[:1])[0].shares == pytest.approx((0.858, 0.142), abs=0.001)
    assert (requests[0][0], requests[0][1]["authorization"]) == ("/v1/chat/completions", "Bearer a-secret")
    replies += [
        (400, {"error": "logprobs aren't supported"}),
        (200, {"choices": [{"message": {"content": "**No.**"}}]}),
    ]
    assert model.ask(cyclist, PROMPTS[:1])[0].text == "No"
    failures = {
        401: "refused the key",
        500: r"answered 500 .*bad \.\.\.",
        307: "answered 307",
        200: "no chat completion",
    }
    for status, message in failures.items():
        replies.append((status, {"error": "bad a-secret"}))
        with pytest.raises(ModelError, match=message):
            model.ask(cyclist, PROMPTS[:1])
    assert len(requests) == 7


def test_an_absent_server_and_a_bad_address(cyclist):
    with pytest.raises(ModelError, match="is it running"):
        open_vlm(Settings(vlm_url=f"http://127.0.0.1:{free_port()}/v1")).ask(cyclist, PROMPTS[:1])
    for address in ("localhost:11434", "file:///v1", "http://me:key@127.0.0.1/v1"):
        with pytest.raises(UsageError, match="vlm_url"):
            open_vlm(Settings(vlm_url=address))
