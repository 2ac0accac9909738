"""The objects, places, relations and actions that ingest looks for."""

import hashlib
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec

from vqa.errors import InputError
from vqa.files import load_table, read_text
from vqa.language.lexicon import kinds, noun

MAX_TERMS = 10_000

_Term = Annotated[str, msgspec.Meta(pattern=r"\w", max_length=200)]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    objects: list[_Term] = []
    places: list[_Term] = []
    actions: list[_Term] = []
    relations: list[_Term] | dict[_Term, list[_Term]] = []


class Vocabulary(msgspec.Struct, frozen=True):
    objects: tuple[str, ...]
    places: tuple[str, ...]
    actions: tuple[str, ...]
    relations: tuple[tuple[str, tuple[str, ...]], ...]  # predicate, and its kinds of target (none: any)

    def predicates_for(self, label: str) -> list[str]:
        fitting = (p for p, targets in self.relations if not targets or kinds(label) & set(map(noun, targets)))
        return list(dict.fromkeys(fitting))


def digest(terms: object) -> str:
    """Of a vocabulary, or of a part of one."""
    return hashlib.sha256(msgspec.json.encode(terms)).hexdigest()[:16]


@cache
def builtin_vocabulary() -> Vocabulary:
    return _combine([msgspec.convert(load_table("vocabulary/everyday"), _File)])


def load_vocabulary(path: Path | None) -> Vocabulary:
    """The built-in vocabulary, with the user's file added. Their objects can be held and touched."""
    if path is None:
        return builtin_vocabulary()
    text = read_text(path, 10)
    try:
        own = msgspec.convert(tomllib.loads(text), _File)
        builtin = msgspec.convert(load_table("vocabulary/everyday"), _File)
        new = [name for name in _expanded(own.objects) if not builtin_vocabulary().predicates_for(name)]
        return _combine([builtin, own, _File(relations={"holding": new, "touching": new} if new else [])])
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, InputError) as cause:
        raise InputError(f"{path}: {cause}") from cause


def _combine(parts: list[_File]) -> Vocabulary:
    relations = [
        (
            predicate.strip().lower(),
            _expanded(part.relations[predicate]) if isinstance(part.relations, dict) else (),
        )
        for part in parts
        for predicate in part.relations
    ]
    return Vocabulary(
        objects=_expanded([term for part in parts for term in part.objects]),
        places=_expanded([term for part in parts for term in part.places]),
        actions=_expanded([term for part in parts for term in part.actions]),
        relations=tuple(relations),
    )


def _expanded(terms: list[str]) -> tuple[str, ...]:
    """Lower-case terms, each once, with "{a,b} c" written out as "a c" and "b c"."""
    pending, done = terms[::-1], []
    while pending:
        term = pending.pop()
        if braces := re.search(r"\{([^{}]*)\}", term):
            pending += [term[: braces.start()] + part + term[braces.end() :] for part in braces[1].split(",")[::-1]]
        elif term.strip():
            done.append(re.sub(r"\ba (?=[aeio]|um)", "an ", " ".join(term.lower().split())))
        if len(done) + len(pending) > MAX_TERMS:
            raise InputError(f"a list may hold at most {MAX_TERMS:,} terms")
    return tuple(dict.fromkeys(done))
