"""Learning a phonotactic grammar: its weights, and if none are given, its constraints."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from learners import portable
from learners.base import Floats, InputError, Settings
from learners.grammars.noise import numpy_generator, seed_generators
from learners.phonology.inventory import Inventory
from learners.phonotactics.classes import LONGEST_PATTERN, NO_SLOT, Classes, Tier
from learners.phonotactics.grammar import PhonotacticGrammar, lengths_of, machine_of
from learners.phonotactics.search import Proposal, best_pattern
from learners.phonotactics.strings import (
    ROUGHLY,
    Strings,
    StringSums,
    TooLargeError,
    WordTotals,
    fitted,
)
from learners.phonotactics.words import Words

# When the result of some seed changes, raise it.
VERSION = 2
HELD_OUT = 0.2
# The search ends after so many constraints that have not helped the held-out words.
PATIENCE = 8
SHORT = 2  # slots
# Long patterns are rare and change the others' weights little, so so many share one fit.
LONG_ONES_PER_FIT = 5
MOST_SEGMENTS = 100
# A search fits its weights again and again, so it keeps to a smaller graph than one fit may have.
MAX_ARCS_IN_A_SEARCH = 6_000_000
NEGLIGIBLE_WEIGHT = 0.005
NO_GAIN = "no other pattern is rare enough to be worth naming"
NO_HELP = "further constraints did not help the held-out words"
ENOUGH = "it reached max_constraints"
TOO_LARGE = "further constraints would make its graph too large"


class Searching(Settings):
    """Which constraints may be found."""

    accuracy: Annotated[float, Field(ge=1e-6, lt=1)] = Field(
        default=0.3, description="The most that a pattern may occur, as a share of the expected."
    )
    max_constraints: Annotated[int, Field(ge=1, le=2000)] = Field(
        default=300, description="The most constraints to find."
    )


class PhonotacticMethod(Searching):
    """How a phonotactic grammar is learned."""

    prior_variance: Annotated[float, Field(ge=1e-6, le=1e12)] = Field(
        default=1.0, description="σ² of the Gaussian prior on each weight."
    )


@dataclass
class SearchState:
    """All that is needed to go on with a search, as plain values."""

    found: list[Any] = field(default_factory=list)  # each one's tier, and its slots
    weights: list[float] = field(default_factory=list)
    held_out: list[float] = field(default_factory=list)  # log-likelihoods, from no constraints on
    end: str | None = None  # why it ended

    @property
    def kept(self) -> int:
        """How many of the constraints suit the held-out words best. Of equals, the most."""
        return max(range(len(self.held_out)), key=lambda k: (self.held_out[k], k), default=0)


def with_weights(
    words: Words, inventory: Inventory, patterns: dict[str, str], method: PhonotacticMethod
) -> PhonotacticGrammar:
    """The likeliest grammar that has these constraints."""
    start = PhonotacticGrammar(inventory, patterns, dict.fromkeys(patterns, 0.0), lengths_of(words))
    return start.refitted(words, method.prior_variance)


def classes_on(tiers: tuple[Tier, ...], inventory: Inventory) -> list[Classes]:
    """The classes of all the segments, and of each tier."""
    if len(inventory.segments) > MOST_SEGMENTS:
        raise InputError(
            f"constraints are found for up to {MOST_SEGMENTS} segments, and the features have "
            f"{len(inventory.segments)}; keep only those of the language"
        )
    has_default = any(not tier.members for tier in tiers)
    return [Classes(inventory, tier) for tier in (tiers if has_default else (Tier(), *tiers))]


class Induction:
    """Adds the best pattern and fits again, on most of the words. The others say when to stop."""

    def __init__(
        self,
        words: Words,
        tiers: list[Classes],
        method: PhonotacticMethod,
        seed: int,
        progress: SearchState,
    ) -> None:
        self.progress, self._words, self._tiers, self._method = progress, words, tiers, method
        self._inventory = tiers[0].inventory
        self._parts = words.split(HELD_OUT, numpy_generator(seed_generators(seed)))
        self._observed = [classes.observed(self._parts[0]) for classes in tiers]
        machines = [machine_of(one, self._inventory) for one in self._definitions()]
        self._strings = Strings.like(words, machines)
        self._counts = [WordTotals.of(part, machines) for part in self._parts]

    def _definitions(self) -> list[str]:
        return [self._tiers[tier].definition(slots) for tier, slots in self.progress.found]

    def step(self) -> None:
        """Add a constraint, or end the search."""
        progress, weights = self.progress, np.array(self.progress.weights)
        chances = self._strings.chances(weights)
        progress.held_out.append(self._counts[1].log_likelihood(weights, chances))
        if len(progress.found) - progress.kept >= PATIENCE:
            progress.end = NO_HELP
        elif len(progress.found) >= self._method.max_constraints:
            progress.end = ENOUGH
        elif best := self._best(chances):
            try:
                self._add(*best)
            except TooLargeError:
                progress.end = TOO_LARGE
        else:
            progress.end = NO_GAIN if progress.kept == len(progress.found) else NO_HELP

    def _best(self, chances: StringSums) -> tuple[int, Proposal] | None:
        """The best pattern and its tier. Long ones could patch simple gaps, so they come last."""
        by_length, expected = self._counts[0].by_length, []
        for classes in self._tiers:
            kinds = classes.kinds_of_output
            outputs = self._strings.outputs(classes.trigrams, chances, by_length, kinds)
            expected.append(classes.by_trigram(outputs))
        return self._best_of(expected, SHORT) or self._best_of(expected, LONGEST_PATTERN)

    def _best_of(self, expected: list[Floats], longest: int) -> tuple[int, Proposal] | None:
        best, least, accuracy = None, 0.0, self._method.accuracy
        for tier, classes in enumerate(self._tiers):
            barred = [tuple(slots) for own, slots in self.progress.found if own == tier]
            counts = self._observed[tier], expected[tier]
            proposal = best_pattern(classes, *counts, accuracy, longest, barred, least)
            if proposal and proposal.merit > least:
                best, least = (tier, proposal), proposal.merit
        return best

    def _add(self, tier: int, proposal: Proposal) -> None:
        variance = self._method.prior_variance
        machine = machine_of(self._tiers[tier].definition(proposal.slots), self._inventory)
        self._strings = self._strings.with_machine(machine, MAX_ARCS_IN_A_SEARCH)
        each = zip(self._counts, self._parts, strict=True)
        self._counts = [counts.with_machine(part, machine) for counts, part in each]
        weights = np.append(self.progress.weights, _first_weight(proposal, variance))
        if proposal.slots[0] == NO_SLOT or len(weights) % LONG_ONES_PER_FIT == 0:
            weights = fitted(self._strings, self._counts[0], variance, weights, ROUGHLY)
        self.progress.found.append([tier, list(proposal.slots)])
        self.progress.weights = weights.tolist()

    def grammar(self) -> PhonotacticGrammar:
        """The constraints that are kept, weighted on all the words, without any that get none."""
        found = zip(self._definitions(), self.progress.weights, strict=True)
        weights, lengths = dict(islice(found, self.progress.kept)), lengths_of(self._words)
        while True:
            start = PhonotacticGrammar(self._inventory, {k: k for k in weights}, weights, lengths)
            grammar = start.refitted(self._words, self._method.prior_variance)
            weights = {k: one for k, one in grammar.weights.items() if one > NEGLIGIBLE_WEIGHT}
            if weights == grammar.weights:
                return grammar

    def run(self, show: Callable[[str], None] = lambda _: None) -> PhonotacticGrammar:
        while not self.progress.end:
            self.step()
            for last in self._definitions()[-1:]:
                show(f"constraint {len(self.progress.found)}: {last}")
        return self.grammar()


def _first_weight(proposal: Proposal, variance: float) -> float:
    """A new pattern's best weight if no other changes: the root of E exp(−w) = O + w / σ²."""
    low, high = 0.0, float(math.frexp(proposal.expected * variance + 2)[1])
    for _ in range(20):
        weight = (low + high) / 2
        expected = proposal.expected * portable.exp(np.array([-weight]))[0]
        is_too_low = expected > proposal.observed + weight / variance
        low, high = (weight, high) if is_too_low else (low, weight)
    return low
