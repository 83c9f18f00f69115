"""Prints results that must be the same, to the last digit, on every CPU.

Run it as `python -m tests.fingerprint`, with `kernels` to include those of numba.
"""

import sys

from erclab import Metrics, Random, counterexample, learn, read_tableaux
from learners.engines import choose_engine
from learners.training.defaults import usual_learner
from learners.training.generations import ChainTrainer, pupil_of
from learners.training.scoring import optima
from learners.training.task import Task
from learners.training.trainer import Run

ENGINES = [
    (7, "perceptron", "none", "jump"),
    (7, "truncated", "uniform", "jump"),
    (18, "truncated", "gaussian", "jump"),
    (6, "truncated", "gaussian", "stream"),
    (9, "edra", "uniform", "stream"),
    (5, "winnow", "none", "stream"),
    (6, "maxent", "none", "stream"),
    (8, "perceptron", "uniform", "split"),
    (18, "truncated", "none", "split"),
    (6, "nhg", "gaussian", "production"),
]


def show(run, *more):
    print(run.engine, run.status, run.errors, run.accuracy, run.weights.tolist(), *more)


def stress():
    return Metrics(language=41, max_syllables=4, max_light_syllables=5).tableaux()


def kernels():
    for n, rule, noise, engine in ENGINES:
        show(learn(counterexample(n), rule, noise, engine=engine, seed=1, max_errors=50_000))
    for rule, parse in [("gla", "eip"), ("nhg", "rrip")]:
        show(learn(stress(), rule, "gaussian", parse=parse, initial=10, rate=0.1, max_data=5000))


def fits_and_chains():
    rows = Random(rows=60, seed=1).tableaux(20)
    for rule in ("batch_maxent", "lp", "max_margin"):
        show(learn(rows, rule))
    show(learn(stress(), "batch_maxent"))
    show(learn(rows, "winnow", initial=tuple(k / 7 for k in range(20)), max_errors=500))
    deletion = read_tableaux("examples/deletion.csv")
    for rule in ("batch_maxent", "maxent"):
        # With so few data, many a learner hears two outputs equally often.
        task = Task(deletion, usual_learner(deletion, rule, max_data=24))
        trainer = ChainTrainer(task, choose_engine(task))
        for run in map(Run, range(6)):
            for _ in range(6):
                trainer.train([run], 100)
                show(run, run.heard, optima(task, run.weights))
                run = pupil_of(run)


if __name__ == "__main__":
    job = kernels if "kernels" in sys.argv else fits_and_chains
    job()
