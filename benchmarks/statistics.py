"""MaxEnt on words that differ: how long a fit takes, and how often its claims are true."""

from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from analysis.answers.comparing import compare
from analysis.answers.learning import fit_maxent
from benchmarks.timing import Rows, timed
from learners.base import InputError
from learners.tableaux import Tableaux

WORDS, CANDIDATES, CONSTRAINTS, TOKENS = 1_000, 4, 20, 20


def by_word() -> Rows:
    """CPU time for 1,000 words of 4 candidates on 20 constraints, with standard errors"""
    yield ["constraints adjusted", "time"]
    rng = np.random.default_rng(0)
    for adjusted in (1, 3):
        violations = rng.integers(0, 2, (WORDS, CANDIDATES, CONSTRAINTS))
        weights = np.tile(rng.uniform(0, 1, CONSTRAINTS), (WORDS, 1))
        weights[:, :adjusted] += rng.normal(size=(WORDS, adjusted))
        masses = np.exp(-np.einsum("wck,wk->wc", violations, weights))
        counts = rng.multinomial(TOKENS, masses / masses.sum(axis=1, keepdims=True))
        tableaux = Tableaux.from_violations(list(violations)).with_frequencies(
            counts.ravel().astype(np.float64)
        )
        seconds, _ = timed(partial(fit_maxent, tableaux, by_word=tableaux.constraints[:adjusted]))
        yield [str(adjusted), f"{seconds:.1f} s"]


class Design(NamedTuple):
    """Words with a choice of two outputs in two contexts. Some also violate the constraint Test."""

    words: int
    marked: int  # those that violate Test
    are_unequal: bool  # in their tokens: log-normal, and not 20 each
    correlation: float  # between two tokens of one input, which is 0 if words are alike

    def tableaux(self, weight: float, seed: int) -> Tableaux:
        """Words vary about the shares of a MaxEnt grammar, in which Test has that weight."""
        rng, words = np.random.RandomState(seed), self.words
        violations = np.zeros((words, 2, 2, 3))
        violations[:, :, 1, 0] = violations[:, 1, 0, 1] = violations[: self.marked, :, 0, 2] = 1
        shares = special.expit((violations[:, :, 0] - violations[:, :, 1]) @ [1, 0.8, weight])
        if self.correlation:
            # A word has the same quantile in both contexts, of a distribution with that mean.
            size = 1 / self.correlation - 1
            shares = stats.beta.ppf(rng.rand(words, 1), size * shares, size * (1 - shares))
        tokens = np.full((words, 1), 10)
        if self.are_unequal:
            tokens = np.ceil(rng.lognormal(1.5, 1.3, (words, 1))).astype(int)
        second = rng.binomial(tokens, shares)
        return Tableaux(
            ("Base", "Context", "Test"),
            tuple(f"w{word}.{context}" for word in range(words) for context in "ab"),
            ("first", "second") * 2 * words,
            np.arange(2 * words + 1) * 2,
            np.stack([tokens - second, second], axis=2).ravel(),
            violations.reshape(-1, 3),
            words=tuple(f"w{word}" for word in range(words) for _ in "ab"),
        )

    def cells(self) -> list[str]:
        tokens = "unequal" if self.are_unequal else "20 each"
        return [f"{self.marked} of {self.words}", tokens, "differ" if self.correlation else "alike"]


class Rates(NamedTuple):
    """Shares of simulated data sets."""

    significant: float  # p < .05
    significant_by_tokens: float
    covered: float  # the true weight is within 1.96 standard errors, where there is one


def rates(design: Design, weight: float, sets: int, **settings: Any) -> Rates:
    """Weights may be negative, since a floor at zero would halve the false positives."""
    full = {"negative_weights": True} | settings
    significant, covered = [], []
    for seed in range(sets):
        data = design.tableaux(weight, seed)
        found = compare(data, {"full": full, "less": full | {"without": "Test"}}, folds=2)
        (test,), fit = found.likelihood_ratio_tests, found.fits["full"]
        significant.append([test.p < 0.05, test.p_for_independent_tokens < 0.05])
        if error := (fit.standard_errors or {})["Test"]:
            covered.append(abs(fit.weights["Test"] - weight) < 1.96 * error)
    by_words, by_tokens = np.mean(significant, axis=0).tolist()
    return Rates(by_words, by_tokens, float(np.mean(covered)))


def bootstrap_coverage(design: Design, sets: int, samples: int, **settings: Any) -> float:
    """The share of the intervals of all three weights that hold the truth."""
    covered = []
    for seed in range(sets):
        found = fit_maxent(design.tableaux(1, seed), bootstrap=samples, **settings)
        intervals = zip((found.intervals or {}).values(), [1, 0.8, 1], strict=True)
        covered += [ends[0] <= truth <= ends[1] for ends, truth in intervals if ends]
    return float(np.mean(covered))


class SpreadRates(NamedTuple):
    """Of simulated data sets whose word_sd has a best value."""

    mean: float  # of word_sd
    covered: float  # the share of its intervals that hold the truth
    above_zero: float  # the share that show that words differ


def spread_rates(
    words: int, sd: float, sets: int, tokens: int = 20, mean: float = 0.5
) -> SpreadRates:
    """Words choose between two outputs, and their log-odds are normal about the mean."""
    tableaux, outcomes = Tableaux.from_matrix([[1]] * words), []
    for seed in range(sets):
        rng = np.random.RandomState(seed)
        first = rng.binomial(tokens, special.expit(rng.normal(mean, sd, words)))
        data = tableaux.with_frequencies(np.column_stack([first, tokens - first]).ravel())
        with suppress(InputError):
            found = fit_maxent(data, by_word="C1", negative_weights=True)
            assert found.word_sd and found.word_sd_intervals
            low, high = found.word_sd_intervals["C1"]
            outcomes.append([found.word_sd["C1"], low <= sd <= high, low > 0])
    return SpreadRates(*np.mean(outcomes, axis=0).tolist())


def word_sd() -> Rows:
    """The mean word_sd, and how often its interval holds the truth, in 200 data sets"""
    yield ["words", "tokens", "log-odds", "truth", "mean", "coverage", "above 0"]
    even = product([3, 5, 10, 40], [(20, 0.5, 1), (5, 0.5, 2)])
    for words, (tokens, log_odds, sd) in [*even, *product([10, 40], [(20, 4, 3)])]:
        mean, *shares = spread_rates(words, sd, 200, tokens, log_odds)
        design = map(str, (words, tokens, log_odds, sd))
        yield [*design, f"{mean:.2f}", *(f"{share:.1%}" for share in shares)]


def calibration() -> Rows:
    """How often p < .05 for a weight of 0 (400 data sets) and of 1.5 (100); and the coverage"""
    yield ["marked", "tokens", "words", "false", "false by tokens", "power", "coverage"]
    sizes = [(8, 4), (15, 7), (40, 20)]
    designs = [Design(*n, *rest) for n in sizes for rest in product([False, True], [0, 0.2])]
    for design in [*designs, Design(40, 5, False, 0.2), Design(40, 3, True, 0.2)]:
        null, real = rates(design, 0, 400), rates(design, 1.5, 100)
        coverage = 0.8 * null.covered + 0.2 * real.covered
        shares = null.significant, null.significant_by_tokens, real.significant, coverage
        yield [*design.cells(), *(f"{share:.1%}" for share in shares)]


def bootstrap() -> Rows:
    """How often the bootstrap holds the true weights, in 40 data sets with 80 samples each"""
    yield ["marked", "tokens", "words", "coverage"]
    for design in [Design(8, 4, False, 0.2), Design(15, 7, True, 0.2), Design(40, 20, True, 0.2)]:
        yield [*design.cells(), f"{bootstrap_coverage(design, 40, 80):.1%}"]
