"""A real Neo4j for the tests, from Docker or from Maven."""

import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

from scripts import neo4j_server

PASSWORD = "test-only-password"


def missing(why):
    """CI has everything, so there a test may not be skipped."""
    (pytest.fail if os.environ.get("VQA_REQUIRE_ALL") else pytest.skip)(why)


REPORTING = [
    "dbms.usage_report.enabled",
    "dbms.fleet_manager.enabled",
    "server.fleet_discovery.enabled",
    "server.bolt.telemetry.enabled",
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def docker_answers():
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=20).returncode == 0
    except OSError, subprocess.TimeoutExpired:
        return False


class Server:
    def __init__(self):
        self.port = free_port()
        self.uri = f"bolt://127.0.0.1:{self.port}"

    @contextmanager
    def restarting(self):
        """The server is down when the block begins, and up again when it has ended."""
        self.kill()
        (starter := threading.Thread(target=self.start)).start()
        try:
            yield
        finally:
            starter.join()


class InDocker(Server):
    def __enter__(self):
        from testcontainers.neo4j import Neo4jContainer

        container = Neo4jContainer("neo4j:2026.08.1-community", password=PASSWORD).with_bind_ports(7687, self.port)
        for name in REPORTING:
            container.with_env("NEO4J_" + name.replace("_", "__").replace(".", "_"), "false")
        self._container = container.start()
        return self

    def __exit__(self, *_):
        self._container.stop()

    def kill(self):
        self._container.get_wrapped_container().kill()

    def start(self):
        self._container.get_wrapped_container().start()


class FromMaven(Server):
    def __init__(self, home):
        super().__init__()
        self._log, self._command = home / "server.log", neo4j_server.prepare(home, self.port, PASSWORD)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def start(self):
        with self._log.open("w") as output:
            self._process = subprocess.Popen(self._command, stdout=output, stderr=output)
        for _ in range(600):
            if "Started." in self._log.read_text() or self._process.poll() is not None:
                break
            time.sleep(0.3)
        assert "Started." in self._log.read_text(), self._log.read_text()
