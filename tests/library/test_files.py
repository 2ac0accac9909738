"""The right video for each file and name, as files are added, changed, moved and removed."""

import os
import shutil
import unicodedata

import pytest

from tests.stories import story
from tests.videos import QUICK, flat
from vqa import AmbiguousVideoError, Library, UsageError, VideoNotFoundError
from vqa.cypher import examples
from vqa.library.content import content_id
from vqa.library.folders import Scan


@pytest.fixture
def quick(tmp_path, address):
    with Library(tmp_path / "library", neo4j=address, **QUICK) as opened:
        yield opened


def test_what_a_folder_scan_takes_and_says(tmp_path):
    wanted = ["a.MOD", "b.dav", "c.h264", "sub/d.mp4"]
    others = ["@eaDir/x.mp4", "#recycle/x.mp4", "$RECYCLE.BIN/x.mp4", "library/media/x.mp4", "Old/x.mp4"]
    for name in (*wanted, *others, "sub/x_low.mp4", "sub/raw/x.mp4", "x.xyz", "a.srt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    errors, notes = [], []
    found = Scan(tmp_path / "library", ["old", "*_low.*", "sub/raw/"], errors, notes).files([tmp_path])
    assert (list(found), errors) == ([tmp_path / name for name in wanted], [])
    assert ["(1 .xyz)" in note for note in notes] == [True]


def test_a_short_name_is_never_taken_for_an_id(any_library):
    any_library.import_graph(story("kept", 1, {}))
    [kept] = any_library.videos()
    with pytest.raises(VideoNotFoundError, match="8 characters"):
        any_library.remove(kept.id[:7])
    with pytest.raises(VideoNotFoundError, match="to remove 'kept'"):
        any_library.remove("KEPT")
    assert any_library.video(kept.id[:8]) == any_library.video("KEPT") == kept


def test_two_graphs_of_one_name_in_one_import(any_library):
    report = any_library.import_graph(story("a", 1, {}), story("a", 2, {}), story("a", 1, {}))
    assert (report.imported, len(report.errors), any_library.video("a").duration) == (1, 1, 1)


@pytest.mark.slow
def test_new_content_replaces_the_old_whenever_it_comes(quick, tmp_path):
    a, b = flat(tmp_path / "in/a.mp4", 0), flat(tmp_path / "in/b.mp4", 50)
    old_b, pending = shutil.copy(b, tmp_path / "old.mp4"), [lambda: flat(b, 100, 30)]
    report = quick.ingest(a.parent, progress=lambda *_: pending and pending.pop()())
    assert [(v.name, v.id, v.duration) for v in report.read] == [("a", content_id(a), 2), ("b", content_id(b), 3)]
    with pytest.raises(VideoNotFoundError):
        quick.video(old_b)

    quick.set("a", name="door", recorded_at="2020-01-01")
    flat(a, 0, 40)
    with pytest.raises(VideoNotFoundError, match="has changed"):
        quick.video(a)
    assert str(quick.ensure(a).recorded_at) == "2020-01-01 00:00:00"
    assert [(v.name, v.duration) for v in quick.videos()] == [("b", 3), ("door", 4)]

    b.rename(tmp_path / "swap")
    a.rename(b)
    (tmp_path / "swap").rename(a)
    assert (quick.video(b).name, len(quick.videos())) == ("door", 2)
    (link := a.with_name("0 latest.mp4")).symlink_to(a)
    assert len(quick.ingest(a.parent).skipped) == 3
    link.unlink()
    assert [(v.name, v.path) for v in quick.videos()] == [("a", str(a)), ("door", str(b))]

    shutil.copy(a, b)
    quick.ingest(b)
    assert [v.name for v in quick.videos()] == ["a"]
    sizes = iter(range(5, 999))
    report = quick.ingest(flat(b, 9), progress=lambda *_: flat(b, 9, next(sizes)))
    assert (report.read, "keeps changing" in report.errors[0]) == ([], True)


@pytest.mark.slow
def test_names_paths_and_times(quick, tmp_path):
    accented, latin = unicodedata.normalize("NFD", "Café.mp4"), os.fsdecode(b"ni\xf1o.mp4")
    for shade, name in enumerate(["porch/00.15.mp4", "garage/00.15.mp4", accented, "20260501_221500.mp4", "x.mp4"]):
        flat(tmp_path / "in" / name, 40 * shade)
    (tmp_path / "in/x.mp4").rename(tmp_path / "in" / latin)
    assert len(quick.ingest(tmp_path / "in").read) == 5

    with pytest.raises(AmbiguousVideoError):
        quick.video("00.15")
    porch, titles = quick.video("porch/00.15"), ["garage/00.15.mp4", "porch/00.15.mp4"]
    everywhere = quick.ask_all("Which video is the longest?")
    assert set(titles) < set(everywhere.videos)
    assert [quick.video(name).id for name in everywhere.videos] == everywhere.ids
    assert [item.video_id for item in everywhere.evidence] == everywhere.ids
    assert {row[0] for row in quick.cypher(examples()["videos"]).rows} == set(everywhere.videos)
    quick.remove(titles[0])
    assert quick.cypher("MATCH (v:Video {title: '00.15'}) RETURN v.id").rows == [[porch.id]]

    assert quick.video("café").id == quick.video(accented).id
    assert quick.ask(tmp_path / "in" / latin, "Is there a dog?").answer == "no"
    assert quick.file(quick.video(latin)) == tmp_path / "in" / latin
    quick.ask((tmp_path / "in/porch/00.15.mp4").rename(tmp_path / "moved.mp4"), "Is there a dog?")
    assert quick.video("moved").path == str(tmp_path / "moved.mp4")

    def dated(**options):
        assert not quick.ingest(tmp_path / "in/20260501_221500.mp4", **options).read
        return str(quick.video("20260501_221500").recorded_at)

    assert dated() == "2026-05-01 22:15:00"
    assert dated(timezone="+09:00") == dated() == "2026-05-01 22:15:00+09:00"
    quick.set("20260501_221500", recorded_at="2026-05-02T08:00", timezone="Europe/Berlin")
    assert dated(timezone="UTC") == "2026-05-02 08:00:00+02:00"
    for wrong in ({"timezone": "Mars/Base"}, {"recorded_at": "soon"}, {"name": " "}, {}):
        with pytest.raises(UsageError):
            quick.set("moved", **wrong)


@pytest.mark.slow
def test_the_library_remembers_its_vocabulary(tmp_path):
    clip, terms, folder = flat(tmp_path / "a.mp4", 0), tmp_path / "terms.toml", tmp_path / "library"
    terms.write_text('places = ["forge"]')
    with Library(folder, **QUICK) as plain:
        built_in = plain.ingest(clip).read[0].settings
        with Library(folder, vocabulary=terms, **QUICK) as told:
            told.ask(clip, "Is there a dog?")
        terms.unlink()
        assert not plain.ingest(clip).read
        assert plain.video("a").settings != built_in
        (folder / "remembered-vocabulary.toml").unlink()  # as an earlier release left it
        report = plain.ingest(clip)
        assert (report.read, "--vocabulary" in report.warnings[0]) == ([], True)
    with Library(folder, vocabulary="none", **QUICK) as told:
        assert told.ingest(clip).read[0].settings == built_in


@pytest.mark.slow
def test_only_the_servers_own_copy_of_a_video_is_ever_deleted(tmp_path):
    with Library(tmp_path, **QUICK) as library:
        own, upload = (
            flat(tmp_path / "uploads/holidays/own.mp4", 0),
            flat(tmp_path / "uploads/upload-0123abcd/up.mp4", 50),
        )
        own.parent.chmod(0o755)
        library.ingest(own, upload)
        library.ingest(flat(upload, 100))
        library.remove("own")
        assert (own.exists(), library.file(library.video("up"))) == (True, upload)
