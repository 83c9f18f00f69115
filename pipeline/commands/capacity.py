"""examples:
erclab capacity my.txt --epsilon 0.05
erclab capacity --k 4
"""

from argparse import ArgumentParser, Namespace

from analysis.answers.capacity import MAX_ENTROPY_SIZE, capacity
from analysis.theory.capacity import SEARCH_SECONDS
from learners.base import InputError
from pipeline.commands import arguments
from pipeline.commands.data import given_settings, read_data
from pipeline.commands.data_flags import add_file
from pipeline.commands.output import print_answer


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser, optional=True)
    parser.add_argument("--k", type=int, help="in place of a file: the k − 1 shattered tableaux")
    parser.add_argument("--epsilon", type=float, default=0.1, help="the error allowed (0.1)")
    parser.add_argument("--delta", type=float, default=0.05, help="the risk of exceeding it (0.05)")
    parser.add_argument(
        "--seconds",
        type=arguments.amount,
        default=SEARCH_SECONDS,
        help=f"for each search of a VC dimension ({SEARCH_SECONDS:g})",
    )
    parser.add_argument(
        "--entropy-size",
        type=int,
        choices=range(1, MAX_ENTROPY_SIZE + 1),
        default=6,
        metavar="M",
        help="the binary tableaux in each sample for the VC entropy (6)",
    )
    arguments.add_json(parser)


def run(args: Namespace) -> None:
    if (args.file is None) == (args.k is None):
        raise InputError("give either a FILE or --k")
    if args.k is not None and (settings := given_settings(args)):
        raise InputError(f"{next(iter(settings))} is for a FILE, and not for --k")
    data = read_data(args).tableaux if args.file else args.k
    answer = capacity(data, args.epsilon, args.delta, float(args.seconds), args.entropy_size)
    print_answer(answer, args.json)
