"""Keeps libraries from importing others that they can do without. That is only right in a process that is all ours."""

import importlib
import sys
from importlib.abc import MetaPathFinder


def import_without(module: str, optional: str) -> None:
    """spaCy imports torch if it can, and lemminflect imports spaCy. Each costs seconds."""

    class Refusal(MetaPathFinder):
        def find_spec(self, name: str, *_: object, **__: object) -> None:
            if name == optional:
                raise ModuleNotFoundError(name=name)

    sys.meta_path.insert(0, refusal := Refusal())
    try:
        importlib.import_module(module)
    finally:
        sys.meta_path.remove(refusal)
