import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
ERCLAB = str(Path(sys.executable).with_name("erclab"))
INLINE = ["executor=inline", "tracking=none"]


def random_matrix(seed, rows=6, n=5, top=2):
    """Rows that some positive weights fit."""
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-top, top + 1, (4 * rows + 20, n))
    scores = matrix @ rng.integers(1, 8, n)
    return (matrix * np.sign(scores)[:, None])[scores != 0][:rows]


def erclab(*words, status=0, **options):
    done = subprocess.run(
        [ERCLAB, *map(str, words)], capture_output=True, text=True, timeout=400, **options
    )
    assert done.returncode == status, done.stderr
    return done


@contextmanager
def started(*words, **options):
    """A command in the background. It and its children are ended afterwards, by their ids."""
    process = psutil.Popen(
        [ERCLAB, *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )
    try:
        yield process
    finally:
        if process.poll() is None:
            kill([*process.children(recursive=True), process])
        process.wait()


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def actors(parent):
    found = []
    for child in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):
            if "".join(child.cmdline()).startswith("ray::Actor"):
                found.append(child)
    return found


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def checkpointed(out):
    """The errors in a sweep's checkpoints."""
    try:
        with (out / "checkpoint.parquet").open("rb") as file:
            return pd.read_parquet(file).errors.sum()
    except FileNotFoundError:
        return 0


def outcomes(out):
    """What must not depend on how a sweep was run."""
    runs = pd.read_parquet(out / "runs")
    return sorted(zip(runs.run_id, runs.status, runs.errors, map(tuple, runs.weights), strict=True))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
