"""The text encoders that questions and searches share."""

from functools import cache

from vqa.encoders.image_text import ImageTextEncoder
from vqa.encoders.reader import Reader
from vqa.encoders.sentences import SentenceEncoder
from vqa.language.matching import Matcher
from vqa.perception.scorer import PhraseScorer
from vqa.settings import Settings


class TextEncoders:
    def __init__(self, settings: Settings) -> None:
        self.sentences = SentenceEncoder(settings.text_encoder)
        self.reader = Reader(settings)
        self.matcher = Matcher(self.sentences)
        # By the name of the model that made a graph's vectors, so that two models' vectors never meet.
        self.scorer = cache(lambda name: PhraseScorer(ImageTextEncoder(name, settings)))
