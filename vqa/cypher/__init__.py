"""Every query and schema, as .cypher files.

`shared/` runs on both stores. `embedded/` and `neo4j/` hold only the schema and bulk loading.
`examples/` is for users. Our nodes carry `vqa_key`, and our queries match no node without it.
"""

from functools import cache
from importlib.resources import files


@cache
def statements(name: str) -> tuple[str, ...]:
    """The statements of one file, such as "shared/scenes", without their comment lines."""
    text = files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")
    code = "\n".join(line for line in text.splitlines() if not line.startswith("//"))
    return tuple(part.strip() for part in code.split(";") if part.strip())


def examples() -> dict[str, str]:
    """The example queries by name. Each opens with a comment that says what it finds."""
    found = sorted(files(__name__).joinpath("examples").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".cypher"): file.read_text(encoding="utf-8") for file in found}
