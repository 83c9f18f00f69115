"""From a file's bytes to its text, or to a small table."""

import logging
import os
import warnings
from pathlib import Path

from learners.base import InputError
from learners.formats.grid import Grid
from learners.formats.small_tables import Expected, table_of_text, tidied
from learners.formats.workbook import first_sheet

MAX_BYTES = 300 * 10**6
# How zip archives (.xlsx, .ods) and old Excel files begin.
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
Place = str | os.PathLike[str]
# It logs that an empty file cannot be decoded, which Python would print for want of a handler.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def read_text(path: Place, encoding: str | None = None) -> str:
    return _decode(_load(Path(path)), path, encoding)


def read_table(path: Place, is_expected: Expected, encoding: str | None = None) -> Grid:
    """A small table of any kind, from text or from the first sheet of a workbook."""
    text = text_unless_workbook(expanded(path), encoding)
    if text is None:
        return tidied(first_sheet(expanded(path)))
    return table_of_text(text, str(path), is_expected)


def expanded(path: Place) -> Path:
    """With the home folder for ~. `Path.expanduser` would fail on a name such as ~$my.xlsx."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_workbook(path: Path) -> bool:
    return _load(path).startswith(WORKBOOK_MARKS)


def text_unless_workbook(path: Place, encoding: str | None) -> str | None:
    content = _load(Path(path))
    return None if content.startswith(WORKBOOK_MARKS) else _decode(content, path, encoding)


def _load(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a file has at most {MAX_BYTES:,} bytes")
    return path.read_bytes()


def _decode(content: bytes, path: Place, encoding: str | None) -> str:
    """By the byte-order mark, else as UTF-8, else as Windows-1252."""
    from bs4.dammit import UnicodeDammit

    if encoding is None:
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        text = decoded.unicode_markup or ""
        if text and decoded.contains_replacement_characters:
            warnings.warn(f"{path}: some characters are unreadable; give --encoding", stacklevel=2)
        return text
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{path}: {error}") from error
