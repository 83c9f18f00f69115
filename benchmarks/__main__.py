"""Prints one table for each benchmark. Run it on a machine that is otherwise idle."""

import argparse
import platform
from pathlib import Path

from analysis.documents import Table
from benchmarks import (
    engines,
    files,
    growth,
    praat,
    split,
    statistics,
    sweeps,
    systems,
    theory,
    waiting,
)

BENCHMARKS = {
    "jump": engines.jump,
    "split": split.one_seed,
    "stream": engines.stream,
    "praat": praat.against_praat,
    "hidden": praat.hidden_structure,
    "actors": sweeps.actors,
    "sharing": sweeps.one_shared_run,
    "waiting": waiting.commands,
    "n13": waiting.long_sweep,
    "scaling": waiting.scaling,
    "sweeps": sweeps.whole_sweeps,
    "theory": theory.exact_answers,
    "typology": theory.typologies,
    "contenders": systems.contenders,
    "best": systems.best_candidates,
    "large": systems.large_system,
    "serial": systems.serial,
    "words": statistics.by_word,
    "word_sd": statistics.word_sd,
    "calibration": statistics.calibration,
    "bootstrap": statistics.bootstrap,
    "files": files.loading,
    "growth": growth.calibration,
    "coverage": growth.coverage,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()}")
    print(f"{_processor()}, Python {platform.python_version()}")
    for name in names:
        print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
        print(Table(BENCHMARKS[name](), indent="  "))


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


main()
