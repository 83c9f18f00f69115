"""From paths of a system's graphs to tableaux, where they have only names and violations."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from learners.graphs.graph import Path
from learners.graphs.graphs import FULL, AllOfGen, Form, Graphs
from learners.tableaux.tableaux import Tableaux


class Entry(NamedTuple):
    """A row of a tableau. The tokens of a form stand on any one of its entries."""

    path: Path
    form: Form | None = None
    tokens: float = 0


def shortest_names(
    surfaces: Sequence[str], in_full: Sequence[str], changes: Sequence[int]
) -> list[str]:
    """Each candidate's surface. Where one recurs, all but the plainest show their changes."""
    of_surface: dict[str, list[int]] = defaultdict(list)
    for surface, count in zip(surfaces, changes, strict=True):
        of_surface[surface].append(count)
    return [
        surface if sum(other <= count for other in of_surface[surface]) == 1 else whole
        for surface, whole, count in zip(surfaces, in_full, changes, strict=True)
    ]


def tabulated(
    graphs: Graphs, tables: Sequence[Sequence[Entry]], is_bare: bool = False, **outline: Any
) -> Tableaux:
    """The tableaux of each input's entries, with the most faithful first."""
    entries, names, overt, frequencies, ambiguous = [], [], [], [], []
    for table in tables:
        plainness = [
            (graphs.changes_of(one.path), graphs.form(one.path, FULL).text) for one in table
        ]
        order = sorted(range(len(table)), key=plainness.__getitem__)
        own, (changes, in_full) = [table[k] for k in order], zip(*sorted(plainness), strict=True)
        own_names = shortest_names([graphs.form(one.path).text for one in own], in_full, changes)
        own_overt, counts = list(own_names), [0.0] * len(own)
        for form, tokens in tokens_by_form(own).items():
            parses = [row for row, one in enumerate(own) if one.form == form]
            counts[parses[0]] = tokens
            if tokens and len(parses) > 1:
                ambiguous.append(f"{form.text} can be {' or '.join(own_names[k] for k in parses)}")
                # Another candidate may have that name: .pat. beside a pat that can be pa(t).
                is_taken = form.text in (one for k, one in enumerate(own_overt) if k not in parses)
                for row in parses:
                    own_overt[row] = f"[{form.text}]" if is_taken else form.text
        entries += own
        names += own_names
        overt += own_overt
        frequencies += counts
    paths, forms = tuple(one.path for one in entries), tuple(one.form for one in entries)
    is_a_language = "gen" in outline and outline["gen"].is_a_language
    outline |= {
        "candidates": names,
        "starts": np.cumsum([0, *map(len, tables)]),
        "overt": overt if ambiguous else None,
        "scope": replace(outline["scope"], ambiguous=tuple(ambiguous)),
        "gen": AllOfGen(graphs, paths, forms, is_bare, is_a_language),
    }
    violations = graphs.violations_of(paths)
    return Tableaux(**outline, frequencies=np.array(frequencies), violations=violations)


def tokens_by_form(entries: Sequence[Entry]) -> dict[Form, float]:
    tokens: dict[Form, float] = defaultdict(float)
    for one in entries:
        if one.form:
            tokens[one.form] += one.tokens
    return dict(tokens)


def entries_of(tableaux: Tableaux) -> list[list[Entry]]:
    """Each input's entries. A candidate that was given a frequency was heard as its surface."""
    gen, tokens = tableaux.gen, tableaux.frequencies.tolist()
    assert gen
    return [
        [
            Entry(gen.paths[c], gen.form_of(c) if tokens[c] else gen.forms[c], tokens[c])
            for c in span
        ]
        for span in tableaux.spans
    ]


def with_paths(tableaux: Tableaux, paths: Mapping[int, Sequence[Path]]) -> Tableaux:
    """The tableaux, with more candidates for some inputs; or as they are, if none is new.

    One that fits a typed form is a parse of it. It is not new if another has its violations, and
    its surface or heard form.
    """
    assert tableaux.gen
    graphs, tables, has_grown = tableaux.gen.graphs, entries_of(tableaux), tableaux.gen.is_bare
    for index, own in paths.items():
        tables[index] += (new := unlisted(graphs, tables[index], own))
        has_grown |= bool(new)
    return tabulated(graphs, tables, **tableaux.outline) if has_grown else tableaux


def as_heard(graphs: Graphs, path: Path, forms: Iterable[Form]) -> list[Entry]:
    """An entry for each typed form that a path fits, or else just one."""
    return [Entry(path, form) for form in forms if graphs.fits(path, form)] or [Entry(path)]


def unlisted(graphs: Graphs, listed: Sequence[Entry], paths: Sequence[Path]) -> list[Entry]:
    tokens = tokens_by_form(listed)
    every = [*listed, *(one for path in paths for one in as_heard(graphs, path, tokens))]
    firsts: dict[tuple[Any, ...], int] = {}
    for row, marks in enumerate(graphs.marks_of([one.path for one in every])):
        path, form, _ = every[row]
        heard_as = form if form and tokens[form] else graphs.form(path)
        firsts.setdefault((heard_as, marks.tobytes()), row)
    return [every[row] for row in firsts.values() if row >= len(listed)]
