"""Finds and reads lines of text with the PP-OCR models that come with RapidOCR. They run on the CPU."""

from functools import cached_property
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqa.encoders.runtime import session
from vqa.encoders.vectors import Vectors

Pixels = NDArray[np.uint8]  # (H, W, 3), blue first

MODELS = {"Det": "PP-OCRv6_det_small", "Rec": "PP-OCRv6_rec_small"}


class Ocr:
    def find(self, image: Image.Image, side: int) -> list[tuple[Vectors, Pixels]]:
        """Each line's (4,) box in 0..1, and the line cut out level. They are sought at `side` pixels or fewer."""
        detector, pixels = self._engine.text_det, np.ascontiguousarray(np.asarray(image)[..., ::-1])
        detector.limit_side_len = side
        if min(image.size) * min(1, side / max(image.size)) < 32 or (quads := detector(pixels).boxes) is None:
            return []
        boxes = np.concatenate([quads.min(axis=1), quads.max(axis=1)], axis=1) / (image.size * 2)
        crops = self._engine.crop_text_regions(pixels, quads.astype(np.float32))
        return list(zip(boxes.clip(0, 1).astype(np.float32), crops, strict=True))

    def read(self, line: Pixels) -> tuple[str, float]:
        """The text, and the mean probability of its characters."""
        found = self._engine.recognize_txt([line])
        return str(found.txts[0]), float(found.scores[0])

    @cached_property
    def _engine(self) -> Any:
        """It is given its models, so it has nothing to download, and they share the cores as our others do."""
        from rapidocr import RapidOCR

        engine = RapidOCR(
            params={"Global.log_level": "error", "Det.limit_type": "max", "Rec.rec_img_shape": [3, 48, 48]}
        )
        engine.cfg._set_flag("allow_objects", True)
        for part, model in MODELS.items():
            engine.cfg[part].session = session(str(files("rapidocr") / "models" / f"{model}.onnx"))
        engine.text_det = engine._load_det_model()
        return engine
