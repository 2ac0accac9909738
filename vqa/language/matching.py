"""How well a question's word fits a graph's label: by lemma and lexicon first, then by embeddings."""

from functools import cache, cached_property, lru_cache

from vqa.encoders.sentences import SentenceEncoder
from vqa.encoders.vectors import Vectors
from vqa.language.labels import ANY_ROLE
from vqa.language.lexicon import NARROWER_VERBS, NEAR_VERBS, NOUNS, OPPOSITES, SENSES, gerund, kinds, noun, sense
from vqa.language.syntax import Event

LIKELY = 0.5  # a score from which something counts as true
NOT_QUITE = 0.45  # can win a choice, but makes nothing true

# Chosen on the story sets and STAR from labels.
_SAME_MEANING = 0.75  # cosine similarity from which two words are taken for synonyms
_SAME_KIND = 0.55
_BROADER_NOUN = 0.95
_NARROWER_VERB = 0.85
_OPPOSED_PARTICLES = [{"up", "down"}, {"on", "off"}, {"in", "out"}]
_KNOWN_VERBS = {*SENSES.values(), *NARROWER_VERBS, *(verb for verbs in NARROWER_VERBS.values() for verb in verbs)}
_NEAR_PREPOSITIONS = {
    frozenset(pair.split("|")): score
    for pair, score in {
        "on|in": 1.0, "on|at": 0.6, "in|at": 0.6, "at|next to": 0.9, "at|in front of": 0.9, "by|next to": 1.0,
        "at|by": 0.9, "to|at": 0.8, "to|in": 0.7, "to|on": 0.7, "to|with": 0.8, "with|on": 0.6, "on|against": 0.8,
        "next to|in front of": 0.55, "next to|left of": 0.8, "next to|right of": 0.8, "with|next to": 0.7,
        "on|above": 0.45, "from|outside of": 0.8, "through|outside of": 0.8, "through|from": 0.6, "on|along": 0.8,
        "through|in": 0.6, "to|next to": 0.8, "by|past": 0.8, "in|around": 0.7,
    }.items()
}  # fmt: skip
_NARROWER_UNKNOWN_NOUN = 0.7
_GUESSED_KIND = 0.8
_NEIGHBOURS = 5
_AGREEING_NEIGHBOURS = 3
_OTHER_PARTICLE = 0.97
_ANY_INTERACTION = 0.9
_UNSAID_PREPOSITION = 0.8
_UNSAID_OBJECT = 0.6
_SYNONYM = 0.8
_UNRELATED_SIMILARITY = 0.45


@lru_cache(maxsize=100_000)
def nouns_for(label: str) -> dict[str, float]:
    """Each noun that names a label by the lexicon alone, with how well. A coffee table is a table, and no coffee."""
    name = noun(label)
    broader = (*kinds(name), noun(name.rpartition(" ")[2]))
    return dict.fromkeys(name.split(), NOT_QUITE) | dict.fromkeys(broader, _BROADER_NOUN) | {name: 1.0}


@cache
def near_verbs(asked: str) -> dict[str, float]:
    """The other senses that support this one by the lexicon alone, with how well."""
    near = {stated: score for (verb, stated), score in NEAR_VERBS.items() if verb == asked}
    return near | dict.fromkeys(NARROWER_VERBS.get(asked, ()), _NARROWER_VERB)


class Matcher:
    def __init__(self, sentences: SentenceEncoder) -> None:
        self.sentences = sentences
        self.noun = lru_cache(maxsize=100_000)(self._noun)
        self._senses = lru_cache(maxsize=100_000)(self._sense)

    def names(self, asked: tuple[str, ...], labels: tuple[str, ...]) -> float:
        return max((self.noun(word, label) for word in asked for label in labels), default=1.0)

    def _noun(self, asked: str, label: str) -> float:
        """Is a `label` an `asked`? A dog is an animal, but an animal needn't be a dog."""
        word, name = noun(asked), noun(label)
        if fit := nouns_for(name).get(word):
            return fit
        if word in NOUNS and not kinds(name).isdisjoint(NOUNS):
            return NOT_QUITE if name in kinds(word) else 0.0
        if name in kinds(word) or name == word.rpartition(" ")[2]:
            return _NARROWER_UNKNOWN_NOUN
        similarity = self.sentences.similarity(word, name)
        if name.endswith(word) and similarity > _SAME_KIND:
            return _GUESSED_KIND  # a flowerpot is a pot
        if word in NOUNS and similarity < _SAME_MEANING and word in self._guessed_kinds(name):
            return _GUESSED_KIND
        return _graded(similarity)

    def _guessed_kinds(self, name: str) -> set[str]:
        """The broader words shared by the known nouns nearest to an unknown one."""
        known, vectors = self._known_nouns
        similarities = vectors @ self.sentences.phrases([name])[0]
        nearest = [kinds(known[index]) for index in similarities.argsort()[::-1][:_NEIGHBOURS]]
        if similarities.max() < _SAME_KIND:
            return set()
        return {
            kind for kind in set().union(*nearest) if sum(kind in other for other in nearest) >= _AGREEING_NEIGHBOURS
        }

    @cached_property
    def _known_nouns(self) -> tuple[list[str], Vectors]:
        known = sorted(set(NOUNS.values()))
        return known, self.sentences.phrases(known, lasting=True)

    def verb(self, event: Event, senses: frozenset[str], particle: str) -> float:
        """How well a label with those `senses` and that `particle` states the event's verb."""
        if {event.particle, particle} in _OPPOSED_PARTICLES and senses.isdisjoint(senses_of(event) - {event.verb}):
            return 0.0
        fit = max(self._senses(asked, stated) for asked in senses_of(event) for stated in senses)
        return fit * (_OTHER_PARTICLE if event.particle and particle not in ("", event.particle) else 1.0)

    def _sense(self, asked: str, stated: str) -> float:
        if asked == stated:
            return 1.0
        if stated == "be" or OPPOSITES.get(asked) == stated or "un" + asked == stated or "un" + stated == asked:
            return 0.0
        if asked == "interact":
            return _ANY_INTERACTION
        if fit := near_verbs(asked).get(stated):
            return fit
        if asked in _KNOWN_VERBS and stated in _KNOWN_VERBS:
            return 0.0
        return _graded(self.sentences.similarity(gerund(asked), gerund(stated)))


def senses_of(event: Event) -> set[str]:
    return {sense(verb, event.particle) for verb in (event.verb, *event.other_verbs)}


def preposition_fit(asked: str, stated: str, senses: frozenset[str]) -> float:
    """ "" is the direct object. One sits on or in a chair alike, but being on a box isn't being in it."""
    if {asked, stated} == {"on", "in"} and senses & {"be", "put"}:
        return NOT_QUITE
    if asked in (stated, ANY_ROLE):
        return 1.0
    if stated == ANY_ROLE:
        return _UNSAID_PREPOSITION if asked else _UNSAID_OBJECT
    return _NEAR_PREPOSITIONS.get(frozenset((asked, stated)), 0.0)


def _graded(similarity: float) -> float:
    """Below `_SAME_MEANING` a word can break a tie between choices, but makes nothing true."""
    return _SYNONYM if similarity >= _SAME_MEANING else max(0.0, similarity - _UNRELATED_SIMILARITY)
