"""Classes and patterns, as phonologists write them: [+voice -sonorant]. or #C(C)V."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import product
from operator import and_

from learners.base import InputError
from learners.phonology.edits import (
    AFFIX,
    COPY,
    FIRST_MORPHEME,
    HEAD,
    HEAVY,
    IN_FOOT,
    IN_SYLLABLE,
    INFIX,
    LAST_MORPHEME,
    LIGHT,
    MORPHEME,
    OF_STRESS,
    OF_SYLLABLES,
    OF_WEIGHT,
    PREFIX,
    ROLES,
    ROOT,
    STRAY,
    SUFFIX,
    UNFOOTED,
    Edge,
)
from learners.phonology.inventory import Inventory, is_diacritic
from learners.phonology.patterns import Class, Gap, Rest, Slot, held
from learners.phonology.structure import Structure

CLOSING = {"[": "]", "{": "}", "(": ")"}
REPEATS = "*₀"
SYLLABLE, VARIABLES = "σ", "αβγ"
WEIGHTS = {"L": LIGHT, "H": HEAVY}
KINDS = ROOT, AFFIX, PREFIX, SUFFIX, INFIX, COPY, MORPHEME, FIRST_MORPHEME, LAST_MORPHEME
OTHER_NAMES = {"stress": HEAD, "stressed": HEAD, "stem": ROOT, "red": COPY, "reduplicant": COPY}
# What must stand under [gen], for some roles.
NEEDS = {
    'syllables = "(C)V(C)"': IN_SYLLABLE | {STRAY},
    'weight = "VV VC"': OF_WEIGHT,
    "feet = true": IN_FOOT | {UNFOOTED},
    "main_stress = true": OF_STRESS,
}
ADVICE = {
    "μ": "moras are named by weight: [light], [heavy] or [superheavy]",
    "$": "the edge of a syllable is a dot, and that of a word is #",
    "_": "a pattern has no _; write all of it in a row, as in *VtV",
    "/": "only faithfulness has a context; write all of a pattern in a row, as in *VtV",
    "?": "what is optional stands in parentheses, as in (C)",
    "*": "* repeats the segment or class just before it",
    "ˈ": "stress is a property of a syllable, as in [+stress] or [V +stress]",
} | dict.fromkeys(VARIABLES, "a variable stands before a feature, as in [αvoice]")
TERM = re.compile(rf"([+-]?)\s*([{VARIABLES}]?)\s*([^\s,+-]+)")


@dataclass(frozen=True)
class Notation:
    """Reads patterns, for one inventory and one kind of structure."""

    inventory: Inventory
    structure: Structure
    is_of_input: bool = False
    variables: dict[str, str] = field(default_factory=dict)  # the values of α and β

    def class_of(self, text: str) -> Class:
        slots = [part for part in self.sequence(text) if isinstance(part, Slot)]
        is_syllable = len(slots) == 2 and slots[1].barred and slots[0].fits == slots[1].fits
        if (len(slots) == 1 or is_syllable) and not slots[0].is_optional:
            return slots[0].fits
        raise InputError(f"{text!r} should be one segment or class, such as V or [+nasal]")

    def segments_of(self, text: str) -> frozenset[str]:
        return self.class_of(text).segments

    def sequences(self, text: str) -> list[Rest]:
        """A pattern's sequence, for each value that its variables can take."""
        values: dict[str, set[str]] = {}
        for inside in re.findall(r"\[([^\]]*)\]", text):
            for _, variable, name in TERM.findall(inside):
                if variable:
                    values.setdefault(variable, set()).update(self.inventory.feature(name).values())
        each = (
            dict(zip(values, one, strict=True)) for one in product(*map(sorted, values.values()))
        )
        return [replace(self, variables=own).sequence(text) for own in each]

    def sequence(self, text: str, backwards: bool = False) -> Rest:
        """A pattern's slots and gaps. Where # and . stand tells whether they begin or end."""
        pieces = list(self._pieces(text.strip()))[:: -1 if backwards else 1]
        slots = [place for place, piece in enumerate(pieces) if isinstance(piece, Slot)]
        first, last = (slots[0], slots[-1]) if slots else (1, len(pieces))
        parts: Rest = ()
        opened = None
        for place, piece in enumerate(pieces):
            if piece == ")" and opened is not None:
                parts = parts[:opened] + held(parts[opened:], Edge.FOOT)
            if isinstance(piece, str):
                opened = place if piece == "(" else None if piece == ")" else opened
                piece = Gap(self._edge(piece, place < first, place > last))
            parts += (piece,)
        return parts

    def position(self, name: str) -> str | None:
        """The role or the kind of morpheme that a word names, if it names one."""
        name = OTHER_NAMES.get(name.lower(), name.lower().removeprefix("the "))
        if name in ROLES - self.structure.roles:
            (key,) = (key for key, roles in NEEDS.items() if name in roles)
            raise self._lacking(f"[{name}] is part of a syllable or a foot", key)
        return name if name in (*ROLES, *KINDS, *self.inventory.morphemes) else None

    def kind(self, name: str) -> str:
        """The kind of morpheme that a word names. A morpheme that is listed is its own kind."""
        if (found := self.position(name)) and found not in ROLES:
            return found
        if any(name in forms for forms in self.inventory.morphemes.values()):
            return f"/{name}/"
        kinds = ", ".join(dict.fromkeys([*KINDS, *self.inventory.morphemes]))
        raise InputError(f"{name!r} is not listed under [morphemes], and is none of: {kinds}")

    def level(self, name: str) -> Edge | None:
        """The edges of a syllable, a foot or the word."""
        match name.lower().removeprefix("a ").removeprefix("the "):
            case "syllable" | "syllables" | "σ":
                if not self.structure.syllables:
                    raise self._lacking("it names syllables", 'syllables = "(C)V(C)"')
                return Edge.SYLLABLE
            case "foot" | "feet" | "ft":
                if not self.structure.has_feet:
                    raise self._lacking("it names feet", "feet = true")
                return Edge.FOOT
            case "word" | "prwd":
                return Edge.WORD
        return None

    def narrowed(self, parts: Rest, having: str = "", lacking: str = "") -> Rest:
        """The same parts, whose segments all have some property, or all lack one."""
        limit = Class.of(self.inventory.segments, filter(None, [having]), filter(None, [lacking]))
        return tuple(
            part._replace(fits=part.fits & limit) if isinstance(part, Slot) else part
            for part in parts
        )

    def within(self, parts: Rest, name: str) -> Rest:
        """The same parts, all in one syllable, foot, or morpheme of some kind."""
        if level := self.level(name):
            outside = {Edge.SYLLABLE: STRAY, Edge.FOOT: UNFOOTED}.get(level, "")
            return held(self.narrowed(parts, lacking=outside), level)
        kind = self.kind(name.removeprefix("a "))
        return held(parts if kind == MORPHEME else self.narrowed(parts, kind), Edge.MORPHEME)

    def _edge(self, sign: str, is_first: bool, is_last: bool) -> Edge:
        if sign == "#":
            return Edge.WORD_BEGINS if is_first else Edge.WORD_ENDS
        if sign in "()":
            return Edge.FOOT_OPENS if sign == "(" else Edge.FOOT_CLOSES
        if sign in "-+":
            return Edge.MORPHEME
        if not self.structure.syllables:
            raise self._lacking("a dot is the edge of a syllable", 'syllables = "(C)V(C)"')
        return Edge.SYLLABLE & (Edge.OPENS if is_first else Edge.CLOSES if is_last else ~0)

    def _lacking(self, structure: str, key: str) -> InputError:
        if self.is_of_input:
            return InputError(f"{structure}, and an input has none; try a context such as / _ #")
        return InputError(f"{structure}, which this Gen does not build; give {key}")

    def _pieces(self, text: str) -> Iterator[Slot | Gap | str]:
        edges = "#.-+()" if self.structure.has_feet else "#.-+"
        while text:
            if text[0] in edges:
                yield text[0]
                text = text[1:].lstrip()
                continue
            slot, is_syllable, text = self._first_slot(text)
            if text and text[0] in REPEATS:
                yield Slot(slot.fits, is_optional=True, repeats=True)
                text = text[1:]
            elif is_syllable:
                more = Slot(slot.fits, is_optional=True, repeats=True)
                yield Gap(Edge.SYLLABLE_OPENS)
                yield from held((slot, more), Edge.SYLLABLE)
                yield Gap(Edge.SYLLABLE_CLOSES)
            else:
                yield slot
            text = text.lstrip()

    def _first_slot(self, text: str) -> tuple[Slot, bool, str]:
        """The slot that a text begins with, whether it is a whole syllable, and the rest."""
        if text[0] not in CLOSING:
            self._check_brackets(text)
            name = self.inventory.spelling_at(text, 0) or text[0]
            rest = text[len(name) :]
            if is_diacritic(rest[:1]) and not self.inventory.spelling_at(rest, 0):
                raise self.inventory.unknown(rest[0], before=name)
            return Slot(self._named(name)), self._is_syllable(name), rest
        inside, closing, rest = text[1:].partition(CLOSING[text[0]])
        if not closing:
            raise InputError(f"{text[0]} is not closed")
        if text[0] == "(":
            if self._is_syllable(inside.strip()[:1]):
                raise self._lacking("parentheses round syllables are a foot", "feet = true")
            return Slot(self.class_of(inside), is_optional=True), False, rest
        if text[0] == "{":
            members = re.findall(r"\[[^\]]*\]|[^\s,]+", inside)
            known = self.inventory.spellings
            classes = (
                Class.of([known[one]]) if one in known else self.class_of(one) for one in members
            )
            return Slot(Class(tuple(term for one in classes for term in one.terms))), False, rest
        return *self._natural_class(inside), rest

    def _check_brackets(self, text: str) -> None:
        """Refuse a bare word such as coda, which could else be read as four segments."""
        word = re.match("[A-Za-z_]{4,}", text)
        if word and word[0].lower() in (*ROLES, *KINDS, *self.inventory.features):
            raise InputError(f"a feature or a position stands in brackets: [{word[0].lower()}]")

    def _is_syllable(self, letter: str) -> bool:
        return letter in (SYLLABLE, *WEIGHTS) and letter not in self.inventory.segments

    def _named(self, name: str) -> Class:
        """What a letter stands for."""
        inventory, segments = self.inventory, set(self.inventory.segments)
        if self._is_syllable(name):
            self.level(SYLLABLE)
            return Class.of(segments, filter(None, [self.position(WEIGHTS.get(name, ""))]))
        if name not in ("C", "V", "X"):
            if name in inventory.spellings:
                return Class.of([inventory.spellings[name]])
            if name.isupper() and name.isascii() and not any(map(str.isupper, segments)):
                raise InputError(f"{name} is no class: there are C, V, X, and features in brackets")
            raise InputError(ADVICE[name]) if name in ADVICE else inventory.unknown(name)
        if name in segments and not inventory.has_vowels:
            return Class.of([name])
        if name != "X":
            segments = inventory.vowels if name == "V" else segments - inventory.vowels
        if name in inventory.segments and segments != {name}:
            meant = {"C": "[-syllabic]", "V": "[+syllabic]", "X": "[]"}[name]
            raise InputError(f"{name} is a segment and a class; write {{{name}}} or {meant}")
        return Class.of(segments)

    def _natural_class(self, text: str) -> tuple[Slot, bool]:
        """The slot for [text]; and whether it is a whole syllable, as it names nothing smaller."""
        text, everything = text.strip(), Class.of(self.inventory.segments)
        terms = TERM.findall(text.removeprefix("^"))
        if text.startswith("^"):
            # To be outside the class is to fail any one of its terms.
            failing = (self._term(sign, variable, name, True) for sign, variable, name in terms)
            fits = Class(tuple(term for one in failing for term in one.terms))
        else:
            fits = reduce(and_, (self._term(*term) for term in terms), everything)
        if not fits.segments and not self.variables:
            raise InputError(f"[{text}] matches no segment")
        is_of_syllables = [
            self._is_syllable(name)
            or (name.lower() not in self.inventory.features and self.position(name) in OF_SYLLABLES)
            for *_, name in terms
        ]
        return Slot(fits), bool(self.structure.syllables and terms and all(is_of_syllables))

    def _term(self, sign: str, variable: str, name: str, is_negated: bool = False) -> Class:
        inventory, everything = self.inventory, set(self.inventory.segments)
        is_plus, is_feature = sign != "-", name.lower() in inventory.features
        if variable:
            if variable not in self.variables:
                raise InputError(f"{variable} can stand only in a pattern after *")
            value, values = self.variables[variable], inventory.feature(name)
            segments = {one for one in values if (values[one] == value) == is_plus}
        elif not is_feature and (position := self.position(name)):
            if self.is_of_input:
                raise InputError(f"name a morpheme after the class, as in: max V in {position}")
            if is_plus == is_negated:
                return Class.of(everything, lacking=[position])
            return Class.of(everything, having=[position])
        elif (
            not is_feature and not sign and name in ("C", "V", "X", SYLLABLE, *inventory.spellings)
        ):
            segments = set(self._named(name).segments)
        else:
            segments = inventory.having(name, sign or "+")
        return Class.of(everything - segments if is_negated else segments)
