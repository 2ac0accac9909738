"""Every query. Those that list node types are written by `from_schema.py`, and the rest are .cypher files.

`shared/` runs on both stores, and in it `v.*` stands for a video's fields.
`examples/` is for users. Our nodes carry `vqa_key`, and our queries match no node without it.
"""

from functools import cache
from importlib.resources import files

from vqa.graph.rows import VIDEO_FIELDS


@cache
def statements(name: str) -> tuple[str, ...]:
    """The statements of one file, such as "shared/videos", without their comment lines."""
    text = files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")
    code = "\n".join(line for line in text.splitlines() if not line.startswith("//"))
    code = code.replace("v.*", ", ".join(f"v.{field.name}" for field in VIDEO_FIELDS))
    return tuple(part.strip() for part in code.split(";") if part.strip())


def examples() -> dict[str, str]:
    """The example queries by name. Each opens with a comment that says what it finds."""
    found = sorted(files(__name__).joinpath("examples").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".cypher"): file.read_text(encoding="utf-8") for file in found}
