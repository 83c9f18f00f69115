"""examples:
erclab sweep
erclab sweep 'n=range(5,13)' rule=perceptron,edra noise=none 'seed=range(0,100)'
erclab sweep data=file data.path=my.txt rule=gla,perceptron out=results/mine
"""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from importlib.resources import files

import yaml

from pipeline.commands.arguments import add_overrides


def add_arguments(parser: ArgumentParser) -> None:
    add_overrides(parser)
    experiments = sorted(files("conf").joinpath("experiment").iterdir(), key=lambda file: file.name)
    parser.epilog = f"{parser.epilog}\nexperiments, chosen with experiment=NAME:\n" + "\n".join(
        f"  {file.name.removesuffix('.yaml'):18} {yaml.safe_load(file.read_bytes())['question']}"
        for file in experiments
    )


def run(args: Namespace) -> int:
    from pipeline.config import load_sweep

    sweep = load_sweep(args.overrides, args.config_dir)
    from pipeline.sweep import run_sweep

    failures = run_sweep(sweep)
    for cause, runs in Counter(failures).most_common(5):
        print(f"erclab sweep: {runs:,} failed, to be retried next time: {cause}", file=sys.stderr)
    return 1 if failures else 0
