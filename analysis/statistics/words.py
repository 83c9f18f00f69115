"""Standard errors and tests that take words, and not tokens, to be the sample.

Near its fit, MaxEnt is a linear regression with a row for each output. The response is
(observed − expected) / √expected, and the predictors are the violations, centred within each
tableau, times √expected. Any estimate or test score is then a weighted sum of the responses, to
which each word contributes a part. How much those parts vary shows how another sample of words
would differ, whatever makes words differ. This is the cluster-robust, or "sandwich", variance.
"""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg, sparse, special

from analysis.statistics import TAIL
from analysis.statistics.systems import informations_and_scores
from learners.base import Bools, Floats, Ints
from learners.grammars.by_word import ByWord
from learners.grammars.grammar import Grammar
from learners.tableaux import Tableaux

# No candidate is taken to be less likely, so that every response is finite.
LEAST_CHANCE = 1e-12
# A singular value or a precision that is this small a share of the whole is rounding.
ROUNDING = 1e-9
# A word is the sole evidence for a direction if all others together have less of it than this.
NEXT_TO_NONE = 1e-5
# In a test, a word's say stops growing with its tokens at about this many.
AMPLE_TOKENS = 10


def levelled(tableaux: Tableaux) -> Tableaux:
    """With the frequencies of common words scaled down, so that a few cannot drown the rest."""
    words = tableaux.sets.distinct_words[1][tableaux.owners]
    tokens = np.bincount(words, tableaux.frequencies)[words]
    return tableaux.with_frequencies(tableaux.frequencies / (1 + tokens / AMPLE_TOKENS))


def excess_on_list(tableaux: Tableaux, chances: Floats) -> Floats:
    """For each output, its parses' expected violations less those of all its input's candidates."""
    sets, violations = tableaux.sets, tableaux.violations
    centred = violations - tableaux.by_input(chances[:, None] * violations)
    centred[sets.ranges[sets.owners] == 0] = 0  # where all else would be rounding
    sums = np.zeros_like(centred)
    np.add.at(sums, sets.forms, chances[:, None] * centred)
    return sums[sets.distinct_forms] / tableaux.by_form(chances)[sets.distinct_forms, None]


class Sandwich(NamedTuple):
    """The variance of one estimate."""

    of_tokens: float  # if they were independent
    of_words: float  # by the jackknife, which leaves out each word in turn (CR3)
    degrees_of_freedom: float  # of that, by Satterthwaite's approximation

    @property
    def excess(self) -> float:
        """What must be added to the tokens' variance for ±1.96 standard errors to hold 95%."""
        widening = special.stdtrit(self.degrees_of_freedom, TAIL) / special.ndtri(TAIL)
        return max(0, self.of_words * widening**2 - self.of_tokens)


class WordRegression:
    """The regression at a grammar's predictions, which include any adjustments by word."""

    def __init__(self, grammar: Grammar, tableaux: Tableaux) -> None:
        self._all = np.full(tableaux.n, True)
        if tableaux.gen and grammar.sums_over_gen:
            self._over_all_of_gen(tableaux, grammar.in_order_of(tableaux))
        else:
            self._on_list(tableaux, grammar.predict(tableaux), grammar.by_word)

    def _over_all_of_gen(self, tableaux: Tableaux, weights: Floats) -> None:
        """A word's rows matter only by their information and score, so any such will do."""
        predictors, responses = [], []
        for information, score in informations_and_scores(tableaux, weights):
            sizes, axes = np.linalg.eigh(information)
            kept = sizes >= min(sizes[-1], ROUNDING * max(sizes[-1], LEAST_CHANCE))
            roots = np.sqrt(sizes[kept].clip(min=LEAST_CHANCE**2))
            predictors.append(roots[:, None] * axes.T[kept])
            responses.append(score @ axes[:, kept] / roots)
        self._starts = np.cumsum([0, *map(len, responses[:-1])])
        self._predictors, self._responses = np.vstack(predictors), np.concatenate(responses)
        self._scales = np.ones(tableaux.n)

    def _on_list(self, tableaux: Tableaux, chances: Floats, by_word: ByWord) -> None:
        sets, chances = tableaux.sets, chances.clip(min=LEAST_CHANCE)
        chances = chances / tableaux.by_input(chances)
        forms, ranges = sets.distinct_forms, sets.as_violations(sets.ranges)
        self.of_outputs = excess_on_list(tableaux, chances)

        # The rows are the outputs of the inputs that have data, word after word.
        words = sets.distinct_words[1][sets.owners[forms]]
        expected = (tableaux.by_input(tableaux.frequencies) * tableaux.by_form(chances))[forms]
        rows = np.flatnonzero(expected)
        rows = rows[np.argsort(words[rows], kind="stable")]
        self._starts = np.flatnonzero(np.diff(words[rows], prepend=-1))
        self._scales = np.where(ranges.any(axis=0), ranges.max(axis=0), 1)
        roots = np.sqrt(expected[rows])
        self._predictors = self.of_outputs[rows] * roots[:, None]
        self._responses = (tableaux.frequencies[forms] - expected)[rows] / roots

        if by_word:
            # Its adjustments add variance to a word's rows, and took up some of its residuals.
            columns = list(map(tableaux.constraints.index, by_word))
            moved = self._predictors[:, columns] * [spread.sd for spread in by_word.values()]
            shared = _Axes.of(moved, self._starts)
            self._predictors = shared.stretch(self._predictors, (1 + shared.sizes) ** -0.5)
            self._responses = shared.stretch(self._responses, (1 + shared.sizes) ** 0.5)

    def rest_on_one_word(self, sums: Floats) -> Bools:
        """For each sum of the weights, whether the data would not decide it without some word."""
        influences = self._predictors @ self._covariance(self._all, 0)
        return np.array([self._whole.rests_on_one_word(influences @ one) for one in sums], bool)

    def sandwiches(
        self, sums: Floats, free: Bools | None = None, precisions: Floats | float = 0
    ) -> list[Sandwich]:
        """Of sums of the weights, if only the `free` ones move, under a prior's `precisions`."""
        covariance = self._covariance(self._all if free is None else free, precisions)
        influences = self._predictors @ covariance
        return [self._whole.sandwich(influences @ one) for one in sums]

    def score_test(self, kept: Bools, added: Bools) -> float | None:
        """The p of the words' agreeing that the `added` constraints improve on the `kept` ones.

        The chances must be those of the kept ones alone. It is None if all that the added ones
        change rests on single words.
        """
        smaller, larger = self._projection(kept), self._projection(kept | added)
        # What the larger model can fit, and the smaller one cannot.
        new = larger.basis @ linalg.null_space(smaller.basis.T @ larger.basis, rcond=0.5)
        if not new.size:
            return 1.0
        sole = larger.sole_axes @ new
        if np.linalg.eigvalsh(sole.T @ sole).min() > NEXT_TO_NONE:
            return None
        scores = smaller.residuals @ new
        unbiased = smaller.restored(smaller.residuals, power=0.5)
        by_word = np.add.reduceat(new * unbiased[:, None], self._starts)
        statistic = scores @ np.linalg.pinv(by_word.T @ by_word, hermitian=True) @ scores
        return float(special.chdtrc(len(scores), statistic))

    def _covariance(self, free: Bools, precisions: Floats | float) -> Floats:
        """Of the weights, for independent tokens. A faint prior stands in for a lacking one."""
        information = self._predictors.T @ self._predictors
        faint = ROUNDING * np.where(information.diagonal() > 0, information.diagonal(), 1)
        curvature = information + np.diag(np.maximum(precisions, faint))
        covariance = np.zeros_like(curvature)
        covariance[np.ix_(free, free)] = np.linalg.inv(curvature[np.ix_(free, free)])
        return covariance

    @cached_property
    def _whole(self) -> "_Projection":
        return self._projection(self._all)

    def _projection(self, constraints: Bools) -> "_Projection":
        basis = linalg.orth((self._predictors / self._scales)[:, constraints], ROUNDING)
        return _Projection(basis, self._responses, self._starts)


class _Axes(NamedTuple):
    """The principal axes of some columns, within each word's rows. They are orthonormal."""

    axes: sparse.csr_array  # a row for each axis
    sizes: Floats  # the columns' sum of squares along each

    @classmethod
    def of(cls, columns: Floats, starts: Ints) -> Self:
        found = [np.linalg.svd(own, full_matrices=False) for own in np.split(columns, starts[1:])]
        axes = sparse.csr_array(sparse.block_diag([one.U.T for one in found]))
        return cls(axes, np.concatenate([one.S**2 for one in found]))

    def stretch(self, values: Floats, factors: Floats) -> Floats:
        """A vector or each of some columns, stretched along each axis by its factor."""
        along = self.axes @ values
        return values + self.axes.T @ (along.T * (factors - 1)).T


class _Projection:
    """A least-squares fit. An estimate from it is the responses' sum, each times its `influence`.

    A word pulls the fit towards itself by its leverages, which are from 0 to 1. So its residuals
    are too small, and where it is the sole evidence it has none.
    """

    def __init__(self, basis: Floats, responses: Floats, starts: Ints) -> None:
        self.basis, self._starts = basis, starts
        self.residuals = responses - basis @ (basis.T @ responses)
        self._leverages = _Axes.of(basis, starts)
        is_sole = self._leverages.sizes > 1 - NEXT_TO_NONE
        self.sole_axes = self._leverages.axes[is_sole]
        self._shrinkage = np.where(is_sole, np.inf, 1 - self._leverages.sizes)

    def restored(self, values: Floats, power: float) -> Floats:
        """Over (1 − leverage) to a power. Residuals are unbiased at ½ (CR2), and at 1 (CR3) they
        are what they would be if their word were left out of the fit.
        """
        return self._leverages.stretch(values, self._shrinkage**-power)

    def rests_on_one_word(self, influence: Floats) -> bool:
        sole = self.sole_axes @ influence
        return bool(sole @ sole >= NEXT_TO_NONE * (influence @ influence))

    def sandwich(self, influence: Floats) -> Sandwich:
        restored, sole = self.restored(influence, power=1), self.sole_axes @ influence
        by_word = np.add.reduceat(restored * self.residuals, self._starts)
        of_words = by_word @ by_word + sole @ sole
        return Sandwich(float(influence @ influence), float(of_words), self._freedom(restored))

    def _freedom(self, restored: Floats) -> float:
        """tr(C)² / tr(C²), where C is the covariance of the words' parts for independent tokens."""
        fitted = np.add.reduceat(restored[:, None] * self.basis, self._starts)
        taken = (fitted**2).sum(axis=1)
        diagonal = np.add.reduceat(restored**2, self._starts) - taken
        squares = diagonal @ diagonal + ((fitted.T @ fitted) ** 2).sum() - taken @ taken
        return max(1.0, float(diagonal.sum() ** 2 / squares)) if squares > 0 else 1.0
