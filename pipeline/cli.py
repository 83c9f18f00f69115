"""The `erclab` command. Only the command that is asked for is imported, so help comes at once."""

import argparse
import gc
import io
import os
import sys
import warnings
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module
from typing import NoReturn

from pipeline.processes import exit_status, start_lean, terminations_as_interrupts
from pipeline.waiting import showing_time

COMMANDS = {
    "sweep": "run an experiment, store and track it, and write its report",
    "plan": "list what a sweep would run, and estimate its time",
    "status": "show how far a sweep has come",
    "report": "rebuild the fits and the report from a results folder",
    "extract": "save the grammar of one of a sweep's runs",
    "ui": "open a sweep in MLflow",
    "node": "make this machine the head of a cluster, or join one",
    "check": "say whether a ranking and a weighting fit a file, and if not, why",
    "rank": "the ranking arguments, their diagram, and tableaux for a handout",
    "learn": "run one learner on a file",
    "predict": "apply a grammar, saved or typed, and show its tableaux",
    "compare": "set constraint sets, priors or theories side by side",
    "phonotactics": "learn from a list of words which strings a language allows",
    "generate": "a system's candidates, and which of them can win",
    "explain": "an output's violations in a system, and where each falls",
    "proofread": "the contenders that a typed file lacks, and the marks that it has wrong",
    "convert": "write a file's tableaux in another format",
    "bounds": "exact margins, and bounds on the number of errors",
    "law": "the exact distribution of a learner's number of errors",
    "typology": "every language that OT and HG can generate",
    "capacity": "shattering, VC dimension and sample sizes",
}
SHOW_THEIR_OWN_PROGRESS = ("sweep", "ui", "node", "phonotactics")
# The others are left to die of a signal at once, even inside a solver.
STOP_IN_ORDER = ("sweep", "node")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def program() -> int:
    """The command as a process of its own."""
    start_lean()
    status = main()
    gc.freeze()  # or Python would search every library's objects for garbage as it exits
    return status


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if not words or words[0] not in COMMANDS:
        _overview().parse_args(words[:1] or ["--help"])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        in_order = terminations_as_interrupts() if words[0] in STOP_IN_ORDER else nullcontext()
        with in_order, _head_start(words[0], words[1:]):
            return _run(words[0], words[1:])
    except KeyboardInterrupt as interrupt:
        resumes = "; the same command goes on from here" if words[0] == "sweep" else ""
        with suppress(OSError):  # the terminal may be gone
            print(f"erclab {words[0]}: interrupted{resumes}", file=sys.stderr)
        return exit_status(interrupt)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(f"erclab {words[0]}: cannot start a second process: {error}", file=sys.stderr)
        return 2


def _head_start(name: str, words: list[str]) -> AbstractContextManager[object]:
    """Start the second process before the slow imports, if the words suggest that it has work."""
    may_do_without = ("-h", "--help", "-c", "--cfg", "executor=inline", "tracking", "report=")
    if name not in ("sweep", "report") or any(word.startswith(may_do_without) for word in words):
        return nullcontext()
    from pipeline.assistant import assistant, load_drawing, load_mlflow

    return assistant(load_mlflow if name == "sweep" else load_drawing)


def _overview() -> Parser:
    from importlib.metadata import version

    parser = Parser(
        prog="erclab",
        description="A laboratory for learning in Optimality Theory and Harmonic Grammar.",
        epilog="erclab COMMAND --help has an example of each.",
    )
    parser.add_argument("--version", action="version", version=version("erclab"))
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _run(name: str, words: list[str]) -> int:
    from pydantic import ValidationError

    from learners.base import InputError
    from pipeline.commands.arguments import given_settings, print_answer
    from pipeline.failure import one_line
    from pipeline.inputs import inputs_kept

    command = import_module(f"pipeline.commands.{name}")
    parser = Parser(
        prog=f"erclab {name}",
        description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.",
        epilog=str(command.__doc__).replace("\nerclab", "\n  erclab"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(outputs=[], json=False)
    command.add_arguments(parser)
    try:
        args = parser.parse_intermixed_args(words)
        args.settings = given_settings(args)
        waiting = nullcontext() if name in SHOW_THEIR_OWN_PROGRESS else showing_time(name)
        with inputs_kept(args.outputs), waiting:
            answer = command.run(args)
        if answer is None or isinstance(answer, int):
            return answer or 0
        print_answer(answer, args.json)
        return 0
    except BrokenPipeError:
        raise
    except (InputError, ValidationError, OSError, OverflowError) as error:
        print(f"erclab {name}: {one_line(error)}", file=sys.stderr)
        return 2
