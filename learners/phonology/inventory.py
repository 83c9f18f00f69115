"""A language's segments, their features, and its classes of morphemes."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

from learners.base import InputError

# A feature's value for each segment that has one: "+", "-", or a name such as "labial".
# A contour such as "+,-" is a value of its own, so neither [+nasal] nor [-nasal] has it.
Values = dict[str, str]
NAMES_OF_SYLLABIC = ("syllabic", "syl", "syll", "vowel", "vocalic")
# These mean something in forms and patterns, so no segment has them.
MARKS = "#.()[]{}<>|*/_+-=∅"
# Any other beginning of a name will do too, if only one has it.
SHORT_NAMES = {
    "cons": "consonantal",
    "delrel": "delayed_release",
    "sg": "spread_glottis",
    "cg": "constricted_glottis",
    "hi": "high",
    "lo": "low",
    "bk": "back",
    "rd": "round",
    "atr": "tense",
    "vce": "voice",
    "voiced": "voice",
    "lab": "labial",
}
SHORTEST_BEGINNING = 3
MOST_LISTED = 30
WITHOUT_TIE_BARS = str.maketrans("", "", "\u0361\u035c")
_TYPED_FOR = str.maketrans({"ɡ": "g", ":": "ː", "−": "-", "–": "-", "⟨": "<", "⟩": ">"})


def normal(text: str) -> str:
    """One spelling for what looks the same, or is often typed in its place."""
    return unicodedata.normalize("NFC", text).translate(_TYPED_FOR).strip()


def is_diacritic(text: str) -> bool:
    return text not in "ˈˌ" and unicodedata.category(text[0]) in ("Mn", "Lm")


def listed(names: Collection[str]) -> str:
    return " ".join([*names][:MOST_LISTED]) + " …" * (len(names) > MOST_LISTED)


@dataclass(frozen=True)
class Inventory:
    segments: tuple[str, ...]
    features: dict[str, Values]  # by their names in lower case
    # For a feature, those that may change along with it where they must.
    followers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The forms of the prefixes, of the suffixes, and of any other class of morphemes.
    morphemes: dict[str, frozenset[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for segment in self.segments:
            if marks := set(segment) & set(MARKS):
                raise InputError(
                    f"{segment!r} cannot be a segment, since {marks.pop()} is part of the notation"
                )

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The segment that each spelling stands for. A tie bar may be left out, or added."""
        untied = {one.translate(WITHOUT_TIE_BARS): one for one in self.segments}
        tied = {f"{bare[0]}\u0361{bare[1:]}": one for bare, one in untied.items() if bare[1:]}
        return tied | untied | {one: one for one in self.segments}

    @cached_property
    def _longest_first(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self.spellings, key=len, reverse=True))))

    def spelling_at(self, text: str, place: int) -> str | None:
        found = self._longest_first.match(text, place)
        return found[0] if found else None

    def split(self, text: str, marks: str = "") -> Iterator[str]:
        """Into segments, each as long as it can be, and any of the marks. Spaces part segments."""
        place = 0
        while place < len(text):
            piece = self.spelling_at(text, place) or text[place]
            if piece in self.spellings or piece in marks:
                yield self.spellings.get(piece, piece)
            elif not piece.isspace():
                raise self.unknown(piece, text[:place][-1:])
            place += len(piece)

    def unknown(self, segment: str, before: str = "") -> InputError:
        """The error for something that is no segment, after the letter before it."""
        if is_diacritic(segment) and before.strip():
            segment = before + segment
        elif segment in MARKS or segment in "ˈˌ'":
            return InputError(f"{segment} is a sign of the notation that has no meaning here")
        if segment.swapcase() in self.segments:
            return InputError(f"{segment!r} is no segment; did you mean {segment.swapcase()}?")
        return InputError(f"{segment!r} is none of the segments: {listed(self.segments)}")

    def known(self, segments: Collection[str]) -> tuple[str, ...]:
        if strangers := [one for one in segments if one not in self.spellings]:
            raise self.unknown(strangers[0])
        return tuple(dict.fromkeys(self.spellings[one] for one in segments))

    @cached_property
    def _features_of_values(self) -> dict[str, str]:
        """For each value that has a name, such as labial, its feature."""
        every = ((value, name) for name, own in self.features.items() for value in own.values())
        return {value: name for value, name in every if value.strip("+-0,")}

    def in_full(self, name: str) -> str:
        """The name of a feature or a value, from a short one such as voi."""
        name, names = name.lower(), [*self.features, *self._features_of_values]
        if name in names:
            return name
        if SHORT_NAMES.get(name) in names:
            return SHORT_NAMES[name]
        longer = [one for one in dict.fromkeys(names) if one.startswith(name)]
        if len(longer) > 1:
            raise InputError(f"{name!r} could be {' or '.join(longer)}")
        if longer and len(name) >= SHORTEST_BEGINNING:
            return longer[0]
        close = get_close_matches(name, names, 1, cutoff=0.75)
        advice = f"; did you mean {close[0]}?" if close else f": {listed(self.features)}"
        raise InputError(f"{name!r} is none of the features{advice}")

    def feature(self, name: str) -> Values:
        if (name := self.in_full(name)) not in self.features:
            raise InputError(
                f"{name} is no feature, but a value of {self._features_of_values[name]}"
            )
        return self.features[name]

    def having(self, name: str, sign: str) -> set[str]:
        """The segments that are [+voice]; or [labial], where that is the value of some feature."""
        if (name := self.in_full(name)) not in self.features:
            values = self.features[self._features_of_values[name]]
            return {one for one in self.segments if (values.get(one) == name) == (sign == "+")}
        values = self.features[name]
        if others := dict.fromkeys(value for value in values.values() if value.strip("+-0,")):
            raise InputError(f"{name} is not + or -; name one of its values: {listed(others)}")
        return {one for one, value in values.items() if value == sign}

    def with_values(self, segment: str, bundle: str) -> "Inventory":
        """This inventory, with other values for one segment, such as "-back labial 0tense"."""
        features = {name: dict(values) for name, values in self.features.items()}
        for sign, short in re.findall(r"([-+0]?)\s*([^\s,+-]+)", bundle):
            if (name := self.in_full(short)) not in features:
                name, sign = self._features_of_values[name], name if sign in "+" else "0"
            features[name][segment] = sign or "+"
            if sign == "0":
                del features[name][segment]
        return replace(self, features=features)

    @property
    def has_vowels(self) -> bool:
        return not self.features.keys().isdisjoint(NAMES_OF_SYLLABIC)

    @cached_property
    def vowels(self) -> set[str]:
        for name in NAMES_OF_SYLLABIC:
            if name in self.features:
                # A diphthong has a contour.
                contours = {one for one, value in self.features[name].items() if "+" in value}
                return self.having(name, "+") | contours
        raise InputError("C, V and syllables need a feature named syllabic, which vowels have")

    def differences(self, one: str, other: str) -> set[str]:
        return {
            name for name, values in self.features.items() if values.get(one) != values.get(other)
        }
