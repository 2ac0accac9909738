import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.stories import studio
from tests.talks import talk
from tests.videos import ramp, write_video
from vqa.ingest.decode import VideoFile

ASKED = {"video": "studio", "question": "Who ate?"}


def test_ask_and_cypher_on_either_store(serve, any_library):
    any_library.import_graph(studio())
    with serve(any_library) as client:
        assert client.post("/api/ask", json=ASKED | {"id": 7}).json() == {"id": 7} | any_library.ask(**ASKED).to_dict()
        query = {"query": "MATCH (a:Action {verb: $verb}) RETURN a.label AS label", "params": {"verb": "eat"}}
        assert client.post("/api/cypher", json=query).json() == {"columns": ["label"], "rows": [["eating an apple"]]}
        for query, cause in {
            "MATCH (n) DETACH DELETE n": "read-only",
            "UNWIND range(1, 20000) AS n RETURN n": "rows",
        }.items():
            refused = client.post("/api/cypher", json={"query": query})
            assert (refused.status_code, cause in refused.json()["error"]) == (400, True)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"video": "studio"}', 422, "question"),
        ('{"video": "studio", "question": "Who?", "model": "oracle"}', 400, "model"),
        ('{"video": "studio", "question": "Who?", "start": NaN}', 400, "time"),
        ('{"video": "studio", "question": "Who \\ud800?"}', 400, "Unicode"),
        ('{"video": "no\\u0000where", "question": "Who?"}', 404, "no video"),
        ("{oops", 422, "JSON"),
        pytest.param(" " * 2**21, 413, "bytes", id="huge"),
    ],
)
def test_a_bad_request_is_told_its_cause(client, body, status, cause):
    response = client.post("/api/ask", content=body, headers={"content-type": "application/json"})
    assert (response.status_code, cause in response.json()["error"]) == (status, True)


@pytest.mark.parametrize(
    "headers",
    [{"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_other_sites_are_refused(client, headers):
    assert client.get("/api/videos").status_code == 200
    assert client.get("/api/videos", headers=headers).status_code == 403


def test_a_token_is_needed_when_set_and_off_loopback(serve, library):
    with serve(library, token="a-long-enough-token") as client:
        assert {client.get(path).status_code for path in ("/", "/?token=wrong", "/api/videos", "/app.js")} == {401}
        assert client.get("/api/videos", headers={"Authorization": "Bearer a-long-enough-token"}).status_code == 200
        assert client.get("/?token=a-long-enough-token", follow_redirects=True).status_code == 200
        assert client.get("/api/videos").status_code == 200
    refused = subprocess.run(
        [sys.executable, "-m", "vqa", "serve", "--host", "0.0.0.0"], capture_output=True, text=True
    )
    assert (refused.returncode, "token" in refused.stderr) == (2, True)


def test_only_files_that_the_library_has_read_are_served(client, library, tmp_path):
    private, graph = write_video(tmp_path / "private.mp4", ramp(5)), studio("pointer")
    graph.video.path = str(private)
    library.import_graph(graph)
    for path in ("/api/videos/pointer/file", "/api/videos/pointer/thumbnail", "/%2e%2e/app.py"):
        assert client.get(path).status_code == 404
    assert client.post("/api/ask", json=ASKED | {"video": str(private)}).status_code == 404
    assert library.videos("pixels") == []


def finished(client):
    while any(job["state"] in ("waiting", "reading") for job in client.get("/api/uploads").json()["jobs"]):
        assert client.post("/api/ask", json=ASKED).json()["answer"] == "boy"
    return client.get("/api/uploads").json()["jobs"]


def test_a_bad_or_large_upload_leaves_nothing_behind(client, library):
    assert client.post("/api/uploads?name=big.mp4", content=(bytes(10**5) for _ in range(11))).status_code == 413
    client.post("/api/uploads", params={"name": "../../notes.mp4"}, content=b"not a video")
    assert finished(client)[0]["error"].startswith("notes.mp4: can't be read")
    assert list((library.path / "uploads").iterdir()) == []


@pytest.mark.slow
def test_an_upload_is_read_and_converted_for_browsers(client, library, tmp_path):
    clip = write_video(tmp_path / "a.avi", ramp(30), codec="mpeg4")
    for _ in range(2):
        client.post("/api/uploads?name=old.avi", content=clip.read_bytes())
    assert [job["video"] for job in finished(client)] == [library.video("old").id] * 2
    assert len(list(library.path.glob("uploads/*/*"))) == 1
    while (response := client.get("/api/videos/old/file")).status_code == 202:
        time.sleep(0.05)
    (tmp_path / "copy.mp4").write_bytes(response.content)
    assert VideoFile(tmp_path / "copy.mp4").plays_in_browsers()
    assert VideoFile(tmp_path / "copy.mp4").duration == pytest.approx(3, abs=0.11)
    assert client.get("/api/videos/old/thumbnail").headers["content-type"] == "image/jpeg"
    library.remove("old")
    assert list((library.path / "media").iterdir()) == []


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("ask", '{"video": "studio", "question": "Who ate?", "to": 3}'),
        ("ask", '{"video": "\\ud800", "question": "Who ate?"}'),
        ("cypher", '{"query": "RETURN $a", "params": {"a": ' + "[" * 600 + "]" * 600 + "}}"),
        ("cypher", '{"query": "RETURN 1 AS a, 2 AS a"}'),
    ],
    ids=["misnamed", "surrogate", "nested", "columns"],
)
def test_odd_requests_are_the_clients_fault(client, route, body):
    response = client.post(f"/api/{route}", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 404)


def test_every_route_is_documented(client):
    manual = (Path(__file__).parents[2] / "docs" / "web.md").read_text()
    assert [path for path in client.get("/api/openapi.json").json()["paths"] if path not in manual] == []


def test_a_description_and_a_transcript(client, library):
    library.import_graph(talk())
    assert client.get("/api/videos/pottery/description").json() == library.describe("pottery").to_dict()
    assert client.get("/api/videos/pottery/transcript").json()[2]["text"] == "Cover the bowl with plastic."
    assert client.get("/api/videos/studio/transcript").json() == []
