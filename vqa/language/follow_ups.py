"""Rewrites a follow-up, such as "and her skirt?" or "what did he do after that?", as a question that stands alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from vqa.language.about_words import asks_for_words, has
from vqa.language.form import AUXILIARIES, WH_WORDS, NounPhrase, as_question, form_of, noun_phrases
from vqa.language.grammar.chart import Sentence
from vqa.language.grammar.numbers import clock
from vqa.language.lexicon import COLOURS, NOUNS, gerund, is_animate, kinds, noun, verb_lemma
from vqa.language.parse import parse
from vqa.language.syntax import Ask, Event, Node, Order, Thing, events, fill_gap, gap_of, names_of, transform
from vqa.language.time_words import relation_at
from vqa.language.wording import describe
from vqa.language.words import read_words, split_words

_REMEMBERED = 8  # turns
_LONGEST = 80  # words; a longer rewrite has run away
_NOW = re.compile(
    r"(?<!^)\b(right now|now|currently|at (the|this) moment(?! (when|he|she|they|it|the))|at this point)\b"
)
_ELLIPSIS = re.compile(r"(?:(?:and|but|so|ok|okay) ,? ?)?(?:what|how) about (.+)|(?:and|or) (.+)")
_BARE_WH = re.compile(
    r"(?:and )?(when|where|why|how|how long|for how long|how often|how many times|how many|who|(?:what|which) colou?r)"
)
_AFTERWARDS = re.compile(
    r"\b(after|before) (?:that|this)(?= ,|$| (?:what|did|does|is|was|who|where))"
    r"|\b(?:afterwards?|next|then)$|^(?:and )?then\b"
)
_DUMMY_IT = re.compile(
    r"\b(is|was) it (rain|snow|day|night|dark|sunny|cloudy|indoors|outdoors|true|possible)|\bit take\b"
)


@dataclass
class _Talk:
    """What the conversation has been about."""

    question: str = ""
    event: str = ""  # "the man taking a cup"
    thing: str = ""  # "the cup"
    person: str = ""


def standalone(question: str, history: Sequence[tuple[str, str | None]], now: float | None) -> str:
    """A question that needs neither comes back as it is."""
    talk = _Talk()
    for asked, answer in history[-_REMEMBERED:]:
        _remember(talk, _resolved(asked, talk, None), answer)
    return _resolved(question, talk, now)


def _resolved(question: str, talk: _Talk, now: float | None) -> str:
    text = plain = " ".join("/".join(word) for word in split_words(question))
    if now is not None:
        text = re.sub(r"\bso far\b", f"before {now:.2f} seconds", _NOW.sub(f"at {now:.2f} seconds", text))
    if talk.question:
        text = _with_referents(_completed(text, talk), talk)
    anchor = talk.event or (f"{now:.2f} seconds" if now is not None else "")
    if anchor and not re.search(r"\b(will|would|going to)\b", text) and (found := _AFTERWARDS.search(text)):
        rest = f"{text[: found.start()]} {text[found.end() :]}".strip(" ,")
        if found[1] or not re.search(r"\b(after|before)\b", rest):
            text = (
                f"{'what happened' if rest in ('', 'and', 'what', 'and what') else rest} {found[1] or 'after'} {anchor}"
            )
    return question if text == plain or len(text.split()) > _LONGEST else as_question(text.split())


def _completed(text: str, talk: _Talk) -> str:
    """An elliptical question takes its missing words from the last one."""
    last = Sentence(read_words(talk.question))
    if bare := _BARE_WH.fullmatch(text):
        return _with_other_wh(bare[1], last, talk) or text
    if not (found := _ELLIPSIS.fullmatch(text)) or _AFTERWARDS.search(text):
        return text
    new = Sentence(read_words(rest := found[1] or found[2]))
    if not len(new) or new.at(0) in WH_WORDS | AUXILIARIES:
        return rest
    timed = next((i for i in range(1, len(last)) if _is_time(last, i)), len(last))
    if _is_time(new, 0):
        return f"{last.text(0, timed)} {rest}"
    start, end = _counterpart(new, last, timed)
    return f"{last.text(0, start)} {rest} {last.text(end, len(last))}".strip()


def _is_time(s: Sentence, i: int) -> bool:
    return bool(relation_at(s.texts, i)[0] or next(clock(s, i), None))


def _counterpart(new: Sentence, last: Sentence, timed: int) -> tuple[int, int]:
    """The words of the last question, before its time phrase, that the new ones stand in for."""
    things = [thing for thing in noun_phrases(last) if thing.end <= timed]
    if new.at(0).endswith("ing") and noun(new.at(0)) not in NOUNS:
        return next((i for i in range(timed) if last.at(i).endswith("ing")), timed), timed
    if len(new) == 1 and new.at(0) in COLOURS:
        return next(((i, i + 1) for i in range(timed) if last.at(i) in COLOURS), (timed - 1, timed))
    named = list(noun_phrases(new))
    is_agent = is_animate(named[-1].name) if named else new.at(0) in ("he", "she", "him", "her", "they", "them")
    alike = [thing for thing in things if is_animate(thing.name) == is_agent]
    pronoun = next((i for i in range(timed) if last.at(i) in ("he", "she", "they", "anyone", "someone")), None)
    if is_agent and not alike and pronoun is not None:
        return pronoun, pronoun + 1
    if not (candidates := alike or things):
        return timed, timed
    old = candidates[0 if is_agent and alike else -1]
    is_counted = last.at(old.start) == "many"
    owner = next((t for t in things if t.end == old.start and last.at(old.start) == "'s"), old)
    return owner.start + is_counted, old.end


def _with_other_wh(wh: str, last: Sentence, talk: _Talk) -> str | None:
    if wh.endswith(("colour", "color")):
        return f"{wh} is {talk.thing}" if talk.thing else None
    if wh == "how many":
        return f"how many {talk.thing.removeprefix('the ')} are there" if talk.thing else None
    if wh == "who":
        return None
    return f"{wh} was {talk.event}" if talk.event else f"{wh} was {talk.thing}" if talk.thing else None


def _with_referents(text: str, talk: _Talk) -> str:
    """A pronoun with nothing to mean in its own question means what the talk has been about."""
    s, words = Sentence(read_words(text)), text.split()
    own = list(noun_phrases(s))
    for i, word in enumerate(words):
        earlier = [thing for thing in own if thing.end <= i]
        is_thing = word == "it" or (word == "them" and talk.thing.endswith("s")) or words[i:] == ["that"]
        if is_thing and talk.thing and not _DUMMY_IT.search(text) and not relation_at(words, max(0, i - 1))[0]:
            words[i] = word if any(not thing.is_person for thing in earlier) else talk.thing
        elif word in ("he", "she", "him") and talk.person and not any(thing.is_person for thing in earlier):
            other = "male" if word == "she" else "female"
            words[i] = word if other in kinds(talk.person.removeprefix("the ")) else talk.person
    return " ".join(words)


def _remember(talk: _Talk, question: str, answer: str | None) -> None:
    form, queries = form_of(question), parse(question)[1]
    talk.question, said = question, (answer or "").lower().strip(" .")
    is_quotation = asks_for_words(" ".join(form.words)) or (said != "yes" and has("orders", said))
    if said in ("", "no", "0") or is_quotation:  # a video's words mustn't enter a question for the VLM
        return
    for thing in form.things:
        _note(talk, thing.name, _definite(thing))
    query = next((query for query in queries[:1] if isinstance(query, Ask | Order)), None)
    condition = query.condition if query else Event("be")
    condition = transform(condition, _with_pronouns)
    is_gap = isinstance(query, Ask) and query.what == "gap" and len(said.split()) <= 6
    if form.kind == "open" and form.has("do|doing|happens|happened|happening") and not form.has("colou?r"):
        first, *rest = said.split()
        doer = next((describe(Event("be", agent=e.agent), with_agent=True) for e in events(condition) if e.agent), "")
        if (verb := verb_lemma(first)) and len(rest) < 6:
            talk.event = " ".join([doer or "someone", gerund(verb), *rest])
            for thing in form_of(said).things:
                _note(talk, thing.name, _definite(thing))
        return
    if form.kind == "open" and (is_gap or noun(said) in NOUNS) and said not in COLOURS:
        _note(talk, said, f"the {said}")
    if gap := gap_of(condition):
        condition = fill_gap(condition, Thing((said,), text=f"the {said}") if is_gap else Thing(names_of(gap)))
    for event in events(condition)[:1]:
        talk.event = describe(event, with_agent=True) if event.verb not in ("be", "do", "equal") else talk.event


def _with_pronouns(node: Node) -> Node:
    return (
        replace(node, text=node.pronoun)
        if isinstance(node, Thing) and node.pronoun in ("he", "she", "they", "it")
        else node
    )


def _definite(thing: NounPhrase) -> str:
    return f"the {thing.text}"


def _note(talk: _Talk, name: str, phrase: str) -> None:
    if "person" not in kinds(name):
        talk.thing = phrase
    elif noun(name) != "person":
        talk.person = phrase
