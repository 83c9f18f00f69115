"""What `phonotactics` answers: a grammar with its evidence, and its judgement of new words."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from analysis.answers.base import UNLISTED, listing
from analysis.answers.tabular import Tabular
from analysis.documents import Document, Note, Table, counted, number
from analysis.statistics.ratings import FEWEST_WORDS, Correlation, correlation
from learners.base import InputError, Ints
from learners.phonotactics.classes import members_of
from learners.phonotactics.grammar import PhonotacticGrammar
from learners.phonotactics.strings import Strings, WordTotals
from learners.phonotactics.words import Segments, Words

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXAMPLES = 3
# Words that break a constraint are made up from so many real ones.
MODELS = 100
MOST_PRINTED = 100


@dataclass(frozen=True)
class ConstraintCounts:
    """What the words say of one constraint."""

    name: str
    pattern: str
    weight: float
    observed: float
    expected: float  # if it had no weight, and the others kept theirs
    exceptions: list[str]  # words of the list that break it
    examples: list[str]  # made-up words that break it, and little else


@dataclass(frozen=True)
class Judged:
    form: str
    harmony: float
    violations: dict[str, int]
    rating: float | None
    segments: Segments = field(metadata=UNLISTED, repr=False)


@dataclass(frozen=True)
class SearchSummary:
    """How the constraints were found."""

    tiers: list[str]
    tried: int
    ended_because: str
    held_out: list[float]  # the log-likelihood of the held-out words, after 0, 1, 2… constraints


@dataclass(frozen=True)
class Judgements(Tabular):
    """A phonotactic grammar's harmonies for some words, and their match with any ratings."""

    grammar: PhonotacticGrammar = field(metadata=UNLISTED, repr=False)
    weights: dict[str, float]
    test: list[Judged]
    correlation: Correlation | None

    def document(self) -> Document:
        if not self.test:
            return
        has_ratings = any(word.rating is not None for word in self.test)
        rows = (
            [word.form, number(word.harmony, "z.2f")]
            + [number(word.rating, ".3g")] * has_ratings
            + [", ".join(name + f" ×{n}" * (n > 1) for name, n in word.violations.items())]
            for word in self.test
        )
        heading = ["word", "harmony", *["rating"] * has_ratings, "violates"]
        yield Table(rows, heading, "  ", name="test", most_printed=MOST_PRINTED)
        if found := self.correlation:
            how = "was fitted to these ratings" if found.temperature_is_fitted else "was given"
            yield Note(
                f"Over {counted(found.words, 'word')}, the ratings correlate with exp(harmony / T) "
                f"at r = {found.r:.3f} (95%: {found.low:.3f} to {found.high:.3f}).\n"
                f"The temperature T = {found.temperature:.3g} {how}. "
                f"Spearman's ρ, which needs none, is {found.spearman:.3f}."
            )
        elif has_ratings:
            yield Note(
                f"A correlation needs {FEWEST_WORDS} rated words, which are not all alike in "
                "harmony or in rating."
            )

    def plot_fit(self) -> "Figure":
        """The ratings against exp(harmony / T)."""
        from analysis.documents.figures.ratings import plot_ratings

        if not (found := self.correlation):
            raise InputError("the figure needs test words with ratings, and a correlation")
        how = "fitted to these ratings" if found.temperature_is_fitted else "as given"
        forms, harmonies, ratings = zip(*_rated(self.test), strict=True)
        return plot_ratings(
            forms,
            np.exp(np.array(harmonies) / found.temperature),
            np.array(ratings),
            f"exp(harmony / T), with T = {found.temperature:.3g} {how}",
            f"r = {found.r:.2f} (95%: {found.low:.2f} to {found.high:.2f}), {found.words:,} words",
        )


@dataclass(frozen=True)
class Phonotactics(Judgements):
    """A learned grammar, with the evidence for each constraint and its judgement of new words."""

    constraints: list[ConstraintCounts]
    classes: dict[str, list[str]]  # the segments of each that the constraints name
    words: float  # with their counts
    log_likelihood: float  # of the words, given their lengths
    prior_variance: float | None  # None if the weights were given
    search: SearchSummary | None
    samples: list[str]

    def document(self) -> Document:
        size, words = counted(len(self.constraints), "constraint"), f"{self.words:,.10g} words"
        if self.search:
            tiers = "".join(f" and on {tier}" for tier in self.search.tiers)
            yield f"Found {size} in {words}, among neighbours{tiers}; --tiers looks further."
            yield f"The search ended since {self.search.ended_because}."
        else:
            done = "Weighted" if self.prior_variance else "Kept the weights of"
            yield f"{done} {size} on {words}."
        prior = f", with σ² = {self.prior_variance:g}" if self.prior_variance else ""
        yield f"Given their lengths, their log-likelihood is {self.log_likelihood:,.1f}{prior}."
        if self.constraints:
            yield ""
            heading = "constraint", "weight", "observed", "expected", "broken by"
            yield Table(map(_row, self.constraints), heading, "  ", name="weights")
            if rows := [(name, " ".join(own)) for name, own in self.classes.items()]:
                yield ""
                yield Table(rows, ["class", "segments"], "  ", name="classes")
            yield Note(
                "Expected is the count without that one constraint. A word with * is made up."
            )
        if self.test:
            yield ""
        yield from super().document()
        yield from listing("Sampled words:", self.samples, len(self.samples))

    def named_tables(self) -> Iterator[Table]:
        yield from super().named_tables()
        if self.samples:
            yield Table(([word] for word in self.samples), ["word"], name="samples")


def _row(one: ConstraintCounts) -> list[object]:
    words = [*one.exceptions, *(f"*{word}" for word in one.examples)][:EXAMPLES]
    counts = number(one.observed, ",.10g"), number(one.expected, ",.1f")
    return [one.name, number(one.weight, ".3f"), *counts, ", ".join(words)]


def judgements(
    grammar: PhonotacticGrammar,
    entries: Sequence[tuple[str, Segments, float]],
    temperature: float | None = None,
) -> Judgements:
    """A grammar's judgement of some entries, each a form, its segments, and a rating or NaN."""
    marks = grammar.marks(Words.of(grammar.inventory.segments, [entry[1] for entry in entries]))
    names, test = list(grammar.weights), []
    harmonies = grammar.harmonies_of(marks).tolist()
    for (form, segments, rating), own, harmony in zip(entries, marks, harmonies, strict=True):
        violations = {names[k]: int(own[k]) for k in np.flatnonzero(own)}
        rated = None if math.isnan(rating) else rating
        test.append(Judged(form, harmony, violations, rated, segments))
    pairs = np.array([word[1:] for word in _rated(test)]).reshape(-1, 2)
    found = correlation(pairs[:, 0], pairs[:, 1], temperature)
    return Judgements(grammar, grammar.weights, test, found)


def _rated(test: list[Judged]) -> list[tuple[str, float, float]]:
    """Each rated word's form, harmony and rating, which is the mean of all its listeners'."""
    same: dict[Segments, list[Judged]] = defaultdict(list)
    for word in test:
        if word.rating is not None:
            same[word.segments].append(word)
    return [
        (own[0].form, own[0].harmony, fmean(word.rating or 0 for word in own))
        for own in same.values()
    ]


def evidence(grammar: PhonotacticGrammar, words: Words) -> tuple[list[ConstraintCounts], float]:
    """What the words say of each constraint; and their log-likelihood."""
    strings = Strings.like(words, grammar.machines)
    weights, counts = grammar.in_order, WordTotals.of(words, grammar.machines)
    # Among equals, chance gives more varied examples than the alphabet would.
    shuffled = np.random.RandomState(0).permutation
    commonest = np.lexsort((shuffled(len(words)), words.lengths, -words.counts))
    made_up = words.neighbours(commonest[:: math.ceil(len(words) / MODELS)])
    marks = grammar.marks(made_up)
    costs = -grammar.harmonies_of(marks).round(6)
    mildest = np.lexsort((shuffled(len(made_up)), made_up.lengths, costs))
    found = []
    for k, (name, machine) in enumerate(zip(grammar.weights, grammar.machines, strict=True)):
        without = strings.chances(np.where(np.arange(len(weights)) == k, 0, weights))
        expected = float(strings.violations(without, counts.by_length)[k])
        exceptions = _breaking(words, machine.marks(words), commonest)
        # With fewer, they are all the exceptions, and so no real word passes for a made-up one.
        examples = _breaking(made_up, marks[:, k], mildest) if len(exceptions) < EXAMPLES else []
        examples = [word for word in examples if word not in exceptions]
        own = grammar.patterns[name], grammar.weights[name], float(counts.violations[k])
        found.append(ConstraintCounts(name, *own, expected, exceptions, examples))
    return found, counts.log_likelihood(weights, strings.chances(weights))


def classes_in(grammar: PhonotacticGrammar) -> dict[str, list[str]]:
    """The segments of each class that a grammar names by features, and without a variable."""
    named = re.findall(r"\[[^\]αβγ]+\]", " ".join(grammar.patterns.values()))
    return {name: list(members_of(name, grammar.inventory)) for name in dict.fromkeys(named)}


def _breaking(words: Words, marks: Ints, order: Ints) -> list[str]:
    return [words.text(index) for index in order[marks[order] > 0][:EXAMPLES]]
