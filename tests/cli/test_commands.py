import csv
import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from tests.stories import story, studio
from tests.talks import talk
from tests.videos import ramp, write_video
from vqa.cli import app
from vqa.graph import EventGraph, Video
from vqa.graph.formats import to_json


@pytest.fixture
def vqa(library):
    library.import_graph(studio())

    def run(*words, code=0, **options):
        result = CliRunner().invoke(
            app, ["--library", str(library.path), *map(str, words)], catch_exceptions=False, **options
        )
        assert result.exit_code == code, result.output
        return result

    return run


def test_help_imports_no_model_library():
    check = "import sys, vqa.cli; vqa.cli.app(['--help'], standalone_mode=False)"
    check += "; print({'torch', 'spacy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout.endswith("set()\n")


def test_every_command_and_option_is_documented():
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text()

    def check(command, name):
        assert name in manual
        for option in (flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")):
            assert option in manual
        for child, inner in getattr(command, "commands", {}).items():
            check(inner, f"{name} {child}")

    check(typer.main.get_command(app), "vqa")


def test_ask(vqa):
    assert (
        vqa("ask", "studio", "Who ate?").stdout
        == "boy  (confidence 0.95, program)\n  0:28.0-0:34.0  boy eating an apple\n"
    )
    assert json.loads(vqa("ask", "studio", "Who ate?", "--json", "--from", "0:30").stdout) == {
        "answer": "boy",
        "confidence": 0.95,
        "model": "program",
        "evidence": [{"start": 30, "end": 34, "label": "boy eating an apple"}],
    }
    assert vqa("ask", "studio", "Who flew?").stdout.startswith("I can't tell")
    assert "ate[action]" in vqa("ask", "studio", "Who ate?", "--explain").stdout
    assert vqa("ask", "--all", "Which videos have a cat?").stdout.startswith("studio")


def test_a_batch_gives_one_line_per_line_and_goes_on_after_errors(vqa, tmp_path):
    good = {"video": "studio", "question": "Who ate?"}
    lines = [
        json.dumps(good | {"id": 1}),
        "{broken",
        json.dumps(good | {"id": "b", "video": "gone"}),
        '{"id": "c"}',
        "",
        json.dumps(good),
    ]
    (tmp_path / "q.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    out = [json.loads(line) for line in vqa("ask", "--batch", tmp_path / "q.jsonl", code=1).stdout.splitlines()]
    assert [(line["id"], line.get("answer"), "error" in line) for line in out] == [
        (1, "boy", False), (None, None, True), ("b", None, True), ("c", None, True), (None, "boy", False),
    ]  # fmt: skip
    assert json.loads(vqa("ask", "--batch", "-", input=lines[0]).stdout) == out[0]


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["ask"], 2),
        (["ask", "studio", "Who?", "--to", "later"], 2),
        (["ask", "--all", "Who ate?", "--since", "a while"], 2),
        (["cypher", "RETURN 1", "--param", "x"], 2),
        (["list", "--device", "abacus"], 2),
        (["ask", "gone", "Who ate?"], 1),
        (["cypher", "MATCH (n) DELETE n"], 1),
        (["import", "graph", "missing.json"], 1),
        (["ingest", "missing.mp4"], 1),
    ],
)
def test_errors_are_one_line_on_stderr(vqa, words, code):
    [line] = vqa(*words, code=code).stderr.splitlines()
    assert line.startswith("error: ")


def test_export_remove_and_import_by_name_and_id_prefix(vqa, tmp_path):
    [video] = json.loads(vqa("list", "--json").stdout)
    exported = vqa("export", video["id"][:8]).stdout
    (tmp_path / "graph.json").write_text(exported)
    vqa("remove", "studio")
    assert json.loads(vqa("list", "--json").stdout) == []
    vqa("import", "graph", tmp_path / "graph.json", tmp_path / "graph.json")
    assert vqa("export", "studio").stdout == exported
    assert "boy eating an apple" in vqa("show", "studio").stdout


def test_users_text_stays_text_in_terminals_and_spreadsheets(vqa, tmp_path):
    name = "=cmd() [bold]\x1b[2J"
    (tmp_path / "graph.json").write_bytes(to_json(story(name, 1, {})))
    vqa("import", "graph", tmp_path / "graph.json")
    assert r"=cmd() [bold]\x1b[2J" in vqa("list").stdout
    query = [
        "cypher",
        "MATCH (v:Video) WHERE v.duration < $most RETURN v.name AS name, -1 AS n",
        "--param",
        "most=2",
    ]
    assert list(csv.reader(vqa(*query, "--csv").stdout.splitlines())) == [
        ["name", "n"],
        [f"'{name}".replace("\x1b", "\\x1b"), "-1"],
    ]
    assert json.loads(vqa(*query, "--json").stdout) == [{"name": name, "n": -1}]


def test_eval_prints_the_source_and_writes_the_wrong_answers(vqa, tmp_path):
    (tmp_path / "q.jsonl").write_text(
        json.dumps({"video": "studio", "question": "Who ate?", "type": "who", "answer": "cat"})
    )
    assert "source: labels" in vqa("eval", tmp_path / "q.jsonl", "--wrong", tmp_path / "wrong.jsonl").stdout
    assert json.loads((tmp_path / "wrong.jsonl").read_text())["got"]["answer"] == "boy"
    vqa("eval", tmp_path / "q.jsonl", "--wrong", tmp_path / "q.jsonl", code=2)


@pytest.mark.slow
def test_two_videos_of_one_name_and_a_mix_of_sources_are_refused(vqa, library, tmp_path):
    for folder, frames in (("a", 1), ("b", 2)):
        (tmp_path / folder).mkdir()
        write_video(tmp_path / folder / "twin.mp4", ramp(frames))
    assert vqa("ingest", tmp_path / "a", tmp_path / "b").stdout == "2 read, 0 skipped as unchanged, 0 failed\n"
    error = vqa("show", "twin", code=1).stderr
    assert str(tmp_path / "a") in error
    assert str(tmp_path / "b") in error
    library.import_graph(EventGraph(video=Video("other", 1)))
    lines = (json.dumps({"video": name, "question": "Who ate?", "answer": None}) for name in ("twin", "other"))
    (tmp_path / "q.jsonl").write_text("\n".join(lines))
    assert "--source" in vqa("eval", tmp_path / "q.jsonl", code=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("words", [["ingest", "--force"], ["search"], ["ask", "Is there a car?"]])
def test_everyday_commands_import_no_torch(lane, ride, tmp_path, words):
    lane.ask("ride", "Is there a van?")  # the models have been exported
    folder = shutil.copytree(lane.path, tmp_path / "copy")
    check = "import sys, vqa.cli; vqa.cli.app(standalone_mode=False); print('torch' in sys.modules)"
    command = [sys.executable, "-c", check, words[0], ride, *words[1:], "--device=cpu", f"--library={folder}"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.endswith("False\n")


def test_describe_and_transcript(vqa, library):
    library.import_graph(talk())
    assert "Slides:" in vqa("describe", "pottery").stdout.splitlines()[0]
    described = json.loads(vqa("describe", "studio", "--json").stdout)
    assert described["events"] and described["summary"].count("(0:") > 3
    assert vqa("transcript", "pottery").stdout.splitlines()[2] == "Cover the bowl with plastic."
    assert vqa("transcript", "pottery", "--srt").stdout.startswith("1\n00:00:01,000 --> 00:00:04,000\nHello")
    assert json.loads(vqa("transcript", "pottery", "--json").stdout)[0]["language"] == "en"
    assert [vqa("transcript", "studio", *flag).stdout for flag in ((), ("--srt",), ("--vtt",))] == [""] * 3
    vqa("transcript", "pottery", "--srt", "--vtt", code=2)


def test_a_videos_words_stay_text(vqa, library):
    words = "=cmd() \x1b[2J\u202e <b>bold</b>\r=1+1\n\n2\n00:00:05,000 --> 00:00:06,000 kiln"
    library.import_graph(talk([(words, [], [words])], "odd"))
    calls = [("transcript", "odd", *flag) for flag in ((), ("--srt",), ("--vtt",))]
    calls += [("describe", "odd"), ("show", "odd"), ("ask", "odd", "what is said"), ("search", "kiln")]
    calls += [("cypher", "MATCH (s:Speech) RETURN s.text AS text", "--csv")]
    printed = [vqa(*call).stdout_bytes.decode() for call in calls]
    assert all("cmd()" in text and not re.search("[\x1b\u202e\r]", text) for text in printed)
    assert all(text.count("-->") == 1 and "<b>" not in text for text in printed[1:3])
    assert [row[0][:2] for row in csv.reader(io.StringIO(printed[-1]))] == ["te", "'="]
