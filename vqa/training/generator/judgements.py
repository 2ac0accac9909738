"""Questions that verify or compare: yes or no, one of two, first or last, longer or shorter."""

from collections.abc import Sequence

from vqa.training.generator.happenings import Deed, Happening
from vqa.training.generator.situation import Draft, NoQuestion, Situation, is_before


def _yes_or_no(text: str, truth: bool) -> Draft:
    return Draft(text, ["yes" if truth else "no"], ["no" if truth else "yes"])


def _true_or_not(s: Situation, then: Sequence[Happening], truth: bool, maybe: Sequence[Happening]) -> Deed:
    meant = s.one(then)
    return meant.deed if truth else s.unlike(meant.deed, (item.deed for item in maybe), relation=not meant.label)[0]


def _does(s: Situation, deed: Deed) -> str:
    ing = s.say.deed(deed, "ing").removeprefix("being ")
    if deed.verb == "be" or s.rng.random() < 0.45:
        return f"((was|is) {s.who}|(was|is) {s.who}|(do you see|can you see) {s.who}) {ing}"
    return f"(did|did|does) {s.who} (|||ever) {s.say.deed(deed, 'base')}"


def exists(s: Situation) -> Draft:
    clause, then, maybe = s.timed(0.4)
    truth = s.rng.random() < 0.5
    return _yes_or_no(s.ask(_does(s, _true_or_not(s, then, truth, maybe)), clause), truth)


def present(s: Situation) -> Draft:
    truth = s.rng.random() < 0.5
    deed = s.one(s.own, lambda item: item.deed.thing).deed
    if not truth:
        deed = s.unlike(deed, (), "thing")[0]
        if deed.what in s.things:
            raise NoQuestion
    x = s.say.thing(deed.thing)
    return _yes_or_no(
        s.ask(
            f"((is|was) there {x} (|in the video)|(can|do) you see {x}|does {x} appear|is {x} (visible|shown)"
            f"|did {s.who} (interact with|use) {x}|was {x} one of the things {s.who} was interacting with)"
        ),
        truth,
    )


def logic(s: Situation) -> Draft:
    word, truths = s.rng.choice(["and", "but not"]), [s.rng.random() < 0.65, s.rng.random() < 0.5]
    one, other = (_true_or_not(s, [item for item in s.own if item.label], truth, s.own) for truth in truths)
    if one.key == other.key:
        raise NoQuestion
    text = s.ask(f"did {s.who} {s.say.deed(one, 'base')} {word} {s.say.deed(other, 'base')}")
    return _yes_or_no(text, truths[0] and truths[1] == (word == "and"))


def choose(s: Situation) -> Draft:
    clause, then, maybe = s.timed(0.4)
    deed = s.one(then, lambda item: item.deed.thing and item.deed.verb != "be").deed
    names = [deed.thing, s.unlike(deed, (item.deed for item in maybe), "thing")[0].thing]
    options = " or ".join(map(s.say.thing, s.rng.sample(names, 2)))
    return Draft(s.ask(f"did {s.who} {s.say.verb(deed, 'base')} {options}", clause), names[:1])


def _pair(s: Situation) -> tuple[Happening, Happening]:
    one, other = s.anchor(), s.anchor()
    if not (is_before(one, other) or is_before(other, one)):
        raise NoQuestion
    return one, other


def before_or_after(s: Situation) -> Draft:
    one, other = _pair(s)
    order = ["before", "after"] if is_before(one, other) else ["after", "before"]
    text = f"{_does(s, one.deed)} (before or after|before or after|after or before) {s.say.deed(other.deed, 'ing')}"
    return Draft(s.ask(text), order[:1], order[1:])


def compare(s: Situation) -> Draft:
    """Which of two actions is first, last, longer or shorter."""
    pair, word = _pair(s), s.rng.choice(["first", "first", "last", "longer", "shorter"])
    ranked = sorted(pair, key=lambda item: item.start if word in ("first", "last") else item.length)
    if word in ("longer", "shorter") and ranked[1].length < 1.2 * ranked[0].length:
        raise NoQuestion
    right, wrong = (s.say.deed(item.deed, "ing") for item in ranked[:: 1 if word in ("first", "shorter") else -1])
    text = {
        "first": f"(which|what) (did {s.who} do|happened|came) (first|first|earlier)",
        "last": f"(which|what) (did {s.who} do|happened|came) (last|later)",
        "longer": f"(which|what) (did {s.who} (do longer|spend more time on)|took longer|lasted longer)",
        "shorter": f"(which|what) (did {s.who} (do for a shorter time|spend less time on)|took less time)",
    }[word]
    if s.rng.random() < 0.5:
        return Draft(s.ask(text), [right], [wrong], needs_choices=True)
    return Draft(f"{s.say.pick(text)}: {' or '.join(s.rng.sample([right, wrong], 2))}", [right])


def extreme(s: Situation) -> Draft:
    """The first or last thing or action, or the longest or shortest action."""
    word = s.rng.choice(["first", "last", "first", "last", "longest", "shortest"])
    like, of_things = s.one(s.own), word in ("first", "last") and s.rng.random() < 0.5
    rivals = [h for h in s.own if ((h.deed.way == like.deed.way and h.deed.thing) if of_things else h.label)]
    rivals.sort(key=lambda h: h.start if word in ("first", "last") else h.length, reverse=word in ("last", "longest"))
    values = [item.start if word in ("first", "last") else item.length for item in rivals[:2]]
    if len(rivals) < 2 or abs(values[0] - values[1]) < 0.3 or (of_things and like.deed.verb == "be"):
        raise NoQuestion
    deeds = list({item.deed.key: item.deed for item in rivals}.values())[:4]
    if of_things:
        base, past = (s.say.verb(like.deed, form) for form in ("base", "past"))
        text = f"((what|which object) did {s.who} {base} {word}|what was the {word} (thing|object) {s.who} {past})"
        return Draft(s.ask(text), [deeds[0].thing], [deed.thing for deed in deeds[1:]])
    phrases = [s.say.deed(deed, "ing") for deed in deeds]
    tail = word if word in ("first", "last") else f"for the {word} (time|amount of time)"
    text = f"(what (did {s.who} do|was {s.who} doing|happened) {tail}|what was the {word} (action|thing {s.who} did))"
    return Draft(s.ask(text), [phrases[0], rivals[0].label or ""], phrases[1:])
