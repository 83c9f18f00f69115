"""examples:
erclab check my.xlsx
erclab check my.xlsx --sheet nouns --column 'Source=ignore' --column C=frequency
erclab check my.OTGrammar --pairs my.PairDistribution --json
erclab check my.toml --serial
erclab check metrics --language 41 --set 'data.without=[WSP]'
erclab check random --n 6 --set data.rows=20
"""

from argparse import ArgumentParser, Namespace

from analysis.answers.check import SEARCH_SECONDS, check
from pipeline.commands.arguments import add_json, amount
from pipeline.commands.data import read_data
from pipeline.commands.data_flags import add_file
from pipeline.commands.output import print_answer
from pipeline.commands.serial import add_serial, read_serial


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    add_serial(parser)
    parser.add_argument(
        "--seconds",
        type=amount,
        default=SEARCH_SECONDS,
        help=f"for a search of hidden structure or derivations ({SEARCH_SECONDS})",
    )
    add_json(parser)


def run(args: Namespace) -> None:
    seconds = float(args.seconds)
    if args.serial:
        print_answer(read_serial(args)[0].check(seconds), args.json)
    else:
        print_answer(check(read_data(args).tableaux, seconds), args.json)
