"""What a user waits for: whole commands, beside those of another checkout if one is named."""

import os
import shlex
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.sweeps import ERCLAB
from benchmarks.timing import Rows

ROUNDS = 3
EXAMPLES = Path(__file__).parents[1] / "examples"
LEARN = f"learn {shlex.quote(str(EXAMPLES / 'deletion.csv'))} --rule"
# Each list begins with nothing compiled or remembered, as after installing, in an empty folder.
COMMANDS = [
    {
        "the first default sweep": "sweep out=first",
        "the default sweep after that": "sweep out=second",
        "the same, with nothing to do": "sweep out=second",
        "`report` on it": "report second",
    },
    {"`check` on six rows": f"check {shlex.quote(str(EXAMPLES / 'deletion.csv'))}"},
    {"the first `learn --rule nhg`": f"{LEARN} nhg", "the same again": f"{LEARN} nhg"},
    {"the first `learn --rule gla`": f"{LEARN} gla"},
    {"the first `rank` of a system": f"rank {shlex.quote(str(EXAMPLES / 'final_devoicing.toml'))}"},
]
COMPILING = {"compiling": "sweep n=5,13 rule=perceptron,truncated,edra max_errors=1000"}


def commands() -> Rows:
    """the best of three times on the clock. AGAINST=PATH names another `erclab` to take turns"""
    return _side_by_side(COMMANDS, ROUNDS)


def long_sweep() -> Rows:
    """time on the clock for ten seeds of the Perceptron at n = 13. It takes AGAINST too"""
    return _once_compiled("sweep n=13 rule=perceptron")


def scaling() -> Rows:
    """time on the clock for the experiment of that name, which is minutes. It takes AGAINST too"""
    return _once_compiled("sweep experiment=scaling")


def _once_compiled(line: str) -> Rows:
    return _side_by_side([COMPILING | {f"`{line}`": f"{line} out=long"}], rounds=1)


def _side_by_side(lists: list[dict[str, str]], rounds: int) -> Rows:
    programs = [ERCLAB, *filter(None, [os.environ.get("AGAINST")])]
    yield ["command", "time", *(["the other", "times as fast"] if programs[1:] else [])]
    for named in lists:
        times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        for number, program in list(enumerate(programs)) * rounds:
            for name, seconds in zip(named, _in_turn(program, list(named.values())), strict=True):
                times[name][number].append(seconds)
        for name in named:
            ours, *other = map(min, times[name].values())
            beside = [f"{other[0]:.2f} s", f"{other[0] / ours:.2f}×"] if other else []
            yield [name, f"{ours:.2f} s", *beside]


def _in_turn(program: str, lines: list[str]) -> Iterator[float]:
    with tempfile.TemporaryDirectory() as folder:
        # An installed package has its bytecode, and here the first round writes that.
        fresh = {"NUMBA_CACHE_DIR": f"{folder}/compiled", "PYTHONDONTWRITEBYTECODE": ""}
        for line in lines:
            words, began = [str(Path(program).absolute()), *shlex.split(line)], time.perf_counter()
            subprocess.run(
                words, cwd=folder, env=os.environ | fresh, stdout=subprocess.DEVNULL, check=True
            )
            yield time.perf_counter() - began
