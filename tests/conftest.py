import json
import os
import signal
from collections import Counter

import pytest

from pipeline import offline
from pipeline.cli import main
from pipeline.files.tableaux import read_tableaux
from pipeline.processes import start_lean
from tests.helpers import ROOT, empty_figures

start_lean()
offline.keep_ray_on_loopback()
for name in ("RAY_ADDRESS", "MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME"):
    os.environ.pop(name, None)
# Ray would give its actors a low priority, and they would wait behind the other tests.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112
# A shell's background job ignores Ctrl-C, and so would the commands that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """Files of slow tests go first, so that the workers end together, on quick ones."""
    tests = Counter(item.path for item in items)
    slow = Counter(item.path for item in items if item.get_closest_marker("slow"))
    items.sort(key=lambda item: -slow[item.path] / tests[item.path])


@pytest.fixture
def undrawn():
    """For tests that look at no picture."""
    with empty_figures():
        yield


@pytest.fixture(scope="session")
def shared():
    """Linguists' real files and the reference values, which are not ours to include."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared, with the real files and reference values, is absent")
    return folder


@pytest.fixture
def cli(capsys):
    """Runs a command in this process. Returns its output, parsed if it is JSON."""

    def run(*words, status=0):
        capsys.readouterr()
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        assert code == status, err
        if status == 2:
            assert len(err.splitlines()) == 1, err
        return err if status else json.loads(out) if "--json" in words else out

    return run


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "file.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_tableaux(path, **options)

    return read
