"""Users' queries run in a child process, because one call such as `range` can outlast LadybugDB's own limits."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from vqa.errors import QueryError, one_line
from vqa.graphstore.base import Table, plain_node
from vqa.graphstore.embedded_connection import connect, reserved_bytes

_GRACE = 3.0  # seconds past the time limit, for starting and for sending the rows
_MOST_BYTES = 2**31  # beyond what the database reserves


class QueryProcesses:
    """A child waits for the next query, and ends when its parent closes the pipe or dies."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []

    def run(self, file: Path, query: str, params: Mapping[str, Any], timeout: float, rows: int) -> Table:
        child = self._child()
        assert child.stdin and child.stdout
        (timer := threading.Timer(timeout + _GRACE, child.kill)).start()
        try:
            child.stdin.write(pickle.dumps((file, query, dict(params), timeout, rows)))
            child.stdin.flush()
            result: Table | str = pickle.load(child.stdout)
            self._idle.append(child)
        except BaseException as cause:
            _end(child)
            if not isinstance(cause, EOFError | OSError | pickle.UnpicklingError):
                raise
            result = "Interrupted" if timer.finished.wait(0.1) else "the query ran out of memory, or crashed"
        finally:
            timer.cancel()
        if isinstance(result, str):
            raise QueryError(f"the query took over {timeout:g} s" if result.startswith("Interrupted") else result)
        return result

    def close(self) -> None:
        while self._idle:
            _end(self._idle.pop())

    def _child(self) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            while (child := self._idle.pop()).poll() is not None:
                _end(child)
            return child
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([sys.executable, "-P", "-m", __name__], env=environment, **pipes)


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), child:
        child.kill()


def _answer(file: Path, query: str, params: dict[str, Any], timeout: float, rows: int) -> Table | str:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the user's own cap is lower
            limit = reserved_bytes(file) + _MOST_BYTES
            resource.setrlimit(resource.RLIMIT_DATA, (limit, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    try:
        with connect(file, write=False) as connection:
            connection.set_query_timeout(max(1, round(timeout * 1000)))
            result = connection.execute(query, params)
            return Table(result.get_column_names(), _plain(result.get_n(rows)))
    except Exception as cause:  # turning a value into Python can raise anything
        too_large = isinstance(cause, MemoryError) or "alloc" in str(cause)
        return "the query needs too much memory" if too_large else one_line(cause)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if not isinstance(value, dict):
        return value
    if "_NODES" in value:
        return {"nodes": _plain(value["_NODES"]), "relationships": _plain(value["_RELS"])}
    if "_SRC" in value:
        return {"_type": value["_LABEL"]}
    if "_LABEL" in value:
        return plain_node(value["_LABEL"], value)
    return {key: _plain(item) for key, item in value.items()}


if __name__ == "__main__":
    with suppress(EOFError):
        while True:
            pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.flush()
