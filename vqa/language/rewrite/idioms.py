"""Events whose words don't mean what they say one by one, put plainly."""

from msgspec.structs import replace

from vqa.language.grammar.compose import ACTION, PHASES, SHOWS, as_event, as_scene, is_eventive
from vqa.language.labels import ANY_ROLE
from vqa.language.lexicon import CONVERSES, IDIOMS, kinds, noun, sense, verb_lemma
from vqa.language.syntax import (
    Clock,
    Condition,
    Event,
    Gap,
    Not,
    Oblique,
    Ref,
    Relative,
    Thing,
    amend,
    names_of,
)

_ON_THE_BODY = {("in", "hand"): "hold", ("in", "arm"): "hold", ("on", "head"): "wear", ("on", "foot"): "wear"}


def without_idioms(event: Event) -> Condition:
    plain = _by_object(event) or _by_preposition(event) or _by_quality(event) or _by_verb(event) or event
    return amend(plain, how=event.how) if event.how else plain


def _is_a(ref: Ref | None, kind: str) -> bool:
    return any(kind in kinds(name) for name in names_of(ref))


def _as_verb(ref: Ref | None) -> str:
    return verb_lemma(names_of(ref)[0].split()[-1]) or "do"


def _by_object(event: Event) -> Condition | None:
    verb, target = event.verb, event.target
    shared = isinstance(target, Gap) and getattr(event.agent, "pronoun", "") == "they" and names_of(target)
    if verb in ("have", "own") and (shared or _is_a(target, "animal")):
        return amend(as_scene(target), times=event.times)
    if not isinstance(target, Thing) or not target.names:
        return None
    idiom = IDIOMS.get(" ".join([verb, *target.modifiers, noun(target.names[0])]))
    has_source = any(item.preposition == "from" and idiom != "drink" for item in event.obliques)
    if idiom and not target.definite and not has_source:  # "take a sip"
        return replace(event, verb=idiom, target=None, pick=event.pick or target.pick)
    if verb in (*PHASES, "do") and is_eventive(target):  # "finish the call", "do the digging"
        return replace(event, verb=_as_verb(target), target=None, phase=PHASES.get(verb, event.phase))
    if (
        verb in ("follow", "precede")
        and isinstance(event.agent, Gap)
        and (event.agent.head == ACTION or is_eventive(target))
    ):
        limit = Relative("after" if verb == "follow" else "before", as_event(target))
        return Event("do", target=Gap(ACTION), times=(limit,))
    return None


def _by_preposition(event: Event) -> Condition | None:
    if not event.obliques:
        return None
    verb, preposition, ref, rest = event.verb, event.obliques[0].preposition, event.obliques[0].ref, event.obliques[1:]
    worn_or_held = isinstance(ref, Thing) and ref.names and _ON_THE_BODY.get((preposition, noun(ref.names[0])))
    if worn_or_held and verb in ("be", "have", "hold", "carry", "wear"):
        holder, held = (None, event.agent) if verb == "be" else (event.agent, event.target)
        return replace(event, verb=worn_or_held, agent=holder, target=held, obliques=rest)
    if (
        preposition == "with" and ref == event.agent and verb == "be" and isinstance(ref, Thing)
    ):  # "Is anyone with her?"
        return replace(event, agent=replace(ref, number=ref.number + 1, text=""), obliques=rest, manner="together")
    if preposition == "with" and ref == event.agent:  # "has a bag with her"
        return replace(event, obliques=rest)
    if verb in ("go", "be") and preposition == "for" and is_eventive(ref):  # "go for a run"
        return replace(event, verb=_as_verb(ref), particle="", obliques=rest)
    if (verb == "spend" and not event.target) or (verb == "go" and preposition in CONVERSES.keys() - {"on"}):
        return replace(event, verb="be")  # "spend on the phone", "go behind the sofa"
    if verb == "come" and preposition == "to" and _is_a(ref, "furniture"):
        return replace(event, verb="be", particle="", obliques=(Oblique("next to", ref), *rest))
    if verb in ("come", "go") and preposition == "in" and not event.particle and not isinstance(ref, Gap):
        return replace(event, verb="enter", target=ref, obliques=rest)
    if sense(verb) == "do" and preposition in ("with", "to") and isinstance(event.target, Gap):
        return replace(event, verb="do", obliques=(Oblique(ANY_ROLE, ref), *rest))
    return None


def _by_quality(event: Event) -> Condition | None:
    if event.quality == "awake":
        return Not(replace(event, verb="sleep", quality=""))
    if event.quality == "alone":
        return Not(replace(event, agent=Gap(Thing(("person",)), event.agent), quality=""))
    if event.quality == "empty" and _is_a(event.agent, "place"):
        return Not(Event("be", agent=Thing(("person",)), obliques=(Oblique("in", event.agent),), times=event.times))
    return None


def _by_verb(event: Event) -> Condition | None:
    verb, agent, target = event.verb, event.agent, event.target
    pronoun = getattr(agent, "pronoun", "")
    at_a_moment = any(isinstance(limit, Clock) or limit.relation == "while" for limit in event.times)
    if sense(verb) == "close" and agent is None and isinstance(target, Thing) and at_a_moment and not event.ongoing:
        return Event("be", agent=target, quality="closed", times=event.times)  # "Is it closed at 0:30?"
    is_further = (
        isinstance(agent, Thing) and not agent.definite and {"else", "other", "another"} & {*agent.text.split()}
    )
    if isinstance(agent, Thing) and is_further and verb == "be" and not event.obliques:  # "Is anyone else there?"
        return replace(event, agent=replace(agent, number=agent.number + 1, text=""))
    if (verb, event.particle) == ("end", "up"):
        return replace(event, verb="be", particle="", pick=-1)
    if verb == "leave" and target and not _is_a(target, "place"):
        return replace(event, other_verbs=("put",))
    if verb in ("have", "contain") and _is_a(agent, "place"):
        return replace(event, verb="be", agent=target, target=None, obliques=(Oblique("in", agent), *event.obliques))
    if verb in ("see", "spot") and (agent is None or pronoun == "they"):
        return replace(event, verb="be", agent=target, target=None)
    if verb in SHOWS and pronoun == "it" and target:
        return amend(as_scene(target), times=event.times)
    return None
