"""The `vqa` command: a thin shell over `vqa.Library`."""

from vqa.cli import ask, evaluate, imports, query, videos
from vqa.cli.shared import app

__all__ = ["app", "ask", "evaluate", "imports", "main", "query", "videos"]


def main() -> None:
    app(prog_name="vqa")
