"""examples:
erclab learn my.txt --rule gla --plot curve.png --html tableaux.html
erclab learn my.txt --rule truncated --set 'initial={*Coda:10}' --set 'rate=[1,0.1]'
erclab learn my.txt --rule maxent --batch --prior-variance 1000
"""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from analysis.maxent import fit_maxent, log_likelihood
from analysis.theory.bounds import Bounds, Guarantee
from learners.base import Floats, InputError
from learners.grammar.tableaux import Tableaux
from learners.grammar.theory import Theory
from learners.learner import Learner
from learners.noise import NOISES
from learners.prediction import fraction_correct, predict
from learners.task import Task
from learners.training import MAX_ERRORS, Run, Trainer
from pipeline.commands import arguments, output
from pipeline.config import load_learner

# With variation in the data, these become Stochastic OT and Noisy HG unless told otherwise.
NOISY_BY_CUSTOM = ("gla", "edra", "perceptron", "truncated")


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_file(parser)
    arguments.add_learner(parser)
    parser.add_argument("--noise", choices=NOISES, help="default: gaussian if the data vary")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--max-errors", type=arguments.count, metavar="N")
    parser.add_argument("--batch", action="store_true", help="fit maxent to all the data at once")
    parser.add_argument("--prior-variance", type=arguments.amount, metavar="σ²", help="for --batch")
    parser.add_argument("--prior-mean", type=arguments.amount, metavar="μ", help="default 0")
    parser.add_argument("--plot", type=arguments.picture, metavar="FILE", help="the learning curve")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the tableaux as a page")
    parser.add_argument("--latex", type=Path, metavar="FILE", help="write the tableaux as LaTeX")
    arguments.add_json(parser)


def run(args: Namespace) -> None:
    tableaux = arguments.read_observed(args)
    task = Task(tableaux, _learner(args, tableaux))
    _check(args, task)
    rule = task.learner.rule
    answer: dict[str, Any] = {"rule": rule.name, "noise": task.learner.noise.name}
    if args.batch:
        variance = math.inf if args.prior_variance is None else float(args.prior_variance)
        weights = fit_maxent(tableaux, variance, float(args.prior_mean or 0))
    else:
        result = _train(args, task)
        weights = result.weights
        answer |= {"seed": args.seed, "status": result.status, "errors": result.errors}
    answer |= _describe(task, weights)
    if args.html or args.latex:
        from analysis.report.tableaux import render_tableaux

        for path, kind in ((args.html, "html"), (args.latex, "tex")):
            if path:
                path.write_text(render_tableaux(tableaux, rule.theory, weights, kind), "utf-8")
    (output.print_json if args.json else _print)(answer)


def _learner(args: Namespace, tableaux: Tableaux) -> Learner:
    usual = "gaussian" if tableaux.has_variation and args.rule in NOISY_BY_CUSTOM else "none"
    settings = [f"rule={args.rule}", f"noise={args.noise or usual}", "loser=optimum", *args.set]
    return load_learner(settings, args.config_dir)


def _check(args: Namespace, task: Task) -> None:
    arguments.check_outputs(args, args.plot, args.html, args.latex)
    if args.seed < 0:
        raise InputError("--seed cannot be negative")
    if args.batch and (args.rule != "maxent" or args.plot or args.set or task.learner.noise.size):
        raise InputError("--batch is for --rule maxent, and takes no --set, --noise or --plot")
    if not args.batch and (args.prior_variance is not None or args.prior_mean is not None):
        raise InputError("a prior needs --batch")
    if args.prior_mean is not None and args.prior_variance is None:
        raise InputError("--prior-mean needs --prior-variance")
    if (args.html or args.latex) and task.features is not task.tableaux.violations:
        raise InputError(f"--rule {args.rule} weighs no constraints, so it has no tableaux to show")


def _train(args: Namespace, task: Task) -> Run:
    trainer, result = Trainer(task), Run(args.seed, trajectory=[] if args.plot else None)
    usual = Guarantee(task, Bounds(task.tableaux)).usual_max_errors
    trainer.train([result], min(args.max_errors or usual, MAX_ERRORS))
    if args.plot:
        from analysis.report.drawing import save
        from analysis.report.trajectories import learning_curve

        snapshots = [snapshot._asdict() for snapshot in result.trajectory or []]
        snapshots.append({key: getattr(result, key) for key in ("errors", "accuracy", "weights")})
        save(learning_curve(snapshots, task.weight_names, args.rule), args.plot)
    return result


def _describe(task: Task, weights: Floats) -> dict[str, Any]:
    tableaux, theory = task.tableaux, task.learner.rule.theory
    predicted = predict(tableaux, theory, weights, task.learner.noise, task.features)
    answer: dict[str, Any] = {
        "weights": dict(zip(task.weight_names, weights.tolist(), strict=True))
    }
    if theory is Theory.OT:
        levels = sorted(set(weights), reverse=True)
        answer["strata"] = [[c for c, v in answer["weights"].items() if v == top] for top in levels]
    if theory is Theory.MAXENT:
        answer["log_likelihood"] = log_likelihood(tableaux, weights)
    answer["fraction_correct"] = fraction_correct(tableaux, predicted)
    columns = tableaux.owners, tableaux.candidates, tableaux.shares.tolist(), predicted.tolist()
    answer["outputs"] = [
        {"input": tableaux.inputs[owner], "candidate": name, "observed": seen, "predicted": chance}
        for owner, name, seen, chance in zip(*columns, strict=True)
    ]
    return answer


def _print(answer: dict[str, Any]) -> None:
    noise = "" if answer["noise"] == "none" else f" with {answer['noise']} noise"
    if "status" in answer:
        ended = "converged" if answer["status"] == "converged" else "reached its limit"
        print(f"{answer['rule']}{noise} {ended} after {answer['errors']:,} errors\n")
    weights = sorted(answer["weights"].items(), key=lambda item: -item[1])
    output.print_table(([name, f"{value:10.6g}"] for name, value in weights), "  ")
    shown = [row for row in answer["outputs"] if row["observed"] or row["predicted"] >= 0.0005]
    rows = (
        [r["input"], r["candidate"], f"{r['observed']:.3f}", f"{r['predicted']:.3f}"] for r in shown
    )
    print()
    output.print_table([["input", "output", "observed", "predicted"], *rows])
    print(f"\nfraction correct: {answer['fraction_correct']:.3f}")
    if "log_likelihood" in answer:
        print(f"log-likelihood: {answer['log_likelihood']:.3f}")
