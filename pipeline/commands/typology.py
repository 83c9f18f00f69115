"""examples:
erclab typology my.txt
erclab typology my.txt --plot regions.pdf --json
"""

import sys
from argparse import ArgumentParser, Namespace
from itertools import islice
from typing import Any

from rich.console import Console

from analysis.theory.bounding import describe_bounding
from analysis.theory.typology import Language, Typology
from analysis.theory.volumes import r_volumes, sample_weight_space, share_and_error
from learners.base import InputError
from learners.grammar.theory import Theory
from pipeline.commands import arguments, output

MAX_LANGUAGES = 100_000
# The answer names a winner for each language and input.
MAX_WINNERS = 20_000_000
PROGRESS_EVERY = {"terminal": 100, "piped": 10_000}


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_file(parser)
    parser.add_argument("--only", choices=["ot", "hg"], help="search one theory")
    parser.add_argument(
        "--max-languages",
        type=arguments.count,
        default=MAX_LANGUAGES,
        metavar="N",
        help=f"where each search stops (default {MAX_LANGUAGES:,})",
    )
    parser.add_argument(
        "--plot",
        type=arguments.picture,
        metavar="FILE",
        help="weight space, for 2 or 3 constraints",
    )
    arguments.add_json(parser)


def run(args: Namespace) -> None:
    tableaux = arguments.read_file(args)
    arguments.check_outputs(args, args.plot)
    if args.plot and (tableaux.n not in (2, 3) or args.only == "ot"):
        raise InputError(f"--plot draws HG with 2 or 3 constraints; this file has {tableaux.n}")
    limit = min(args.max_languages, MAX_WINNERS // len(tableaux.inputs))
    answer: dict[str, Any] = {"inputs": tableaux.inputs, "ot": None, "hg": None, "complete": {}}
    for name in [args.only] if args.only else ["ot", "hg"]:
        typology = Typology(tableaux, Theory[name.upper()])
        found = _search(typology, limit + 1)
        answer["complete"][name] = len(found) <= limit
        if len(found) > limit:
            cause = f"stopped at {limit:,} {name.upper()} languages, and there are more"
            print(f"erclab typology: {cause}; see --max-languages", file=sys.stderr)
        answer[name] = _describe(typology, found[:limit])
        if args.plot and name == "hg":
            from analysis.report.drawing import save
            from analysis.report.regions import weight_space

            save(weight_space(typology, found[:limit]), args.plot)
    every = (describe_bounding(tableaux, index) for index in range(len(tableaux.candidates)))
    answer["bounded"] = list(filter(None, every))
    (output.print_json if args.json else _print)(answer)


def _search(typology: Typology, most: int) -> list[Language]:
    found: list[Language] = []
    console = Console(stderr=True)
    with console.status(f"{typology.theory.name}: searching") as status:
        for language in islice(typology.languages(), most):
            found.append(language)
            if len(found) % PROGRESS_EVERY["terminal" if console.is_terminal else "piped"] == 0:
                show = status.update if console.is_terminal else console.print
                show(f"{typology.theory.name}: {len(found):,} languages so far")
    return found


def _describe(typology: Typology, found: list[Language]) -> list[dict[str, Any]]:
    tableaux = typology.tableaux
    entries = [
        {"winners": [[tableaux.candidates[c] for c in tied] for tied in typology.winners(picks)]}
        | output.named_grammar(tableaux.constraints, grammar)
        for picks, grammar in found
    ]
    if typology.theory is Theory.OT:
        volumes = r_volumes(typology.contests) or {}
        for entry, (picks, _) in zip(entries, found, strict=True):
            entry["r_volume"] = volumes.get(picks)
    else:
        drawn = sample_weight_space(typology.contests)
        for entry, (picks, _) in zip(entries, found, strict=True):
            entry["volume"], entry["volume_error"] = share_and_error(drawn[picks])
            entry["hg_only"] = not typology.has_ranking(picks)
    return entries


def _print(answer: dict[str, Any]) -> None:
    print("inputs:", " | ".join(answer["inputs"]))
    for name, complete in answer["complete"].items():
        languages = answer[name]
        found = f"{'' if complete else 'more than '}{len(languages):,} languages"
        if name == "hg":
            found += f", {sum(entry['hg_only'] for entry in languages):,} of them only in HG"
        print(f"\n{name.upper()}: {found}")
        for number, entry in enumerate(languages, 1):
            winners = " | ".join(" = ".join(tied) for tied in entry["winners"])
            parts = f"{number:4}. {winners}", output.grammar_text(entry), _share(entry)
            print(*parts, sep="\n      ")
    lines = list(map(output.bounding, answer["bounded"]))
    output.print_some("Harmonically bounded:", lines, len(lines))


def _share(entry: dict[str, Any]) -> str:
    if "r_volume" in entry:
        return f"r-volume {entry['r_volume'] or 'not counted: too many constraints interact'}"
    only = "; only in HG" if entry["hg_only"] else ""
    return f"{entry['volume']:.5f} ± {entry['volume_error']:.5f} of weight space{only}"
