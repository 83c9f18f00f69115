"""examples:
erclab explain my.toml bad bat
erclab explain syllables CCV CV.CV
"""

from argparse import ArgumentParser, Namespace

from analysis.answers.generated import explain
from pipeline.commands.arguments import add_json
from pipeline.commands.data import read_system
from pipeline.commands.data_flags import add_system, add_system_settings
from pipeline.commands.output import print_answer


def add_arguments(parser: ArgumentParser) -> None:
    add_system(parser)
    parser.add_argument("input", metavar="INPUT")
    parser.add_argument("output", metavar="OUTPUT")
    add_system_settings(parser, with_inputs=False)
    add_json(parser)


def run(args: Namespace) -> None:
    system, _, _ = read_system(args)
    print_answer(explain(system, args.input, args.output), args.json)
