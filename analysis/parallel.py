"""Work in other processes of this machine, with its progress shown."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

import loky
import numpy as np

from learners.stopwatch import STOPWATCH

Result = TypeVar("Result")
# When the output is piped, a plain line is printed this often.
LINE_SECONDS = 30
# Other processes take about so long to start.
STARTING_SECONDS = 3
BATCHES_FOR_A_CORE = 25


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    """A pool that never outlives this process. Unlike `multiprocessing`, it reruns no script."""
    parent, root = os.getpid(), str(Path(__file__).parents[1])

    # loky sends a nested function as code, so this runs before anything of ours is imported.
    def begin() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
        gc.set_threshold(100_000)  # imports make objects too fast for the usual collecting
        sys.path.insert(0, root)  # before a user's own analysis.py
        threading.Thread(target=end_with_parent, daemon=True).start()

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    # Otherwise a user's tokenize.py in the current folder would hide Python's own.
    safe = {"PYTHONSAFEPATH": "1"}
    # loky would take large imports for a leak, and start the process again with a warning.
    safe["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e18"
    with patch.dict(os.environ, safe):
        pool = loky.ProcessPoolExecutor(count, initializer=begin, env=safe)
        pool.submit(int)  # the first call starts the processes
    try:
        yield pool
    finally:
        calls = pool._call_queue
        pool.shutdown(kill_workers=True)
        # loky does not wait for this thread, and warns of a leak if Python exits as it tidies up.
        if calls and calls._thread:
            calls._thread.join(timeout=1)


@contextmanager
def progress_shown(piped_to_stderr: bool = False) -> Iterator[Callable[[float | None, str], None]]:
    """What takes the share done, if known, and a text. A terminal gets a bar, and a pipe lines."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        columns = BarColumn(bar_width=20), TextColumn("{task.description}", markup=False)
        console, is_shared = Console(stderr=True), sys.stdout.isatty()
        with Progress(*columns, console=console, transient=True, redirect_stdout=is_shared) as bar:
            task = bar.add_task("starting", total=None)
            yield lambda share, text: bar.update(
                task, completed=share, total=None if share is None else 1, description=text
            )
        return
    printed = time.monotonic()

    def print_line(_: float | None, text: str) -> None:
        nonlocal printed
        if time.monotonic() > printed + LINE_SECONDS:
            print(text, file=sys.stderr if piped_to_stderr else sys.stdout, flush=True)
            printed = time.monotonic()

    yield print_line


def for_each_number(job: Callable[[int], Result], count: int, noun: str) -> list[Result]:
    """`job(0)` to `job(count - 1)`, on all cores. If that is quick, it is all done here."""
    began = STOPWATCH.now()
    results = [job(0)]
    cores, seconds = loky.cpu_count(), (STOPWATCH.now() - began) * count
    numbers = np.array_split(np.arange(1, count), min(count - 1, cores * BATCHES_FOR_A_CORE))
    batches = [partial(_each, job, some.tolist()) for some in numbers]
    with ExitStack() as stack:
        show = stack.enter_context(progress_shown(piped_to_stderr=True))
        futures = {}
        if seconds / cores + STARTING_SECONDS < seconds:
            pool = stack.enter_context(processes(cores))
            futures = {batch: pool.submit(batch) for batch in batches}
        for batch in batches:
            future = futures.get(batch)
            # A user's rule may need something that only this process has.
            results += batch() if future is None or future.exception() else future.result()
            show(len(results) / count, f"{len(results):,} of {count:,} {noun}")
    return results


def _each(job: Callable[[int], Result], numbers: list[int]) -> list[Result]:
    return list(map(job, numbers))
