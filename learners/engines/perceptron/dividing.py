"""Cutting a run into stretches, and joining them to it again. Nothing here simulates.

Each lane starts from a guess, and works through the stretches up to the next guess. There it goes
on, and redoes stretches until it enters one with the weights that are already there. The first
stretches after a guess are short, so that little is done twice. Cuts and guesses decide the speed,
and never the result.
"""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np

from learners.engines.perceptron.forecast import Forecast
from learners.engines.perceptron.skipping import Skipper
from learners.engines.perceptron.stretches import Division, Loan, Stretch
from learners.training.engine import Divider, State

# At least two vectors of them, so that a CPU can work on one while it waits for the other.
LANES = 128
# In errors. Below these, the work between calls of the kernel would outweigh it.
SHORTEST_STRETCH = 2**13
CLOSEST_GUESSES = 2**17
STRETCH_GROWTH = 1.5
# In times to meet. Guesses further apart would save nothing more.
FURTHEST_GUESSES = 4096
# About this share of a run comes after the errors that the margin makes sure of.
UNCERTAIN_SHARE = Fraction(1, 8)


class StretchDivider(Divider):
    def __init__(
        self, state: State, forecast: Forecast | None, skipper: Skipper | None, ceiling: float
    ) -> None:
        self._state = state
        self._division = Division.of(state)
        self._forecast = forecast
        self._skipper = skipper
        self._ceiling = ceiling
        self._parts_lent = 0
        self._lent: set[int] = set()  # the numbers of their stretches, which nothing may change

    def lend(self, max_errors: int, workers: int) -> Loan | None:
        chains = self._earliest_work(max_errors, workers)
        if not chains and self._parts_lent:
            return None
        part = Loan(chains, self._state.generators, errors_before=self._state.errors)
        self._parts_lent += 1
        self._lent.update(stretch.number for stretch in part.stretches)
        return part

    def take_back(self, part: Loan, max_errors: int) -> None:
        division = self._division
        worked = {stretch.number: stretch for stretch in part.stretches}
        self._parts_lent -= 1
        self._lent.difference_update(worked)
        division.scouts = [worked.get(scout.number, scout) for scout in division.scouts]
        division.stretches = [worked.get(stretch.number, stretch) for stretch in division.stretches]
        if self._skipper:
            self._skipper.skip_if_scouts_met(self._state, division)
        for before, after in pairwise(division.stretches):
            if not self._is_lent(before) and not self._is_lent(after):
                after.follow(before)
        self._join(max_errors)

    def _is_lent(self, stretch: Stretch) -> bool:
        return stretch.number in self._lent

    def _earliest_work(self, max_errors: int, workers: int) -> list[list[Stretch]]:
        """Chains of stretches, of which enough are running to fill one worker's lanes."""
        state, division = self._state, self._division
        if self._skipper:
            self._skipper.send_scouts(state, division, max_errors)
        if division.scouts:
            free = [scout for scout in division.scouts if not self._is_lent(scout)]
            return [[scout] for scout in free if scout.is_running]
        self._join(max_errors)
        if state.learned or state.errors >= max_errors:
            return []
        while True:
            chains, idle_lanes = self._free_chains()
            legs = 0
            while legs < idle_lanes and self._cut_more(max_errors, workers):
                legs += 1
            if not legs:
                return chains
            self._join(max_errors)

    def _free_chains(self) -> tuple[list[list[Stretch]], int]:
        """Chains that begin with a running stretch and have none that is lent.

        It also counts the lanes that need more work: none, if the run seems to end in these.
        """
        chains: list[list[Stretch]] = []
        running, is_open = 0, False
        for stretch in self._division.stretches:
            if self._is_lent(stretch):
                is_open = False
            elif is_open or stretch.is_running:
                if running == LANES and stretch.is_running:
                    break
                if not is_open:
                    chains.append([])
                chains[-1].append(stretch)
                running, is_open = running + stretch.is_running, True
            if stretch.consistent:
                return chains, 0
        return chains, LANES - running

    def _join(self, max_errors: int) -> None:
        """Move the run on, through the stretches that begin exactly where it stands."""
        state, division = self._state, self._division
        while division.stretches and not state.learned:
            first = division.stretches[0]
            if self._is_lent(first):
                return
            if first.entry == state.whole_values and state.errors + first.errors <= max_errors:
                state.values = np.array(first.weights, dtype=np.float64)
                state.errors += first.errors
                state.learned = first.consistent
                first.errors = 0
                if first.at_end:
                    division.wasted += first.wasted
                    division.guesses += first.begins_leg
                    del division.stretches[0]
                    continue
            first.enter(state.whole_values)
            first.max_errors = max_errors - state.errors
            return

    def _cut_more(self, max_errors: int, workers: int) -> bool:
        """Add the stretches from one guess to the next. False if more would be of no use."""
        state, division, forecast = self._state, self._division, self._forecast
        if forecast is None:
            # With no clock and no guesses, the whole run is one stretch.
            if division.stretches:
                return False
            division.stretches.append(division.new_stretch(end=None))
            return True

        entry = state.whole_values
        begin = now = forecast.time(entry)
        if division.stretches:
            last = division.stretches[-1]
            begin = now if last.end is None else last.end
            errors_ahead = (begin - now) / forecast.time_per_error
            if errors_ahead >= max_errors - state.errors or errors_ahead >= 2 * forecast.length:
                return False
            # Where runs do not meet, guessing only slows the run itself.
            if division.wasted > state.errors - state.skipped:
                return False
            if last.at_end and not self._is_lent(last):
                entry = last.weights
            else:
                entry = forecast.guess(entry, errors_ahead)
            if max(map(abs, entry)) > self._ceiling:
                return False

        cuts = self._cuts(forecast, begin, max_errors, lanes=LANES * workers)
        ends = [begin + math.ceil(cut * forecast.time_per_error) for cut in cuts]
        stretches = [division.new_stretch(end) for end in ends]
        stretches[0].enter(entry)
        stretches[0].begins_leg = True
        division.stretches += stretches
        return True

    def _cuts(self, forecast: Forecast, begin: int, max_errors: int, lanes: int) -> list[int]:
        """The errors from a guess to the end of each stretch, up to the next guess."""
        division = self._division
        to_meet = max(forecast.gap, division.wasted // max(division.guesses, 1))
        # With fewer guesses less is redone, but more is lost of those past the run's end.
        cost_of_a_guess = to_meet + CLOSEST_GUESSES
        spacing = math.isqrt(int(2 * cost_of_a_guess * UNCERTAIN_SHARE * forecast.length / lanes))
        if begin / forecast.time_per_error < forecast.likely_length and not self._skipper:
            even_share = math.ceil(forecast.likely_length / lanes)
            spacing = max(spacing, min(even_share, FURTHEST_GUESSES * to_meet))
        spacing = max(CLOSEST_GUESSES, min(spacing, max_errors // lanes))

        cuts = [max(SHORTEST_STRETCH, to_meet // 2)]
        while cuts[-1] * STRETCH_GROWTH < spacing:
            cuts.append(math.ceil(cuts[-1] * STRETCH_GROWTH))
        cuts[-1] = spacing
        return cuts
