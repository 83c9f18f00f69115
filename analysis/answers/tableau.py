"""One's own grammar with one's own candidates, as tableaux."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np

from analysis.answers.base import Handout, stated
from analysis.answers.evidence import about_ties, unheard_ties
from analysis.answers.prediction import Fit, Prediction, apply_grammar
from analysis.answers.typed import typed_grammar
from analysis.documents import Document, Note
from analysis.documents.places import Places, places_of
from analysis.documents.systems import is_stochastic
from analysis.documents.tableaux import Sheet, Style, slashed
from learners.base import InputError
from learners.grammars.grammar import Grammar
from learners.phonology.system import Datum, System, at
from learners.phonology.typed import read_input
from learners.tableaux import Tableaux
from learners.tableaux.tableaux import full_names

Names = str | Sequence[str]


@dataclass(frozen=True)
class Evaluated(Handout):
    """The answer of `tableau`. Its JSON is that of its `prediction`, with the `tableaux`."""

    _title = "A grammar and its tableaux"

    grammar: Grammar
    prediction: Prediction
    _data: Tableaux
    _gen: list[str]  # what it does, for a system
    _sheet: Callable[[Style], Sheet]

    @cached_property
    def tableaux(self) -> Tableaux:
        """The candidates that are shown."""
        return self._sheet("violation").tableaux

    def json(self) -> dict[str, Any]:
        return self.prediction.json() | {"tableaux": self._sheet("violation").json()}

    def document(self) -> Document:
        sheet = self._sheet("violation")
        yield from self._opening(sheet)
        yield sheet.verdict()
        for index in range(len(sheet.tableaux.inputs)):
            yield ""
            yield from sheet.table(index)
        yield from self._closing()

    def _page(self, style: Style) -> Document:
        sheet = self._sheet(style)
        yield from self._opening(sheet)
        if self._gen:
            yield f"Gen {'; '.join(self._gen)}."
        yield from sheet.document()
        yield from self._closing()

    def _opening(self, sheet: Sheet) -> Document:
        yield from about_ties(unheard_ties(sheet.tableaux), has_rest=False)
        yield f"{self.grammar.description}: {stated(self.grammar)}"

    def _closing(self) -> Document:
        if is_stochastic(self.grammar):
            yield from Fit.measures(self.prediction)
        yield from map(Note, self.prediction.notes)


def tableau(
    grammar: Grammar | str, data: Tableaux | System, inputs: Names = (), also: Names = ()
) -> Evaluated:
    """A grammar's tableaux, to print, or to `write` as .html, .tex or .docx.

    Parameters
    ----------
    grammar : also as text, such as "A >> B >> C" or "A=3, B=2".
    data : tableaux, or a system, whose winners are found among all that its Gen makes.
    inputs : only these. A system takes any, and keeps what it says was heard for them.
    also : candidates to show for the one input, besides those that are chosen for it.

    Examples
    --------
    >>> ranking = "Onset, *VoicedCoda, Max, Dep >> Ident(voice) >> *Voiced"
    >>> system = read_system("examples/final_devoicing.toml")
    >>> tableau(ranking, system, "rad", also="ra.te").tableaux.candidates
    ('rad', 'ra.de', 'ra', 'rat', 'ra.te')
    """
    inputs, also = ([one] if isinstance(one, str) else list(one) for one in (inputs, also))
    if isinstance(data, System):
        system = _with_inputs(data, inputs)
        _check_one_input(also, len(system.checked_data()))
        tableaux, wanted = system.tableaux(also), list[int]()
    else:
        if data.gen and (inputs or also):
            raise InputError("for other inputs or candidates, give the system and not its tableaux")
        tableaux = _of_inputs(data, inputs)
        _check_one_input(also, len(set(tableaux.inputs)))
        wanted = [_row(tableaux, form) for form in also]
    if isinstance(grammar, str):
        grammar = typed_grammar(grammar, full_names(tableaux))

    def places(shown: Tableaux) -> Places:
        is_known = isinstance(data, System) and shown.scope and shown.scope.directional
        return places_of(system.candidates(shown), system.constraints) if is_known else {}

    def sheet(style: Style) -> Sheet:
        return Sheet(tableaux, grammar, style, places, wanted)

    gen = list(data.gen.in_words(data.inventory)) if isinstance(data, System) else []
    return Evaluated(grammar, apply_grammar(grammar, tableaux), tableaux, gen, sheet)


def _check_one_input(also: Sequence[str], inputs: int) -> None:
    if also and inputs != 1:
        raise InputError(f"--also takes a single input, and there are {inputs:,}; give one --input")


def _with_inputs(system: System, inputs: Sequence[str]) -> System:
    known, data = {datum.word: datum for datum in system.data}, []
    for name in inputs:
        with at(place := f"the input {name}"):
            word = read_input(name, system.inventory)
        data.append(known.get(word) or Datum(name, word, {}, place))
    return system.with_data(data) if data else system


def _of_inputs(tableaux: Tableaux, inputs: Sequence[str]) -> Tableaux:
    """Only the tableaux of these inputs, which may be typed with or without their slashes."""
    if not inputs:
        return tableaux
    names = [_bare(name) for name in tableaux.inputs]
    if unknown := [name for name in inputs if _bare(name) not in names]:
        raise InputError(f"there is no input {unknown[0]}; one is {tableaux.inputs[0]}")
    return tableaux.with_inputs(np.flatnonzero(np.isin(names, list(map(_bare, inputs)))))


def _row(tableaux: Tableaux, form: str) -> int:
    names = [_bare(name) for name in tableaux.candidates]
    if _bare(form) not in names:
        raise InputError(
            f"{slashed(tableaux.inputs[0])} has no candidate {form}, so its violations are not "
            "known; add its row, or use a system"
        )
    return names.index(_bare(form))


def _bare(form: str) -> str:
    return normalize("NFC", form).strip().strip("/|[]")
