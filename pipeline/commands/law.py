"""examples:
erclab law --n 6 --rule perceptron
erclab law --n 8 --rule edra --set arithmetic=float --json
"""

from argparse import ArgumentParser, Namespace

from analysis.theory.bounds import Bounds, Guarantee
from analysis.theory.law import MAX_STATES, exact_law
from learners.base import InputError
from learners.grammar.theory import Theory
from learners.task import Task
from pipeline.commands.arguments import (
    add_file_or_size,
    add_json,
    add_learner,
    count,
    read_observed,
)
from pipeline.commands.output import print_json, print_table
from pipeline.config import load_learner

LONGEST_PRINTED = 60


def add_arguments(parser: ArgumentParser) -> None:
    add_file_or_size(parser)
    add_learner(parser)
    parser.add_argument(
        "--max-states", type=count, default=MAX_STATES, help=f"default {MAX_STATES:,}"
    )
    add_json(parser)


def run(args: Namespace) -> None:
    learner = load_learner([f"rule={args.rule}", "draw=uniform", *args.set], args.config_dir)
    task = Task(read_observed(args), learner)
    bounds = Bounds(task.tableaux)
    if learner.rule.theory is Theory.OT and not bounds.ot_consistent:
        raise InputError("no ranking fits the data, so no run ends; `erclab check` says why")
    if learner.rule.name in ("perceptron", "truncated") and not Guarantee(task, bounds).converges:
        raise InputError("no weighting fits the data, so no run ends; `erclab check` says why")
    law = exact_law(task, args.max_states)
    summary = {"min": len(law.shortest), "max": len(law.longest), "mean": law.mean, "sd": law.sd}
    if args.json:
        return print_json(summary | vars(law))
    print(
        "{min:,} to {max:,} errors, mean {mean:,.6f}, standard deviation {sd:,.6f}".format(
            **summary
        )
    )
    print(f"{len(law.distribution):,} values, from {law.states:,} states\n")
    fractions = {t: p for t, p in (law.exact_distribution or {}).items() if p.denominator < 10**20}
    rows = ([t, f"{p:.6g}", fractions.get(t, "")] for t, p in law.distribution.items())
    print_table([["errors", "probability", ""], *rows])
    print()
    for name, path in (("shortest", law.shortest), ("longest", law.longest)):
        listed = f"draw=[{','.join(map(str, path))}]"
        print(f"{name}: {listed if len(path) <= LONGEST_PRINTED else 'listed by --json'}")
