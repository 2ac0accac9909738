"""Questions that ask for a thing, a verb or an action, now or in what is to come."""

from collections.abc import Sequence

from vqa.training.generator.happenings import Deed, Happening
from vqa.training.generator.situation import Draft, NoQuestion, Situation

# {p} is the person, {x} the thing, and {base}, {ing} and {done} the verb.
_NOW = {
    "thing": "(((what|which object|which thing|what item) (did {p} {base}|was {p} {ing}|is {p} {ing}))"
    "|(what|which object) was {done} by {p}|(which object|what) did {p} {base})",
    "verb": "what (did {p} do|was {p} doing|did {p} do|does {p} do) (with|to) {x}",
    "": "what (did {p} do|was {p} doing|happened|did {p} do|is {p} doing|happens|else did {p} do)",
}
_NEXT = {
    "thing": "(what|which object|which thing) (will {p}|would {p}|is {p} going to|is {p} about to) {base} (next|next|)",
    "verb": "what (will {p}|would {p}|is {p} going to) do (next|next|) (with|to) {x}",
    "": "what ((will {p}|would {p}|is {p} going to|is {p} likely to) do|will happen) (next|next|now|)",
}
_POSSIBLE = {
    "thing": "(what|which object|which other object) "
    "((is {p} able to|can {p}|could {p}) {base}|(is possible to|can) be {done})",
    "verb": "what (else|) (is {p} able to|can {p}|could {p}) do (with|to) {x}",
    "": "what (else||) (is {p} able to|can {p}|could {p}|is it possible for {p} to) do",
}


def query(s: Situation, vary: str) -> Draft:
    """ "Which object did they take after ...?", "What did they do with the cup?" or "What happened while ...?"."""
    clause, then, maybe = s.timed()
    meant = s.one(then, lambda item: (item.label or vary == "thing") and (item.deed.thing or not vary))
    return _draft(s, _NOW[vary], clause, meant, then, vary, maybe)


def forecast(s: Situation, vary: str, meant: Happening, later: Sequence[Happening], *, possible: bool) -> Draft:
    """`meant` is one of the `later` actions."""
    if vary and not meant.deed.thing:
        raise NoQuestion
    clause = ""
    done = [item for item in s.own if item.deed.key != meant.deed.key]
    if s.rng.random() < (0.55 if possible else 0.35):
        given = s.one(done)
        ongoing = s.say.deed(given.deed, "ing").removeprefix("being ")
        clause = s.clause("after", given.deed) if given.label else f"when they are {ongoing}"
    draft = _draft(s, (_POSSIBLE if possible else _NEXT)[vary], clause, meant, later, vary, later)
    draft.needs_choices = True
    return draft


def _draft(
    s: Situation,
    template: str,
    clause: str,
    meant: Happening,
    true: Sequence[Happening],
    vary: str,
    maybe: Sequence[Happening],
) -> Draft:
    """No wrong choice is among the `maybe` true."""
    deed = meant.deed
    forms = {form: s.say.verb(deed, form) for form in ("base", "ing", "done")}
    if deed.verb == "be":
        template, forms["ing"] = "(what|which object) (was|is) {p} {ing}", deed.link
    text = s.ask(template, clause).format(p=s.who, x=f"the {s.say.name(deed.thing)}", **forms)
    wrong = s.unlike(deed, (item.deed for item in maybe), vary, relation=not meant.label)
    right = [deed] + [
        item.deed
        for item in true
        if (item.deed.way == deed.way if vary == "thing" else item.label and (not vary or item.deed.what == deed.what))
        and (item.deed.thing or not vary)
    ]
    form = s.rng.choice(["past", "past", "ing", "base"] if "{ing}" in template or "did" in template else ["base"])
    bare = s.rng.random() < 0.3

    def worded(option: Deed) -> str:
        if vary == "thing":
            return s.say.name(option.thing) if bare else f"the {s.say.name(option.thing)}"
        return s.say.verb(option, form) if vary else s.say.deed(option, form)

    labels = [item.label for item in true if item.label and not vary]
    return Draft(text, [*map(worded, right), *labels], [worded(option) for option in wrong])


def who(s: Situation) -> Draft:
    everyone = [*s.own, *s.others]
    deed = s.one(s.own, lambda item: item.deed.verb != "be").deed
    right = sorted({item.agent for item in everyone if item.deed.key == deed.key})
    wrong = sorted(({item.agent for item in everyone} | {"man", "woman", "child"}) - {*right})
    text = s.ask(f"who ({s.say.deed(deed, 'past')}|(is|was) {s.say.deed(deed, 'ing')})")
    return Draft(text, right, [] if "person" in right else wrong[:3])


def where(s: Situation) -> Draft:
    if not s.places:
        raise NoQuestion
    wrong = dict.fromkeys(place for place in s.rng.choices(s.stock.places, k=6) if place not in s.places)
    text = (
        f"(where (is|was) {s.who}|where does (this|the video) take place|(what|which) (room|place) is (this|{s.who} in)"
    )
    return Draft(s.ask(f"{text}|where was this filmed|in which room does this happen)"), s.places, [*wrong][:3])


def when(s: Situation) -> Draft:
    """Its answer is the action, whose span is the evidence."""
    meant = s.one(s.own, lambda item: item.label)
    base, ing = (s.say.deed(meant.deed, form) for form in ("base", "ing"))
    return Draft(
        s.ask(f"(when|when|at what time) ((did|does) {s.who} {base}|(is|was) {s.who} {ing})"), [meant.label or ""]
    )


def count(s: Situation) -> Draft:
    deed = s.one(s.own, lambda item: item.label).deed
    if s.rng.random() < 0.2:
        deed = s.unlike(deed, (item.deed for item in s.own))[0]
    actions = [item.deed for item in s.own if item.label]
    if s.rng.random() < 0.3:
        people = len({item.agent for item in (*s.own, *s.others)})
        return Draft(s.ask("how many (people|persons) (are there|are in the video|appear|can be seen)"), [str(people)])
    if deed.thing and s.rng.random() < 0.4:
        things = {other.what for other in actions if other.way == deed.way and other.thing}
        return Draft(s.ask(f"how many (things|objects) did {s.who} {s.say.verb(deed, 'base')}"), [str(len(things))])
    times = sum(other.key == deed.key for other in actions)
    return Draft(s.ask(f"(how many times|how often) did {s.who} {s.say.deed(deed, 'base')}"), [str(times)])


def unanswerable(s: Situation) -> Draft:
    """A false premise, or something that these models can't tell from a graph."""
    real = s.one(s.own, lambda item: item.deed.thing).deed
    false = s.unlike(real, (item.deed for item in (*s.own, *s.others)))[0]
    base, x, p = s.say.deed(real, "base"), s.say.name(real.thing), s.who
    texts = [
        s.ask(
            f"what (did {p} do|happened|did {p} {s.say.verb(real, 'base')})",
            s.clause(s.say.pick("(before|after)"), false),
        ),
        s.ask(f"(when did {p} {s.say.deed(false, 'base')}|who {s.say.deed(false, 'past')})"),
        s.ask(
            f"(why did {p} {base}|how (long|well) did {p} {base}|what (colour|color|brand|size) is the {x}"
            f"|how (much|old|big|heavy) is the {x}|who (made|owns|invented) the {x}|what (did {p} say|song is playing)"
            f"|what is (the name of {p}|the {x} made of|written on the {x}|the capital of (france|peru)|the weather)"
            f"|how (does {p} feel|are you|do i {base})|tell me (a joke|about history)|what is (two plus two|the date))"
        ),
    ]
    if false.thing and false.way not in {item.deed.way for item in s.own}:
        texts.append(s.ask(f"(what|which object) did {p} {s.say.verb(false, 'base')}"))
    return Draft(s.rng.choice(texts), [])
