"""A real Ray cluster of two workers, in a network namespace that has only loopback."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub.constants import HF_HOME

from tests.servers import missing
from tests.videos import write_video
from vqa.ingest.decode import VideoFile
from vqa.settings import cache_folder

SCENARIO = """
import sys, psutil
from ray.cluster_utils import Cluster
from vqa import Library

cluster = Cluster(True, head_node_args={"num_cpus": 0, "include_dashboard": False, "object_store_memory": 10**8})
workers = [cluster.add_node(num_cpus=1, object_store_memory=10**8) for _ in range(2)]
killed = []

def kill_a_busy_worker(*_):
    busy = [p for p in psutil.Process().children(recursive=True) if "ray::_read" in " ".join(p.cmdline())]
    if busy and not killed:
        killed.append(busy[0].kill())

try:
    report = Library(sys.argv[1]).ingest(sys.argv[2], ray=cluster.address, progress=kill_a_busy_worker)
finally:
    cluster.shutdown()
print(len(report.read), len(report.errors), len(killed))
"""


@pytest.mark.slow
def test_a_lost_worker_loses_no_video_and_doubles_none(library, lane, ride, bikes, tmp_path):
    if not importlib.util.find_spec("ray") or not shutil.which("ip"):
        (missing if sys.platform == "linux" else pytest.skip)("needs the ray extra and iproute2")
    if subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("needs network namespaces")
    (clips := tmp_path / "clips").mkdir()
    shutil.copy(ride, clips)
    for n, frame in enumerate(VideoFile(bikes).at([2, 8])):
        write_video(clips / f"still{n}.mp4", [np.asarray(frame.image)] * 5)
    (clips / "broken.mp4").write_text("no video")
    with tempfile.TemporaryDirectory() as short:  # Ray's socket paths must be short
        offline = {"RAY_USAGE_STATS_ENABLED": "0", "HF_HUB_OFFLINE": "1", "RAY_TMPDIR": short, "OMP_NUM_THREADS": "1"}
        Path(short, "ray_bootstrap_config.yaml").write_text("{}")  # as the manual says
        offline |= {"HOME": short, "HF_HOME": HF_HOME, "VQA_CACHE": str(cache_folder())}
        command = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-", sys.executable, "-c", SCENARIO]
        done = subprocess.run(
            [*command, library.path, clips], env=os.environ | offline, capture_output=True, text=True, timeout=400
        )
    assert done.stdout.split()[-3:] == ["3", "1", "1"], done.stderr
    assert library.cypher("MATCH (v:Video) RETURN count(v)").rows == [[3]]
    assert library.graph("ride", vectors=True).scenes == lane.graph("ride", vectors=True).scenes
