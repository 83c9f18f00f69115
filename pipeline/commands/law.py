"""examples:
erclab law --n 6 --rule perceptron
erclab law --n 8 --rule edra --set arithmetic=float --json
"""

from argparse import ArgumentParser, Namespace

from analysis.answers.law import law
from analysis.theory.law import MAX_STATES
from pipeline.commands.arguments import add_json, add_learner, count
from pipeline.commands.data import learner_overrides, read_observed
from pipeline.commands.data_flags import add_file_or_size
from pipeline.commands.output import print_answer
from pipeline.configuration.composing import load_learner


def add_arguments(parser: ArgumentParser) -> None:
    add_file_or_size(parser)
    add_learner(parser)
    parser.add_argument(
        "--max-states", type=count, default=MAX_STATES, help=f"default {MAX_STATES:,}"
    )
    add_json(parser)


def run(args: Namespace) -> None:
    overrides = [f"rule={args.rule}", "draw=uniform", *learner_overrides(args)]
    learner = load_learner(overrides, args.config_dir)
    answer = law(read_observed(args).tableaux, max_states=args.max_states, **learner.chosen())
    print_answer(answer, args.json)
