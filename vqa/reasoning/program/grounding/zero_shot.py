"""A last resort for an open question about pixels: find the moment that its words describe, and name what shows there.

No label has to fit, so this also serves questions that don't parse. What the question takes for granted must show
as clearly as it would have to for a "yes".
"""

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.language.lexicon import NOUNS, kinds, noun, verb_lemma, with_article
from vqa.language.matching import LIKELY, Matcher
from vqa.language.syntax import Event
from vqa.language.time_words import TIME_WORDS
from vqa.language.words import Word
from vqa.perception.attributes import kinds_of_person
from vqa.perception.scorer import PhraseScorer
from vqa.reasoning.facts import Facts
from vqa.reasoning.program.execute.hits import Hit
from vqa.reasoning.program.grounding.grounder import Grounder
from vqa.reasoning.program.verdict import UNSEEN_VERBS, Verdict
from vqa.vocabulary.terms import builtin_vocabulary

# A picture can't show an order, an amount or an absence.
_BEYOND_A_PICTURE = TIME_WORDS | set(
    """not never no without except will would can could or name time colour color kind type brand how
    happen happens happened""".split()
)
_SHORTLIST = 3
_AFFINITY = 5.0  # the weight of a name's closeness to the question's words
_LEAST_SIMILARITY = 0.09
_CLEAR_THING = 2.5  # standard scores
_CLEAR_KIND = 0.6
_TRUST = {"who": 0.5, "what": 0.2}  # about how often such an answer is right


def zero_shot_answer(
    words: list[Word], event: Event | None, facts: Facts, grounder: Grounder, matcher: Matcher
) -> Verdict | None:
    asked, *rest = [word.text for word in words] or [""]
    verbs = [word.text for word in words if word.pos == "VERB" and word.text != "doing"]
    if asked not in _TRUST or not verbs or "doing" in rest or words[1].pos in ("NOUN", "ADJ"):
        return None
    if any(w in _BEYOND_A_PICTURE or w[0].isdigit() for w in rest) or UNSEEN_VERBS & set(map(verb_lemma, verbs)):
        return None
    said = " ".join(
        word for n, word in enumerate(rest) if n or word not in ("is", "are", "was", "were", "do", "does", "did")
    )
    found = grounder.best_moment(f"a person {said}" if asked == "who" else said, event)
    if found is None or found[0].score < LIKELY:
        return None
    moment, pictures = found
    if grounder.scorer.similarity(pictures, moment.label).max() < _LEAST_SIMILARITY:
        return None
    if asked == "who":
        present = (f.agent for f in facts.presences if f.start < moment.end and f.end > moment.start)
        people = {who.name for who in present if who and "person" in kinds(who.name)}
        name = people.pop() if len(people) == 1 and people != {"person"} else _who(grounder.scorer, pictures)
    else:
        name = _what(grounder.scorer, matcher, pictures, said)
    return Verdict(name, _TRUST[asked] * moment.score, [Hit.of(moment)]) if name else None


def _who(scorer: PhraseScorer, pictures: Vectors) -> str:
    shares = kinds_of_person(scorer, pictures)
    kind = max(shares, key=lambda name: shares[name])
    return kind if shares[kind] >= _CLEAR_KIND else "person"


def _what(scorer: PhraseScorer, matcher: Matcher, pictures: Vectors, said: str) -> str:
    """Of the things that show most, and that the question doesn't name, the one that best completes it, if any does."""
    named = {noun(word) for word in said.split()} & set(NOUNS)
    vocabulary, is_where = builtin_vocabulary(), said.endswith((" in", " at"))
    known = vocabulary.objects + vocabulary.places * is_where
    names = [name for name in known if name not in named and name not in ("person", "hand")]
    affinity = matcher.sentences.phrases(names) @ matcher.sentences.phrases([said])[0]
    shows = scorer.things(pictures, names).mean(axis=0)
    shortlist = [names[n] for n in np.argsort(-shows - _AFFINITY * affinity)[:_SHORTLIST] if shows[n] >= _CLEAR_THING]
    sentences = [said, *(f"{said} {with_article(name)}" for name in shortlist)]
    scores = scorer.sentences(pictures, sentences).mean(axis=0)
    return ["", *shortlist][int(scores.argmax())]
