"""The built wheel holds everything, and after the first download nothing needs the network."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.servers import missing

pytestmark = pytest.mark.slow


def test_the_wheel_works_outside_the_checkout_and_offline(tmp_path, street, bikes):
    """It is installed into an environment of its own, which borrows only the dependencies from this one."""
    isolated = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        missing("needs network namespaces")
    for model in ("hstt", "ghr"):
        street.ask("bikes", "Who is there?", model=model)  # downloads
    uv, python = [sys.executable, "-m", "uv", "--quiet"], tmp_path / "env" / "bin" / "python"
    subprocess.run([*uv, "build", "--wheel", "--out-dir", tmp_path, Path(__file__).parents[1]], check=True)
    subprocess.run([*uv, "venv", "--python", sys.executable, tmp_path / "env"], check=True)
    subprocess.run([*uv, "pip", "install", "--python", python, "--no-deps", *tmp_path.glob("*.whl")], check=True)
    next(tmp_path.glob("env/lib/*/site-packages"), tmp_path).joinpath("more.pth").write_text(
        sysconfig.get_path("purelib")
    )

    def run(*words):
        environment = os.environ | {"VQA_LIBRARY": str(tmp_path / "library")}
        done = subprocess.run([*isolated, *words], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert run(python, "-c", "import vqa; print(vqa.__file__)").startswith(str(tmp_path))
    assert next(tmp_path.glob("env/**/vqa/web/static/index.html")).is_file()
    for model in ("program", "hstt", "ghr"):
        answer = json.loads(
            run(python.with_name("vqa"), "ask", bikes, "Is there a bicycle?", "--json", "--model", model)
        )
        assert (answer["answer"], answer["model"]) == ("yes", model)
