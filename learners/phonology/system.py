"""A system: segments, Gen, constraints and data."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from learners.base import InputError
from learners.grammars.growing import first_list
from learners.graphs.graphs import Form
from learners.phonology.candidates import Candidate
from learners.phonology.constraints import Constraint
from learners.phonology.edits import Word
from learners.phonology.gen import Changes, Gen
from learners.phonology.generator import Generator
from learners.phonology.inventory import Inventory
from learners.phonology.products import LabelledGraphs, candidate_of
from learners.phonology.typed import Output, read_output
from learners.tableaux import Tableaux
from learners.tableaux.scope import Scope

MAX_ARCS = 30_000_000


class Datum(NamedTuple):
    """An input, with the outputs that were heard for it."""

    name: str  # the input, as it was typed
    word: Word
    heard: dict[Output, float]  # with their counts
    place: str  # where it was typed, for messages
    named: tuple[Output, ...] = ()  # outputs that were not heard, and are to be listed


class OneStep(NamedTuple):
    """What Gen may do at once in Harmonic Serialism, besides one deletion or insertion."""

    change: Changes
    rebuilds_freely: bool  # or else building a syllable or a foot is a step


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place at which something was typed before any InputError's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


@dataclass(frozen=True, eq=False)
class System:
    """Segments, Gen, constraints and data, from which tableaux follow. See `read_system`."""

    name: str
    inventory: Inventory = field(repr=False)
    gen: Gen = field(repr=False)
    step: OneStep = field(repr=False)
    constraints: dict[str, Constraint] = field(repr=False)
    data: tuple[Datum, ...] = field(repr=False)

    @cached_property
    def generator(self) -> Generator:
        return Generator(self.inventory, self.gen, self.constraints)

    def output(self, text: str, word: Word) -> Output:
        """An output as it was typed for some input."""
        return read_output(text, self.inventory, self.gen.structure, word)

    def checked_data(self) -> tuple[Datum, ...]:
        if not self.data:
            raise InputError(
                f"{self.name} has no inputs; list them under [data], or give --input or --forms"
            )
        return self.data

    def check_parallel(self) -> None:
        if cause := self.generator.why_not_parallel:
            raise InputError(f"{self.name}: {cause}")

    @property
    def scope(self) -> Scope:
        return Scope(
            contenders_only=False,
            max_changes=self.gen.max_changes,
            directional=tuple(self.generator.evaluator.directional),
            definitions=tuple((name, one.definition) for name, one in self.constraints.items()),
        )

    def tableaux(self, also: Sequence[str] = ()) -> Tableaux:
        """A tableau for each input, with the observed outputs and `also` any others."""
        return self._with(also) if also else self._tableaux

    @cached_property
    def _tableaux(self) -> Tableaux:
        return self._with(())

    def _with(self, also: Sequence[str]) -> Tableaux:
        graphs, heard = self._generated.graphs, []
        for index, datum in enumerate(self.data):
            forms: dict[Form, float] = {}
            with at(datum.place):
                named = [*datum.named, *(self.output(text, datum.word) for text in also)]
                for output, tokens in (*datum.heard.items(), *dict.fromkeys(named, 0).items()):
                    made = (
                        one for one in output.readings if not graphs.fitting(index, one).is_empty
                    )
                    if not (form := next(made, None)):
                        raise self.generator.refuse(datum.word, output)
                    forms[form] = forms.get(form, 0) + tokens
            heard.append(forms)
        with at(self.name):
            return first_list(
                graphs,
                heard,
                constraints=tuple(self.constraints),
                inputs=tuple(datum.name for datum in self.data),
                kinds=tuple(constraint.kind for constraint in self.constraints.values()),
                scope=self.scope,
            )

    @cached_property
    def _generated(self) -> LabelledGraphs:
        self.check_parallel()
        graphs, arcs = [], 0
        for datum in self.checked_data():
            with at(datum.place):
                graphs.append(self.generator.graph(datum.word))
            if (arcs := arcs + len(graphs[-1].arcs)) > MAX_ARCS:
                raise InputError(f"{self.name}: its graphs have over {MAX_ARCS:,} arcs in all")
        with at(self.name):
            return self.generator.generated([datum.word for datum in self.data], graphs)

    def with_data(self, data: Iterable[Datum]) -> "System":
        other = replace(self, data=tuple(data))
        vars(other).update(generator=self.generator)
        return other

    def readings(self, datum: Datum, output: Output) -> list[Candidate]:
        """An output's parses with the fewest changes, and any others that can win."""
        listed = []
        if not self.generator.why_not_parallel:
            alone = self.with_data([datum._replace(heard={}, named=())])
            listed = alone.candidates(alone.tableaux())
        nearest = self.generator.nearest(datum.word, output)
        return self.generator.distinct([*filter(output.fits, listed), *nearest])

    def candidates(self, tableaux: Tableaux) -> list[Candidate]:
        """The edits behind each row of its tableaux, which may have been grown."""
        assert tableaux.gen
        rows = zip(tableaux.owners.tolist(), tableaux.gen.paths, strict=True)
        return [candidate_of(self.data[k].word, path, self._generated.labels) for k, path in rows]
