"""`vqa serve` with many clients on loopback."""

import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import fmean, median, quantiles

from benchmarks.timing import each
from scripts.sample_clip import sample_clip

_CLIENTS = 16


def under_load(folder: Path, neo4j: str | None, lines: list[dict[str, object]]) -> None:
    command = [sys.executable, "-m", "vqa", "serve", "--port=0", f"--library={folder}", f"--neo4j={neo4j or ''}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            _measure(int(re.findall(r":(\d+)/", server.stderr.readline())[0]), lines)
        finally:
            server.terminate()


def _measure(port: int, lines: list[dict[str, object]]) -> None:
    def call(link: HTTPConnection, path: str, body: bytes | None = None) -> bytes:
        link.request("POST" if body else "GET", f"/api/{path}", body, {"Content-Type": "application/json"})
        if (response := link.getresponse()).status >= 300:
            raise RuntimeError(response.read())
        return response.read()

    def client(_: int = 0) -> list[float]:
        with closing(HTTPConnection("127.0.0.1", port)) as link:
            return each(lambda line: call(link, "ask", json.dumps(line).encode()), lines)

    def once(path: str, body: bytes | None = None) -> bytes:
        with closing(HTTPConnection("127.0.0.1", port)) as link:
            return call(link, path, body)

    client()
    print(f"HTTP, one client: {fmean(client()) * 1e3:.1f} ms a question")
    print(f"HTTP, a page of the library: {median(each(once, ['videos'] * 9)) * 1e3:.0f} ms")
    began = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as pool:
        seconds = [one for part in pool.map(client, range(_CLIENTS)) for one in part]
    rate, slowest = len(seconds) / (time.perf_counter() - began), quantiles(seconds, n=100)[-1]
    print(f"HTTP, {_CLIENTS} clients: {rate:.0f} a second, 99th percentile {slowest * 1e3:.0f} ms, no errors")
    once("uploads?name=bikes.mp4", sample_clip().read_bytes())
    seconds = []
    while json.loads(once("uploads"))["jobs"][0]["state"] in ("waiting", "reading"):
        seconds += client()
    median_ms, slowest = median(seconds) * 1e3, quantiles(seconds, n=100)[-1]
    print(f"HTTP, during an ingest: median {median_ms:.0f} ms, 99th percentile {slowest * 1e3:.0f} ms")
