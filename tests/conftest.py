import os
import socket
import subprocess
import time
from contextlib import contextmanager

import neo4j
import pytest
from hypothesis import HealthCheck, settings

from scripts import neo4j_server
from scripts.sample_clip import sample_clip
from tests.stories import studio
from vqa import Library

PASSWORD = "test-only-password"
NO_NEO4J = "The Neo4j tests did not run: they need Docker, or Java 17 and Maven."

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """No test may reach the developer's own library or database."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("NEO4J_", "VQA_")) and name not in ("VQA_CACHE", "VQA_REQUIRE_NEO4J"):
                patch.delenv(name)
        patch.setenv("VQA_LIBRARY", str(tmp_path_factory.mktemp("default")))
        patch.setenv("NEO4J_PASSWORD", PASSWORD)
        yield


def docker_answers():
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=20).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


@contextmanager
def neo4j_in_docker():
    from testcontainers.neo4j import Neo4jContainer

    container = Neo4jContainer("neo4j:5.26-community", password=PASSWORD)
    with container.with_env("NEO4J_dbms_usage__report_enabled", "false"):
        yield container.get_connection_url()


@contextmanager
def neo4j_from_maven(home):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = home / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(neo4j_server.prepare(home, port, PASSWORD), stdout=output, stderr=output)
    try:
        for _ in range(600):
            if "Started." in log.read_text() or server.poll() is not None:
                break
            time.sleep(0.3)
        assert "Started." in log.read_text(), log.read_text()
        yield f"bolt://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="session")
def neo4j_uri(tmp_path_factory):
    if docker_answers():
        server = neo4j_in_docker()
    elif neo4j_server.is_available():
        server = neo4j_from_maven(tmp_path_factory.mktemp("neo4j"))
    else:
        (pytest.fail if os.environ.get("VQA_REQUIRE_NEO4J") else pytest.skip)(NO_NEO4J)
    with server as uri:
        yield uri


@pytest.fixture
def driver(neo4j_uri):
    """A client of the test server, which it empties first."""
    with neo4j.GraphDatabase.driver(neo4j_uri, auth=("neo4j", PASSWORD), telemetry_disabled=True) as client:
        client.execute_query("MATCH (n) DETACH DELETE n")
        yield client


@pytest.fixture(params=["embedded", "neo4j"])
def address(request):
    """What to pass as `neo4j`, for each store in turn. The store is empty."""
    if request.param == "embedded":
        return None
    request.getfixturevalue("driver")
    return request.getfixturevalue("neo4j_uri")


@pytest.fixture
def any_library(tmp_path, address):
    with Library(tmp_path / "library", neo4j=address) as opened:
        yield opened


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture(scope="session")
def studio_library(tmp_path_factory):
    """Shared between tests, so not to be changed."""
    with Library(tmp_path_factory.mktemp("studio")) as opened:
        assert not opened.import_graph(studio()).errors
        yield opened


@pytest.fixture(scope="session")
def bikes():
    return sample_clip()


def pytest_terminal_summary(terminalreporter):
    if any(NO_NEO4J in str(report.longrepr) for report in terminalreporter.stats.get("skipped", ())):
        terminalreporter.write_line(NO_NEO4J, yellow=True, bold=True)
