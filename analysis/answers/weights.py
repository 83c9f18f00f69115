"""A grammar's values, with whatever is known of their uncertainty, and their tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from analysis.answers.prediction import ENDS, Interval, Prediction, ends
from analysis.documents import Cell, Document, Table, number
from learners.grammars.harmony import LOG_WEIGHT

MOST_WORDS_PRINTED = 10
THESE_INPUTS = "these inputs only"
OTHER_WORDS = "words like these"


@dataclass(frozen=True)
class Combination:
    """A sum of weights, each times a whole number, that the data decide."""

    terms: dict[str, int]
    value: float
    standard_error: float | None = None
    interval: Interval | None = None

    @property
    def name(self) -> str:
        parts = []
        for name, times in sorted(self.terms.items(), key=lambda term: term[1] < 0):
            multiple = name if abs(times) == 1 else f"{abs(times)} × {name}"
            parts.append(f"{'+' if times > 0 else '−'} {multiple}")
        return " ".join(parts).removeprefix("+ ")

    def times(self, names: Iterable[str]) -> list[int]:
        """What each of those weights is multiplied by."""
        return [self.terms.get(name, 0) for name in names]


@dataclass(frozen=True, kw_only=True)
class Estimated(Prediction):
    """A prediction from values that were estimated from data."""

    standard_errors: dict[str, float | None] | None = None
    unidentified: list[str] | None = None
    combinations: list[Combination] | None = None  # of those, that are identified
    word_sd: dict[str, float] | None = None
    word_adjustments: dict[str, dict[str, float]] | None = None  # by constraint, and then by word
    word_sd_intervals: dict[str, Interval] | None = None
    # From a bootstrap. In OT, `intervals` holds the mean of all the values fixed.
    intervals: dict[str, Interval | None] | None = None
    differences: list[Combination] | None = None
    # The weights and sums whose standard errors and intervals take tokens as independent.
    for_these_inputs_only: list[str] | None = None

    def _about_weights(self) -> Document:
        yield self._weights()
        if self.combinations:
            yield "\nThe data do decide these:"
            yield self._combinations("combination", self.combinations)
        if self.differences:
            yield "\nOnly the differences between ranking values mean anything:"
            order = sorted(self.weights, key=lambda name: -self.weights[name])
            neighbours = set(pairwise(order))
            ordered = sorted(self.differences, key=lambda one: tuple(one.terms) not in neighbours)
            yield self._combinations("difference", ordered, max(len(neighbours), 10))

    def _about_words(self) -> Document:
        if self.word_sd and self.word_adjustments:
            yield "\nHow much the weights differ among words, as a standard deviation:"
            yield self._spreads(self.word_sd)
            yield "\nWhat each word adds to the weight, the largest first:"
            yield _adjustments(self.word_adjustments)

    def _weights(self) -> Table:
        errors, intervals = self.standard_errors, None if self.theory == "ot" else self.intervals
        kind = "ranking value" if self.theory == "ot" else "weight"
        if self.grammar and self.grammar.has_log_weights:
            kind = LOG_WEIGHT
        ordered = sorted(self.weights.items(), key=lambda item: -item[1])
        if not (errors or intervals):
            plain = ([name, number(value, "10.6g")] for name, value in ordered)
            heading = ["", kind] if kind == LOG_WEIGHT else []
            return Table(plain, heading, "  ", name="weights", columns=["constraint", kind])
        rows = []
        for name, value in ordered:
            error, interval = (errors or {}).get(name), (intervals or {}).get(name)
            lacking = "not identified" if name in (self.unidentified or ()) else "held at zero"
            rows.append(self._row(name, value, error, interval, lacking))
        return _estimates("weights", ["constraint", kind], rows, bool(errors), bool(intervals))

    def _combinations(
        self, noun: str, sums: Sequence[Combination], most_printed: int | None = None
    ) -> Table:
        return _estimates(
            f"{noun}s",
            [noun, "value"],
            [self._row(one.name, one.value, one.standard_error, one.interval) for one in sums],
            has_errors=any(one.standard_error for one in sums),
            has_intervals=any(one.interval for one in sums),
            most_printed=most_printed,
        )

    def _spreads(self, sds: dict[str, float]) -> Table:
        intervals = self.word_sd_intervals or {}
        rows = [[name, *_cells(sds[name], None, intervals.get(name)), ""] for name in sds]
        return _estimates("word_sd", ["constraint", "word_sd"], rows, False, bool(intervals))

    def _row(
        self,
        name: str,
        value: float,
        error: float | None,
        interval: Interval | None,
        lacking: str = "",
    ) -> list[object]:
        scope = THESE_INPUTS if name in (self.for_these_inputs_only or ()) else OTHER_WORDS
        return [name, *_cells(value, error, interval, lacking), scope if error or interval else ""]


def _cells(
    value: float, error: float | None, interval: Interval | None, lacking: str = ""
) -> list[Cell]:
    """A value, its standard error and its ends, all to the same decimal."""
    spread = error
    if interval and not error:
        spread = (interval[1] - interval[0]) / 4  # that is about one standard error
    # However uncertain it is, a value must not be rounded to zero.
    decimals = max(_decimals_for(spread), min(_decimals_for(abs(value)), 2))
    form = f"z.{decimals}f"
    return [number(value, form), number(error, form, lacking), *ends(interval, decimals)]


def _decimals_for(spread: float | None) -> int:
    """Decimals enough to show two digits of a standard error."""
    if not spread or not np.isfinite(spread):
        return 3
    return int(np.clip(1 - np.floor(np.log10(spread)), 0, 15))


def _estimates(
    name: str,
    labels: list[str],
    rows: Sequence[Sequence[object]],
    has_errors: bool,
    has_intervals: bool,
    most_printed: int | None = None,
) -> Table:
    """Each row is a name, its `_cells` and what they hold for. Only columns that tell are kept."""
    has_scopes = any(row[-1] == THESE_INPUTS for row in rows)
    kept = [True, True, has_errors, has_intervals, has_intervals, has_scopes]
    columns = list(compress([*labels, "standard error", *ENDS, "holds for"], kept))
    shown = (list(compress(row, kept)) for row in rows)
    return Table(
        shown, ["", *columns[1:]], "  ", name=name, columns=columns, most_printed=most_printed
    )


def _adjustments(by_name: dict[str, dict[str, float]]) -> Table:
    words = next(iter(by_name.values()))
    by_word = {word: [own[word] for own in by_name.values()] for word in words}
    largest_first = sorted(by_word.items(), key=lambda item: -round(max(map(abs, item[1])), 6))
    rows = ([word, *(number(size, "+z.2f") for size in sizes)] for word, sizes in largest_first)
    return Table(rows, ["word", *by_name], "  ", name="words", most_printed=MOST_WORDS_PRINTED)
