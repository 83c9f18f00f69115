"""Phonotactic runs, a slice at a time. Each constraint that is tried counts as one error."""

import time
from dataclasses import asdict, dataclass, replace

import numpy as np

from learners.grammars.noise import seed_generators
from learners.phonotactics.grammar import PhonotacticGrammar
from learners.phonotactics.induction import (
    Induction,
    PhonotacticMethod,
    SearchState,
    classes_on,
    with_weights,
)
from learners.phonotactics.words import Words
from learners.stopwatch import STOPWATCH
from learners.tableaux.folds import Fold
from learners.training.engine import State
from learners.training.trainer import Run
from pipeline.files.phonotactics import Materials, as_toml

# To take up a search again is to rebuild its graph. A slice works so many times as long as that.
WORK_PER_SETUP = 3


@dataclass(frozen=True, eq=False)
class PhonotacticTrainer:
    materials: Materials  # with the words to learn from
    held_out: Words | None
    method: PhonotacticMethod

    def train(self, runs: list[Run], max_errors: int, seconds: float) -> None:
        """Move the runs on, in order, until they have all ended or the time is up."""
        deadline = time.perf_counter() + seconds
        for run in runs:
            began = STOPWATCH.now()
            run.engine, run.status, run.cause = "memory", "running", None
            if grammar := self._advanced(run, deadline):
                self._finish(run, grammar)
            run.seconds += STOPWATCH.now() - began
            if time.perf_counter() > deadline:
                return

    def _advanced(self, run: Run, deadline: float) -> PhonotacticGrammar | None:
        began = time.perf_counter()
        words, inventory, tiers, given, _ = self.materials
        if given:
            return with_weights(words, inventory, self.materials.patterns, self.method)
        state = run.state = run.state or State(np.zeros(0), seed_generators(run.seed))
        progress = SearchState(**state.division or {})
        induction = Induction(words, classes_on(tiers, inventory), self.method, run.seed, progress)
        deadline = max(deadline, began + WORK_PER_SETUP * (time.perf_counter() - began))
        while not progress.end:
            induction.step()
            if time.perf_counter() > deadline:
                break
        state.division = asdict(progress)  # the part of a state that only its engine reads
        run.errors = state.errors = len(progress.found)
        return induction.grammar() if progress.end else None

    def _finish(self, run: Run, grammar: PhonotacticGrammar) -> None:
        from analysis.answers.phonotactics import judgements

        run.status, run.weights = "converged", grammar.in_order
        run.columns = {
            "n": len(grammar.weights),
            "constraints": list(grammar.weights),
            "grammar_file": as_toml(grammar),
            "log_likelihood": grammar.log_likelihood(self.materials.words),
        }
        if self.held_out:
            run.columns["test_log_likelihood"] = grammar.log_likelihood(self.held_out)
            run.columns["test_words"] = float(self.held_out.counts.sum())
        if found := judgements(grammar, self.materials.test).correlation:
            run.columns["correlation"] = found.r


def trainer_on(materials: Materials, fold: Fold, method: PhonotacticMethod) -> PhonotacticTrainer:
    """The trainer for a fold, which has the counts of the words to learn from and to test on."""
    words = replace(materials.words, counts=fold.training.frequencies)
    held_out = replace(words, counts=fold.test.frequencies) if fold.test else None
    return PhonotacticTrainer(materials._replace(words=words), held_out, method)
