"""The `vqa` command: a thin shell over `vqa.Library`."""

from vqa.cli import ask, evaluate, imports, query, serve, train, upkeep, videos
from vqa.cli.shared import app

__all__ = ["app", "ask", "evaluate", "imports", "main", "query", "serve", "train", "upkeep", "videos"]


def main() -> None:
    app(prog_name="vqa")
