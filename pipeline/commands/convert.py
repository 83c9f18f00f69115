"""examples:
erclab convert my.xlsx my.OTGrammar
erclab convert my.txt pairs.csv --layout comparative
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from learners.formats import LAYOUTS, render_files
from pipeline.commands.arguments import add_file, check_outputs, read_file


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument("out", type=Path, metavar="OUT", help=".txt, .csv, .xlsx or .OTGrammar")
    parser.add_argument("--layout", choices=LAYOUTS, help="default: maxent for .csv, else otsoft")


def run(args: Namespace) -> None:
    files = render_files(read_file(args), args.out, args.layout)
    check_outputs(args, *files)
    for path, content in files.items():
        path.write_bytes(content)
        print(f"wrote {path}")
