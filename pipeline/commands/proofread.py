"""examples:
erclab proofread my.xlsx my.toml
erclab proofread my.txt syllables --json
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from analysis.answers.proofreading import proofread
from learners.base import InputError
from pipeline.commands.arguments import add_json
from pipeline.commands.data import read_data, read_system
from pipeline.commands.data_flags import add_file
from pipeline.commands.output import print_answer


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument("system", type=Path, metavar="SYSTEM", help="its own inputs are not used")
    add_json(parser)


def run(args: Namespace) -> None:
    # --max-changes and --set are about the system, and the other flags about the FILE.
    of_system = {"max_changes": args.max_changes, "set": args.set, "config_dir": args.config_dir}
    system, _, _ = read_system(Namespace(file=args.system, has_learner=False, **of_system))
    typed = read_data(Namespace(**vars(args) | {"max_changes": None, "set": []})).tableaux
    if typed.scope:
        raise InputError(f"{args.file} is a system; give the typed FILE first")
    print_answer(proofread(typed, system), args.json)
