"""What sort of thing a question asks for, such as a duration or a date, and whether some words are one."""

import re

from vqa.language.form import Form
from vqa.language.keywords import implied, keywords, tokens

_UNITS = r"second|sec|minute|min|hour|hr|day|night|week|weekend|fortnight|month|year|decade|centur\w+"
_LENGTHS = r"[kcm]?m|(kilo|centi|milli)?met(re|er)|mile|foot|feet|ft|inch|inche|yard"
_TIME_UNIT = re.compile(rf"\b({_UNITS})s\b")
_DATED = {*keywords("date month day year")}
# For each sort, the question's words and the answer's, which has its numbers in digits. The first that fits counts.
_SORTS = [
    (re.compile(rf"\b(?:{asks})\b"), re.compile(rf"\b(?:{fits})\b"))
    for asks, fits in {
        "how long": rf"({_UNITS}|{_LENGTHS})s?|overnight|until|till|since|while|forever",
        r"(what|which) (is the )?(\w+ )?time(?! of)": r"\d+:\d\d|\d+ ([ap] ?m|o clock)|noon|midnight|^\d+$|at \d+",
        "how (many|old)": r"\d+|half|dozens?|couple|few|several|both|none|hundreds|thousands|millions",
        "how much": r"\d+|half|dozen|couple|few|several|pinch|little|handful|an?|free|nothing",
        "(what|which) year": r"\d+",
    }.items()
]
_NAMED = re.compile(r"^(who|whose|where)\b|\b(what|which)( \w+)? (company|brand|make|firm|manufacturer)\b")


def fits_the_type(question: str, answer: str) -> bool | None:
    """None where the question's words don't tell its sort."""
    words = " ".join(tokens(answer))
    if "how many" in question and _TIME_UNIT.search(words) and not _TIME_UNIT.search(question):
        return False
    if sort := next((fits for asks, fits in _SORTS if asks.search(question)), None):
        return bool(sort.search(words))
    is_a_date = not _DATED.isdisjoint(implied(answer)) and len(keywords(re.sub(r"\d+", "", words))) <= 1
    if re.search(r"\b(what|which) (day|date|month)\b", question):
        return not _DATED.isdisjoint(implied(f"in {answer}")) or None
    is_a_time = "time" in implied(answer) and len(words.split()) <= 3
    return False if (is_a_date or is_a_time) and _NAMED.search(question) else None


def is_part_of_another(form: Form, answer: str, passage: str) -> bool:
    """A number that isn't the count or the time asked for, as in "4 March", "two days" or "Studio 12"."""
    number, words = [token for token in tokens(answer) if token not in form.words], tokens(passage)
    if len(number) != 1 or not number[0].isdecimal() or number[0] not in words:
        return False
    place, question = words.index(number[0]), " ".join(form.words)
    before, with_next = words[max(0, place - 1) : place], " ".join(words[place : place + 2])
    if fits_the_type(question, answer) and "date" in implied(with_next):
        return not re.search(r"\b(day|date|year)\b", question)
    if form.kind != "count":
        return False
    others = [thing.name for thing in form.things if thing.definite]
    is_a_name = any(keywords(name)[-1:] == keywords(" ".join(before)) for name in others) and ":" not in passage
    return is_a_name or fits_the_type(question, with_next) is False
