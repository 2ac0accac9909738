import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest
import safetensors.torch
import torch
from typer.testing import CliRunner

from tests.servers import free_port
from tests.stories import story
from vqa.cli import app
from vqa.encoders.vectors import pack, unit
from vqa.graph.validate import complete
from vqa.reasoning.neural import checkpoint
from vqa.training.simulator import simulate

TINY = ["--set", "width=16", "--set", "batch=8", "--device", "cpu"]
ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def run(library, *words, code=0):
    result = CliRunner().invoke(app, [*map(str, words), "--library", str(library.path)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout or result.stderr


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    def start(name):
        command = [sys.executable, "-m", "vqa", "train", "hstt", "--simulate", *TINY, "--set", "steps=60"]
        return subprocess.Popen([*command, "--out", tmp_path / name], env=os.environ | ONE_THREAD)

    whole, killed = start("whole"), start("killed")
    while not (tmp_path / "killed.resume").exists():
        assert killed.poll() is None
        time.sleep(0.01)
    killed.kill()
    killed.wait()
    assert not (tmp_path / "killed").exists()
    assert (start("killed").wait(), whole.wait()) == (0, 0)
    one, other = (safetensors.torch.load_file(tmp_path / name) for name in ("whole", "killed"))
    torch.testing.assert_close(one, other, atol=0, rtol=0)
    assert not (tmp_path / "killed.resume").exists()


def test_two_processes_train_one_checkpoint(tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [f"--master-port={free_port()}", "-m", "vqa", "train", "ghr", "--simulate", *TINY, "--set", "steps=6"]
    env = os.environ | ONE_THREAD | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    done = subprocess.run([*launcher, *command, "--out", tmp_path / "model"], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("trained on 96 questions") == 1
    assert checkpoint.load(tmp_path / "model", "cpu").config.width == 16


def test_training_on_a_librarys_graphs_learns(library, tmp_path):
    library.import_graph(*(seen for _, seen in simulate(40)))
    (tmp_path / "skip.txt").write_text("".join(f"simulated-{n}\r\n" for n in range(39)), encoding="utf-8-sig")
    recipe = [f"--set={setting}" for setting in ("width=32", "batch=16", "steps=300", "learning_rate=0.004")]
    words = ["train", "ghr", "--out", tmp_path / "model", "--device", "cpu", *recipe]
    assert "has 1" in run(library, *words, "--exclude", tmp_path / "skip.txt", code=1)
    assert float(run(library, *words).splitlines()[-1].partition("%")[0]) > 50  # untrained, it gets a third
    assert "exists" in run(library, *words, code=2)
    assert library.ask("simulated-0", "What happens?", ["a", "b"], checkpoint=tmp_path / "model").model == "ghr"


@pytest.mark.parametrize("model", ["hstt", "ghr"])
def test_given_questions_are_learnt_from_visual_features(library, tmp_path, model):
    """The graphs differ only in their vectors."""
    lines, looks = [], unit(np.random.default_rng(0).normal(size=(2, 8)).astype(np.float32))
    for n in range(20):
        graph = complete(story(f"v{n}", 3, {"man": "man"}, places=[("park", 0, 3)]))
        graph.video.id, graph.video.source, graph.video.encoder = f"{n:016}", "pixels", "some/encoder"
        for scene in graph.scenes:
            scene.embedding = pack(looks[n % 2])
        library._catalog.save([graph])
        lines.append(json.dumps({"video": f"v{n}", "question": "Is it sunny?", "answer": ["yes", "no"][n % 2]}))
    (tmp_path / "q.jsonl").write_text("\n".join(lines))
    words = ["--out", tmp_path / "model", *TINY, "--set", "steps=150", "--set", "learning_rate=0.003"]
    run(library, "train", model, "--questions", tmp_path / "q.jsonl", *words)
    scores = json.loads(
        run(library, "eval", tmp_path / "q.jsonl", "--checkpoint", tmp_path / "model", "--json").splitlines()[0]
    )
    assert scores["scores"][0]["accuracy"] == 100


@pytest.mark.parametrize("change", ["depth=3", "width=17", "steps=0", "order=sideways", "without=verbs", "steps"])
def test_a_bad_setting_is_a_wrong_call(library, tmp_path, change):
    assert "error:" in run(library, "train", "hstt", "--simulate", "--out", tmp_path / "model", "--set", change, code=2)
