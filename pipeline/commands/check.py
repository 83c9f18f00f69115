"""examples:
erclab check my.xlsx
erclab check my.OTGrammar --pairs my.PairDistribution --json
"""

from argparse import ArgumentParser, Namespace

from analysis.theory.diagnosis import diagnose
from pipeline.commands import output
from pipeline.commands.arguments import add_file, add_json, read_file


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    add_json(parser)


def run(args: Namespace) -> None:
    found = diagnose(read_file(args))
    if args.json:
        return output.print_json(found)
    print(
        "{constraints:,} constraints, {inputs:,} inputs, {candidates:,} candidates".format(**found)
    )
    if len(found["unobserved_inputs"]) == found["inputs"]:
        print("No output has a frequency, so any grammar fits. A Praat grammar needs --pairs.")
        return None
    if found["strata"]:
        print(f"\nOT: a ranking fits.\n  {output.ranking(found['strata'])}")
    else:
        print("\nOT: no ranking fits. These pairs conflict, and none can be left out:")
        output.print_pairs(found["ot_conflict"])
    if found["hg_consistent"]:
        print(f"\nHG: a weighting fits.\n  {output.weighting(found['weights'])}")
    else:
        print(
            "\nHG: no non-negative weighting fits. These pairs conflict, and none can be left out:"
        )
        output.print_pairs(found["hg_conflict"])
    equal = [f"{e['input']}: {' = '.join(e['candidates'])}" for e in found["equal_profiles"]]
    notes = {
        "Observed, but harmonically bounded:": [*map(output.bounding, found["bounded_winners"])],
        "Equal violations, so they win or lose together:": equal,
        "Variation; above, a tableau's most frequent output wins:": found["variable_inputs"],
        "Repeated trials with different winners:": found["disagreeing_trials"],
        "No observed output:": found["unobserved_inputs"],
    }
    for heading, lines in notes.items():
        output.print_some(heading, lines)
    if found["inverse_squared_margin"]:
        print("\nHow hard to learn:")
        most = {rule: bound for rule, bound in found["most_errors"].items() if bound is not None}
        rows = [[f"errors of {rule}", f"at most {bound // 1:,}"] for rule, bound in most.items()]
        output.print_table([["1/μ²", output.exact(found["inverse_squared_margin"])], *rows], "  ")
