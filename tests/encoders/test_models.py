import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image

from tests.videos import ramp, write_video
from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.loading import load_tokenizer, model_file
from vqa.encoders.sentences import SentenceEncoder
from vqa.encoders.vectors import PhraseCache
from vqa.errors import ModelError
from vqa.ingest.decode import VideoFile
from vqa.ingest.tracking.detections import select
from vqa.perception.boxes import iou
from vqa.perception.detector import load_detector
from vqa.settings import Settings
from vqa.vocabulary.terms import builtin_vocabulary


@pytest.mark.slow
def test_the_onnx_export_agrees_with_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    phrases = ["a couch", "putting down a very heavy box"]
    expected = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu").encode(phrases)
    assert SentenceEncoder(Settings().text_encoder)._encode(phrases) == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_detr_in_int8_finds_what_it_does_in_full_precision(bikes):
    labels, name = ["person", "bicycle", "stapler"], Settings().quick_detector
    [frame] = VideoFile(bikes).at([4.6])
    fast, exact = (load_detector(name, Settings(int8=int8), labels)([frame.image])[0] for int8 in (True, False))
    for column in (0, 1):
        assert iou(*(found.boxes[found.scores[:, column].argmax()] for found in (fast, exact))) > 0.8
    assert {item.label for item in select(fast, labels)} == {"person", "bicycle"}


@pytest.mark.parametrize(("name", "label"), [("dining table", "table"), ("hot dog", "food"), ("couch", "sofa")])
def test_any_detector_with_fixed_classes_can_be_named(tmp_path, name, label):
    import transformers

    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "num_detection_tokens": 2}
    model = transformers.YolosForObjectDetection(transformers.YolosConfig(id2label={0: name}, **sizes))
    model.class_labels_classifier.layers[-1].bias.data[0] = 9
    model.save_pretrained(tmp_path)
    transformers.YolosImageProcessor(size={"height": 32, "width": 32}).save_pretrained(tmp_path)
    labels = ["person", "dog", "food", "table", "sofa"]
    [found] = load_detector(str(tmp_path), Settings(), labels)([Image.new("RGB", (64, 48))])
    assert {item.label for item in select(found, labels)} == {label}


@pytest.mark.slow
def test_int8_agrees_with_full_precision(bikes):
    pictures = [frame.image for frame in VideoFile(bikes).frames(5)]
    phrases = ["a person opening a door", "a photo of a bicycle"]
    fast, exact = (ImageTextEncoder(Settings().encoder, Settings(int8=int8)) for int8 in (True, False))
    assert (fast.images(pictures) * exact.images(pictures)).sum(axis=1).min() > 0.995
    assert (fast.phrases(phrases) * exact.phrases(phrases)).sum(axis=1).min() > 0.999


def test_a_cut_off_download_is_one_line_and_is_not_kept(tmp_path):
    class HangsUp(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            for name, value in {"Content-Length": "5000", "ETag": '"abc"', "X-Repo-Commit": "0" * 40}.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{" * 100)

    with ThreadingHTTPServer(("127.0.0.1", 0), HangsUp) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        hub_only = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path / "hub")}
        clip = write_video(tmp_path / "a.mp4", ramp(5))
        command = [sys.executable, "-m", "vqa", "ingest", clip, "--library", tmp_path / "library"]
        done = subprocess.run(
            command, env=os.environ | hub_only | {"NO_PROXY": "127.0.0.1"}, capture_output=True, text=True
        )
        hub.shutdown()
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert done.stderr.splitlines()[-1].startswith("error: can't load the model")
    assert not list(tmp_path.glob("hub/*/snapshots/*/*"))


def test_a_phrase_is_encoded_once_per_model(tmp_path, monkeypatch):
    monkeypatch.setenv("VQA_CACHE", str(tmp_path))
    asked = []

    def lengths(phrases):
        asked.extend(phrases)
        return np.array([[len(phrase)] for phrase in phrases], np.float32)

    PhraseCache("one", lengths)(["a", "bb", "a"])
    assert PhraseCache("one", lengths)(["bb", "ccc"]).tolist() == [[2], [3]]
    PhraseCache("two", lengths)(["a"])
    assert asked == ["a", "bb", "ccc", "a"]


def test_a_model_without_its_tokenizer_files_is_refused(tmp_path):
    shutil.copy(model_file(Settings().detector, "config.json"), tmp_path)
    with pytest.raises(ModelError, match="tokenizer files are missing"):
        load_tokenizer(str(tmp_path))


@pytest.mark.slow
def test_the_tokenizer_for_plain_text_gives_the_same_tokens():
    encoder = ImageTextEncoder(Settings().encoder, Settings())
    phrases = ["a video still of a man's 2 hand-made xylophones, asdfghjkl.", *builtin_vocabulary().actions]
    plain, whole = (
        [item.ids for item in encoder._tokenizer(file).encode_batch(phrases)] for file in ("plain", "tokenizer")
    )
    assert plain == whole
