"""A shot's caption: the VLM's sentence, as far as a second look, the encoder and the graph bear it out."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vqa.encoders.vectors import Vectors
from vqa.graph import Entity, Scene
from vqa.graph.wording import plain
from vqa.language.lexicon import NOUNS, is_animate, kinds, noun, with_article
from vqa.perception.scorer import PhraseScorer
from vqa.perception.vlm import prompts
from vqa.perception.vlm.base import Prompt, Reply

Ask = Callable[[Sequence[Prompt]], list[Reply]]

_PROMPT = Prompt("What is happening in this image?\nAnswer in one short sentence.", most_tokens=20)
_OPENING = re.compile(
    r"^(in )?(the|this) (image|picture|video)( shows| is| depicts|,)? |^there (is|are) ", re.IGNORECASE
)
_LINKS = (
    "in front of|on top of|next to|out of|in|into|inside|on|onto|with|and|at|to|under|over|near|by|from|for|while|"
    "behind|through|around|against|across|along|down|as|that|who"
)
_NOT_AFTER = "".join(rf"(?<!\b{word})" for word in ("a", "an", "the", "of", "and", "while", "next", "some"))
_PHRASE_START = re.compile(rf"{_NOT_AFTER},? (?=(?:{_LINKS}) |(?!\w*thing)\w\w+ing\b)|, ")
_THING = re.compile(r"\b(?:an?|the|his|her|their|some) (.+)")
_PLAIN_VERBS = ("standing", "sitting", "lying", "walking", "playing")  # they add little to any picture's similarity
_SAYS_NOTHING = re.compile(rf"(\b({_LINKS}|an?|the|of|their|his|her|it|them|something|background|is|are)|['\"].*)$")
_NEEDS_AN_OBJECT = re.compile(r"\b(holding|putting|using|making|wearing|taking|looking|pointing|placing|adding)$")
_NAMED_THING = re.compile(r"(?P<verb>\w+ing )?(?:(?i:an?|the|some|his|her|their) )?(?P<name>.+)")
_BROADER = {"food": "food", "vehicle": "a vehicle", "animal": "an animal"}
_UNSPECIFIC = {"food", "ingredient", "mixture", "liquid", "vegetable", "dish", "meal", "something"}
_RIVALS = sorted({noun(name) for name in NOUNS if kinds(name).isdisjoint({"person", "body part"})})
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5}

# Chosen on half of the web and Charades videos.
_SEEN, _SURELY_SEEN = 0.6, 0.96  # the VLM's chance of a yes
_GAIN, _NO_LOSS = 0.014, -0.002  # in the encoder's similarity, when a phrase is added
_SURE_PLACE, _SURE_THING = 0.6, 0.85
_MOST_RIVALS = 5  # nouns of the lexicon that may fit the picture better than the thing that is named
_MOSTLY = 0.5  # of a shot's scenes


@dataclass(frozen=True)
class Contents:
    """What the graph has in one shot."""

    people: list[Entity]  # who are there most of the time
    most_at_once: int
    things: list[str]  # most prominent first
    place: str | None

    @classmethod
    def of(cls, scenes: list[Scene], entities: dict[str, Entity]) -> Contents:
        seen = Counter(item.entity for scene in scenes for item in scene.objects)
        usual = [entities[key] for key, times in seen.most_common() if times >= _MOSTLY * len(scenes)]
        counts = (sum(entities[item.entity].label == "person" for item in scene.objects) for scene in scenes)
        places = Counter(scene.label for scene in scenes if scene.score >= _SURE_PLACE).most_common(1)
        things = sorted((e for e in usual if e.label != "person" and e.score > _SURE_THING), key=lambda e: -e.score)
        people = [entity for entity in usual if entity.label == "person"]
        return cls(
            people, max(counts, default=0), [*dict.fromkeys(e.label for e in things)], (places and places[0][0]) or None
        )

    def caption(self) -> str | None:
        """For a shot that the VLM doesn't look at."""
        named = ["people" if self.most_at_once > 1 else "a person"] * bool(self.people)
        named += map(with_article, self.things[: 2 - len(named)])
        text = " and ".join(named) or (self.place and with_article(self.place))
        return text[0].upper() + text[1:] if text else None


def caption(ask: Ask, picture: Vectors, contents: Contents, scorer: PhraseScorer) -> str | None:
    """`picture` (D,) is the embedding of the whole shot, so it also speaks for the frames that weren't shown."""
    [reply] = ask([_PROMPT])
    if not (phrases := phrases_of(reply.text)):
        return None
    phrases[0] = _agreeing(phrases[0], contents)
    texts = [" ".join(phrases[: n + 1]).lower() for n in range(len(phrases))]
    checks = [
        prompts.is_visible(found[1]) if (found := _THING.search(phrase.lower())) else prompts.shows(text)
        for phrase, text in zip(phrases, texts, strict=True)
    ]
    seen = [reply.shares[0] for reply in ask(checks)]
    fits = [0.0, *(scorer.captions(texts) @ picture).tolist()]
    kept: list[str] = []
    for n, phrase in enumerate(phrases):
        gain, is_plain = fits[n + 1] - fits[n], phrase in _PLAIN_VERBS
        is_borne_out = gain >= _GAIN or (gain >= _NO_LOSS and seen[n] >= (_SEEN if is_plain else _SURELY_SEEN))
        is_seen = seen[n] >= _SEEN or (n == 0 and is_animate(phrase.split()[-1]) and bool(contents.people))
        is_place = phrase.startswith("in ") and "place" in kinds(phrase.split(" ", 2)[-1])
        follows = len(kept) == n or (bool(kept) and is_place)
        if follows and is_seen and is_borne_out and not _is_ruled_out(phrase, n, contents):
            kept += filter(None, [_as_far_as_told(phrase, picture, contents, scorer)])
    while kept and (_SAYS_NOTHING.search(kept[-1]) or _NEEDS_AN_OBJECT.search(kept[-1])):
        kept.pop()
    if len(kept) in (1, 2) and kept[-1].split()[-1] in (kept[0].split()[-1], *_PLAIN_VERBS):
        kept += [f"in {with_article(contents.place)}"] if contents.place and "room" in kinds(contents.place) else []
    if len(kept) == 1 and "person" in kinds(kept[0].split()[-1]):  # "a person" alone says too little
        kept += [f"and {with_article(thing)}" for thing in contents.things[:1]]
    text = " ".join(kept)
    return text[0].upper() + text[1:] if text else None


def _as_far_as_told(phrase: str, picture: Vectors, contents: Contents, scorer: PhraseScorer) -> str | None:
    """A small VLM takes a shrimp for an orange, and agrees when asked. Such a thing gets a broader name, or none."""
    found, last = _NAMED_THING.fullmatch(phrase), phrase.split()[-1].lower()
    sorts = kinds(last)
    is_plain = noun(last) in {*_UNSPECIFIC, *contents.things} or not sorts.isdisjoint({"person", "body part", "place"})
    if not found or is_plain or re.match(rf"({_LINKS}) ", phrase) or last.endswith("ing"):
        return phrase
    if scorer.rank(picture, found["name"].lower(), _RIVALS) <= _MOST_RIVALS:
        return phrase
    return next((f"{found['verb'] or ''}{word}" for sort, word in _BROADER.items() if sort in sorts), None)


def phrases_of(sentence: str) -> list[str]:
    """ "A man is sitting on a bed" as "A man", "sitting" and "on a bed"."""
    text = _OPENING.sub("", plain(sentence).partition(". ")[0].strip(". "))
    text = re.sub(r" (is|are)( seen| shown)? (?=\w+ing\b|in |on |at )", " ", text)
    text = re.sub(r"\b(\w+) \1\b", r"\1", text)
    return [phrase for phrase in _PHRASE_START.split(text) if phrase]


def _agreeing(subject: str, contents: Contents) -> str:
    """The subject, made vaguer where the graph has another number or kind of person."""
    first, head = subject.lower().split()[0], noun(subject.split()[-1])
    if "person" not in kinds(head) or not contents.most_at_once:
        return subject
    if (count := _COUNTS.get(first)) and count != contents.most_at_once:
        return "People" if contents.most_at_once > 1 else "A person"
    other = {"male", "female"} - kinds(head)
    is_another = len(other) == 1 and all(other <= kinds(one.kind or "person") for one in contents.people)
    return "A person" if first == "a" and contents.people and is_another else subject


def _is_ruled_out(phrase: str, number: int, contents: Contents) -> bool:
    """What a small model makes up: a name, a quotation, "being poured", or a second person whom the graph lacks."""
    words = re.findall(r"\w+", phrase)
    is_name = any(word.istitle() and noun(word) not in NOUNS for word in words[number == 0 :])
    is_name |= number == 0 and len(words) == 1 and noun(words[0]) not in NOUNS
    is_other = number > 0 and contents.most_at_once == 1 and any("person" in kinds(word) for word in words)
    return is_name or is_other or '"' in phrase or phrase.startswith("being ")
