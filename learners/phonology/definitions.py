"""A constraint from its definition, such as "*C.", "agree back on V" or "max C / _ #"."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import product

from learners.base import InputError
from learners.phonology.alignment import Alignment, Anchor, Coincidence, Contiguity, Distance
from learners.phonology.constraints import Constraint, Faithfulness, Markedness, Side
from learners.phonology.edits import (
    COPY,
    FIRST_MORPHEME,
    LAST_MORPHEME,
    MAIN,
    MORPHEME,
    ROLES,
    Edge,
    Operation,
)
from learners.phonology.inventory import normal
from learners.phonology.notation import Notation
from learners.phonology.patterns import MATCHED, Class, Pattern, Rest, Slot, with_omissions
from learners.phonology.structure import Structure

DIRECTIONS: dict[str, Side] = {"from left to right": "left", "from right to left": "right"}
OPERATIONS = {"uniformity": Operation.MERGES, "linearity": Operation.SWAPS}
KEYWORDS = "agree, disagree, align, anchor, max, dep, ident, contiguity, linearity or uniformity"


def defined(text: str, notation: Notation) -> Constraint:
    text = " ".join(normal(text).split())
    for words, side in DIRECTIONS.items():
        if text.lower().endswith(words):
            return replace(defined(text[: -len(words)].rstrip(" ,"), notation), worst_at=side)
    text, words_of = clauses(text, "for")
    if words_of:
        return replace(defined(text, notation), only_for=notation.kind(words_of))
    if text.startswith("*"):
        return _markedness(text[1:], notation)
    # As in Ident(voice), Max-V and Max-BR.
    found = re.fullmatch(r"([A-Za-z]*)[ -]?(IO|BR)?[ -]?(?:\(([^)]*)\))?(.*)", text)
    assert found
    keyword, rest = found[1].lower(), f"{found[3] or ''}{found[4]}".strip()
    if found[2] == "BR":
        rest, slash, context = rest.partition("/")
        rest = f"{rest.strip()} in {COPY} {slash}{context}".strip()
    match keyword:
        case "agree" | "disagree":
            return _agreement(rest, notation, must_agree=keyword == "agree")
        case "max" | "dep" | "ident":
            return _faithfulness(keyword, rest, notation)
        case "align" | "anchor":
            return _alignment(keyword, rest, notation)
        case "contiguity" | "linearity" | "uniformity":
            return _of_order(keyword, rest, notation)
    raise InputError(f"{text!r} should begin with * and a pattern, or with {KEYWORDS}")


def clauses(text: str, *keywords: str) -> list[str]:
    """What stands before any keyword, and then what follows each. None counts inside brackets."""
    head, *rest = re.split(rf"(?i)(?:^| )({'|'.join(keywords)})(?= )(?![^\[{{]*[\]}}])", text)
    found = dict(zip(map(str.lower, rest[::2]), rest[1::2], strict=True))
    if 2 * len(found) < len(rest):
        raise InputError(f"each of the words {', '.join(keywords)} can stand only once")
    return [head.strip(), *(found.get(keyword, "").strip() for keyword in keywords)]


def _markedness(text: str, notation: Notation) -> Markedness:
    text, position, domain, tier = clauses(text, "in", "within", "on")
    sequences = [one for part in text.split("|") for one in notation.sequences(part.lstrip(" *"))]
    if position:
        if notation.level(position):
            raise InputError(f"to hold a pattern in one {position}, write: within {position}")
        name = notation.position(position) or notation.kind(position)
        sequences = [notation.narrowed(one, name) for one in sequences]
    return _ban(sequences, domain, tier, notation)


def _ban(sequences: Iterable[Rest], domain: str, tier: str, notation: Notation) -> Markedness:
    alternatives = tuple(notation.within(one, domain) if domain else one for one in sequences)
    if MATCHED in with_omissions(alternatives):
        raise InputError("a pattern needs something in it that is not optional")
    return Markedness(Pattern(alternatives, notation.class_of(tier) if tier else None))


def _agreement(text: str, notation: Notation, must_agree: bool) -> Markedness:
    """Agree or disagree, for a pattern's first and last segments, if both have a value."""
    names, pattern, domain, tier = clauses(text, "in", "within", "on")
    features = [notation.inventory.feature(name) for name in _names(names)]
    if notation.position(pattern):
        raise InputError(f"after in, agree takes a pattern such as [+nasal]C; try within {pattern}")
    sequence = notation.sequence(pattern or "[][]")
    slots = {place: slot for place, slot in enumerate(sequence) if isinstance(slot, Slot)}
    if not features or len(slots) < 2 or any(slots[k(slots)].is_optional for k in (min, max)):
        raise InputError("agreement needs two segments, as in: agree place in [+nasal]C")
    values = {
        segment: tuple(own.get(segment, "") for own in features)
        for segment in notation.inventory.segments
        if any(segment in own for own in features)
    }

    def banned(value: tuple[str, ...]) -> Rest:
        narrowed = list(sequence)
        for place, has_it in ((min(slots), True), (max(slots), not must_agree)):
            fits = Class.of(one for one in values if (values[one] == value) == has_it)
            narrowed[place] = slots[place]._replace(fits=slots[place].fits & fits)
        return tuple(narrowed)

    return _ban(map(banned, sorted(set(values.values()))), domain, tier, notation)


def _names(text: str) -> list[str]:
    return re.findall(r"[^\s,\[\]]+", text)


def _alignment(keyword: str, text: str, notation: Notation) -> Constraint:
    """A constraint such as align main right, align root right syllable or anchor copy left."""
    text, position = clauses(" ".join(_names(text)), "in")
    found = re.fullmatch(r"(?i)(?:(.+?) )?(left|right|l|r)(?: (\S+))?(?: \2)?", text)
    if not found:
        raise InputError(
            f"write {keyword} left or {keyword} right, or as in {keyword} root right syllable"
        )
    subject, side = found[1] or position, _side(found[2])
    level = notation.level(found[3]) if found[3] else Edge.NONE
    if level is None:
        raise InputError(f"{found[3]!r} is none of syllable, foot and word")
    edge = level & (Edge.OPENS if side == "left" else Edge.CLOSES)
    if keyword == "anchor":
        if subject:
            return Anchor(notation.kind(subject), side, edge)
        if side == "left":
            return Anchor(FIRST_MORPHEME, side, edge or Edge.WORD_BEGINS)
        return Anchor(LAST_MORPHEME, side, edge or Edge.WORD_ENDS)
    is_main, structure = subject.lower().split()[:1] == [MAIN], notation.structure
    if is_main:
        notation.position(MAIN)
    if is_main or not subject:
        subject = "foot" if structure.has_feet else "syllable"
    if not (own := notation.level(subject)):
        kind = notation.kind(subject)
        return Coincidence(kind, edge) if level & ~Edge.WORD else Distance(kind, side)
    if own is Edge.WORD or level & ~Edge.WORD:
        raise InputError("a foot or a syllable aligns with the word; try a pattern: *#[unfooted]")
    return Alignment(side, own, is_main, bool(structure.syllables and structure.has_feet))


def _side(word: str) -> Side:
    return "left" if word.lower().startswith("l") else "right"


def _of_order(keyword: str, text: str, notation: Notation) -> Constraint:
    rest, *positions = clauses(text, "in", "within")
    if rest:
        raise InputError(f"{keyword} can be narrowed only to a morpheme, as in: {keyword} in root")
    kind = notation.kind("".join(positions)) if any(positions) else None
    if keyword == "contiguity":
        return Contiguity(kind or MORPHEME)
    return Faithfulness(frozenset(), morpheme=kind, operation=OPERATIONS[keyword])


def _faithfulness(keyword: str, text: str, notation: Notation) -> Faithfulness:
    text, _, context = text.partition("/")
    text, limit, *positions = clauses(text, "of", "in", "within")
    inventory = notation.inventory
    of_inputs = Notation(inventory, Structure(), is_of_input=True)
    results: Class | None = None
    pairs: list[tuple[str | None, str | None]]
    if keyword == "max":
        pairs = [(source, None) for source in of_inputs.segments_of(text or limit or "[]")]
    elif keyword == "dep":
        results = notation.class_of(text or limit or "[]")
        if kinds := results.properties - ROLES:
            raise InputError(f"name a morpheme after the class, as in: dep V in {min(kinds)}")
        pairs = [(None, result) for result in results.segments]
    else:
        features = [inventory.feature(name) for name in _names(text)]
        pairs = [
            (source, result)
            for source, result in product(of_inputs.segments_of(limit or "[]"), inventory.segments)
            if any(one.get(source) != one.get(result) for one in features)
            or (not features and source != result)
        ]

    morpheme = None
    for position in filter(None, positions):
        if (role := notation.position(position)) not in ROLES:
            morpheme = notation.kind(position)
        elif keyword == "max":
            raise InputError(
                f"{position!r} is none of the positions of max, since a deleted segment has no "
                "role; name a morpheme, or a context such as / _ #"
            )
        else:
            in_role = Class.of(inventory.segments, filter(None, [role]))
            results = results & in_role if results else in_role
    return Faithfulness(frozenset(pairs), results, morpheme, *_sides(context, of_inputs))


def _sides(context: str, notation: Notation) -> tuple[Pattern | None, Pattern | None]:
    """The two sides of a context such as V _ #. Features' names may have underscores too."""
    if not context.strip():
        return None, None
    sides = re.split(r"_+(?![^\[]*\])", context)
    if len(sides) != 2:
        raise InputError("a context has one _ for the segment itself, as in / _ V")

    def pattern(text: str, backwards: bool) -> Pattern | None:
        sequence = notation.sequence(text, backwards)
        return None if MATCHED in with_omissions([sequence]) else Pattern((sequence,))

    return pattern(sides[0], backwards=False), pattern(sides[1], backwards=True)
