"""example:
erclab report results/paper
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline.sweep import existing_store, publish


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a sweep's `out`")


def run(args: Namespace) -> None:
    store = existing_store(args.folder)
    with store.writing():
        publish(store)
