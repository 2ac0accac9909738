import gc
import os
import shutil
from pathlib import Path

import neo4j
import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from scripts.neo4j_server import is_available
from scripts.sample_clip import sample_clip
from tests.servers import PASSWORD, FromMaven, InDocker, docker_answers, missing
from tests.stories import studio
from tests.videos import write_video
from vqa import Library
from vqa.ingest.decode import VideoFile

NO_NEO4J = "The Neo4j tests did not run: they need Docker, or Java 25 and Maven."

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """No test may reach the developer's own library or database."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("NEO4J_", "VQA_")) and name not in ("VQA_CACHE", "VQA_KILLS", "VQA_REQUIRE_ALL"):
                patch.delenv(name)
        patch.setenv("VQA_LIBRARY", str(tmp_path_factory.mktemp("default")))
        patch.setenv("NEO4J_PASSWORD", PASSWORD)
        yield


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    if docker_answers():
        server = InDocker()
    elif is_available():
        server = FromMaven(tmp_path_factory.mktemp("neo4j"))
    else:
        missing(NO_NEO4J)
    with server:
        yield server


@pytest.fixture(scope="session")
def neo4j_uri(neo4j_server):
    return neo4j_server.uri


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


@pytest.fixture
def format_1(tmp_path):
    """A library as the first release wrote it. Never write this fixture again."""
    shutil.unpack_archive(Path(__file__).parent / "fixtures" / "format-1.tar.xz", tmp_path / "old")
    return tmp_path / "old"


@pytest.fixture(scope="session")
def bikes():
    return sample_clip()


@pytest.fixture(scope="session")
def street(tmp_path_factory, bikes):
    """A library with that clip, read by the real models. Shared between tests."""
    with Library(tmp_path_factory.mktemp("street")) as library:
        assert [video.name for video in library.ingest(bikes).read] == ["bikes"]
        yield library


@pytest.fixture(scope="session")
def ride(tmp_path_factory, bikes):
    """One shot of that clip, with a cyclist, for tests that must read a video again."""
    pictures = [np.asarray(frame.image) for frame in VideoFile(bikes).between(4.0, 5.2)]
    return write_video(tmp_path_factory.mktemp("ride") / "ride.mp4", pictures, fps=25)


@pytest.fixture(scope="session")
def lane(tmp_path_factory, ride):
    """A library with that shot."""
    with Library(tmp_path_factory.mktemp("lane")) as library:
        assert len(library.ingest(ride).read) == 1
        yield library


@pytest.fixture(scope="module", autouse=True)
def freed_models():
    """A closed library's models take gigabytes until they are collected."""
    yield
    gc.collect()


def pytest_terminal_summary(terminalreporter):
    if any(NO_NEO4J in str(report.longrepr) for report in terminalreporter.stats.get("skipped", ())):
        terminalreporter.write_line(NO_NEO4J, yellow=True, bold=True)
