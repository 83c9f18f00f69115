"""Candidates, and how they are written."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from learners.graphs.graphs import END, NULL, Signs
from learners.phonology.edits import (
    COPY,
    HEAD,
    NO_SITE,
    SECONDARY,
    STRAY,
    SYLLABIC_CONSONANT,
    ArcLabel,
    Behind,
    Edge,
    Edit,
    Operation,
    OutputEvent,
    Site,
    Word,
)
from learners.tableaux.listing import shortest_names

STRESS, SECONDARY_STRESS, SYLLABIC = "ˈ", "ˌ", "\u0329"
BEFORE_INFIX, UNDERLINE = "^", "\u0332"
INDICES = {Operation.MERGES: "₁₂", Operation.SWAPS: "₂", Operation.SWAPPED: "₁"}


class Spelling(NamedTuple):
    """How much of a candidate is written down. Its segments always are."""

    dots: bool = True  # pa.ta, and pa(t) with a stray t
    feet: bool = True  # in parentheses
    nuclei: bool = True  # a stroke under a syllabic consonant
    stress: bool = True
    correspondence: bool = False  # <t> is deleted, {t} inserted, and so on
    copy: bool = True  # is underlined

    @property
    def is_for_copies(self) -> bool:
        """A copy is shown with the rest of the structure, unless it was typed otherwise."""
        return self.copy != (self.dots or self.feet)

    def of_label(self, label: ArcLabel) -> Signs:
        edit, before, _ = label
        return _signs(self, before, edit) if edit else (*self.ending(before), END)

    def ending(self, before: Edge) -> Signs:
        return (")",) if self.feet and before & Edge.FOOT_CLOSES else ()


@cache
def _signs(spelling: Spelling, before: Edge, edit: Edit) -> Signs:
    """How an edit is written, after a segment that left some brackets open."""
    if edit.result is None:
        return (f"<{edit.source}>",) if spelling.correspondence else ()
    edge = edit.edge_after(before)
    signs = list(spelling.ending(edge))
    if spelling.feet and edge & Edge.FOOT_OPENS:
        signs.append("(")
    if spelling.dots and Edge.SYLLABLE in edge and not signs:
        signs.append(".")
    begins = edge & Edge.SYLLABLE_OPENS or not edit.left_open & Edge.SYLLABLE_CLOSES
    if spelling.stress and begins and HEAD in edit.role:
        signs.append(SECONDARY_STRESS if SECONDARY in edit.role else STRESS)

    sound = [f"{{{edit.result}}}" if spelling.correspondence and not edit.source else edit.result]
    if spelling.nuclei and SYLLABIC_CONSONANT in edit.role:
        sound.append(SYLLABIC)
    if spelling.copy and edit.is_in_copy:
        sound.append(UNDERLINE)
    if spelling.correspondence:
        sound += INDICES.get(edit.operation, "")
        if edit.operation is Operation.INFIXES:
            sound.insert(0, BEFORE_INFIX)
    if spelling.dots and STRAY in edit.role:
        sound = ["(", *sound, ")"]
    return (*signs, *sound)


SURFACE, IN_FULL = Spelling(), Spelling(correspondence=True)
OVERT = Spelling(dots=False, feet=False, nuclei=False, copy=False)
# In the order of the details that every graph has.
USUAL_SPELLINGS = OVERT, SURFACE, OVERT._replace(correspondence=True), IN_FULL


@cache
def _left_open(edit: Edit) -> Edge:
    return edit.left_open


class Candidate(NamedTuple):
    """An input with its edits. A constraint of your own is a function of one of these."""

    word: Word
    edits: tuple[Edit, ...]

    @property
    def input(self) -> tuple[str, ...]:
        return self.word.segments

    @property
    def output(self) -> tuple[str, ...]:
        return tuple(edit.result for edit in self.edits if edit.result)

    @property
    def syllables(self) -> list[tuple[str, ...]]:
        return self._grouped(Edge.SYLLABLE)

    @property
    def feet(self) -> list[tuple[str, ...]]:
        return self._grouped(Edge.FOOT)

    @property
    def constituents(self) -> list[tuple[str, ...]]:
        """The segments of each syllable; or, where Gen builds only feet, of each foot."""
        return self.syllables or self.feet

    def _grouped(self, level: Edge) -> list[tuple[str, ...]]:
        found: list[tuple[str, ...]] = []
        for edit in self.edits:
            if edit.opens & level:
                found.append(())
            if edit.result and edit.left_open & level:
                found[-1] += (edit.result,)
        return found

    @property
    def changes(self) -> int:
        return sum(edit.changes for edit in self.edits)

    def with_places(self) -> Iterator[tuple[int, Edit]]:
        """Each edit, after the number of the input's segments before it; or of the base's."""
        place = 0
        for edit in self.edits:
            yield place if edit.place is None else edit.place, edit
            place += edit.source is not None

    def source_of(self, edit: Edit) -> Word:
        """What an edit is faithful to: the input, or in the copy the base."""
        if not edit.is_in_copy:
            return self.word
        return base_of(self.word, [one.source or "" for one in self.edits if one.is_in_copy])

    def sites(self, asked: Collection[str]) -> list[Site]:
        """The site of each edit, and one for the end."""
        if not asked:
            return [NO_SITE] * (len(self.edits) + 1)
        sites = [
            Site.of(self.source_of(edit), sources_of(edit, place), asked)
            for place, edit in self.with_places()
        ]
        return [*sites, Site.of(self.word, (), asked)]

    def readings(self, asked: Collection[str]) -> Iterator[OutputEvent]:
        behind = Behind()
        for edit, site in zip([*self.edits, None], self.sites(asked), strict=True):
            behind, reading = behind.read(edit, site)
            yield reading

    def signs(self, spelling: Spelling) -> Signs:
        signs, before = list[str](), Edge.NONE
        for edit in self.edits:
            signs += _signs(spelling, before, edit)
            before = _left_open(edit) if edit.result else before
        return (*signs, *spelling.ending(before))

    def spelled(self, spelling: Spelling = SURFACE) -> str:
        return "".join(self.signs(spelling)) or NULL


def sources_of(edit: Edit, place: int) -> range:
    """The places of the segments that an edit uses up."""
    return range(place, place + bool(edit.source) + bool(edit.merged))


def base_of(word: Word, segments: Sequence[str]) -> Word:
    """A base as the input of its copy."""
    return Word(tuple(segments), (word.first(COPY) or 0,) * len(segments), word.kinds)


def names_of(candidates: Sequence[Candidate]) -> list[str]:
    surfaces, in_full = ([one.spelled(way) for one in candidates] for way in (SURFACE, IN_FULL))
    return shortest_names(surfaces, in_full, [one.changes for one in candidates])
