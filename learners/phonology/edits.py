"""What an input is made of, and what can become of each of its segments."""

from collections.abc import Collection
from enum import IntFlag, StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

# A segment's role is all of these that are true of it, from the lowest level up.
Role = tuple[str, ...]
ONSET, NUCLEUS, CODA, STRAY = "onset", "nucleus", "coda", "stray"
SYLLABIC_CONSONANT = "syllabic consonant"
LIGHT, HEAVY, SUPERHEAVY = "light", "heavy", "superheavy"
HEAD, DEPENDENT, UNFOOTED = "head", "dependent", "unfooted"
MAIN, SECONDARY, MAIN_FOOT = "main", "secondary", "main foot"
IN_SYLLABLE, IN_FOOT = frozenset({ONSET, NUCLEUS, CODA}), frozenset({HEAD, DEPENDENT})
OF_WEIGHT, OF_STRESS = frozenset({LIGHT, HEAVY, SUPERHEAVY}), frozenset({MAIN, SECONDARY})
# These are true of whole syllables.
OF_SYLLABLES = OF_WEIGHT | IN_FOOT | OF_STRESS | {UNFOOTED}
ROLES = IN_SYLLABLE | {STRAY} | OF_SYLLABLES

# A morpheme's kinds are all of these that it is, any classes that list it, and its own /form/.
Kinds = tuple[str, ...]
MORPHEME, FIRST_MORPHEME, LAST_MORPHEME = "morpheme", "first morpheme", "last morpheme"
ROOT, AFFIX, PREFIX, SUFFIX, INFIX, COPY = "root", "affix", "prefix", "suffix", "infix", "copy"
GONE = "/"  # a derivation has deleted all of it


class Word(NamedTuple):
    """An input: its segments, and the morpheme of each."""

    segments: tuple[str, ...]
    morphemes: tuple[int, ...]  # for each segment, from 0
    kinds: tuple[Kinds, ...]  # for each morpheme

    def first(self, kind: str) -> int | None:
        """The number of its first morpheme of some kind."""
        return next((number for number, own in enumerate(self.kinds) if kind in own), None)

    def morpheme_at(self, place: int, inserts: bool) -> int:
        """The morpheme of an edit. An inserted segment goes with the one before it."""
        return self.morphemes[max(place - inserts, 0)] if self.morphemes else 0


class Edge(IntFlag):
    """What lies between two segments."""

    NONE = 0
    WORD_BEGINS = auto()
    WORD_ENDS = auto()
    SYLLABLE_OPENS = auto()
    SYLLABLE_CLOSES = auto()
    FOOT_OPENS = auto()
    FOOT_CLOSES = auto()
    MORPHEME = auto()
    WORD = WORD_BEGINS | WORD_ENDS
    SYLLABLE = SYLLABLE_OPENS | SYLLABLE_CLOSES
    FOOT = FOOT_OPENS | FOOT_CLOSES
    OPENS = WORD_BEGINS | SYLLABLE_OPENS | FOOT_OPENS
    CLOSES = WORD_ENDS | SYLLABLE_CLOSES | FOOT_CLOSES


class Operation(StrEnum):
    """What an edit does besides keeping, changing, deleting or inserting its segment."""

    NONE = ""
    MERGES = "merges"  # with the next segment of the input
    SWAPS = "swaps"  # it is put out before the segment that it follows in the input
    SWAPPED = "swapped"  # it is that other segment
    INFIXES = "infixes"  # it begins an affix that stands inside another morpheme
    COPIES = "copies"  # it begins the copy; its source is a segment of the base
    COPIED = "copied"  # it is any other segment of the base, in the copy or left out


class Edit(NamedTuple):
    """One segment that is kept, changed, deleted or inserted."""

    source: str | None  # None if it is inserted
    result: str | None  # None if it is deleted
    role: Role = ()
    opens: Edge = Edge.NONE  # a syllable, a foot or both
    operation: Operation = Operation.NONE
    merged: str | None = None  # the second source, if it merges two
    place: int | None = None  # in the input or the base, if the order of the edits may not tell

    @property
    def is_in_copy(self) -> bool:
        return self.operation in (Operation.COPIES, Operation.COPIED)

    @property
    def changes(self) -> int:
        """A merger, a swap, an infixation or a copy, however short, is one change."""
        if not self.operation:
            return int(self.source != self.result)
        if self.operation is Operation.MERGES:
            return 1
        is_second = self.operation in (Operation.SWAPPED, Operation.COPIED)
        is_left_out = self.is_in_copy and not self.result
        return (not is_second) + (self.source != self.result and not is_left_out)

    @property
    def left_open(self) -> Edge:
        """The closings that are still to come after it."""
        syllable = Edge.NONE if IN_SYLLABLE.isdisjoint(self.role) else Edge.SYLLABLE_CLOSES
        return syllable if IN_FOOT.isdisjoint(self.role) else syllable | Edge.FOOT_CLOSES

    def edge_after(self, left_open: Edge) -> Edge:
        """The edges of syllables and feet between it and a segment that left some open."""
        closes = ~self.left_open
        if self.opens & Edge.SYLLABLE_OPENS:
            closes |= Edge.SYLLABLE_CLOSES
        if self.opens & Edge.FOOT_OPENS:
            closes |= Edge.FOOT_CLOSES
        return self.opens | (left_open & closes)

    def places(self, own: int) -> tuple[int, ...]:
        """Its own place in the input, and that of any segment that it merges or swaps with."""
        if self.operation is Operation.MERGES:
            return own, own + 1
        return (own, own - 1) if self.operation is Operation.SWAPS else (own,)


class Site(NamedTuple):
    """Where an edit stands among the morphemes. An inserted segment is in none."""

    kinds: tuple[Kinds, ...] = ()  # of all the word's morphemes
    morphemes: tuple[int, ...] = ()  # its own, of which a merger may have two
    begins: tuple[int, ...] = ()  # those whose first segment in the input it is
    ends: tuple[int, ...] = ()

    @classmethod
    def of(cls, word: Word, places: Collection[int], asked: Collection[str]) -> "Site":
        """The site of some places, with only the kinds `asked` about, so that edits share sites."""
        if not asked:
            return NO_SITE
        every = word.morphemes
        return cls(
            tuple(tuple(kind for kind in own if kind in asked) for own in word.kinds),
            tuple(dict.fromkeys(every[place] for place in places)),
            tuple(every[place] for place in places if every[place] not in every[:place]),
            tuple(every[place] for place in places if every[place] not in every[place + 1 :]),
        )

    def of_kind(self, kind: str, morphemes: Collection[int]) -> frozenset[int]:
        return frozenset(number for number in morphemes if kind in self.kinds[number])


NO_SITE = Site()


class ArcLabel(NamedTuple):
    """What an arc does: an edit, with the brackets that are open before it. The last has none."""

    edit: Edit | None
    before: Edge = Edge.NONE
    site: Site = NO_SITE


class OutputEvent(NamedTuple):
    """An edit as a constraint on the output sees it. One more ends the word."""

    segment: str | None  # None for a deletion, and at the end
    role: Role  # with the kinds of its morphemes
    edge: Edge  # before it; none before a deletion
    site: Site


class Behind(NamedTuple):
    """What must be known of the output so far, to tell the next edge."""

    left_open: Edge = Edge.WORD_BEGINS
    morpheme: int | None = None

    @lru_cache(maxsize=2**16)  # noqa: B019, as the same few recur, and flags are slow to combine
    def read(self, edit: Edit | None, site: Site) -> tuple["Behind", OutputEvent]:
        if edit is None:
            edge = self.left_open | Edge.WORD_ENDS | Edge.MORPHEME
            return self, OutputEvent(None, (), edge, site)
        if edit.result is None:
            return self, OutputEvent(None, (), Edge.NONE, site)
        edge = edit.edge_after(self.left_open)
        morpheme = site.morphemes[-1] if site.morphemes else self.morpheme
        if edge & Edge.WORD_BEGINS or self.morpheme not in (None, morpheme):
            edge |= Edge.MORPHEME
        kinds = tuple(kind for number in site.morphemes for kind in site.kinds[number])
        event = OutputEvent(edit.result, edit.role + kinds, edge, site)
        return Behind(edit.left_open, morpheme), event
