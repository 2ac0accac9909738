"""A text's words in a form that doesn't depend on spelling habits, for matching questions with what a video says."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

from vqa.files import load_table
from vqa.language.grammar.chart import FUNCTION_WORDS
from vqa.language.grammar.numbers import NUMBERS
from vqa.language.lexicon import NOUNS, noun, verb_lemma

_TABLE = load_table("language/keywords")
_EMPTY = FUNCTION_WORDS | set(_TABLE["empty"].split())
_SAME = {word: first for first, others in _TABLE["same"].items() for word in others.split()}
_IMPLIED = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _TABLE["implied"].items()}
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # scripts whose words spaces don't mark out
_MARKS = "\u0900-\u0dff"  # Indic vowel signs don't count as letters
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)*|[{_UNSPACED}]+|(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])+|[$£€%°]")
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6}


def tokens(text: str) -> list[str]:
    """In lower case and without accents, with numbers in digits. Chinese and the like come in pairs of characters."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    bare = re.sub(r"(?<=\d),(?=\d{3}\b)", "", unicodedata.normalize("NFC", bare))
    found: list[str] = []
    spelled = 0  # the number that the last token spelled out
    for token in _TOKEN.findall(bare):
        if token in NUMBERS:
            joins = spelled >= 20 and not spelled % (10 if NUMBERS[token] < 10 else 100)
            spelled = NUMBERS[token] + spelled * joins
            found[len(found) - joins :] = [str(spelled)]
        elif token in _SCALES and found and found[-1].isdecimal() and len(found[-1]) < 10:
            rest = (value := int(found[-1])) % (1000 if token == "hundred" else 10**6)
            found[-1] = str(spelled := value - rest + rest * _SCALES[token])
        elif not (token == "and" and spelled >= 100):
            spelled = 0
            found += map("".join, pairwise(token)) if re.match(f"[{_UNSPACED}].", token) else [token]
    return found


def keywords(text: str) -> list[str]:
    """The stems of the words that tell what it is about."""
    return [stem(token) for token in tokens(text) if token not in _EMPTY]


def implied(text: str) -> list[str]:
    """The stems of words that describe what it holds: "$35" is a price."""
    return [stem(name) for name, pattern in _IMPLIED.items() if pattern.search(text)]


@lru_cache(maxsize=2**16)
def stem(token: str) -> str:
    if not (word := _SAME.get(token, token)).isascii() or not word.isalpha():
        return word
    thing = noun(word)
    word = thing if thing in NOUNS and not word.endswith("ing") else verb_lemma(word) or word
    return str(snowballstemmer.stemmer("english").stemWord(_SAME.get(word, word))).replace(" ", "_")
