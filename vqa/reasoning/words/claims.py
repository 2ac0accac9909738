"""Yes or no: whether the video's words bear out a statement."""

import re

from vqa.language.keywords import keywords, tokens
from vqa.language.lexicon import COLOURS
from vqa.reasoning.answer import Answer
from vqa.reasoning.words import confidence
from vqa.reasoning.words.inquiry import Inquiry, evidence, truth

_NEGATION = re.compile(
    r"\b(not|never|no|nobody|none|nothing|without|avoid|cannot|banned|forbidden|prohibited|(away|clear) (from|of))\b"
    r"|n['\u2019]t\b",
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(r"[;:]|,? \b(?:but|because|so|although|though|unless|if)\b|, (?=not\b|and\b)", re.IGNORECASE)
_MONTHS = "january february march april june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
# Of each, a statement can have only one.
_RIVALS = [
    set(keywords(words))
    for words in (_MONTHS, _DAYS, "spring summer autumn winter", "north south east west", " ".join(COLOURS))
]
_OPPOSITES = [
    ("on", "off"),
    ("over", "under"),
    ("above", "below"),
    ("before", "after"),
    ("more", "less"),
]
_ASKING = set(
    keywords(
        "speaker narrator presenter person man woman recommend suggest advise need true think idea good come coming"
    )
)


def _kind(term: str) -> int | None:
    return len(_RIVALS) if term[0].isdigit() else next((n for n, own in enumerate(_RIVALS) if term in own), None)


def _is_opposed(claim: set[str], clause: set[str]) -> bool:
    pairs = (pair[::way] for pair in _OPPOSITES for way in (1, -1))
    return any(one in claim - clause and other in clause - claim for one, other in pairs)


def judged(inquiry: Inquiry, claim: str, source: str | None) -> Answer | None:
    """None unless a passage has all its keywords, but for a number, a date or the like to which it has a rival."""
    index, terms = inquiry.index, [term for term in dict.fromkeys(keywords(claim)) if term not in _ASKING]
    if len(terms) < 2 - index.is_slide_show or not (rows := inquiry.rows(source)):
        return None
    held, verbs = index.holding(terms), set(terms).intersection(keywords(" ".join(inquiry.form.verbs)))
    for row in sorted(rows, key=lambda row: -held[row].sum())[:3]:
        passage = index.passages[row]
        nearby = held[index.around(row)].max(axis=0)
        has = [own or (near and _kind(term) is None) for term, own, near in zip(terms, held[row], nearby, strict=True)]
        lacking = [term for term, is_held in zip(terms, has, strict=True) if not is_held]
        rivals = {_kind(term) for term in keywords(passage.text) if term not in terms} - {None}
        if held[row].sum() < len(terms) / 2 or any(_kind(term) not in rivals for term in lacking):
            continue
        clauses = _CLAUSE_BREAK.split(passage.text)
        # What is claimed comes last, after what it is claimed of.
        clause = max(clauses, key=lambda part: max((terms.index(t) for t in keywords(part) if t in terms), default=-1))
        clause = next((part for part in clauses if not verbs.isdisjoint(keywords(part))), clause)
        is_denied = bool(_NEGATION.search(clause)) != bool(_NEGATION.search(claim))
        is_denied ^= _is_opposed(set(tokens(claim)), set(tokens(clause)))
        if not (lacking and is_denied):
            return truth(not lacking and not is_denied, confidence.STATED, evidence([passage]))
    return None
