"""The tables that go with a system: its features, and its inputs and outputs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import filterfalse
from statistics import mean

from learners.base import InputError
from learners.phonology.inventory import WITHOUT_TIE_BARS, Inventory, Values, normal
from learners.phonology.structure import Structure
from learners.phonology.system import Datum, at
from learners.phonology.typed import REDUPLICANT, Output, read_input, read_output, without_gloss
from pipeline.files import cells
from pipeline.files.columns import COUNTS, is_headed
from pipeline.files.loading import Place, load
from pipeline.files.tables import (
    CellRow,
    Field,
    Records,
    counts_the_rows,
    full_rows,
    is_mostly,
    with_corner,
)

SIGNS = {"+": "+", "1": "+", "+1": "+", "-": "-", "-1": "-"}
UNSPECIFIED = ("", "0", "na")
# A feature such as place has no more values than this.
MOST_VALUES = 16
FORMS = {
    "input": Field(("input", "word", "stem")),
    "output": Field(("output", "observed", "pronunciation")),
    "count": Field(COUNTS, is_number=True),
}
Line = Sequence[str]  # a column or a row, beginning with its heading


def read_features(path: Place, wanted: Sequence[str]) -> tuple[tuple[str, ...], dict[str, Values]]:
    """The wanted segments, or all, and their features. They may head the rows or the columns."""
    names, lines = _segments_and_others(path, wanted)
    segments = tuple(wanted or dict.fromkeys(filter(None, names[1:])))
    lines = [line for line in lines if line[0] and not _holds_labels(line)]
    places = {segment: _place_of(segment, names, lines, path) for segment in segments}
    # A table without a minus marks only what is plus.
    has_minus = any(SIGNS.get(cell) == "-" for line in lines for cell in line[1:])
    features: dict[str, Values] = {}
    for line in lines:
        own = {segment: line[place].lower() for segment, place in places.items()}
        values = {
            one: SIGNS.get(cell, cell) for one, cell in own.items() if cell not in UNSPECIFIED
        }
        if not has_minus and set(values.values()) <= {"+"}:
            values = dict.fromkeys(segments, "-") | values
        if features.setdefault(name := "_".join(line[0].lower().split()), values) != values:
            raise InputError(f"{path}: two features are named {name!r}; rename one")
    return segments, features


def _is_sign(cell: str) -> bool:
    """Whether it is a sign, or a contour such as +,-."""
    return bool(re.fullmatch(r"[-+]?1|[-+0](,[-+0])*", normal(cell)))


def _segments_and_others(path: Place, wanted: Sequence[str]) -> tuple[Line, list[Line]]:
    """The line that is most like segments, whether it is a column or a row, and those beside it."""
    rows = full_rows(load(path).table(_is_sign), _is_sign)
    if len(rows) < 2:
        raise InputError(f"{path}: a table of features has a heading, and a row for each segment")
    header, *body = rows
    rows = [with_corner(header, body), *(row for row in body if row.cells != header.cells)]
    width = max(row.width for row in rows)
    across: list[Line] = [[normal(row.at(k)) for k in range(width)] for row in rows]
    down: list[Line] = [column for column in zip(*across, strict=True) if any(column)]
    across = list(zip(*down, strict=True))

    def likeness_to_segments(line: Line) -> tuple[bool, int, bool, bool, float]:
        names = [name.translate(WITHOUT_TIE_BARS) for name in line[1:]]
        return (
            _is_varied(line),
            len(set(names) & {one.translate(WITHOUT_TIE_BARS) for one in wanted}),
            is_headed(line[0], "segment") and line in down,
            not all(re.search(r"\d", name) for name in names),
            -mean(len(name) or 1 for name in names),
        )

    best = max([*down, across[0]], key=likeness_to_segments)
    return best, [line for line in (across if best is across[0] else down) if line is not best]


def _is_varied(line: Line) -> bool:
    """Whether it has a different name for nearly each segment."""
    names = {cell for cell in line[1:] if cell and not _is_sign(cell)}
    return 3 * len(names) > 2 * len(line[1:])


def _holds_labels(line: Line) -> bool:
    """Whether it has names, numbers or notes. A feature such as place has a few plain words."""
    if is_headed(line[0], "note") or (
        counts_the_rows(list(line[1:])) and is_headed(line[0], "numbering")
    ):
        return True
    if len(set(filterfalse(_is_sign, line[1:]))) > MOST_VALUES:
        return True
    are_codes = is_mostly(lambda cell: bool(re.search(r".\d|\s", cell)), line[1:])
    return _is_varied(line) and (are_codes or is_headed(line[0], "label", "segment"))


def _place_of(segment: str, names: Line, lines: list[Line], path: Place) -> int:
    """Where a segment stands among the names. Failing its own spelling, t͡ʃ is tʃ and tʃ is t͡ʃ."""
    places = [k for k, name in enumerate(names) if k and name == segment] or [
        k
        for k, name in enumerate(names)
        if k and name.translate(WITHOUT_TIE_BARS) == segment.translate(WITHOUT_TIE_BARS)
    ]
    if not places:
        raise InputError(f"{path} has no segment {segment!r}")
    if any(line[k] != line[places[0]] for line in lines for k in places[1:]):
        raise InputError(f"{path}: {segment} stands twice, with different features")
    return places[0]


def datum(
    name: str,
    heard: Iterable[tuple[str, float]],
    inventory: Inventory,
    structure: Structure,
    place: str,
    gloss: str = "",
) -> Datum:
    """An input with its outputs. A gloss, in quotes after any of them, joins the input's name."""
    counts: dict[Output, float] = defaultdict(float)
    form, own = without_gloss(name)
    with at(place):
        word = read_input(form, inventory)
        for text, count in heard:
            counts[read_output(text, inventory, structure, word)] += count
            gloss = gloss or without_gloss(text)[1]
    observed = {output: count for output, count in counts.items() if count}
    named = tuple(output for output in counts if output not in observed)
    if gloss := own or gloss:
        name = f"/{form.strip(' /')}/ ‘{gloss}’"
    return Datum(cells.name(name), word, observed, place, named)


def read_forms(path: Place, inventory: Inventory, structure: Structure) -> list[Datum]:
    """The data in rows of an input, perhaps an output, and its count. A blank input repeats."""

    def is_expected(cell: str) -> bool:
        with suppress(InputError):
            return "\t" not in cell and (
                cells.is_value(cell)
                or bool(read_output(cell.replace(REDUPLICANT, "") or cell, inventory))
            )
        return False

    table = Records(load(path).table(is_expected), FORMS, "input", is_expected)
    by_input: dict[str, list[CellRow]] = defaultdict(list)
    name = ""
    for row in table.rows:
        name = table.cell(row, "input") or name
        if len(row.cells) == 1 and any(part not in inventory.segments for part in name.split()[1:]):
            raise table.fault(row, "input", "part an input and its output by a tab or a comma")
        by_input[name].append(row)
    if not by_input:
        raise InputError(f"{path} has no inputs")
    has_counts = not all(table.is_blank(row, "count") for row in table.rows)

    def heard(rows: list[CellRow]) -> list[tuple[str, float]]:
        """Outputs and counts. As in a grid, one without a count is a loser, if it has a rival."""
        rows = [row for row in rows if table.cell(row, "output") not in (*cells.NO_NUMBER, "?")]
        is_listed = not has_counts or (len(rows) == 1 and not table.cell(rows[0], "count"))
        return [
            (table.cell(row, "output"), 1 if is_listed else table.frequency(row, "count"))
            for row in rows
        ]

    def gloss(rows: list[CellRow]) -> str:
        headings = enumerate(table.header.cells if table.header else ())
        own = (rows[0].at(column) for column, heading in headings if is_headed(heading, "gloss"))
        return next(own, "").strip("'‘’")

    return [
        datum(name, heard(rows), inventory, structure, f"{path}, line {rows[0].line}", gloss(rows))
        for name, rows in by_input.items()
    ]
