"""The words that the VLM is given. They are those of its training sets, which a small model depends on."""

from collections.abc import Sequence
from string import ascii_uppercase

from vqa.language.lexicon import with_article
from vqa.perception.vlm.base import Prompt

MOST_LETTERS = 8  # choices in one prompt


def yes_or_no(question: str) -> Prompt:
    return Prompt(f"{question}\nAnswer yes or no.", ("Yes", "No"))


def is_visible(name: str) -> Prompt:
    return yes_or_no(f"Can you see {with_article(name)}?")


def shows(description: str) -> Prompt:
    return yes_or_no(f"Does this show {description}?")


def brief(question: str, avoid: Sequence[str] = ()) -> Prompt:
    return Prompt(f"{question}\nAnswer the question using a single word or phrase.", avoid=tuple(avoid))


def sentence(question: str) -> Prompt:
    return Prompt(f"{question}\nAnswer in one short sentence.", most_tokens=32)


def lettered(question: str, choices: Sequence[str]) -> Prompt:
    letters = tuple(ascii_uppercase[: len(choices)])
    listed = "".join(f"{letter}. {' '.join(choice.split())}\n" for letter, choice in zip(letters, choices, strict=True))
    return Prompt(f"Question: {question}\nChoices:\n{listed}Answer with the letter.", letters, lead=" Answer:")
