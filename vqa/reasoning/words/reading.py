"""Answers an open question from a few retrieved passages, so that a long talk costs no more than a short one."""

import re
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.language.about_words import fits, without
from vqa.language.form import as_question
from vqa.language.keywords import keywords, tokens
from vqa.language.lexicon import can_be
from vqa.perception.passages import Passage
from vqa.reasoning.answer import Answer, Step
from vqa.reasoning.vlm.confidence import chance
from vqa.reasoning.words import confidence
from vqa.reasoning.words.answer_types import fits_the_type, is_part_of_another
from vqa.reasoning.words.inquiry import Inquiry, evidence, told

_RETRIEVED, _MOST_CHARACTERS = 5, 800
_MOST_MARGIN = 10.0
_BRIEF = 5  # words
_DETAIL = re.compile(
    r",? (?:next to|which|who|where|when|because|so that|so|but|until|while|right|just|with|near|from) "
)
_NEARBY = 0.75  # what a keyword counts for when it is only in a neighbouring passage
_NOT_TOPICS = set(
    keywords(
        "video clip talk speaker narrator presenter person slide screen show list called long often use type example"
    )
)
_REPORTING = re.compile(
    r"\b(?:does|do|did) (?:he|she|they|it|the \w+) (?:say|mention|tell (?:us|you))(?: that)? (?=\w)"
    r"|(?:, )?according to (?:him|her|the \w+)(?: ,)?"
)
# A speaker says "I".
_AS_SPEAKER = [
    (re.compile(pattern), own)
    for pattern, own in {
        r"\b(?:the (?:speaker|narrator|presenter|host|man|woman|chef) 's|his|her(?= \w))": "my",
        r"\b(?:she|he|the (?:speaker|narrator|presenter|host|man|woman|chef))\b": "I",
        r"\bthey\b": "we",
        r"\btheir\b": "our",
        r"\bdoes I\b": "do I",
        r"\bhas I\b": "have I",
        r"\bis I\b": "am I",
    }.items()
]
_AMOUNT = re.compile(
    r"\bhow (many|much|long|old|far|hot|big|tall|heavy)\b"
    r"|\b(what|which) (is the )?(\w+ )?(year|number|price|cost|temperature|percent\w*|room)\b"
)
_QUANTITY = re.compile(
    r"[$£€¥]?\d+(?:[.,:/]\d+)*(?: ?%| ?°[CF]?| ?(?!(?:of|and|or|to|in|for|at|on|per|from)\b)[^\W\d]+)?", re.IGNORECASE
)
_INTRODUCTION = re.compile(
    r"\b(?i:my name is|my name's|I am|I'm|call me) ((?:(?:Dr|Mr|Mrs|Ms)\.? )?"
    r"[A-Z][a-z]+(?: [A-Z][a-z]+)?)(?=[,.!]| and | from | with |$)"
)


@dataclass(frozen=True)
class _Search:
    terms: list[str]
    held: Vectors  # (passages, terms)
    alike: Vectors  # (passages,)


def read(inquiry: Inquiry, source: str | None = None) -> Answer | None:
    """The likeliest answer, however doubtful."""
    if fits("own_name", inquiry.text) and ((name := _own_name(inquiry)) or not inquiry.index.is_slide_show):
        return name
    asked = without("slide", without("named_on", inquiry.text)) if source == "text" else inquiry.text
    question = inquiry.unquoted(_REPORTING.sub("", asked))
    terms = [term for term in dict.fromkeys(keywords(question)) if term not in _NOT_TOPICS]
    if not inquiry.rows(source) or not (terms or inquiry.span):
        return None
    search = _Search(terms, inquiry.index.holding(terms), inquiry.index.similarities(question))
    return (source != "speech" and _from_a_table(inquiry, question, search)) or _extracted(
        inquiry, question, search, source
    )


def _own_name(inquiry: Inquiry) -> Answer | None:
    """Only from the speaker's own introduction."""
    names = [(found[1], p) for p in inquiry.passages("speech") if (found := _INTRODUCTION.search(p.text))]
    if not names:
        return None
    name, passage = min(names, key=lambda pair: " name " not in pair[1].wording)
    is_sure = len({name for name, _ in names}) == 1
    return told(name, confidence.STATED if is_sure else confidence.ONE_OF_SEVERAL, evidence([passage]))


def _support(inquiry: Inquiry, search: _Search, row: int) -> float:
    """The share of the question's keywords in a passage or beside it."""
    nearby = _NEARBY * search.held[inquiry.index.setting(row)].max(axis=0)
    return float(np.maximum(search.held[row], nearby).mean()) if search.terms else 0.5


def _retrieved(inquiry: Inquiry, search: _Search, source: str | None) -> list[int]:
    """Best first. A keyword counts for more where few passages have it."""
    rarity = np.log1p(len(search.held) / (1 + search.held.sum(axis=0)))
    scores = search.held @ rarity / (rarity.sum() or 1) + search.alike
    return sorted(inquiry.rows(source), key=lambda row: -scores[row])[:_RETRIEVED]


def _from_a_table(inquiry: Inquiry, question: str, search: _Search) -> Answer | None:
    """The one amount in a short line such as "Smoker: $35". A reader that learnt on prose is poor at those."""
    if not _AMOUNT.search(question) or not search.terms:
        return None
    found, asked = [], set(tokens(question))
    counted = keywords("".join(re.findall(r"how (?:many|much) (\w+)", question)))
    if counted and not inquiry.index.holding(counted).any():
        return None
    for row in (row for row in inquiry.rows("text") if search.held[row].any()):
        passage = inquiry.index.passages[row]
        amounts = [a for a in _QUANTITY.findall(passage.text) if asked.isdisjoint(tokens(a)[a[0] in "$£€¥" :][:1])]
        amounts = [a for a in amounts if not (counted and "how many" in question and re.search("[%$£€¥]", a))]
        amounts = [a for a in amounts if fits_the_type(question, a) is not False]
        amounts = [a for a in amounts if not is_part_of_another(inquiry.form, a, passage.text)]
        is_named = not set(keywords(passage.text)).isdisjoint(search.terms) or len(search.terms) == 1
        if len(amounts) == 1 and is_named and (support := _support(inquiry, search, row)) >= 0.66:
            found.append((support, _without_asked(amounts[0], search.terms), passage))
    best = [(amount, passage) for support, amount, passage in found if support == max(row[0] for row in found)]
    if len({amount for amount, _ in best}) != 1:
        return None
    missing = [term for n, term in enumerate(search.terms) if term[0].isdigit() and not search.held[:, n].any()]
    is_whole = max(row[0] for row in found) >= _NEARBY
    sure = confidence.IN_A_TABLE if is_whole else confidence.IN_OTHER_WORDS
    return None if missing else _reply(inquiry, best[0][0], sure, best[0][1])


def _without_asked(amount: str, terms: list[str]) -> str:
    """ "3 eggs" answers "how many eggs" with 3."""
    number, _, unit = amount.partition(" ")
    return number if unit and set(keywords(unit)) <= set(terms) else amount


def _extracted(inquiry: Inquiry, question: str, search: _Search, source: str | None) -> Answer | None:
    index, rows = inquiry.index, list[int]()
    for row in _retrieved(inquiry, search, source):
        if sum(len(index.passages[n].text) for n in rows) < _MOST_CHARACTERS:
            rows = list({*rows, *sorted(index.setting(row), key=lambda n: abs(n - row))[:12]})
    for word in sorted({"first", "last"}.intersection(tokens(question))):  # the reader overlooks them
        rows = [n for n in rows if word in index.passages[n].wording.split() and search.held[n].any()] or rows
    rows.sort(key=lambda n: (index.passages[n].start, n))
    if not rows or (search.terms and not search.held[rows].any() and search.alike[rows].max() < confidence.UNRELATED):
        return None
    if not (found := _read(inquiry, question, rows)):
        return None
    text, row, margin = found
    support = _support(inquiry, search, row)
    is_typed = bool(support and fits_the_type(question, text))
    sure = chance(confidence.READ, min(margin, _MOST_MARGIN), support, float(search.alike[row]), is_typed)
    return _reply(inquiry, _shortened(text), sure * min(1.0, 0.4 + index.passages[row].score), index.passages[row])


def _read(inquiry: Inquiry, question: str, rows: list[int]) -> tuple[str, int, float] | None:
    """The likeliest words of the right sort in those passages, with their row and the reader's margin."""
    passages, own = [inquiry.index.passages[row] for row in rows], question
    texts = [passage.text + "." * passage.text[-1].isalnum() + " " for passage in passages]
    context, edges = "".join(texts), list(accumulate(map(len, texts)))
    for pattern, word in _AS_SPEAKER:
        own = pattern.sub(word, own)
    wordings = dict.fromkeys(as_question(re.sub(r"\bi\b", "I", text).split()) for text in (question, own))
    extracts = (extract for wording in wordings for extract in inquiry.reader.extract(wording, context))
    for extract in sorted(extracts, key=lambda extract: -extract.margin):
        place = min(int(np.searchsorted(edges, extract.start, side="right")), len(rows) - 1)
        text = context[extract.start : min(extract.end, edges[place])].strip(" .,;:!")
        whole = passages[place].text
        if _is_an_answer(question, text, whole) and not is_part_of_another(inquiry.form, text, whole):
            inquiry.steps.append(Step("read", [*(p.quoted for p in passages), f"-> {text!r} ({extract.margin:.1f})"]))
            return text, rows[place], extract.margin
    return None


def _shortened(text: str) -> str:
    """A long answer ends before its first added detail. The evidence has the whole sentence."""
    cut = _DETAIL.search(text) if len(text.split()) > _BRIEF else None
    return (
        text[: cut.start()]
        if cut and len(keywords(text[: cut.start()])) > 0 and len(text[: cut.start()].split()) > 1
        else text
    )


def _is_an_answer(question: str, text: str, passage: str) -> bool:
    if set(keywords(text)) <= set(keywords(question)):
        return False
    if fits("brand", question) and not _has_a_name(text, passage):
        return False
    return fits_the_type(question, text) is not False


def _has_a_name(text: str, passage: str) -> bool:
    """The capital that opens a line makes no name of a common word."""
    capitalised = re.findall(r"\b\w*[A-Z]\w*", text)
    return any(not can_be(word.lower()) or not passage.startswith(word) or word == passage for word in capitalised)


def _reply(inquiry: Inquiry, text: str, sure: float, passage: Passage) -> Answer:
    numbers = [int(token) for token in tokens(text) if token.isdecimal() and len(token) < 16]
    value = numbers[0] if inquiry.form.kind == "count" and len(numbers) == 1 else None
    return told(text, sure, evidence([passage]), value=value)
