"""The manual's examples run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from vqa.cli import app
from vqa.vocabulary.terms import load_vocabulary

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language, pages=PAGES):
    found = [block for page in pages for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)]
    assert found
    return found


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_command_line_is_a_valid_call():
    lines = [line for block in blocks("sh") for line in block.replace("\\\n", "").splitlines()]
    for line in (line for line in lines if line.startswith("vqa ") and "[" not in line):
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)[1:]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert command.make_context("vqa", words).args == []


@pytest.mark.parametrize("query", blocks("cypher"))
def test_the_cookbook_finds_something_in_the_example_graph(any_library, tmp_path, query):
    (tmp_path / "graph.json").write_text(blocks("json", [ROOT / "docs" / "graph.md"])[0])
    assert any_library.import_graph(tmp_path / "graph.json").imported
    assert any_library.cypher(query).rows


def test_the_vocabulary(tmp_path):
    (tmp_path / "words.toml").write_text(blocks("toml")[0])
    assert "bending a horseshoe" in load_vocabulary(tmp_path / "words.toml").actions


def test_the_example_questions_are_understood(studio_library):
    questions = example_questions("# Questions")
    assert len(questions) > 20
    assert [q for q in questions if not studio_library.ask("studio", q, explain=True).explanation.program] == []


@pytest.mark.slow
def test_the_examples_of_the_visitor_log_are_understood(street):
    answers = {
        q: street.ask("bikes", q, model="program", explain=True) for q in example_questions("## The visitor log")
    }
    assert len(answers) > 5
    assert [q for q, said in answers.items() if not (said.answer or said.explanation.program)] == []


def example_questions(heading):
    section = (ROOT / "docs" / "questions.md").read_text().partition(heading)[2].partition("\n## ")[0]
    rows = re.findall(r"^\| \w[\w,' ]+ \| (.*\?) \|$", section, re.M)
    return [question for row in rows for question in re.findall(r"[A-Z][^?;]*\?", row)]


@pytest.mark.slow
def test_the_readme(street, bikes, tmp_path, monkeypatch, capsys):
    for line, printed in re.findall(r"^\$ vqa (ask bikes .*)\n(.*)", blocks("console")[0], re.M):
        result = CliRunner().invoke(app, [*shlex.split(line), f"--library={street.path}"])
        assert result.stdout.startswith(printed.partition("  (confidence")[0])
    (tmp_path / "videos").mkdir()
    shutil.copy(bikes, tmp_path / "videos")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VQA_LIBRARY", "library")
    exec(blocks("python")[0])
    assert capsys.readouterr().out == re.search(r"# (.*)", blocks("python")[0])[1] + "\n"


def test_the_worked_example(library, tmp_path):
    (tmp_path / "graph.json").write_text(blocks("json", [ROOT / "docs" / "graph.md"])[0])
    library.import_graph(tmp_path / "graph.json")
    line, printed = blocks("console", [ROOT / "docs" / "architecture.md"])[0].split("\n", 1)
    assert CliRunner().invoke(app, [*shlex.split(line)[2:], f"--library={library.path}"]).stdout == printed
