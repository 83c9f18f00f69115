"""A system's file, which is TOML. See docs/notation.md."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any

from learners.base import InputError
from learners.phonology.candidates import NULL
from learners.phonology.constraints import Constraint, Faithfulness, Function, Markedness
from learners.phonology.definitions import defined
from learners.phonology.edits import (
    AFFIX,
    COPY,
    INFIX,
    PREFIX,
    ROLES,
    ROOT,
    SUFFIX,
    Edit,
    Operation,
)
from learners.phonology.gen import Gen
from learners.phonology.inventory import Inventory, Values, normal
from learners.phonology.ipa import ipa_inventory
from learners.phonology.machine import can_match
from learners.phonology.notation import Notation
from learners.phonology.settings import MAX_LENGTH, SystemSettings
from learners.phonology.structure import NO_STRUCTURE, Structure
from learners.phonology.system import Datum, System, at
from learners.phonology.typed import read_input
from learners.tableaux.observations import MAX_COUNT
from pipeline.files import cells, system_tables
from pipeline.files.loading import Place, expanded, is_system, read_text
from pipeline.files.system_gen import read_gen
from pipeline.files.system_sections import Sections, is_bundle, words

MAX_INPUTS, MAX_SEGMENTS, MAX_CONSTRAINTS = 20_000, 300, 100
IPA = "IPA"
PLURALS = {"roots": ROOT} | {f"{name}es": name for name in (AFFIX, PREFIX, SUFFIX, INFIX)}
LIBRARY = files(__package__) / "library"


def read_system(path: Place, encoding: str | None = None, **settings: Any) -> System:
    """Read a system: segments, Gen, constraints and data. Its `tableaux()` go wherever any do.

    Parameters
    ----------
    path : its file, or "syllables", "footing" or "voicing".
    encoding : of the text, if it is neither Unicode nor Windows-1252.
    settings : any of these.
        inputs : inputs in place of the file's.
        forms : a table of inputs, outputs and counts, in place of the file's.
        max_length : take all strings of up to so many segments as inputs.
        max_changes : limit Gen to so many changes.
        without : constraints to leave out.
        added : functions from a candidate to its violations. It has an `input`, an `output`, and
            `constituents`, which are its syllables or feet.

    Examples
    --------
    >>> read_system("syllables", inputs=["CVC"]).tableaux().candidates
    ('CVC', 'CV.CV', 'CV')
    """
    given = SystemSettings(**settings)
    is_ours = f"{path}.toml" in (file.name for file in LIBRARY.iterdir())
    if is_ours and not expanded(path).is_file():
        return built_in(str(path), given)
    text = read_text(path, encoding)
    if not is_system(text):
        raise InputError(f"{path} is no system: it has no [features], [gen] or [constraints]")
    return system_of(text, str(path), given)


def built_in(name: str, settings: SystemSettings) -> System:
    return system_of((LIBRARY / f"{name}.toml").read_text("utf-8"), name, settings)


def system_of(text: str, place: str, settings: SystemSettings) -> System:
    file = Sections(text, place)
    inventory = _with_morphemes(file, inventory_of(file))
    gen, step = read_gen(file, inventory)
    if settings.max_changes is not None:
        gen = replace(gen, max_changes=settings.max_changes)
    constraints = _constraints(file, inventory, gen)
    constraints = {name: constraints[name] for name in settings.kept(constraints)}
    for function in settings.added:
        if not hasattr(function, "__name__"):
            raise InputError("added: a constraint is named after its function, so use def")
        if function.__name__ in constraints:
            raise InputError(f"added: two constraints are named {function.__name__!r}")
        constraints[function.__name__] = Function(function)
    if not 0 < len(constraints) <= MAX_CONSTRAINTS:
        raise InputError(f"{place}: a system has from 1 to {MAX_CONSTRAINTS} [constraints]")
    data = _data(file, inventory, gen.structure, settings)
    _check_affixes(file, inventory, [*constraints.values(), *gen.never], data)
    return System(place, inventory, gen, step, constraints, data)


def inventory_of(file: Sections) -> Inventory:
    given = {key: value for key, value in file["features"].items() if key != "table"}
    with file.at("features", "segments"):
        segments = tuple(dict.fromkeys(words(given.pop("segments", ""))))
    lists = {name: value for name, value in given.items() if not is_bundle(value)}
    table = file.get("features", "table", str) or ("" if lists else IPA)
    features: dict[str, Values] = {}
    if table and table.upper() != IPA:
        path = Path(file.place).parent / expanded(table)
        segments, features = system_tables.read_features(path, segments)
    with file.at("features", "segments"):
        if not 0 < len(segments) <= MAX_SEGMENTS:
            raise InputError(
                f'[features] needs 1 to {MAX_SEGMENTS} of them, as in segments = "p a"'
            )
        inventory = (
            ipa_inventory(segments) if table.upper() == IPA else Inventory(segments, features)
        )
    for name, members in lists.items():
        with file.at("features", name):
            more = {name: _values(members, inventory)}
            inventory = replace(inventory, features=inventory.features | more)
    for name in (name for name in given if name not in lists):
        with file.at("features", name):
            (segment,) = inventory.known([normal(name)])
            inventory = inventory.with_values(segment, normal(given[name]).strip("[]"))
    return inventory


def _with_morphemes(file: Sections, inventory: Inventory) -> Inventory:
    lists: dict[str, frozenset[str]] = {}
    for key, members in file["morphemes"].items():
        with file.at("morphemes", key):
            name = PLURALS.get(key, key)
            if name in (*ROLES, COPY, *inventory.features):
                raise InputError("a feature or a position has this name; choose another")
            forms = {"".join(inventory.split(one.strip("-/"))) for one in words(members)}
            lists[name] = lists.get(name, frozenset()) | forms
    return replace(inventory, morphemes=lists)


def _check_affixes(
    file: Sections, inventory: Inventory, constraints: Iterable[Constraint], data: Iterable[Datum]
) -> None:
    """Refuse constraints on roots or affixes, if nothing says which morpheme is the root."""
    named = sorted(
        set(PLURALS.values()) & {kind for one in constraints for kind in one.kinds | one.asked}
    )
    if not named or inventory.morphemes.keys() & set(PLURALS.values()):
        return
    for datum in data:
        if len(set(datum.word.morphemes)) > 1:
            raise InputError(
                f"{file.place}: a constraint names the {named[0]}, and nothing says which that is "
                f'in {datum.name}; list the affixes under [morphemes], as in suffix = "a ta"'
            )


def _values(members: Any, inventory: Inventory) -> Values:
    """A feature's values, from the segments that are +, or from those of each value."""
    if not isinstance(members, dict):
        plus = inventory.known(words(members))
        return {one: "+" if one in plus else "-" for one in inventory.segments}
    values: Values = {}
    for value, segments in members.items():
        for segment in inventory.known(words(segments)):
            if values.setdefault(segment, normal(value).lower()) != normal(value).lower():
                raise InputError(f"{segment} is both {values[segment]} and {value}")
    return values


def _constraints(file: Sections, inventory: Inventory, gen: Gen) -> dict[str, Constraint]:
    found = {}
    for name in file["constraints"]:
        text = file.get("constraints", name, str) or ""
        with file.at("constraints", name):
            constraint = defined(text, Notation(inventory, gen.structure))
            is_of_sounds = isinstance(constraint, Markedness) and not constraint.asked
            if is_of_sounds and not can_match(
                constraint, gen.structure, inventory.segments, gen.stray
            ):
                raise InputError(f"{text} matches nothing that Gen can make")
        if isinstance(constraint, Faithfulness) and not _can_violate(gen, constraint):
            cause = "nothing under [gen] can violate it"
            warnings.warn(f"{file.where('constraints', name)}: {cause}", stacklevel=2)
        found[cells.name(name)] = replace(constraint, definition=" ".join(text.split()))
    _warn_of_free_changes(file, inventory, gen, found.values())
    return found


def _can_violate(gen: Gen, constraint: Faithfulness) -> bool:
    if constraint.operation:
        return bool(gen.merge if constraint.operation is Operation.MERGES else gen.swap)
    merged = {(one, result) for pair, own in gen.merge.items() for one in pair for result in own}
    operation = Operation.COPIED if constraint.morpheme == COPY else Operation.NONE
    return any(
        (source, result) in merged or gen.allows(Edit(source, result, operation=operation))
        for source, result in constraint.pairs
        if source or not operation
    )


def _warn_of_free_changes(
    file: Sections, inventory: Inventory, gen: Gen, constraints: Iterable[Constraint]
) -> None:
    counted = {pair for one in constraints if isinstance(one, Faithfulness) for pair in one.pairs}
    for old in inventory.segments:
        for new in gen.results(old):
            if new != old and (old, new) not in counted:
                place = file.where("gen", "change" if new else "delete")
                cause = f"no faithfulness constraint counts {old} → {new or NULL}, so it is free"
                warnings.warn(f"{place}: {cause}", stacklevel=2)
                return


def _data(
    file: Sections, inventory: Inventory, structure: Structure, settings: SystemSettings
) -> tuple[Datum, ...]:
    data = [
        system_tables.datum(name, [], inventory, structure, f"the input {name}")
        for name in settings.inputs
    ]
    if settings.forms:
        data += system_tables.read_forms(settings.forms, inventory, structure)
    elif data:
        # An input that the file has keeps what was heard for it.
        own = {datum.word: datum for datum in own_data(file, inventory, structure)}
        data = [own.get(datum.word, datum)._replace(name=datum.name) for datum in data]
    longest = settings.max_length
    if not data:
        longest = longest or file.get("inputs", "max_length", int)
        data += own_data(file, inventory, structure)
    if longest:
        known = {datum.word for datum in data}
        shortest = min(file.get("inputs", "min_length", int) or 1, longest)
        every = _strings(file.place, inventory, range(shortest, longest + 1))
        data += [datum for datum in every if datum.word not in known]
    if len(data) > MAX_INPUTS:
        raise InputError(f"{file.place}: a system has at most {MAX_INPUTS:,} inputs")
    return tuple(data)


def own_data(
    file: Sections, inventory: Inventory, structure: Structure = NO_STRUCTURE
) -> Iterator[Datum]:
    for name, outputs in file["data"].items():
        place = file.where("data", name)
        with at(place):
            heard = _heard(outputs)
        yield system_tables.datum(name, heard, inventory, structure, place)


def _heard(outputs: Any) -> list[tuple[str, float]]:
    if isinstance(outputs, str):
        return [] if outputs.strip() in ("", "?") else [(outputs, 1)]
    if isinstance(outputs, list) and all(isinstance(output, str) for output in outputs):
        return [(output, 1) for output in outputs]
    counts: Any = outputs.values() if isinstance(outputs, dict) else [None]
    if all(type(count) in (int, float) and 0 <= count <= MAX_COUNT for count in counts):
        return list(outputs.items())
    raise InputError(
        'should be an output in quotes, "?" for none, or counts such as { "ba.da" = 7, bat = 3 }'
    )


def _strings(place: str, inventory: Inventory, lengths: range) -> Iterator[Datum]:
    count = len(inventory.segments)
    if lengths[-1] > MAX_LENGTH or sum(count**length for length in lengths) > MAX_INPUTS:
        raise InputError(
            f"{place}: max_length is at most {MAX_LENGTH}, and may give {MAX_INPUTS:,} inputs"
        )
    between = " " * any(len(segment) > 1 for segment in inventory.segments)
    for length in lengths:
        for name in map(between.join, product(inventory.segments, repeat=length)):
            yield Datum(name, read_input(name, inventory), {}, f"{place}, {name}")
