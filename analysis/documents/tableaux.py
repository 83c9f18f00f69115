"""Tableaux as linguists print them, which claim no more than the grammar does."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import Any, Literal, NamedTuple

import numpy as np

from analysis.documents.blocks import Block, Cell, Document, Heading, Table
from analysis.documents.harmonies import Harmonies
from analysis.documents.numbers import sampled_share
from analysis.documents.places import KEY_TO_ORDER, KEY_TO_PLACES, Places
from analysis.documents.systems import (
    about_candidates,
    about_constraints,
    is_stochastic,
    telling_candidates,
)
from analysis.statistics import TAIL
from learners.base import Floats, Ints
from learners.grammars.forms import of_the_rest
from learners.grammars.grammar import Grammar, trials_of
from learners.grammars.theory import Theory
from learners.tableaux import Tableaux

Style = Literal["violation", "comparative", "combined"]
STYLES = ("violation", "comparative", "combined")
MOST_STARS = 6
MOST_CANDIDATES, MOST_NAMED = 60, 8
WINNER, WRONG_WINNER, WRONG_LOSER = "☞", "✗", "☹"
# Noise swaps two values that are this many times its size apart about once in 400 evaluations.
NOISES_APART = 4


class Elimination(NamedTuple):
    """Where a loser is out, whatever the order within each stratum."""

    end: int  # the first column after the stratum that decides
    fatal: Ints  # the columns that put it out if they come first in that stratum
    least: Floats  # in each column, the fewest violations of the winners that it met there


class Sheet:
    """The tableaux of one grammar."""

    def __init__(
        self,
        tableaux: Tableaux,
        grammar: Grammar,
        style: Style = "violation",
        places: Callable[[Tableaux], Places] = lambda shown: {},
        wanted: Collection[int] = (),
    ) -> None:
        """Of a system's candidates it shows a few. Of a long list, it shows the `wanted` too."""
        tableaux = telling_candidates(tableaux, grammar) if tableaux.gen else tableaux
        self.tableaux, self._grammar, self._style = tableaux, grammar, style
        self._places, self._wanted = places(tableaux), wanted
        self._is_stochastic = is_stochastic(grammar)
        self._is_ranked = grammar.theory is Theory.OT
        self._chances = grammar.predict(tableaux)
        self._trials = trials_of(grammar, tableaux)
        self._shares = tableaux.shares[tableaux.sets.forms]
        self._harmonies = None if self._is_ranked else Harmonies(tableaux, grammar)
        # Columns run from the highest value down.
        values = grammar.in_order_of(tableaux)
        self._order = np.argsort(-values, kind="stable")
        self._values = values[self._order]
        self._violations = tableaux.violations[:, self._order]

    def document(self, cautions: Iterable[Block] = ()) -> Document:
        yield Heading("Tableaux")
        yield self.verdict()
        yield from cautions
        yield from about_candidates(self.tableaux, self._grammar)
        yield from about_constraints(self.tableaux.scope)
        yield " ".join(self._key())
        yield from self.tables()

    def json(self) -> list[dict[str, Any]]:
        tableaux = self.tableaux
        return [
            {
                "input": tableaux.inputs[tableaux.owners[c]],
                "candidate": tableaux.candidates[c],
                "violations": dict(
                    zip(tableaux.constraints, tableaux.violations[c].tolist(), strict=True)
                ),
                "predicted": float(self._chances[c]),
            }
            for span in tableaux.spans
            for c in self._shown(span)
        ]

    def tables(self) -> Document:
        for index in range(len(self.tableaux.inputs)):
            yield from self.table(index)

    def table(self, index: int) -> Document:
        span = self.tableaux.spans[index]
        shown = self._shown(span)
        yield self._tableau(self.tableaux.inputs[index], span, shown)
        if len(shown) < len(span):
            yield f"{len(span) - len(shown):,} more candidates are not shown."
        if self.tableaux.gen and self._grammar.sums_over_gen:
            is_shown = np.zeros(len(self._chances), bool)
            is_shown[shown] = True
            if rest := round(of_the_rest(self.tableaux, self._chances, is_shown)[index], 3):
                yield f"All the other candidates together have a probability of {rest:.3f}."

    def _winners(self, span: range) -> list[int]:
        """The candidates that can win; or with probabilities, the likeliest."""
        chances = self._chances[span]
        wins = chances == chances.max() if self._is_stochastic else chances > 0
        return [span[i] for i in np.flatnonzero(wins)]

    def verdict(self) -> str:
        spans = dict(enumerate(self.tableaux.spans))
        with_data = [i for i, span in spans.items() if self._shares[span].any()]
        wrong = [i for i in with_data if not self._shares[self._winners(spans[i])].all()]
        output = "likeliest output" if self._is_stochastic else "winner"
        if wrong:
            named = ", ".join(map(self._failure, wrong[:MOST_NAMED]))
            some = f"{len(wrong)} of {len(with_data)} inputs, a {output} is not attested"
            see = f"See {named}{', …' * (len(wrong) > MOST_NAMED)}."
            if all(self._may_be_chance(spans[i], among=len(with_data)) for i in wrong):
                return f"For {some}, as can happen by chance with so few tokens. {see}"
            return f"This grammar fails: for {some}. {see}"
        if self.tableaux.has_variation and not self._is_stochastic:
            return "Every winner is attested, but this grammar does not predict how the data vary."
        return f"Every {output} is attested." if with_data else "No output is attested."

    def _may_be_chance(self, span: range, among: int) -> bool:
        """Whether a sample of varying speech could well lack the likeliest output of some input."""
        tableaux = self.tableaux
        if not (self._is_stochastic and tableaux.has_variation and tableaux.has_counts):
            return False
        lacking = (1 - self._chances[span].max()) ** tableaux.frequencies[span].sum()
        return bool(lacking * among > 2 * TAIL)

    def _failure(self, index: int) -> str:
        """The input, and whether its candidates are to blame."""
        span, equals = self.tableaux.spans[index], self.tableaux.sets.first_equal
        attested = {equals[c] for c in span if self._shares[c]}
        is_hopeless = all(equals[winner] in attested for winner in self._winners(span))
        cause = " (where an attested form has the same violations)" * is_hopeless
        return slashed(self.tableaux.inputs[index]) + cause

    def _key(self) -> list[str]:
        output = "the likeliest output" if self._is_stochastic else "a winner"
        parts = [f"{WINNER} marks {output}, and {WRONG_WINNER} one that is not attested."]
        if not self._is_stochastic:
            parts.append(f"{WRONG_LOSER} marks an attested form that loses.")
        if size := self._grammar.noise.size:
            spread = f"σ = {size:g}" if self._grammar.noise.name == "gaussian" else f"size {size:g}"
            parts.append(f"Each evaluation adds {self._grammar.noise.name} noise of {spread}.")
        if self.tableaux.scope and self.tableaux.scope.directional:
            parts.append(KEY_TO_PLACES if self._places else KEY_TO_ORDER)
        parts.append("Each * is a violation." if self._is_ranked else "Cells count violations.")
        if self._harmonies:
            parts += self._harmonies.key()
        elif self._is_stochastic:
            parts.append("A dashed line stands between constraints that noise can swap.")
        else:
            parts.append(
                "! follows a fatal violation, and shaded cells no longer matter. A dashed line "
                "stands between constraints that the grammar does not rank; (!) is fatal if it "
                "comes first among them, and where their order decides there are several winners."
            )
        if self.tableaux.is_hidden and self._is_stochastic:
            parts.append(
                "An observed share is that of all the parses that are heard alike, and a predicted "
                "one is that of its own parse."
            )
        if self._style != "violation":
            parts.append("W prefers the attested form to that loser, and L the loser.")
        return parts

    def _shown(self, span: range) -> list[int]:
        """Those that there is room for: winners, the wanted, the attested, then the likeliest."""
        winners = set(self._winners(span))
        by_importance = sorted(
            span,
            key=lambda c: (
                c not in winners,
                c not in self._wanted,
                not self._shares[c],
                -self._chances[c],
            ),
        )
        return sorted(by_importance[:MOST_CANDIDATES])

    def _tableau(self, form: str, span: range, shown: list[int]) -> Table:
        names, winners = self.tableaux.candidates, self._winners(span)
        attested = [c for c in shown if self._shares[c]]
        # The candidate that W and L compare the others with.
        target = max(attested or winners, key=lambda c: (self._shares[c], self._chances[c]))
        compared = [c for c in shown if c != target and not self._are_even(c, target)]
        is_comparative = self._style == "comparative"
        lacks_data = not attested and self._shares.any()
        corner = slashed(form) + " (no data)" * bool(lacks_data)
        # The columns on either side of the constraints, by heading.
        before, after = self._heard(span), {}
        labels = ["", corner, *before]
        if not is_comparative:
            before |= self._shares_by_heading(span)
            if self._harmonies:
                after["harmony"] = self._harmonies.of(span)

        rows: list[list[str | Cell]] = []
        for candidate in shown:
            cells: Sequence[Any]
            if not is_comparative:
                name, cells = names[candidate], self._cells(candidate, winners, span)
                if self._style == "combined" and candidate in compared:
                    cells = _with_sides(cells, self._preferences(target, candidate))
            elif candidate in compared:
                name = f"{names[target]} ≻ {names[candidate]}"
                cells = self._preferences(target, candidate)
            else:
                continue
            pointer = self._pointer(candidate, winners, bool(attested))
            left = [column[candidate - span.start] for column in before.values()]
            right = [column[candidate - span.start] for column in after.values()]
            rows.append([pointer, f"{_letter(len(rows))}. {name}", *left, *cells, *right])

        constraints = [self.tableaux.constraints[k] for k in self._order]
        values = [
            ["", label, *[""] * len(before), *row, *[""] * len(after)]
            for label, *row in self._rows_of_values(span)
        ]
        return Table(
            rows,
            ["", corner, *before, *constraints, *after],
            subheadings=values,
            labels=len(labels),
            naming=1,
            dashed=self._dashed(start=2 + len(before)),
        )

    def _are_even(self, one: int, other: int) -> bool:
        """Whether they are two forms that were heard equally often, and so are no pair."""
        forms, shares = self.tableaux.sets.forms, self._shares
        return bool(forms[one] != forms[other] and shares[one] == shares[other] > 0)

    def _heard(self, span: range) -> dict[str, list[str]]:
        overt = self.tableaux.overt
        return {"heard as": list(overt[span.start : span.stop])} if overt else {}

    def _rows_of_values(self, span: range) -> list[list[str]]:
        """The rows of weights or ranking values, each with its label first."""
        if self._harmonies:
            rows = self._harmonies.rows(span).items()
            return [[label, *(row[k] for k in self._order)] for label, row in rows]
        if self._is_stochastic:
            return [["ranking value", *(f"{value:.4g}" for value in self._values)]]
        # Without noise, ranking values say no more than the order of the columns does.
        return []

    def _dashed(self, start: int) -> set[int]:
        """The columns with a dashed line on their left, if the constraints begin at `start`."""
        if not self._is_ranked:
            return set()
        apart = NOISES_APART * self._grammar.noise.size
        neighbours = enumerate(pairwise(self._values), start + 1)
        return {column for column, (high, low) in neighbours if high - low <= apart}

    def _pointer(self, candidate: int, winners: list[int], has_data: bool) -> str:
        if candidate in winners:
            return WRONG_WINNER if has_data and not self._shares[candidate] else WINNER
        forms = self.tableaux.sets.forms
        loses = not self._is_stochastic and forms[candidate] not in forms[winners]
        return WRONG_LOSER if self._shares[candidate] and loses else ""

    def _shares_by_heading(self, span: range) -> dict[str, list[str]]:
        numbers = {}
        if (self._is_stochastic or self.tableaux.has_variation) and self._shares[span].any():
            numbers["observed"] = [f"{share:.3f}" for share in self._shares[span]]
        if self._is_stochastic:
            numbers["predicted"] = [
                sampled_share(chance, self._trials).text for chance in self._chances[span]
            ]
        return numbers

    def _preferences(self, winner: int, loser: int) -> list[str]:
        differences = self._violations[loser] - self._violations[winner]
        return [preference(one, with_size=not self._is_ranked) for one in differences]

    def _cells(self, candidate: int, winners: list[int], span: range) -> list[Cell]:
        texts = list(map(_stars if self._is_ranked else _number, self._violations[candidate]))
        for column, k in enumerate(self._order):
            if places := self._places.get(self.tableaux.constraints[k]):
                texts[column] = places[candidate]
        first_shaded = len(texts)
        if self._is_ranked and not self._is_stochastic:
            if candidate not in winners:
                first_shaded, fatal, least = self._defeat(candidate, winners)
                mark = "(!)" if len(fatal) > 1 else "!"
                for column in fatal:
                    texts[column] = _with_mark(texts[column], mark, least[column])
            elif len(winners) == 1:
                ends = (self._defeat(loser, winners).end for loser in span if loser != candidate)
                first_shaded = max(ends, default=0)
        return [Cell(text, shaded=column >= first_shaded) for column, text in enumerate(texts)]

    def _defeat(self, loser: int, winners: list[int]) -> Elimination:
        """Where a loser is out.

        A candidate can survive some strata just if it equals a winner on all of them.
        So it is out in the stratum where it parts from the last of the winners. It may take
        several of them to beat it there, one for each order of the constraints.
        """
        own, theirs = self._violations[loser], self._violations[winners]
        parting_values = self._values[(theirs != own).argmax(axis=1)]
        deciding_value = parting_values.min()
        least = theirs[parting_values == deciding_value].min(axis=0)
        stratum = np.flatnonzero(self._values == deciding_value)
        return Elimination(int(stratum[-1]) + 1, stratum[own[stratum] > least[stratum]], least)


def slashed(form: str) -> str:
    """An input between slashes, unless it has brackets of its own."""
    return form if form.startswith(("/", "|", "[")) else f"/{form}/"


def _with_sides(cells: Iterable[Cell], sides: list[str]) -> list[Cell]:
    """The cells, each with its W or L."""
    both = zip(cells, sides, strict=True)
    return [cell._replace(text=f"{cell.text} {side[:1]}".strip()) for cell, side in both]


def _letter(place: int) -> str:
    """a to z, and then aa to zz."""
    rounds, letter = divmod(place, len(ascii_lowercase))
    return ascii_lowercase[letter] * (rounds + 1)


def preference(difference: float, with_size: bool = False) -> str:
    """W or L, for a loser's violations less the winner's."""
    if not difference:
        return ""
    side = "W" if difference > 0 else "L"
    return side + _number(abs(difference)) if with_size and abs(difference) != 1 else side


def _number(count: float) -> str:
    return f"{count:.10g}" if count else ""


def _stars(count: float) -> str:
    return "*" * int(count) if count in range(MOST_STARS + 1) else _number(count)


def _with_mark(text: str, mark: str, least: float) -> str:
    """The text with the mark after the first star that the best rival does not have."""
    place = int(least) + 1 if least >= 0 and "*" in text else len(text)
    return text[:place] + mark + text[place:]
