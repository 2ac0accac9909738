"""Questions that ask for a thing, a person, an action, a number of things or a colour."""

from collections.abc import Iterator

from vqa.language.grammar import clauses, nouns, options, price, verbs
from vqa.language.grammar.chart import BE, PHRASES, Parse, Sentence, priced
from vqa.language.grammar.compose import ACTION, THE_VIDEO, is_closed, open_gap, with_subject
from vqa.language.lexicon import is_animate
from vqa.language.syntax import (
    Ask,
    Choice,
    Condition,
    Event,
    Gap,
    Joined,
    Not,
    Oblique,
    Option,
    Query,
    Thing,
    Wanted,
    Which,
    amend,
    gap_of,
    names_of,
    with_oblique,
)

_ANY_ACTION = Event("do", target=Gap(ACTION))


def question(s: Sentence, i: int) -> Iterator[Parse[Query]]:
    for parse in [*_about_a_gap(s, i), *_about_actions(s, i), *_about_colour(s, i)]:
        yield from options.offered(s, parse)


def _about_a_gap(s: Sentence, i: int) -> Iterator[Parse[Ask]]:
    preposition, start = s.preposition(i)
    for j, cost, (what, gap, offered) in _asked_for(s, start):
        for end, more, condition in _gapped(s, j, gap, preposition):
            yield end, cost + more, Ask(what, condition, offered)
    for j, cost, clause in clauses.open_clause(s, i):  # "The mat is rolled up by whom?"
        for end, more, (what, gap, _) in _asked_for(s, j):
            if opened := open_gap(clause, gap):
                yield end, cost + more + price.WH_IN_PLACE, Ask(what, opened)


def _asked_for(s: Sentence, i: int) -> Iterator[Parse[tuple[Wanted, Gap, tuple[Option[Choice], ...]]]]:
    """The wh-phrase, as (kind of query, the gap, options)."""
    for j in s.match(i, PHRASES["who"]):
        yield j, 0.0, ("gap", Gap(Thing(("person", "animal"))), ())
    for what in ("gap", "count"):
        for j in (s.skip(j, PHRASES["after_what"]) for j in s.match(i, PHRASES[what])):
            for k in s.optional(j, "of these|of the following|of the two"):
                yield k, 0.0, (what, Gap(Thing()), ())
            for k, cost, head in priced(nouns.nominal(s, j), -price.WHOLE_SET_PHRASE * ("number" in s.texts[i:j])):
                if head != THE_VIDEO:
                    yield k, cost, (what, Gap(head), ())
            for k, cost, group in nouns.phrase(s, j + 1) if s.at(j) == "of" else ():
                if isinstance(group, Joined):
                    yield k, cost, (what, Gap(Thing()), options.of_group(group))
                elif isinstance(group, Thing):
                    yield k, cost, (what, Gap(Thing(group.names, group.modifiers)), ())
                else:
                    yield k, cost, (what, Gap(Thing(), Not(group)), ())


def _gapped(s: Sentence, i: int, gap: Gap, preposition: str = "") -> Iterator[Parse[Condition]]:
    """The rest of the question, with `gap` in the role that it leaves open."""
    for end, cost, clause in [*clauses.inverted(s, i), *priced(clauses.open_clause(s, i), price.UNINVERTED_WH)]:
        if condition := open_gap(with_oblique(clause, Oblique(preposition, None)) if preposition else clause, gap):
            yield end, cost, condition
    if preposition:
        return
    for end, cost, said in clauses.predicate(s, i, "finite"):
        if (condition := with_subject(said, gap)) and is_closed(condition):
            yield end, cost + price.MISSED_VERB * _misses_the_verb(said, gap), condition
    if gap.head.names:  # "How many cups?", "How many people in the kitchen?"
        yield i, price.VERBLESS_WH, Event("be", agent=gap)
        yield from priced(nouns.restriction(s, i, gap.head), price.RESTRICTED_WH)
    for j in s.match(i, PHRASES["do_you_see"]):
        seen = verbs.complete(s, j - 1, j, Event("be", agent=gap))
        yield from (parse for parse in priced(seen, -price.SET_PHRASE) if is_closed(parse[2]))
    for j in s.match(i, "took|takes"):  # "What took him longer to wash?"
        for k, cost, subject in [(j, 0.0, None), *nouns.described(s, j)]:
            for m, (field, pick) in verbs.adverb(s, k):
                for end, more, said in clauses.infinitive(s, m) if field == "pick" else ():
                    if (done := with_subject(said, subject)) and (condition := open_gap(amend(done, pick=pick), gap)):
                        yield end, cost + more - price.SET_PHRASE, condition


def _misses_the_verb(said: Condition, gap: Gap) -> bool:
    """As in reading "What did the man kick?" as "what did a man-kick", or "the man holding" as a thing."""
    if not isinstance(said, Event) or "person" in gap.head.names:
        return False
    inner = gap_of(said.target.condition) if isinstance(said.target, Which) else None
    of_a_person = any(map(is_animate, names_of(inner)))
    return said.verb == "do" or (said.verb == "equal" and of_a_person and not gap.head.names)


def _about_actions(s: Sentence, i: int) -> Iterator[Parse[Ask]]:
    for j in s.match(i, "which of"):  # "Which of the boy's activities lasts longest?"
        for k, _, owner in nouns.owner(s, j):
            for m in s.match(k, "actions|activities"):
                for end, cost, condition in _gapped(s, m, Gap(ACTION)):
                    yield end, cost - price.SET_PHRASE, Ask("gap", amend(condition, agent=owner))
    for j in s.match(i, "how does the video|how does the clip|how does it|how did the video"):
        for words, pick in (("start|begin|open", 1), ("end|finish", -1)):
            yield from ((end, 0.0, Ask("gap", amend(_ANY_ACTION, pick=pick))) for end in s.match(j, words))
    for j in s.match(i, PHRASES["summary"]):
        yield s.skip(j, "the video|this video|what happens"), 0.0, Ask("gap", _ANY_ACTION)


def _about_colour(s: Sentence, i: int) -> Iterator[Parse[Ask]]:
    for j in s.match(i + 1, PHRASES["colour"]) if s.at(i) in ("what", "which") else ():
        for k, cost, ref in nouns.described(s, s.skip(j, BE)):
            yield s.skip(k, "wearing|dressed in"), cost - price.SET_PHRASE, Ask("colour", Event("be", agent=ref))
        for k, cost, head in nouns.nominal(s, j):
            yield from (
                (end, cost + more - price.SET_PHRASE, Ask("colour", said))
                for end, more, said in _gapped(s, k, Gap(head))
            )
