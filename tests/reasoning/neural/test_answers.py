import json

import pytest
import safetensors.torch
import torch
from PIL import Image
from typer.testing import CliRunner

from tests.stories import sample_of, story, studio
from vqa import EventGraph, ModelError, UsageError, Video
from vqa.cli import app
from vqa.reasoning.neural import checkpoint
from vqa.training.presets import plan

both = pytest.mark.parametrize("model", ["hstt", "ghr"])
VARIANTS = [
    *(("hstt", change) for change in ({}, {"order": "dfs"}, {"order": "none", "mask": "none"})),
    *(("hstt", change) for change in ({"mask": "random-inter"}, {"mask": "random-intra"}, {"without": "object,scene"})),
    *(("ghr", {"gnn": gnn, "head": head}) for gnn in ("gine", "edgegat", "hetedgegat") for head in ("mlp", "hcrn")),
]


@pytest.mark.parametrize(("name", "changes"), VARIANTS)
def test_a_batch_scores_as_its_questions_do_alone(name, changes):
    model = checkpoint.build(plan(name, "small", changes)[0], "cpu").eval()
    asked = [
        (studio(), "What did the woman take after opening the cabinet?", ["a paintbrush", "the ball", "an apple"]),
        (EventGraph(video=Video("empty", 3)), "Who is there?", None),
        (studio(), "Did the boy eat?", ["yes", "no"]),
        (story("short", 2, {"dog": "dog"}), "What is there?", ["a dog", "a cat"]),
    ]
    prepared = model.prepare([sample_of(*question, model.config) for question in asked])
    for row, item in zip(model(prepared), prepared, strict=True):
        torch.testing.assert_close(row[: len(item.sample.candidates)], model([item])[0], atol=1e-4, rtol=1e-4)


@both
def test_the_paper_preset_has_the_papers_sizes_and_runs(model):
    config, _ = plan(model, "paper", {"text_encoder": "sentence-transformers/all-MiniLM-L6-v2"})
    assert (config.width, config.frames, config.objects, config.relations) == (
        (768, 10, 10, 20) if model == "hstt" else (256, 15, 10, 20)
    )
    built = checkpoint.build(config, "cpu").eval()
    assert built(built.prepare([sample_of(studio(), "Who ate?", ["boy", "cat"], config)])).isfinite().all()


@both
@pytest.mark.parametrize(
    ("question", "choices", "expected", "start"),
    [
        ("What did the boy eat?", None, "apple", 28),
        ("Who kicked the ball?", None, "boy", 45),
        ("Did the woman open the cabinet?", None, "yes", 1),
        ("What did the woman do with the cabinet?", ["Washed.", "Opened.", "Threw."], "Opened.", 1),
        ("When did the boy kick the ball?", None, "0:45.0 to 0:48.0", 45),
        ("Did the boy wash a car?", None, "no", None),
        ("What is the capital of Spain?", None, None, None),
    ],
)
def test_shipped_models_answer_with_evidence(studio_library, model, question, choices, expected, start):
    answer = studio_library.ask("studio", question, choices, model=model)
    assert (answer.answer, answer.model) == (expected, model)
    assert next((item.start for item in answer.evidence), None) == start


@both
def test_an_unseen_label_in_one_second_of_an_hour_is_found(library, model):
    walks = [("walking", "walk", "man", None, start, start + 20) for start in range(0, 3500, 40)]
    brief = ("taking a theodolite", "take", "man", "t", 2311, 2312)
    library.import_graph(story("hour", 3600, {"man": "man", "t": ("theodolite", 2311, 2312)}, [*walks, brief]))
    answer = library.ask("hour", "What did the man take?", model=model)
    assert (answer.answer, answer.evidence[0].start) == ("theodolite", 2311)


@both
def test_what_lies_outside_the_window_changes_nothing(library, model):
    other = studio("other")
    other.actions = [action for action in other.actions if action.start < 20]
    library.import_graph(studio(), other)
    one, two = (library.ask(name, "What did the woman open?", end=20, model=model) for name in ("studio", "other"))
    assert one == two


@both
def test_shipped_checkpoints_are_small_and_blind_to_pixels(model):
    assert checkpoint.shipped(model).stat().st_size <= 15e6
    assert checkpoint.load(checkpoint.shipped(model), "cpu").config.visual_width == 0


def test_the_attention_map_is_saved(studio_library, tmp_path):
    words = ["ask", "studio", "Who ate?", "--model", "hstt", "--json", "--attention-map", str(tmp_path / "map.png")]
    result = CliRunner().invoke(app, [*words, "--library", str(studio_library.path)], catch_exceptions=False)
    attention = json.loads(result.stdout)["explanation"]["attention"]
    assert attention["words"] == ["who", "ate"]
    assert all(len(row) == len(attention["nodes"]) and 0 < sum(row) <= 1.001 for row in attention["weights"])
    assert Image.open(tmp_path / "map.png").height > 20 * len(attention["nodes"])


def test_a_wrong_checkpoint_is_refused_with_its_cause(studio_library, tmp_path):
    def ask(path, **options):
        return studio_library.ask("studio", "Who ate?", checkpoint=path, **options)

    assert ask(checkpoint.shipped("ghr")).model == "ghr"
    with pytest.raises(UsageError, match="checkpoint of ghr, not of hstt"):
        ask(checkpoint.shipped("ghr"), model="hstt")
    safetensors.torch.save_file({}, tmp_path / "newer", {"format": "2", "config": "{}"})
    (tmp_path / "cut").write_bytes(checkpoint.shipped("ghr").read_bytes()[:20_000])
    for name, cause in {"newer": "format 2", "cut": "can't be read", "missing": "no such"}.items():
        with pytest.raises(ModelError, match=cause):
            ask(tmp_path / name)
