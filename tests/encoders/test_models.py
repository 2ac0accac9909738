import numpy as np
import pytest

from vqa.encoders.sentences import SentenceEncoder
from vqa.encoders.vectors import PhraseCache
from vqa.ingest.decode import VideoFile
from vqa.ingest.objects import select
from vqa.settings import Settings


@pytest.mark.slow
def test_the_onnx_export_agrees_with_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    phrases = ["a couch", "putting down a very heavy box"]
    expected = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu").encode(phrases)
    assert SentenceEncoder(Settings().text_encoder)._encode(phrases) == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_a_detector_with_fixed_classes_can_be_named(bikes):
    from vqa.encoders.detector import load_detector

    labels = ["person", "bicycle", "stapler"]
    picture = list(VideoFile(bikes).frames(1))[-1].image
    found = select(load_detector("facebook/detr-resnet-50", labels, "auto")(picture), labels)
    assert "bicycle" in {item.label for item in found}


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
