"""examples:
erclab capacity my.txt --epsilon 0.05
erclab capacity --k 4
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from analysis.theory.capacity import (
    SEARCH_SECONDS,
    Dimension,
    pac_sample_sizes,
    vc_dimensions,
    vc_entropy,
)
from analysis.theory.shattering import (
    MAX_CHOICES,
    Shattering,
    binary_points,
    shattered_tableaux,
    shattering,
)
from learners.base import InputError
from learners.grammar.tableaux import Tableaux
from learners.grammar.theory import Theory
from pipeline.commands import arguments, output

THEORIES = {"ot": Theory.OT, "hg": Theory.HG}
TITLES = {"ot": "OT", "hg": "HG", "hg_signed": "HG with signed weights"}
MAX_ENTROPY_SIZE = 12


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_file(parser, optional=True)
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
    tableaux = arguments.read_file(args) if args.file else shattered_tableaux(args.k)
    general = pac_sample_sizes(tableaux.n - 1, args.epsilon, args.delta)
    if args.file:
        dimensions = vc_dimensions(tableaux, float(args.seconds))
    else:
        pairs = [(span[0], span[1]) for span in tableaux.spans]
        dimensions = dict.fromkeys(TITLES, Dimension(len(pairs), len(pairs), pairs))
    entropies = {key: vc_entropy(tableaux, t, args.entropy_size) for key, t in THEORIES.items()}
    answer = {
        "constraints": tableaux.constraints,
        "points": binary_points(tableaux).tolist(),
        **_shattering(tableaux, by_construction=not args.file),
        "vc_dimension": {
            key: d.lower if d.lower == d.upper else None for key, d in dimensions.items()
        },
        "vc_bounds": {key: [d.lower, d.upper] for key, d in dimensions.items()},
        "largest_shattered_set": {key: _pairs(tableaux, d) for key, d in dimensions.items()},
        "pac": {"epsilon": args.epsilon, "delta": args.delta}
        | {"any_constraints": {"sufficient": general[0], "necessary": general[1]}}
        | {key: _pac(d, args) for key, d in dimensions.items()},
        "vc_entropy": {"size": args.entropy_size}
        | {key: {"bits": bits, "error": error} for key, (bits, error) in entropies.items()},
    }
    if args.json:
        return output.print_json(answer)
    if not args.file:
        rows = zip(tableaux.owners, tableaux.candidates, tableaux.violations.tolist(), strict=True)
        lines = ([tableaux.inputs[owner], name, *marks] for owner, name, marks in rows)
        output.print_table([["", "", *tableaux.constraints], *lines])
        print()
    _print(answer)


def _shattering(tableaux: Tableaux, *, by_construction: bool) -> dict[str, Any]:
    def names(choice: tuple[int, ...]) -> list[str]:
        return [tableaux.candidates[candidate] for candidate in choice]

    answer: dict[str, Any] = {"shattered": {}, "grammars": {}, "impossible_choice": {}}
    for key, theory in THEORIES.items():
        too_many = by_construction and 2 ** len(tableaux.inputs) > MAX_CHOICES
        found = Shattering(True, {}, None) if too_many else shattering(tableaux, theory)
        shattered, grammars, impossible = found
        answer["shattered"][key] = shattered
        answer["impossible_choice"][key] = impossible and names(impossible)
        answer["grammars"][key] = [
            {"winners": names(choice)} | output.named_grammar(tableaux.constraints, grammar)
            for choice, grammar in grammars.items()
        ]
    return answer


def _pairs(tableaux: Tableaux, dimension: Dimension) -> list[dict[str, Any]]:
    return [
        {
            "input": tableaux.inputs[tableaux.owners[first]],
            "candidates": [tableaux.candidates[first], tableaux.candidates[second]],
            "point": (tableaux.violations[second] - tableaux.violations[first]).tolist(),
        }
        for first, second in dimension.shattered
    ]


def _pac(dimension: Dimension, args: Namespace) -> dict[str, int]:
    """Each from the side of the dimension's bounds that keeps it true."""
    return {
        "sufficient": pac_sample_sizes(dimension.upper, args.epsilon, args.delta)[0],
        "necessary": pac_sample_sizes(dimension.lower, args.epsilon, args.delta)[1],
    }


def _print(answer: dict[str, Any]) -> None:
    for key, shattered in answer["shattered"].items():
        if shattered:
            print(f"{TITLES[key]} shatters these tableaux.")
            lines = [
                f"{' | '.join(g['winners'])}: {output.grammar_text(g)}"
                for g in answer["grammars"][key]
            ]
            output.print_some("  A grammar for each choice:", lines, 16)
        elif shattered is None:
            print(
                f"{TITLES[key]} makes the first {MAX_CHOICES:,} choices; the rest were not tried."
            )
        else:
            choice = " | ".join(answer["impossible_choice"][key])
            print(f"{TITLES[key]} does not shatter these tableaux. No grammar chooses\n  {choice}")
        print()
    for key, (lower, upper) in answer["vc_bounds"].items():
        size = lower if lower == upper else f"between {lower} and {upper}; the search was cut short"
        print(f"VC dimension in {TITLES[key]}: {size}")
        pairs = answer["largest_shattered_set"][key]
        output.print_table(
            ([p["input"], " ~ ".join(p["candidates"]), p["point"]] for p in pairs), "  "
        )
    pac, entropy = answer["pac"], answer["vc_entropy"]
    print(f"\nExamples for an error below {pac['epsilon']}, with risk {pac['delta']}:")
    titles = TITLES | {"any_constraints": f"any {len(answer['constraints'])} constraints"}
    sizes = (
        [title, f"{pac[key]['sufficient']:,}", pac[key]["necessary"]]
        for key, title in titles.items()
    )
    output.print_table([["", "sufficient (12)", "necessary (13)"], *sizes], "  ")
    print(f"\nVC entropy of {entropy['size']} random binary tableaux:")
    for key in THEORIES:
        print(f"  {TITLES[key]}  {entropy[key]['bits']:.2f} ± {entropy[key]['error']:.2f} bits")
