import shutil
import time

import pytest

from tests.videos import QUICK, flat
from vqa import Library


def finished(client):
    while any(job["state"] in ("waiting", "reading") for job in client.get("/api/uploads").json()["jobs"]):
        time.sleep(0.05)
    return [video["name"] for video in client.get("/api/videos").json()["videos"]]


@pytest.mark.slow
def test_uploads_outlive_a_stop_and_a_move_and_go_with_their_video(serve, tmp_path, address):
    with Library(tmp_path / "first", neo4j=address, **QUICK) as library, serve(library) as client:
        for shade, name in enumerate("abc"):
            content = flat(tmp_path / "clip.mp4", 50 * shade).read_bytes()
            assert client.post(f"/api/uploads?name={name}.mp4", content=content).status_code == 202
    assert list(library.path.glob("uploads/*/.waiting"))
    moved = shutil.move(library.path, tmp_path / "second")
    with Library(moved, neo4j=address, **QUICK) as library, serve(library) as client:
        assert finished(client) == ["a", "b", "c"]
    moved = shutil.move(moved, tmp_path / "third")
    with Library(moved, neo4j=address, **QUICK) as library, serve(library) as client:
        assert client.get("/api/videos/a/thumbnail").status_code == 200
        assert library.video("a").path.startswith(str(moved))
        library.remove("a")
    assert sorted(path.name for path in library.path.glob("uploads/*/[!.]*")) == ["b.mp4", "c.mp4"]
    assert not list(library.path.glob("media/*"))


def test_the_cookie_is_not_the_token_and_works_nowhere_else(serve, library):
    token = "a-token-of-sixteen-letters"
    with serve(library, token=token) as one, serve(library, token=token) as other:
        one.get(f"/?token={token}")
        [(name, value)] = one.cookies.items()
        assert token not in value
        assert one.get("/api/videos").status_code == 200
        for headers in ({"Cookie": f"{name}={value}"}, {"Authorization": f"Bearer {value}"}):
            assert other.get("/api/videos", headers=headers).status_code == 401
            assert other.get("/api/videos", headers=headers | {"Host": one.base_url.netloc}).status_code == 401
