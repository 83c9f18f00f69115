"""Inputs and outputs as people type them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from learners.base import InputError
from learners.graphs.graphs import FULL, NULL, Form, Signs
from learners.phonology.candidates import (
    BEFORE_INFIX,
    IN_FULL,
    SECONDARY_STRESS,
    STRESS,
    SYLLABIC,
    UNDERLINE,
    Candidate,
    Spelling,
)
from learners.phonology.edits import (
    AFFIX,
    COPY,
    FIRST_MORPHEME,
    INFIX,
    LAST_MORPHEME,
    MORPHEME,
    PREFIX,
    ROOT,
    SECONDARY,
    SUFFIX,
    Kinds,
    Word,
)
from learners.phonology.inventory import WITHOUT_TIE_BARS, Inventory, normal
from learners.phonology.structure import NO_STRUCTURE, Structure

MAX_SEGMENTS, MOST_READINGS = 100, 256
# In the distance between forms, a change costs less than a deletion or an insertion.
CHANGE, GAP = 2, 3
BETWEEN_MORPHEMES = "-+="
REDUPLICANT = "RED"
STRESSES = f"{STRESS}{SECONDARY_STRESS}'"
CLOSING = {"<": ">", "{": "}"}
OF_CORRESPONDENCE = f"<{{{BEFORE_INFIX}₁₂"
IN_OUTPUTS = f".()>}}{OF_CORRESPONDENCE}{STRESSES}{SYLLABIC}{UNDERLINE}{NULL}{BETWEEN_MORPHEMES}"
GLOSS = re.compile(r"\s+['‘](.+)['’]\s*$")


class Output(NamedTuple):
    """A typed output. It stands for any candidate that is written so, in its own spelling."""

    text: str
    form: Form
    spelling: Spelling
    # Where ts can be one segment or two, the form is the reading that is nearest to the input.
    other_readings: tuple[Form, ...] = ()

    @classmethod
    def of(cls, candidate: Candidate) -> "Output":
        """The output that only this candidate fits."""
        return cls(candidate.spelled(IN_FULL), Form(candidate.signs(IN_FULL), FULL), IN_FULL)

    @property
    def readings(self) -> tuple[Form, ...]:
        return self.form, *self.other_readings

    def fits(self, candidate: Candidate) -> bool:
        return candidate.signs(self.spelling) in (form.signs for form in self.readings)


def without_gloss(text: str) -> tuple[str, str]:
    """A form, and the gloss in quotes after it."""
    found = GLOSS.search(text)
    return (text[: found.start()], found[1]) if found else (text, "")


def read_input(text: str, inventory: Inventory) -> Word:
    """Read an input such as /bad-a/, where the hyphen parts two morphemes."""
    parts = re.split(f"[{BETWEEN_MORPHEMES}]", _bare(text))
    if set("".join(parts)) & set(f".(){STRESSES}") - set("".join(inventory.segments)):
        raise InputError("an input has only segments and hyphens; Gen builds syllables and stress")
    is_spelled = set(REDUPLICANT) <= set(inventory.segments)
    forms = [
        () if part.strip() == REDUPLICANT and not is_spelled else tuple(inventory.split(part))
        for part in parts
        if part.strip()
    ]
    segments = tuple(segment for form in forms for segment in form)
    if not 0 < len(segments) <= MAX_SEGMENTS:
        raise InputError(f"an input has from 1 to {MAX_SEGMENTS} segments")
    kinds = tuple(_kinds(["".join(form) for form in forms], inventory.morphemes))
    if any(sum(kind in own for own in kinds) > 1 for kind in (INFIX, COPY)):
        raise InputError(f"an input has at most one infix, and one {REDUPLICANT}")
    return Word(segments, tuple(k for k, form in enumerate(forms) for _ in form), kinds)


def _kinds(forms: Sequence[str], lists: dict[str, frozenset[str]]) -> Iterator[Kinds]:
    """Affixes stand round the roots. The form of RED is empty."""

    def is_listed(number: int, *names: str) -> bool:
        return not forms[number] or any(forms[number] in lists.get(name, ()) for name in names)

    roots = [k for k, form in enumerate(forms) if form in lists.get(ROOT, ())]
    first, last = (roots[0], roots[-1]) if roots else (0, len(forms) - 1)
    while not roots and first < last:
        if is_listed(first, PREFIX, INFIX, AFFIX) and any(forms[first + 1 : last + 1]):
            first += 1
        elif is_listed(last, SUFFIX, INFIX, AFFIX):
            last -= 1
        else:
            break
    for k, form in enumerate(forms):
        is_root = first <= k <= last and bool(form)
        kinds = [ROOT] if is_root else [AFFIX, SUFFIX if k > last else PREFIX]
        kinds += [INFIX] * (not is_root and form in lists.get(INFIX, ()))
        kinds += [FIRST_MORPHEME] * (k == 0) + [LAST_MORPHEME] * (k == len(forms) - 1)
        classes = sorted(lists.keys() - {ROOT, AFFIX, PREFIX, SUFFIX, INFIX})
        kinds += [name for name in classes if form in lists[name]]
        yield MORPHEME, *kinds, f"/{form}/" if form else COPY


def read_output(
    text: str, inventory: Inventory, structure: Structure = NO_STRUCTURE, word: Word | None = None
) -> Output:
    """Read an output such as bada, ba.da or ba<d>{t}. The dots of .bad. make it one syllable."""
    bare = _bare(text)
    has_dots, has_brackets = "." in bare, "(" in bare or ")" in bare
    has_copy = word is not None and word.first(COPY) is not None
    if has_dots and has_copy:
        bare = re.sub(r"\.?-\.?", ".", bare)  # as in tag.ta-tag.tag
    if structure.has_feet:
        bare = re.sub(r"\.?\s*([()])\s*\.?", r"\1", bare)
    # What is deleted is written before any edge or insertion beside it. A copy may follow one.
    passed = rf"[.(){STRESSES}]" + r"|\{[^}]*\}" * (not has_copy)
    count = 1
    while count:
        bare, count = re.subn(f"({passed})(<[^>]*>)", r"\2\1", bare)
    pieces = list(inventory.split(bare.strip("."), IN_OUTPUTS))
    if len(pieces) > 4 * MAX_SEGMENTS:
        raise InputError(f"an output has at most {4 * MAX_SEGMENTS} signs")
    is_plain = bare == bare.translate(WITHOUT_TIE_BARS) and " " not in bare
    readings = _readings(pieces, word, inventory) if word and is_plain else [pieces]
    signs, *others = (_signs(one, inventory, structure) for one in readings)
    typed = Spelling(
        dots=has_dots,
        feet=has_brackets,
        nuclei=SYLLABIC in signs,
        stress=STRESS in signs or SECONDARY_STRESS in signs,
        correspondence=any(sign[0] in OF_CORRESPONDENCE for sign in signs),
        copy=UNDERLINE in signs if has_copy else has_dots or has_brackets,
    )
    spelling = structure.as_meant(typed)
    detail = structure.spellings.index(spelling)
    form = Form(signs, detail)
    return Output(form.text, form, spelling, tuple(Form(one, detail) for one in others))


def _signs(pieces: list[str], inventory: Inventory, structure: Structure) -> Signs:
    signs, opened = [], ""
    for piece in pieces:
        if piece in inventory.segments:
            signs.append(f"{opened}{piece}{CLOSING.get(opened, '')}")
        elif piece in "<>{}":
            opened = piece if piece in CLOSING else ""
        elif piece not in NULL + BETWEEN_MORPHEMES:
            is_secondary = piece == SECONDARY_STRESS and SECONDARY in structure.roles
            signs.append(STRESS if piece in STRESSES and not is_secondary else piece)
    return tuple(signs)


def _readings(pieces: list[str], word: Word, inventory: Inventory) -> list[list[str]]:
    """Each way to read ts and the like as one segment or two, the nearest to the input first."""
    known = inventory.spellings

    def readings(piece: str) -> list[tuple[str, ...]]:
        bare = piece.translate(WITHOUT_TIE_BARS)
        halves = ((bare[:k], bare[k:]) for k in range(1, len(bare)))
        return [(piece,), *((known[a], known[b]) for a, b in halves if a in known and b in known)]

    options = list(map(readings, pieces))
    if all(len(own) == 1 for own in options):
        return [pieces]
    every = ([one for part in way for one in part] for way in product(*options))
    return sorted(
        islice(every, MOST_READINGS),
        key=lambda way: distance(word.segments, [one for one in way if one in known]),
    )


def distance(first: Sequence[str], second: Sequence[str]) -> int:
    """Levenshtein's distance."""
    row = [GAP * k for k in range(len(second) + 1)]
    for one in first:
        above, row = row, [row[0] + GAP]
        for k, other in enumerate(second):
            row.append(min(above[k] + CHANGE * (one != other), above[k + 1] + GAP, row[k] + GAP))
    return row[-1]


def _bare(text: str) -> str:
    return normal(without_gloss(text)[0]).strip("/[]")
