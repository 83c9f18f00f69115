"""Machines unlike this one. Those that are not at hand are mocked."""

import os
import subprocess
import sys
import tempfile

import pytest

from pipeline import offline
from pipeline.configuration.composing import load_sweep
from pipeline.execution import executors
from tests.helpers import ROOT


def configured(*overrides):
    return load_sweep(list(overrides)).options.executor


def test_a_local_sweep_keeps_to_its_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {8}, raising=False)
    assert executors._local(configured())["num_cpus"] == 1


@pytest.mark.slow
def test_a_killed_sweeps_scratch_folder_is_cleared(tmp_path, monkeypatch):
    killed = "from pipeline import offline; import os\nwith offline.scratch_home(): os._exit(9)"
    subprocess.run([sys.executable, "-c", killed], env=os.environ | {"TMPDIR": str(tmp_path)})
    (left,) = tmp_path.iterdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with offline.scratch_home() as living, offline.scratch_home():
        assert living.exists() and not left.exists()


@pytest.mark.slow
def test_kernels_compile_where_no_cache_can_be_written(tmp_path):
    """No folder can be made under a file, even by root."""
    for name in ("__pycache__", "home"):
        (tmp_path / name).touch()
    (tmp_path / "own.py").write_text(
        "from learners.compiling import kernel\nprint(kernel(lambda x: x + 1)(1))"
    )
    homeless = {key: str(tmp_path / "home") for key in ("HOME", "XDG_CACHE_HOME")}
    done = subprocess.run(
        [sys.executable, tmp_path / "own.py"], env=os.environ | homeless, capture_output=True
    )
    assert (done.stdout, done.stderr) == (b"2\n", b"")


def test_make_says_which_python_it_needs(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    words = ["env", "-u", "MAKEFLAGS", "make", "sweep", "PYTHON=false"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True)
    assert done.returncode and done.stderr.startswith(b"erclab needs Python 3.11 to 3.14")
    assert not (tmp_path / ".venv").exists()
