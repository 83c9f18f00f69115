"""What goes with a list of words: features, tiers, constraints, and a saved grammar.

Each may be a file of the UCLA Phonotactic Learner, or part of a system's file.
"""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from learners.base import InputError
from learners.phonology.inventory import Inventory, normal
from learners.phonology.system import at
from learners.phonology.typed import MAX_SEGMENTS
from learners.phonotactics.classes import LONGEST_PATTERN, Tier, members_of, usual_tiers
from learners.phonotactics.grammar import PhonotacticGrammar, is_ban, machine_of
from learners.phonotactics.words import Words
from pipeline.files import cells
from pipeline.files.columns import is_headed
from pipeline.files.loading import Loaded, Place, expanded, is_system, load, read_text
from pipeline.files.system_sections import FORMAT_VERSION, KEYS, Sections
from pipeline.files.system_tables import read_features
from pipeline.files.systems import inventory_of, own_data
from pipeline.files.word_lists import ListedWord, Typed, WordTable, as_words, typed_entries
from pipeline.files.writing import write_files

# A saved grammar is a system's file with two more sections.
SECTIONS = KEYS | {"weights": None, "lengths": None}
LARGEST_WEIGHT = 1e6
BOUNDARY = "word_boundary"
# A pattern, its tier and its weight; and a tier's name, class, features and longest pattern.
CONSTRAINT = re.compile(r"(.*?)(?: ?\(tier ?= ?([^)]*)\))?(?: (-?[\d.,]+(?:[eE][-+]?\d+)?))?")
TIER = re.compile(r"(?i)(\S+)\s+(.*?)(?::(.*?))??(?:\bgrams\s*:\s*(\d+))?")
Constraints = Place | Iterable[str] | Mapping[str, str]


class Given(NamedTuple):
    """A constraint as it was read."""

    name: str
    pattern: str
    weight: float | None
    place: str


def sections_of(loaded: Loaded) -> Sections | None:
    path, text = loaded
    return Sections(text, str(path), SECTIONS) if text and is_system(text) else None


def is_phonotactic_grammar(path: Place) -> bool:
    is_file = os.path.isfile(expanded(path))  # noqa: PTH113, as it may be too long for a name
    if not is_file:
        return False
    text = read_text(path, "latin-1").replace("\0", "")  # whatever its encoding is
    return is_system(text) and bool(re.search(r"(?im)^\s*\[\s*weights\s*\]", text))


def read_inventory(path: Place) -> Inventory:
    if file := sections_of(load(path)):
        return inventory_of(file)
    segments, features = read_features(path, ())
    with at(str(path)):
        return Inventory(segments, features)


class Materials(NamedTuple):
    """All that a phonotactic grammar is learned from, and tested on."""

    words: Words
    inventory: Inventory
    tiers: tuple[Tier, ...]
    given: list[Given]  # none if the constraints are to be found
    test: list[ListedWord]

    @property
    def patterns(self) -> dict[str, str]:
        return {one.name: one.pattern for one in self.given}


def read_materials(
    words: Place | Typed,
    features: Place | None,
    constraints: Constraints | None,
    tiers: Place | Iterable[Place] | None,
    test: Place | Typed | None,
) -> Materials:
    """Read all the files. A system as the words brings features and constraints of its own."""
    source = load(words) if isinstance(words, str | os.PathLike) else words
    system = sections_of(source) if isinstance(source, Loaded) else None
    if features:
        inventory = read_inventory(features)
    elif system:
        inventory = inventory_of(system)
    else:
        raise InputError("the words need a table of features; give --features")
    if system:
        entries = list(_entries_in(system, inventory))
    elif isinstance(source, Loaded):
        entries = WordTable(source, inventory).with_counts()
    else:
        entries = typed_entries(source, inventory)
    heard = as_words(entries, inventory, str(words) if isinstance(source, Loaded) else "the list")
    on_tiers = read_tiers(tiers, inventory)
    if constraints is not None:
        given = read_constraints(constraints, inventory, on_tiers)
    else:
        given = _checked(constraints_in(system), inventory) if system else []
    tested = [] if test is None else read_test(test, inventory)
    return Materials(heard, inventory, on_tiers, given, tested)


def read_test(test: Place | Typed, inventory: Inventory) -> list[ListedWord]:
    if isinstance(test, str | os.PathLike):
        return WordTable(load(test), inventory).with_ratings()
    return typed_entries(test, inventory)


def _entries_in(file: Sections, inventory: Inventory) -> Iterator[ListedWord]:
    """A system's words: each output under [data], or the input if it has none."""
    for datum in own_data(file, inventory):
        if not datum.heard and not datum.named:
            yield ListedWord(datum.name, datum.word.segments, 1)
        for output, count in datum.heard.items():
            sounds = (sign.strip("{}") for sign in output.form.signs)
            if segments := tuple(sound for sound in sounds if sound in inventory.segments):
                yield ListedWord(output.text, segments, count)


def read_tiers(given: Place | Iterable[Place] | None, inventory: Inventory) -> tuple[Tier, ...]:
    """The tiers, each given as a class, a file of them, or "none"; by default, the vowels."""
    if given is None:
        return usual_tiers(inventory)
    tiers = []
    for one in [given] if isinstance(given, str | os.PathLike) else given:
        if isinstance(one, str) and (one[:1] in "[{" or one in ("C", "V")):
            lines = [(f"the tier {one}", one)]
        elif one == "none":
            continue
        else:
            lines = [(f"{one}, line {k}", line) for k, line in _lines(read_text(one))]
        for place, line in lines:
            with at(place):
                tiers.append(_tier(line.strip(), inventory))
    return tuple(tiers)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((k, line) for k, line in enumerate(text.splitlines(), 1) if line.strip())


def _tier(line: str, inventory: Inventory) -> Tier:
    """The tier of a class, or of a line such as `Vowel +syllabic : high, low  Grams: 3`."""
    tier = Tier(line, line)
    if line[:1] not in "[{" and line not in ("C", "V"):
        found = TIER.fullmatch(line)
        if not found:
            raise InputError("write a tier as [+syllabic], or as Vowel +syllabic : high, back")
        members = " ".join(re.split(r"[\s,]+", found[2].strip("[] \t")))
        names = (found[3] or "").lower().replace(",", " ").split()
        features = tuple(name for name in names if name != BOUNDARY)
        longest = min(int(found[4] or LONGEST_PATTERN), LONGEST_PATTERN)
        tier = Tier(found[1], f"[{members}]" if members else "", features, longest)
    tier = tier._replace(members=normal(tier.members))
    members_of(tier.members, inventory)
    for name in tier.features:
        inventory.feature(name)
    return tier


def read_constraints(
    source: Constraints, inventory: Inventory, tiers: tuple[Tier, ...]
) -> list[Given]:
    if isinstance(source, Mapping):
        found = [Given(name, text, None, name) for name, text in source.items()]
    elif isinstance(source, str) and source.startswith("*"):
        found = [_given([source], tiers, source)]
    elif not isinstance(source, str | os.PathLike):
        found = [_given([text], tiers, text) for text in source]
    elif file := sections_of(loaded := load(source)):
        found = constraints_in(file)
    else:
        found = list(_listed(loaded, tiers))
    if not found:
        raise InputError(f"there are no constraints in {source}")
    return _checked(found, inventory)


def _checked(constraints: list[Given], inventory: Inventory) -> list[Given]:
    names = set()
    for name, pattern, weight, place in constraints:
        with at(place):
            machine_of(pattern, inventory)
            if name in names:
                raise InputError(f"{name} stands twice")
            if not 0 <= (weight or 0) <= LARGEST_WEIGHT:
                raise InputError(f"a weight is from 0 to {LARGEST_WEIGHT:,.0f}")
        names.add(name)
    return constraints


def _listed(loaded: Loaded, tiers: tuple[Tier, ...]) -> Iterator[Given]:
    """Each line's pattern, with any tier and weight. Commas are part of the patterns."""
    if loaded.text is None or loaded.path.suffix.lower() == ".csv":
        rows = [(line, own) for line, own in loaded.table(_is_part).rows()]
        if loaded.text and any("[" in own[0] and "]" not in own[0] for _, own in rows):
            rows = [(k, [line]) for k, line in _lines(loaded.text)]
    else:
        rows = [(k, line.replace('"', "").strip().split("\t")) for k, line in _lines(loaded.text)]
    for line, own in rows:
        if not (own[0].startswith("# ") or is_headed(own[0], "constraint")):
            yield _given(own, tiers, f"{loaded.path}, line {line}")


def _is_part(cell: str) -> bool:
    return cells.is_number(cell) or bool(re.fullmatch(r"\*.*[^,]|\(tier=.*\)", cell))


def _given(parts: list[str], tiers: tuple[Tier, ...], place: str) -> Given:
    text = " ".join(normal(" ".join(parts)).split())
    found = CONSTRAINT.fullmatch(text)
    assert found
    name, tier = found[1], found[2] or "default"
    pattern = re.sub(r"\[([^\]]*word_boundary[^\]]*)\]", _without_boundary, name)
    pattern = f"*{pattern}" if pattern.startswith(("[", "#")) else pattern
    known = {one.name.lower(): one.members for one in (Tier(), *tiers)}
    with at(place):
        if tier.lower() not in known:
            raise InputError(f"there is no tier named {tier}; give the file of --tiers")
        try:
            weight = cells.number(found[3].replace(",", ".")) if found[3] else None
        except ValueError as error:
            raise InputError(str(error)) from None
    if members := known[tier.lower()]:
        name, pattern = f"{name} on {tier}", f"{pattern} on {members}"
    return Given(name, pattern, weight, place)


def _without_boundary(found: re.Match[str]) -> str:
    """A class of the UCLA learner in our notation. To it, an edge is [+word_boundary]."""
    complement, terms = "^" * found[1].startswith("^"), re.split(r"[\s,]+", found[1].strip("^ "))
    if others := [term for term in terms if term != f"-{BOUNDARY}"]:
        if others == [f"+{BOUNDARY}"]:
            return "[]" if complement else "#"
        return f"[{complement}{' '.join(others)}]"
    return "#" if complement else "[]"


def constraints_in(file: Sections) -> list[Given]:
    """A file's constraints. A key of [weights] is a name in [constraints], or else a pattern.

    A system's faithfulness is left out, since without an input nothing could violate it.
    """
    found = []
    for name in file["weights"] | file["constraints"]:
        place = file.where("constraints" if name in file["constraints"] else "weights", name)
        weight = _number(file, "weights", name) if name in file["weights"] else None
        pattern = file.get("constraints", name, str) or name
        if is_ban(pattern) or weight is not None:
            found.append(Given(name, pattern, weight, place))
    return found


def _number(file: Sections, section: str, key: str) -> float:
    value = file[section][key]
    if type(value) not in (int, float) or not 0 <= value < 1e100:
        raise InputError(f"{file.where(section, key)}: should be a number that is not negative")
    return float(value)


def as_grammar(
    constraints: list[Given], inventory: Inventory, lengths: dict[int, float]
) -> PhonotacticGrammar:
    for one in constraints:
        if one.weight is None:
            raise InputError(f"{one.place}: it has no weight")
    patterns = {one.name: one.pattern for one in constraints}
    weights = {one.name: one.weight or 0.0 for one in constraints}
    return PhonotacticGrammar(inventory, patterns, weights, lengths)


def read_phonotactic_grammar(path: Place) -> PhonotacticGrammar:
    """Read a grammar that `erclab phonotactics --save` wrote, edited or not.

    Parameters
    ----------
    path : the file.

    Examples
    --------
    >>> folder = "examples/phonotactics"
    >>> phonotactics(["ka", "ki"], f"{folder}/features.txt", ["*#V"]).grammar.save("my.grammar")
    >>> list(read_phonotactic_grammar("my.grammar").weights)
    ['*#V']
    """
    return grammar_of_text(read_text(path), str(path))


def grammar_of_text(text: str, place: str) -> PhonotacticGrammar:
    if not is_system(text):
        raise InputError(f"{place} is no phonotactic grammar: it has no [features]")
    file = Sections(text, place, SECTIONS)
    inventory, lengths = inventory_of(file), {}
    for key in file["lengths"]:
        if key not in map(str, range(1, MAX_SEGMENTS + 1)):
            raise InputError(f"{file.where('lengths', key)}: a length is from 1 to {MAX_SEGMENTS}")
        lengths[int(key)] = _number(file, "lengths", key)
    return as_grammar(_checked(constraints_in(file), inventory), inventory, lengths)


def save_phonotactic_grammar(grammar: PhonotacticGrammar, path: Path) -> None:
    if path.suffix.lower() == ".otgrammar":
        raise InputError(f"{path}: Praat has no grammars without inputs; take another ending")
    write_files({path: as_toml(grammar).encode()})


def as_toml(grammar: PhonotacticGrammar) -> str:
    content: dict[str, Any] = {"format_version": FORMAT_VERSION, "weights": grammar.weights}
    if named := {name: text for name, text in grammar.patterns.items() if name != text}:
        content["constraints"] = named
    content["lengths"] = {
        str(length): count if math.modf(count)[0] else int(count)
        for length, count in grammar.lengths.items()
    }
    content["features"] = {"segments": " ".join(grammar.inventory.segments)}
    lines = [tomli_w.dumps(content).rstrip()]
    for name, values in grammar.inventory.features.items():
        members: dict[str, list[str]] = {}
        for segment, value in values.items():
            members.setdefault(value, []).append(segment)
        pairs = (_pair(value, " ".join(members[value])) for value in sorted(members))
        lines.append(f"{_pair(name, '').rpartition(' = ')[0]} = {{ {', '.join(pairs)} }}")
    heading = "# A phonotactic grammar for `erclab predict`. You may edit it, and add patterns."
    return "\n".join([heading, *lines, ""])


def _pair(key: str, value: str) -> str:
    return tomli_w.dumps({key: value}).strip()
