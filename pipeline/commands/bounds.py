"""examples:
erclab bounds --n 10
erclab bounds my.txt --delta 1 --json
"""

from argparse import ArgumentParser, Namespace
from fractions import Fraction
from typing import Any

from analysis.theory.bounds import Bounds
from analysis.theory.diagnosis import name_conflict
from learners.exact.margin import Margin
from learners.grammar.tableaux import Tableaux
from learners.grammar.theory import Theory
from pipeline.commands.arguments import add_file_or_size, add_json, amount, read_observed
from pipeline.commands.output import exact, print_json, print_pairs, print_table

LABELS = {
    "squared_radius": "squared radius ρ²",
    "beta": "largest difference β",
    "inverse_squared_margin": "1/μ² (71)",
    "inverse_squared_margin_with_dummy_data": "1/μ² with the dummy data",
    "best_case": "perceptron, at least (73)",
    "perceptron": "perceptron, at most (43)",
    "truncated": "truncated, at most (44)",
    "perceptron_with_noise": "perceptron with noise, at most (45a)",
    "truncated_with_noise": "truncated with noise, at most (45b)",
    "edra": "edra, at most (49a)",
    "edra_with_noise": "edra with noise, at most (49b)",
    "edra_with_corruption": "edra with corrupted data, as printed in (16)",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_file_or_size(parser)
    parser.add_argument("--delta", type=amount, default="2", help="uniform noise Δ (default 2)")
    parser.add_argument("--promotion", type=amount, default="1/2", help="c (default 1/2)")
    parser.add_argument("--corrupted", type=amount, default="0", help="their number, for (16)")
    add_json(parser)


def run(args: Namespace) -> None:
    tableaux = read_observed(args)
    answer = _answer(tableaux, args)
    if args.json:
        return print_json(answer)
    print(
        f"{answer['rows']:,} rows on {tableaux.n} constraints; "
        f"Δ = {args.delta}, c = {args.promotion}, {args.corrupted} corrupted data\n"
    )
    print_table([label, exact(answer[key])] for key, label in LABELS.items())
    keys = ["max_margin_weights", "max_margin_weights_with_dummy_data"]
    if answer[keys[0]]:
        columns = ([exact(w) for w in answer[key] or [None] * tableaux.n] for key in keys)
        print()
        heading = ("", "max-margin weight", "with the dummy data")
        print_table([heading, *zip(tableaux.constraints, *columns, strict=True)])
    for key, grammar in (("ot_conflict", "ranking"), ("hg_conflict", "non-negative weighting")):
        if answer[key]:
            print(f"\nNo {grammar} fits these rows together:")
            print_pairs(answer[key])


def _answer(tableaux: Tableaux, args: Namespace) -> dict[str, Any]:
    bounds = Bounds(tableaux)
    answer: dict[str, Any] = {"constraints": bounds.n, "rows": len(bounds.matrix)}
    answer |= {"squared_radius": bounds.squared_radius, "beta": bounds.beta}
    for end, margin in (("", bounds.margin), ("_with_dummy_data", bounds.margin_with_dummy_data)):
        answer[f"inverse_squared_margin{end}"] = margin.inverse_squared
        answer[f"max_margin_weights{end}"] = margin.weights and margin.weights.fractions()
        answer[f"certificate{end}"] = _certificate(margin)
    answer["best_case"] = bounds.best_case
    for end, delta in (("", 0), ("_with_noise", args.delta)):
        answer[f"perceptron{end}"] = bounds.hg(delta=delta)
        answer[f"truncated{end}"] = bounds.hg(truncated=True, delta=delta)
        answer[f"edra{end}"] = bounds.ot(args.promotion, delta=delta)
    answer["edra_with_corruption"] = bounds.ot_corrupted(args.promotion, args.corrupted)
    for theory in (Theory.OT, Theory.HG):
        answer[f"{theory.name.lower()}_conflict"] = name_conflict(tableaux, theory)
    return answer


def _certificate(margin: Margin) -> dict[int, Fraction]:
    """The multiple of each row in the sum that gives the weights, or that gives zero."""
    denominator = margin.weights.denominator if margin.weights else 1
    multiples = (Fraction(share, denominator) for share in margin.mixture)
    return dict(sorted(zip(margin.support, multiples, strict=True)))
