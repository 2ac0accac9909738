"""The dearest or the cheapest thing in a price list on screen."""

import re

from vqa.language.about_words import has
from vqa.reasoning.answer import Answer
from vqa.reasoning.words import confidence
from vqa.reasoning.words.inquiry import Inquiry, evidence, told

_PRICED = re.compile(r"(?!(?i:(?:sub)?total|sum)\b)(?P<name>[^$£€¥]*\w)\W*[$£€¥] ?(?P<price>\d[\d,]*(?:\.\d\d?)?)")


def extreme_price(inquiry: Inquiry) -> Answer | None:
    """Among the prices that are up together with the one nearest to the question."""
    is_dearest, index = has("dearest", inquiry.text), inquiry.index
    if inquiry.form.kind != "open" or is_dearest == has("cheapest", inquiry.text):
        return None
    lines = {row: found for row in inquiry.rows("text") if (found := _PRICED.fullmatch(index.passages[row].text))}
    if not lines:
        return None
    alike = index.similarities(inquiry.text)
    listed = [row for row in index.around(max(lines, key=lambda row: alike[index.around(row)].max())) if row in lines]
    if len(listed) < 2:
        return None
    listed.sort(key=lambda row: float(lines[row]["price"].replace(",", "")), reverse=is_dearest)
    best = lines[listed[0]]
    sure = confidence.STATED if len(listed) == len(lines) else confidence.IN_OTHER_WORDS
    text = best[0] if inquiry.text.startswith("how much") else best["name"]
    return told(text, sure, evidence(index.passages[row] for row in listed))
