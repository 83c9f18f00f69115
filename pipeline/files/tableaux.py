"""Tableaux from any file, which is recognised by its content and not by its name."""

from collections.abc import Mapping
from pathlib import Path

from learners.base import InputError
from learners.phonology.settings import SystemSettings
from learners.tableaux import Tableaux
from pipeline.files import heard, praat
from pipeline.files.columns import Columns, Instructions, as_columns
from pipeline.files.grid import read_grid
from pipeline.files.header import find_header, is_expected
from pipeline.files.loading import Loaded, Place, is_system, load
from pipeline.files.tables import grid_of_text
from pipeline.files.workbook import check_formulas, sheet_that


def _of_system(text: str, place: str) -> Tableaux:
    from pipeline.files.systems import system_of

    return system_of(text, place, SystemSettings()).tableaux()


# The formats that are no grids: how each is known by its text, and its reader.
READERS = [(is_system, _of_system), (praat.is_praat, praat.read_tableaux)]


def read_tableaux(
    path: Place,
    pairs: Place | None = None,
    encoding: str | None = None,
    language: str | int | None = None,
    *,
    columns: Mapping[str | int, str] | str | Columns | None = None,
    sheet: str | int | None = None,
    negate: bool | None = None,
) -> Tableaux:
    """Read a spreadsheet, a system, or a file of OTSoft, OT-Help, maxent.ot or Praat.

    Parameters
    ----------
    path : the file. Its format is recognised by its content.
    pairs : frequencies that replace any in the file: Praat's PairDistribution or Distributions, the
        UMass learners' pairs, a list of forms, or a table with a row of outputs for each language.
    encoding : of the text, if it is neither Unicode nor Windows-1252.
    language : which row of such a table.
    columns : the roles of some columns of a grid, as in {"Cand#": "ignore", "G:K": "ignore"}. A
        column is given by its heading, letter or number. The roles are input, output, frequency,
        input frequency, parse, overt, word, loser, constraint and ignore.
    sheet : of a workbook, by name or by number from 1.
    negate : whether violations are written as negative numbers. By default they are, if no mark
        is positive.

    Examples
    --------
    >>> read_tableaux("examples/gang.csv").constraints
    ('Ident(voice)', '*VoicedGeminate', '*TwoVoiced')
    """
    given = Instructions(as_columns(columns), None if sheet is None else str(sheet), negate)
    frequencies = None if pairs is None else load(pairs, encoding)
    return tableaux_in(load(path, encoding), given, frequencies, language)


def tableaux_in(
    file: Loaded,
    given: Instructions,
    pairs: Loaded | None = None,
    language: str | int | None = None,
) -> Tableaux:
    tableaux = _alone(file, given)
    if pairs is not None:
        forms = heard.read_heard(pairs, tableaux, None if language is None else str(language))
        return heard.with_heard(tableaux, forms, str(pairs.path))
    if language is not None:
        raise InputError("a language is a row of a table of languages; give that as the pairs")
    text, place = file.text or "", str(file.path)
    if praat.is_praat(text) and praat.collects_frequencies(text, place):
        return heard.with_heard(tableaux, heard.from_praat(text, place), place)
    return tableaux


def _alone(file: Loaded, given: Instructions) -> Tableaux:
    text, place = file.text, str(file.path)
    if text is None:
        return _in_workbook(file.path, given)
    if given.sheet is not None:
        raise InputError(f"{place} is no workbook, so it has no sheet {given.sheet!r}")
    for is_its_text, read in READERS:
        if is_its_text(text):
            if (given.columns or given.negate) and not given.is_test:
                raise InputError(f"{place} is no grid, and --column and --negate are for grids")
            return read(text, place)
    return read_grid(grid_of_text(text, place, is_expected), given)


def _in_workbook(path: Path, given: Instructions) -> Tableaux:
    way_out = f"choose one with {'data.test_sheet' if given.is_test else '--sheet'}"
    sheet = sheet_that(lambda one: find_header(one.head, given), path, given.sheet, way_out)
    header = find_header(sheet.head, given)
    check_formulas(path, sheet, header.having("ignore") if header else ())
    return read_grid(sheet, given)
