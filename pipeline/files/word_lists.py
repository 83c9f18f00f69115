"""Lists of words, each perhaps with a count or a rating."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from learners.base import InputError
from learners.phonology.inventory import Inventory, normal
from learners.phonology.system import at
from learners.phonotactics.grammar import segments_of
from learners.phonotactics.words import Segments, Words
from learners.tableaux.observations import MAX_COUNT
from pipeline.files import cells
from pipeline.files.columns import COUNTS, SUMMARIES, is_headed
from pipeline.files.loading import Loaded
from pipeline.files.tables import CellRow, Numbers, counts_the_rows, is_mostly, with_corner

WORDS = ("transcription", "pronunciation", "output", "word", "stem", "string")
Typed = Iterable[str] | Mapping[str, float]


class ListedWord(NamedTuple):
    form: str  # as it was typed
    segments: Segments
    number: float  # its count, or its rating; NaN if it has none


def as_words(entries: list[ListedWord], inventory: Inventory, place: str) -> Words:
    """Each different word once, by length and then by spelling, whatever the list's order."""
    counts: dict[Segments, float] = {}
    for _, segments, count in entries:
        counts[segments] = counts.get(segments, 0) + (1 if math.isnan(count) else count)
    if not all(0 <= count <= MAX_COUNT for count in counts.values()):
        raise InputError(f"{place}: a count is from 0 to {MAX_COUNT:g}")
    if not (heard := sorted(filter(counts.get, counts), key=lambda word: (len(word), word))):
        raise InputError(f"{place} has no words with a count")
    return Words.of(inventory.segments, heard, [counts[word] for word in heard])


def typed_entries(words: Typed, inventory: Inventory) -> list[ListedWord]:
    """The entries of some words in Python, or of a mapping of them to their numbers."""
    pairs = list(words.items()) if hasattr(words, "items") else [(one, math.nan) for one in words]
    if not all(isinstance(form, str) for form, _ in pairs):
        raise InputError("give words as texts, or as a mapping from texts to numbers")
    is_spaced, entries = _are_spaced([form for form, _ in pairs], inventory), []
    for form, number in pairs:
        with at(f"the word {form}"):
            entries.append(ListedWord(form, segments_of(form, inventory, is_spaced), float(number)))
    return entries


def _are_spaced(forms: list[str], inventory: Inventory) -> bool:
    longer = [form for form in map(normal, forms) if form not in inventory.segments]
    return 2 * sum(" " in form for form in longer) >= len(longer)


class WordTable:
    """A column of words and at most one of numbers. Any others are remarks."""

    def __init__(self, loaded: Loaded, inventory: Inventory) -> None:
        self._inventory, self._is_word = inventory, cache(self._can_be_read)
        self._grid = loaded.table(lambda cell: cells.is_number(cell) or _is_one_cell(cell))
        rows = [row for row in self._grid.rows() if not row.at(0).startswith("# ")]
        if not rows:
            raise InputError(f"{loaded.path} has no words")
        rows = list(map(self._with_count_apart, rows))
        self._header = self._header_in(rows)
        self._rows = [row for row in rows if row.line > self._header.line]
        self._header = with_corner(self._header, self._rows)
        columns = sorted({column for row in self._rows for column in row.filled})
        if not columns:
            raise InputError(f"{loaded.path} has no words")
        self._words = max(columns, key=self._likeness_to_words)
        self._rows = list(filter(self._is_entry, self._rows))
        self._numeric = [k for k in columns if k != self._words and self._holds_numbers(k)]

    def _can_be_read(self, cell: str) -> bool:
        with suppress(InputError):
            return bool(segments_of(cell, self._inventory, is_spaced=False))
        return False

    def _with_count_apart(self, row: CellRow) -> CellRow:
        """A row in two cells, if only a space parts its count from its word."""
        word, _, last = row.at(0).rpartition(" ")
        if row.width == 1 and word and cells.is_number(last) and not self._is_word(last):
            return CellRow(row.line, [word.strip(), last])
        return row

    def _header_in(self, rows: list[CellRow]) -> CellRow:
        """The header, if any. A first word with an unknown segment must not pass for one."""
        for row in rows[:3]:
            is_named = any(is_headed(cell, *WORDS, "rating", *COUNTS[:1]) for cell in row.cells)
            has_words = any(self._is_word(cell) and " " in cell for cell in row.cells)
            if any(map(cells.is_number, row.cells)) or has_words:
                break
            if is_named and (row is rows[0] or not any(map(self._is_word, row.cells))):
                return row
        first, *others = rows
        for column in first.filled if not any(map(cells.is_number, first.cells)) else ():
            is_heading = first.at(column) not in cells.NO_NUMBER and not self._is_word(first.at(0))
            if is_heading and is_mostly(cells.is_number, (row.at(column) for row in others)):
                return first
        return CellRow(0, [])

    def _likeness_to_words(self, column: int) -> tuple[bool, bool, bool, int, int]:
        own, heading = [row.at(column) for row in self._rows[:200]], self._header.at(column)
        read = sum(map(self._is_word, own))
        is_likely = 2 * read > len(own)
        is_text = not is_mostly(cells.is_number, own)
        return is_likely, is_likely and is_headed(heading, *WORDS[:2]), is_text, read, -column

    def _is_entry(self, row: CellRow) -> bool:
        is_total = is_headed(word := row.at(self._words), *SUMMARIES) and not self._is_word(word)
        return row.cells != self._header.cells and not is_total

    def _holds_numbers(self, column: int) -> bool:
        own = [row.at(column) for row in self._rows]
        is_numbering = column < self._words and counts_the_rows(own)
        is_aside = is_numbering or is_headed(self._header.at(column), "note", "numbering")
        return not is_aside and 2 * sum(map(cells.is_number, own)) > sum(
            cell not in cells.NO_NUMBER for cell in own
        )

    def _column_of(self, field: str, *kinds: str) -> int | None:
        headed = [k for k in self._numeric if is_headed(self._header.at(k), *kinds)]
        if field == "count":
            others = [k for k in self._numeric if not is_headed(self._header.at(k), "rating")]
        else:
            others = [k for k in self._numeric if not is_headed(self._header.at(k), *COUNTS[:2])]
        found = headed or others
        # A rating goes by many names. A length or a logarithm must not be taken for a count.
        is_doubtful = field == "count" and not headed and any(map(self._header.at, found))
        if len(found) > 1 or is_doubtful:
            cause = f"if this is the {field}, head only it {field.title()}; if not, head it Notes"
            raise self._grid.fault(self._header.line or self._rows[0].line, found[-1], cause)
        return found[0] if found else None

    def with_counts(self) -> list[ListedWord]:
        return self._entries(self._column_of("count", *COUNTS), is_count=True)

    def with_ratings(self) -> list[ListedWord]:
        """The rated words. Without a header, several columns of numbers are remarks, as at UCLA."""
        are_remarks = not self._header.cells and len(self._numeric) > 1
        column = None if are_remarks else self._column_of("rating", "rating")
        return self._entries(column, is_count=False)

    def _entries(self, column: int | None, is_count: bool) -> list[ListedWord]:
        numbers = Numbers(self._grid, self._numeric, self._header.line)
        is_spaced = _are_spaced([row.at(self._words) for row in self._rows], self._inventory)
        entries = []
        for row in self._rows:
            form, number = row.at(self._words), math.nan
            try:
                segments = segments_of(form, self._inventory, is_spaced)
            except InputError as error:
                raise self._grid.fault(row.line, self._words, f"in {form!r}, {error}") from None
            if column is not None and row.at(column) not in cells.NO_NUMBER:
                number = numbers.at(row, column, cells.frequency if is_count else cells.number)
            elif column is not None and is_count:
                raise self._grid.fault(row.line, column, "the count is missing; write a number")
            entries.append(ListedWord(" ".join(form.split()), segments, number))
        return entries


def _is_one_cell(cell: str) -> bool:
    return bool(cell) and not re.search(r"[\t;,|]", cell)
