"""examples:
erclab generate my.toml
erclab generate my.toml --input blad --input blad-a --max-changes 2
erclab generate my.toml --features
"""

from argparse import ArgumentParser, Namespace

from analysis.answers.generated import feature_table, generate
from learners.base import InputError
from pipeline.commands.arguments import add_json
from pipeline.commands.data import read_system
from pipeline.commands.data_flags import add_system, add_system_settings
from pipeline.commands.output import print_answer


def add_arguments(parser: ArgumentParser) -> None:
    add_system(parser)
    add_system_settings(parser)
    parser.add_argument("--features", action="store_true", help="print only the features")
    add_json(parser)


def run(args: Namespace) -> None:
    system, _, _ = read_system(args)
    if args.features and args.json:
        raise InputError("the JSON has the features already; give --json alone")
    if args.features:
        print(feature_table(system))
    else:
        print_answer(generate(system), args.json)
