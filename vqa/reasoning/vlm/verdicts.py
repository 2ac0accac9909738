"""For each kind of question, what the VLM is asked, and how its reply is weighed with the graph's answer."""

import re

import numpy as np

from vqa.encoders.vectors import Vectors
from vqa.language.form import as_question
from vqa.language.grammar.chart import FUNCTION_WORDS, PHRASES
from vqa.language.grammar.numbers import NUMBERS
from vqa.language.lexicon import kinds, noun
from vqa.language.matching import LIKELY
from vqa.language.syntax import Choose, Event
from vqa.language.wording import describe
from vqa.perception.activity import is_change
from vqa.perception.attributes import KINDS_OF_PERSON
from vqa.perception.scorer import log_odds, softmax
from vqa.perception.vlm import prompts
from vqa.perception.vlm.base import View
from vqa.reasoning.answer import Answer
from vqa.reasoning.program.answers.doubt import CHROMATIC
from vqa.reasoning.program.verdict import Unanswerable
from vqa.reasoning.temporal import overlap
from vqa.reasoning.vlm import confidence
from vqa.reasoning.vlm.confidence import chance
from vqa.reasoning.vlm.examine import Examination
from vqa.reasoning.vlm.frames import FRAMES, close_up
from vqa.reasoning.vlm.locating import side, when
from vqa.reasoning.vlm.scope import presences_of

_OVER_TIME = "before|after|until|again|twice|whole|entire|always|throughout|first|last|longer|next"
# Each choice, with its answer and its odds before looking, since "boy" and "girl" are also said of adults.
_WHO = {f"a {kind}": (kind, 1 + (kind in ("man", "woman"))) for kind in KINDS_OF_PERSON} | {"an animal": ("", 1)}
_LONG = 90  # seconds; from here, four frames leave most of a video unseen
_FEW_WORDS = 3
_CLEAR_KIND = 0.8
_FAINT = 0.02


def verdict(exam: Examination, choices: list[str] | None, *, among_many: bool) -> Answer:
    form = exam.form
    if choices and set(map(tidy, choices)) != {"yes", "no"}:
        return _choose(exam, choices)
    if form.kind == "yes or no" or choices:
        return _yes_or_no(exam, choices, among_many=among_many)
    if form.kind == "count":
        return _times(exam) if form.has(PHRASES["times"]) else _count(exam)
    if form.kind == "when":
        return when(exam)
    if form.has("^who(?! is (he|she|this|that)$)") and not form.options:
        return _who(exam)
    return side(exam) or _open(exam)


def confirmed(exam: Examination) -> Answer:
    """The graph's own answer about time, unless a look refutes a fact that it rests on."""
    graph = exam.attempt.answer
    claims = {item.label: View(round((item.start + item.end) / 2, 2)) for item in graph.evidence[:2]}
    for label, view in claims.items():
        if exam.look.ask([view], prompts.shows(label))[0].shares[0] < confidence.PLAINLY_FALSE:
            raise Unanswerable(f"I looked, and didn't see {label}")
    exam.ask(views=list(claims.values()))
    return graph


def tidy(reply: str) -> str:
    line = " ".join(reply.strip().lower().partition("\n")[0].split()).strip('.!*"')
    return re.sub(r"^(answer: )?(an? |the )?(?=\w)", "", line)


def _capped(exam: Examination, sureness: float, *, is_absence: bool = False) -> float:
    """A few stills say little about order and length, or about what a long video never shows."""
    seconds = sum(end - start for start, end in exam.scope.spans)
    is_weak = (exam.form.has(_OVER_TIME) and not exam.scope.entity) or (is_absence and seconds > _LONG)
    return min(sureness, confidence.MOST_FROM_STILLS) if is_weak else sureness


def _yes_or_no(exam: Examination, choices: list[str] | None, *, among_many: bool) -> Answer:
    graph = exam.attempt.answer
    if exam.form.has(CHROMATIC) and not choices:
        exam.check_colour()
    [reply] = exam.ask(prompts.yes_or_no(exam.form.text), assuming=not choices and not among_many)
    stored = log_odds(graph.confidence) * (1 if graph.value else -1) if isinstance(graph.value, bool) else 0.0
    scale = confidence.IS_DONE if exam.event and stored else confidence.IS_SO
    likely = chance(scale, log_odds(reply.shares[0]) - confidence.AMONG_MANY * among_many, stored)
    if exam.is_stated:  # `vqa show` has it, so a look can only lower the confidence
        likely = max(likely, confidence.STATED)
    word = "yes" if (holds := likely >= LIKELY) else "no"
    sureness = _capped(exam, chance(confidence.YES_OR_NO, abs(log_odds(likely))), is_absence=not holds)
    text = next((choice for choice in choices or () if tidy(choice) == word), word)
    return exam.said(text, sureness, holds, agrees=holds and graph.value is True)


def _choose(exam: Examination, choices: list[str]) -> Answer:
    query, views = exam.attempt.query, list[View]()
    is_read = bool(exam.attempt.shares) and exam.attempt.has_reading
    deeds = [o.value for o in query.options if isinstance(o.value, Event)] if isinstance(query, Choose) else []
    if is_read and len(deeds) == len(choices) <= FRAMES and all(deed.verb != "be" for deed in deeds):
        views = [_best_view(exam, deed) for deed in deeds]  # each choice gets the frame that speaks most for it
        asked = (prompts.yes_or_no(f"Is the person {describe(deed)}?") for deed in deeds)
        seen = np.array([log_odds(exam.look.ask([v], p)[0].shares[0]) for v, p in zip(views, asked, strict=True)])
        weight = confidence.VLM_ON_OWN_FRAMES
    else:
        seen, weight = np.log(_shares(exam, exam.form.text, choices) + _FAINT), confidence.VLM_IN_CHOICES[is_read]
    stored = np.log(np.array(exam.attempt.shares) + _FAINT) if exam.attempt.shares else seen
    shares = softmax(np.asarray(weight * seen + (1 - weight) * stored, np.float32))
    best = int(shares.argmax())
    sureness = max(chance(confidence.CHOICE, log_odds(float(shares[best]))), 1 / len(choices))
    views = views[best : best + 1] + views[:best] + views[best + 1 :]
    return exam.said(choices[best], sureness, agrees=choices[best] == exam.attempt.answer.answer, views=views)


def _best_view(exam: Examination, deed: Event) -> View:
    facts = exam.run.facts
    hit = next(iter((exam.attempt.run or exam.run).find(deed)), None)
    middle = sum(hit.span if hit else (facts.start, facts.end)) / 2
    t = float(facts.times[np.abs(facts.times - middle).argmin()]) if len(facts.times) else middle
    who = {hit.fact.agent.entity} if hit and hit.fact.agent else set()
    return next(iter(close_up(facts, who, [t], however_large=True)), View(t))


def _shares(exam: Examination, question: str, choices: list[str], *, assuming: bool = False) -> Vectors:
    """A small model favours some letters, so it gets the choices in both orders. Too many, and it answers freely."""
    if len(choices) > prompts.MOST_LETTERS:
        [reply] = exam.ask(prompts.brief(question), assuming=assuming)
        said, *options = exam.run.matcher.sentences.phrases([tidy(reply.text) or "nothing", *map(tidy, choices)])
        return softmax(confidence.CHOICE_SHARPNESS * (np.array(options) @ said))
    one, other = exam.ask(*(prompts.lettered(question, order) for order in (choices, choices[::-1])), assuming=assuming)
    return np.asarray(np.add(one.shares, other.shares[::-1]) / 2)


def _who(exam: Examination) -> Answer:
    """The answer is a kind of person. Left to itself, the model reads names off the screen, or invents them."""
    graph, form = exam.attempt.answer, exam.form
    if form.has("with (him|her|them)|else") and _most_at_once(exam) < 2:
        [reply] = exam.ask(prompts.yes_or_no("Is there more than one person?"))
        if reply.shares[1] > LIKELY:
            return exam.said("nobody", chance(confidence.YES_OR_NO, log_odds(reply.shares[1])))
    shares = _shares(exam, form.text, list(_WHO), assuming=True)
    seen = {thing.name for thing in exam.run.facts.things.values()}
    shares *= [odds * (1 + (kind in seen) + (kind == graph.answer)) for kind, odds in _WHO.values()]
    kind, share = list(_WHO.values())[shares.argmax()][0], float(shares.max() / shares.sum())
    if not kind:
        kind = tidy(exam.ask(prompts.brief(re.sub("^Who", "What animal", form.text)), assuming=False)[0].text)
    elif share < _CLEAR_KIND and not any("person" in kinds(name) for name in seen):  # a hand doesn't show who it is
        kind = "person"
    return exam.said(kind, _capped(exam, chance(confidence.WHO, log_odds(share))), agrees=kind == graph.answer)


def _most_at_once(exam: Examination) -> int:
    people = {key for key, thing in exam.run.facts.things.items() if "person" in kinds(thing.name)}
    return max(
        (sum(item.entity in people for item in scene.objects) for scene in exam.run.facts.graph.scenes), default=0
    )


def _open(exam: Examination) -> Answer:
    form, graph = exam.form, exam.attempt.answer
    if form.has("before or after|after or before"):
        raise Unanswerable("I couldn't find when each of those happens")  # stills don't tell
    if form.has(f"colou?rs?|{CHROMATIC}" if form.options else "colou?rs?"):
        exam.check_colour()
    echoes = [] if form.options else [thing.name for thing in form.things if " " not in thing.name]
    is_long = (
        form.has("^(why|describe|explain|how (does|did|do))|(happening|happens|going on|about)( in (the|this) \\w+)?$")
        and not form.clocks
    )
    asked = [prompts.sentence(form.text) if is_long else prompts.brief(form.text, echoes)]
    # A few stills don't show what is taken or opened, so there the graph's answer stands unless a look refutes it.
    has_claim = bool(
        graph.answer and graph.evidence and exam.event and is_change(describe(exam.event)) and not form.options
    )
    replies = exam.ask(*asked, *[prompts.shows(graph.evidence[0].label)] if has_claim else ())
    text, probability = tidy(replies[0].text), replies[0].probability
    probability **= min(1.0, _FEW_WORDS / (len(text.split()) or 1))  # any one wording of a long answer is unlikely
    if form.options and not _names(text) & _names(" ".join(form.options)):
        shares = _shares(exam, form.text, list(form.options))
        text, probability = tidy(form.options[shares.argmax()]), float(shares.max()) / 2
    agrees = bool(_names(text) & _names(graph.answer or ""))
    sureness = chance(confidence.OPEN, log_odds(probability), agrees)
    is_stated = exam.is_stated and exam.event is not None and exam.event.verb not in ("do", "wear") and not form.options
    if not agrees and (is_stated or (has_claim and replies[1].shares[0] >= confidence.REFUTED)):
        return exam.said(graph.answer or "", graph.confidence, agrees=True)
    if graph.answer and exam.event and exam.event.verb == "do" and sureness < confidence.WEAK < graph.confidence:
        return exam.said(graph.answer, confidence.WEAK, agrees=True)
    if sureness < confidence.LEAST or text in ("", "yes", "no", "unknown", "unanswerable", "none", "n/a"):
        raise Unanswerable("I looked, and couldn't tell")
    return exam.said(text, _capped(exam, sureness), agrees=agrees)


def _names(text: str) -> set[str]:
    return {noun(word) for word in re.findall(r"\w+", text) if word not in FUNCTION_WORDS}


def _count(exam: Examination) -> Answer:
    graph = exam.attempt.answer
    [reply] = exam.ask(prompts.brief(exam.form.text))
    word = tidy(reply.text).partition(" ")[0]
    number = int(word) if word.isdecimal() else {"no": 0, "none": 0}.get(word, NUMBERS.get(word))
    if number is None:
        raise Unanswerable("I looked, and couldn't count them")
    if _come_in_turn(exam):  # no few frames hold them all
        if type(graph.value) is int and graph.value > number:
            return graph
        return exam.said(str(number), min(reply.probability, confidence.MOST_IN_TURN), number)
    agrees = type(graph.value) is int and number == graph.value
    if reply.probability < confidence.WILD_COUNT and not agrees:
        if type(graph.value) is int and graph.value:
            return exam.said(str(graph.value), min(graph.confidence, confidence.WEAK), graph.value, agrees=True)
        raise Unanswerable("I looked, and couldn't count them")
    sureness = _capped(exam, chance(confidence.COUNT, log_odds(reply.probability), agrees), is_absence=True)
    return exam.said(str(number), sureness, number, agrees=agrees)


def _come_in_turn(exam: Examination) -> bool:
    """Whether the scope is long, and the graph has what is counted coming and going in it."""
    start, end = exam.scope.spans[0][0], exam.scope.spans[-1][1]
    seen = [
        f
        for thing in exam.form.things[:1]
        for f in presences_of(thing, exam.run)
        if overlap((f.start, f.end), (start, end)) > 0
    ]
    return end - start > _LONG and len(seen) > FRAMES / 2 and max(f.start for f in seen) > min(f.end for f in seen)


def _times(exam: Examination) -> Answer:
    """The graph counts occasions. Where it found none, a look can only confirm that."""
    asked = as_question(re.sub(rf"^.*?({PHRASES['times']}) ", "", " ".join(exam.form.words)).split())
    [reply] = exam.ask(prompts.yes_or_no(asked))
    if reply.shares[0] >= LIKELY:
        raise Unanswerable("it seems to happen, but I can't count the times")
    return exam.said("0", min(reply.shares[1], confidence.MOST_FROM_STILLS), 0)
