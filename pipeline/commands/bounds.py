"""examples:
erclab bounds --n 10
erclab bounds my.txt --delta 1 --json
"""

from argparse import ArgumentParser, Namespace

from analysis.answers.bounds import error_bounds
from pipeline.commands.arguments import add_json, amount
from pipeline.commands.data import read_observed
from pipeline.commands.data_flags import add_file_or_size
from pipeline.commands.output import print_answer


def add_arguments(parser: ArgumentParser) -> None:
    add_file_or_size(parser)
    parser.add_argument("--delta", type=amount, default="2", help="uniform noise Δ (default 2)")
    parser.add_argument("--promotion", type=amount, default="1/2", help="c (default 1/2)")
    parser.add_argument("--corrupted", type=amount, default="0", help="their number, for (16)")
    add_json(parser)


def run(args: Namespace) -> None:
    tableaux = read_observed(args).tableaux
    answer = error_bounds(tableaux, args.delta, args.promotion, args.corrupted)
    print_answer(answer, args.json)
