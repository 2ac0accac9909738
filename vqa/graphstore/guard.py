"""Admits only queries that read the graph.

Both stores also run users' queries in read-only mode, which stops writes. That mode still lets a
query read files, write files and call out, so those are refused here.
"""

import re

from vqa.errors import QueryError

MAX_QUERY_LENGTH = 20_000
MAX_NESTING = 32

_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n]*|/\*.*?\*/)
      | (?P<quoted>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)
      | (?P<unclosed>['"`]|/\*)
      | \d+(?:[eE][-+]?\d+)? | \$?\w+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_OPENERS = {"MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL"}
_BUILT_IN = re.compile(  # Neo4j's own functions with a dot in their name
    r"""(date|(local)?(date)?time)\.(realtime|statement|transaction|truncate) | datetime\.fromepoch(millis)?
      | duration\.(between|in(days|months|seconds)) | point\.(distance|withinbbox)
      | vector\.similarity\.(cosine|euclidean)
      | coll\.(distinct|flatten|indexof|insert|max|min|remove|sort) | string\.(indexof|join|regexreplace)""",
    re.VERBOSE | re.IGNORECASE,
)
_WRITERS = {"CREATE", "MERGE", "SET", "DELETE", "DETACH", "REMOVE", "FOREACH", "INSERT", "DROP", "USE"}


def parameters(query: str) -> set[str]:
    return {token[0][1:] for token in _TOKEN.finditer(query) if token[0].startswith("$")}


def read_only(query: str) -> str:
    """`query` without its comments, so that the database reads exactly what was checked."""
    if len(query) > MAX_QUERY_LENGTH:
        raise QueryError(f"the query is longer than {MAX_QUERY_LENGTH:,} characters")
    if re.search(r"(?<!\\)(\\\\)*\\[uU]", query):
        # Neo4j expands these before it parses, so one could hide a quote.
        raise QueryError(r"\u escapes aren't allowed; type the character, or write a backslash as \\")
    code = _TOKEN.sub(lambda token: " " if token["comment"] else token[0], query).strip().removesuffix(";")
    tokens = list(_TOKEN.finditer(code))
    if any(token["unclosed"] for token in tokens):
        raise QueryError("the query has an unclosed quote or comment")
    words = [token[0].upper() for token in tokens]
    if not words:
        raise QueryError("the query is empty")
    if words[0] not in _OPENERS:
        raise QueryError(f"queries are read-only: start with MATCH, WITH, UNWIND or RETURN, not {words[0]}")
    depth = 0
    padded = ["", *words, "", ""]
    for at, (before, word, after, further) in enumerate(zip(*(padded[n:] for n in range(4)), strict=False)):
        depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
        if depth > MAX_NESTING:
            raise QueryError(f"the query is nested more than {MAX_NESTING} deep")
        if word == ";":
            raise QueryError("give one statement at a time")
        if word == "." and further == "(" and after not in _OPENERS | {"AND", "OR", "IN", "WHERE"}:
            name = "".join(words[max(0, at - 3) : at + 2] if words[at - 2] == "." else words[at - 1 : at + 2])
            if not _BUILT_IN.fullmatch(name) or words[max(0, at - 2 * name.count("."))] == ".":
                raise QueryError("queries are read-only: plug-in functions aren't allowed")
        is_name = before == "." or after == ":"
        if (
            (word in _WRITERS and not is_name and before not in ("AS", ":"))
            or (word == "CALL" and not is_name and after not in ("{", "("))
            or (word == "LOAD" and after in ("CSV", "FROM", "WITH"))
        ):
            raise QueryError(f"queries are read-only: {word} isn't allowed")
    return code
