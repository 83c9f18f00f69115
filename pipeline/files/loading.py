"""From a file's bytes to its text, or to a table."""

import logging
import os
import re
from pathlib import Path
from typing import NamedTuple

from learners.base import InputError
from pipeline.files.tables import Expected, Grid, grid_of_text
from pipeline.files.workbook import check_formulas, sheet_that
from pipeline.inputs import note_input

MAX_BYTES = 300 * 10**6
# How zip archives (.xlsx, .ods) and old Excel files begin.
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
Place = str | os.PathLike[str]
# It logs that an empty file cannot be decoded, which Python would print for want of a handler.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class Loaded(NamedTuple):
    """A file as it was read. Readers pass this on, since a pipe can be read only once."""

    path: Path
    text: str | None  # None for a workbook

    def table(self, is_expected: Expected) -> Grid:
        """A table that goes with tableaux, from text or from a workbook."""
        if self.text is not None:
            return grid_of_text(self.text, str(self.path), is_expected)

        def holds_it(sheet: Grid) -> bool:
            return any(row.fits(is_expected) for row in sheet.head)

        sheet = sheet_that(holds_it, self.path, None, "save that one by itself")
        check_formulas(self.path, sheet)
        return sheet


def load(place: Place, encoding: str | None = None) -> Loaded:
    path = expanded(place)
    content = _bytes_of(path)
    is_workbook = content.startswith(WORKBOOK_MARKS)
    return Loaded(path, None if is_workbook else _decode(content, path, encoding))


def read_text(path: Place, encoding: str | None = None) -> str:
    return _decode(_bytes_of(expanded(path)), path, encoding)


def is_system(text: str) -> bool:
    """Whether it is a system's file. Their reader is slow to load, so this stands apart."""
    return bool(re.search(r"(?im)^\s*\[\s*(features|gen|constraints)\s*\]\s*(#|$)", text[:100_000]))


def expanded(path: Place) -> Path:
    """With the home folder for ~. `Path.expanduser` would fail on a name such as ~$my.xlsx."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _bytes_of(path: Path) -> bytes:
    note_input(path)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a file has at most {MAX_BYTES:,} bytes")
    return path.read_bytes()


def _decode(content: bytes, path: Place, encoding: str | None) -> str:
    """By the byte-order mark, else as UTF-8, else as Windows-1252; and with plain line ends."""
    from bs4.dammit import UnicodeDammit

    if encoding is None:
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        text = decoded.unicode_markup or ""
        if text and decoded.contains_replacement_characters:
            raise InputError(f"{path}: some characters are unreadable; give --encoding")
    else:
        try:
            text = content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{path}: {error}") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")
