"""Steps of a derivation in which structure lasts, so that building it is a step too.

The graph gives every parse of a word at once. Here a step keeps the parse that it starts from, but
for one constituent, so that one is put together directly.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from learners.base import InputError
from learners.phonology.candidates import Candidate, sources_of
from learners.phonology.edits import (
    COPY,
    DEPENDENT,
    HEAD,
    IN_FOOT,
    INFIX,
    MAIN,
    MAIN_FOOT,
    NUCLEUS,
    STRAY,
    Edge,
    Edit,
)
from learners.phonology.gen import Gen
from learners.phonology.structure import Feet, Placement

# A constituent, or one segment that is outside any. A step is a new list of pieces.
Piece = tuple[Edit, ...]
NEW_FOOT = -1
SHAPES = (HEAD,), (HEAD, DEPENDENT), (DEPENDENT, HEAD)


class _Rewriting(NamedTuple):
    """Some edits that stand in place of the pieces from `first` up to `end`."""

    first: int
    end: int
    edits: Piece


class OneLevel:
    """Steps where Gen builds only syllables, or only feet."""

    def __init__(self, gen: Gen) -> None:
        self._gen, self._structure = gen, gen.structure

    def candidates(self, form: Candidate) -> list[Candidate]:
        gen, word = self._gen, form.word
        if gen.merge or gen.swap or word.first(INFIX) is not None or word.first(COPY) is not None:
            raise InputError(
                'merging, swapping, infixes and copies need structure = "free" under [serial]'
            )
        pieces, found = _pieces(form.edits), [form]
        for first, end, edits in (*self._changes(pieces), *self._buildings(pieces)):
            before, after = sum(pieces[:first], ()), sum(pieces[end:], ())
            found.append(Candidate(word, before + edits + after))
        if MAIN not in self._structure.roles:
            return found
        return [
            one for one in found if sum(MAIN in edit.role for edit in one.edits) == bool(one.feet)
        ]

    def _changes(self, pieces: list[Piece]) -> Iterator[_Rewriting]:
        """One change to a segment, which leaves the roles of all the others as they are."""
        outside = self._structure.outside
        for place in range(len(pieces) + 1):
            for segment in self._gen.insert:
                yield _Rewriting(place, place, (Edit(None, segment, outside),))
        for place, piece in enumerate(pieces):
            is_built = bool(piece[0].opens)
            for changed in (
                *self._with_a_change(piece),
                *self._with_an_insertion(piece) * is_built,
            ):
                for edits in self._as_one(changed) if is_built else [changed]:
                    kept = zip(changed, edits, strict=True)
                    if all(
                        old.role[:1] == new.role[:1]
                        for old, new in kept
                        if old.source and old.result
                    ):
                        yield _Rewriting(place, place + 1, edits)

    def _buildings(self, pieces: list[Piece]) -> Iterator[_Rewriting]:
        """A new constituent of free segments and any one insertion; or one more in a syllable."""
        for first, end in combinations(range(len(pieces) + 1), 2):
            built = sum(bool(piece[0].opens) for piece in pieces[first:end])
            joined = sum(pieces[first:end], ())
            if not built:
                options = [joined, *self._with_an_insertion(joined)]
            else:
                grows = self._structure.syllables and built == 1 and end - first == 2
                options = [joined] if grows else []
            for option in options:
                yield from (_Rewriting(first, end, edits) for edits in self._as_one(option))

    def _with_a_change(self, piece: Piece) -> Iterator[Piece]:
        for place, edit in enumerate(piece):
            for result in self._gen.results(edit.source or ""):
                if result != edit.source:
                    new = edit._replace(result=result) if result else Edit(edit.source, None)
                    yield (*piece[:place], new, *piece[place + 1 :])

    def _with_an_insertion(self, piece: Piece) -> list[Piece]:
        return [
            (*piece[:place], Edit(None, segment), *piece[place:])
            for place in range(len(piece) + 1)
            for segment in self._gen.insert
        ]

    def _as_one(self, piece: Piece) -> Iterator[Piece]:
        """The ways in which its segments can be one constituent."""
        places = [place for place, edit in enumerate(piece) if edit.result]
        for way in self._placements([edit.result for edit in piece if edit.result]):
            edits = list(piece)
            for place, (role, opens, _) in zip(places, way, strict=True):
                edits[place] = edits[place]._replace(role=role, opens=opens)
            yield tuple(edits)

    def _placements(self, segments: Sequence[str]) -> list[tuple[Placement, ...]]:
        """The structure's ways through some segments, of which only the first opens anything."""
        structure, ways = self._structure, [tuple[Placement, ...]()]
        for segment in segments:
            ways = [
                (*way, move)
                for way in ways
                for move in structure.moves(way[-1].state if way else None, segment)
                if move.role != structure.outside and bool(move.opens) != bool(way)
            ]
        return [way for way in ways if not way or structure.can_close(way[-1].state)]


def _pieces(edits: Sequence[Edit]) -> list[Piece]:
    pieces: list[Piece] = []
    for edit in edits:
        if edit.left_open and not edit.opens:
            pieces[-1] += (edit,)
        else:
            pieces.append((edit,))
    return pieces


class _Footed(NamedTuple):
    """A syllable's place in a foot."""

    foot: int
    part: str
    is_main: bool


Footing = list[_Footed | None]  # for each syllable or stray segment


def footings(feet: Feet, form: Candidate, parse: Candidate) -> Iterator[Candidate]:
    """A step's new syllables with the form's feet; and if it changes nothing, with any one more.

    A foot holds on to its nuclei. It outlives the loss of its dependent, but not that of its head.
    """
    pieces, of_places = _syllables(parse), _footed_nuclei(form)
    places = [range(0) if one.is_in_copy else sources_of(one, k) for k, one in parse.with_places()]
    footing: Footing = []
    for piece in pieces:
        nuclei = (k for index in piece if NUCLEUS in parse.edits[index].role for k in places[index])
        own = next((of_places[k] for k in nuclei if k in of_places), None)
        footing.append(None if own in footing else own)
    heads = {one for one in of_places.values() if one.part == HEAD}
    runs = [foot for foot, _ in groupby(one and one.foot for one in footing) if foot is not None]
    if not heads <= set(footing) or len(runs) > len(heads):
        return
    yield _with_feet(feet, parse, pieces, footing)
    if not parse.changes:
        is_free = [
            not one and STRAY not in parse.edits[piece[0]].role
            for one, piece in zip(footing, pieces, strict=True)
        ]
        for longer in _with_one_more(feet, footing, is_free):
            yield _with_feet(feet, parse, pieces, longer)


def _with_one_more(feet: Feet, footing: Footing, is_free: list[bool]) -> Iterator[Footing]:
    """Each way to add a foot. The first has the main stress, and a later one may take it."""
    demoted = [one and one._replace(is_main=False) for one in footing]
    options = [(demoted, True)] * feet.has_main
    options += [(footing, False)] * (any(footing) or not feet.has_main)
    for first in range(len(footing)):
        for shape in SHAPES:
            if is_free[first : (end := first + len(shape))] == [True] * len(shape):
                for others, is_main in options:
                    foot = [_Footed(NEW_FOOT, part, is_main) for part in shape]
                    yield [*others[:first], *foot, *others[end:]]


def _footed_nuclei(form: Candidate) -> dict[int, _Footed]:
    found, foot = {}, 0
    for place, edit in enumerate(form.edits):
        foot += bool(edit.opens & Edge.FOOT_OPENS)
        for part in IN_FOOT.intersection(edit.role) if NUCLEUS in edit.role else ():
            found[place] = _Footed(foot, part, MAIN_FOOT in edit.role)
    return found


def _syllables(parse: Candidate) -> list[list[int]]:
    """The indices of the edits of each syllable, and of each stray segment."""
    pieces: list[list[int]] = []
    for index, edit in enumerate(parse.edits):
        if edit.opens or STRAY in edit.role:
            pieces.append([])
        if edit.result:
            pieces[-1].append(index)
    return pieces


def _with_feet(
    feet: Feet, parse: Candidate, pieces: Sequence[Sequence[int]], footing: Footing
) -> Candidate:
    edits = list(parse.edits)
    for piece, own, before in zip(pieces, footing, [None, *footing], strict=False):
        role = feet.role(own.part, own.is_main) if own else feet.outside
        for index in piece if edits[piece[0]].opens else ():
            edits[index] = edits[index]._replace(role=edits[index].role + role)
        if own and not (before and before.foot == own.foot):
            edits[piece[0]] = edits[piece[0]]._replace(opens=Edge.SYLLABLE_OPENS | Edge.FOOT_OPENS)
    return parse._replace(edits=tuple(edits))
