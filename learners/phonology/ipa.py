"""The features of IPA symbols, as a first course has them.

The library linse gives each symbol's name, such as "voiceless velar stop". The features follow
from its words. A consonant has one `place`, so that a change of place is a change of one feature.
"""

import warnings
from collections.abc import Sequence
from functools import cache
from itertools import combinations

from learners.base import InputError
from learners.phonology.inventory import Inventory, Values

# Spellings that the library would read otherwise.
READ_AS = {"ü": "y", "ö": "ø", "ä": "æ", "ñ": "ɲ"}
# A glide is its vowel in all but syllabic and place, so that gliding is a change of one feature.
GLIDES = {"j": "i", "w": "u", "ʍ": "u", "ɥ": "y", "ɰ": "ɯ"}
# The first that fits is a consonant's place.
PLACES = {
    "labial": "bilabial labio-dental labio-velar labio-palatal velar-and-bilabial",
    "coronal": "linguolabial dental alveolar post-alveolar retroflex alveolo-palatal palatal",
    "dorsal": "velar uvular palatal-velar",
    "glottal": "glottal",
}
# Each feature is + for a segment whose name has any of these words.
OF_ALL = {
    "syllabic": "vowel diphthong syllabic",
    "consonantal": "consonant",
    "sonorant": "vowel diphthong nasal approximant tap trill",
    "continuant": "vowel diphthong fricative approximant tap trill",
    "delayed_release": "affricate",
    "approximant": "vowel diphthong approximant tap trill",
    "strident": "sibilant",
    "lateral": "lateral",
    "nasal": "nasal nasalized",
    "voice": "vowel diphthong voiced revoiced",
    "spread_glottis": "aspirated pre-aspirated breathy",
    "constricted_glottis": "ejective implosive creaky glottalized pre-glottalized",
    "long": "long ultra-long",
    "round": "rounded labialized",
}
OF_VOWELS = {
    "high": "close near-close",
    "low": "open near-open",
    "back": "back near-back central",
    "tense": "close close-mid",
    "central": "central centralized",
}
OF_CORONALS = {
    "anterior": "linguolabial dental alveolar",
    "distributed": "dental post-alveolar alveolo-palatal palatal",
}
# Each of these is a feature only where some of the segments have it.
OF_FEW = {
    "labiodental": "labio-dental",
    "palatal": "alveolo-palatal palatal",
    "uvular": "uvular",
    "tap": "tap",
    "trill": "trill",
}
_FINE_PLACE = ("strident", "anterior", "distributed", "labiodental", "palatal", "uvular")
_LIQUID = ("approximant", "tap", "trill")
# What may change along with a feature, if it must: p has no continuant partner but f.
FOLLOWERS = {
    "place": _FINE_PLACE,
    "anterior": ("distributed", "palatal"),
    "continuant": ("strident", "distributed", "labiodental", "delayed_release", *_LIQUID),
    "delayed_release": _FINE_PLACE,
    "strident": _FINE_PLACE,
    "sonorant": _LIQUID,
    "lateral": _LIQUID,
    "syllabic": ("place", "anterior", "distributed", "palatal"),
    "high": ("central",),
    "low": ("central", "tense"),
    "back": ("central",),
    "round": ("central",),
    "tense": ("central",),
}


def ipa_inventory(segments: Sequence[str]) -> Inventory:
    if strangers := [one for one in segments if not _words(one)]:
        raise InputError(f"{strangers[0]!r} is no IPA symbol that erclab knows; give the features")
    features: dict[str, Values] = {name: {} for name in (*OF_ALL, *OF_VOWELS, "place")}
    for segment in segments:
        for name, value in _values(segment).items():
            features.setdefault(name, {})[segment] = value
    for name in OF_FEW:
        if "+" not in features[name].values():
            del features[name]
    # Any word that is still needed to tell two segments apart is a feature too.
    for one, other in combinations(segments, 2):
        if _values(one) == _values(other):
            for word in sorted(_words(one) ^ _words(other)):
                values = {each: "+" if word in _words(each) else "-" for each in segments}
                if all(own.get(one) == own.get(other) for own in features.values()):
                    features.setdefault(word.replace("-", "_"), values)
    return Inventory(tuple(segments), features, FOLLOWERS)


def nearest(segment: str, others: Sequence[str]) -> Sequence[str]:
    """The others that sound most like a segment; or all of them, if some are not IPA."""
    if len(others) < 2 or not all(map(_words, (segment, *others))):
        return others
    own = _values(segment).items()
    distances = {other: len(own - _values(other).items()) for other in others}
    return [other for other in others if distances[other] == min(distances.values())]


@cache
def _values(segment: str) -> Values:
    words = _words(segment)

    def signs(table: dict[str, str], own: frozenset[str]) -> Values:
        return {name: "+" if own & set(any_of.split()) else "-" for name, any_of in table.items()}

    values = signs(OF_ALL | OF_FEW, words)
    if "consonant" not in words:
        # A diphthong is classed by its first part.
        values |= signs(OF_VOWELS, _words(segment[0]) if "diphthong" in words else words)
    else:
        places = (name for name, sign in signs(PLACES, words).items() if sign == "+")
        values["place"] = next(places, "pharyngeal")
    if values.get("place") == "coronal":
        values |= signs(OF_CORONALS, words)
    if vowel := GLIDES.get(segment[0]):
        values |= signs(OF_VOWELS, _words(vowel))
        values["round"] = _values(vowel)["round"]
    if "glottal" in words:
        opening = "spread_glottis" if "fricative" in words else "constricted_glottis"
        values |= {"consonantal": "-", opening: "+"}
    if "approximant" in words and "lateral" not in words:
        values["consonantal"] = "-"
    if "non-syllabic" in words:
        values["syllabic"] = "-"
    if "devoiced" in words:
        values["voice"] = "-"
    if "palatal" in words:
        values["strident"] = "-"
    return values


@cache
def _words(segment: str) -> frozenset[str]:
    """The words of its name, or none if it is not IPA. linse reads a capital as another script."""
    from linse.annotate import clts

    with warnings.catch_warnings(action="ignore"):
        (name,) = clts(["".join(READ_AS.get(letter, letter) for letter in segment)])
    is_a_sound = name.endswith(("consonant", "vowel", "diphthong"))
    if any(map(str.isupper, segment)) or not is_a_sound:
        return frozenset()
    # In phonology a is the low vowel that goes with the back ones, and æ is the front one.
    name = name.replace("unrounded open front", "unrounded open central")
    # Textbooks take ɹ as the r of English.
    name = name.replace(" alveolar approximant", " post-alveolar approximant")
    first, _, second = name.removeprefix("from ").removesuffix(" diphthong").partition(" to ")
    ending = ["diphthong", *(f"to-{word}" for word in second.split())] if second else []
    return frozenset([*first.split(), *ending])
