"""The sections [gen] and [serial] of a system's file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from learners.base import InputError
from learners.phonology.constraints import Constraint, Faithfulness
from learners.phonology.definitions import clauses, defined
from learners.phonology.gen import Changeable, Gen, changes_of, check_changes, mergers_of
from learners.phonology.inventory import Inventory, normal
from learners.phonology.notation import Notation
from learners.phonology.patterns import Slot
from learners.phonology.structure import Feet, Structure, Syllables, Weight
from learners.phonology.system import OneStep
from pipeline.files.system_sections import Sections, words

# Each of these keys means something only beside another.
NEEDS = {"nuclei": "syllables", "weight": "syllables", "main_stress": "feet"}


def read_gen(file: Sections, inventory: Inventory) -> tuple[Gen, OneStep]:
    with file.at("gen", "change"):
        groups = list(_changeables(file["gen"].get("change", ""), inventory))
        changes = changes_of(inventory, groups, at_once=True)
        check_changes(inventory, sorted(name for one in groups for name in one.features), changes)
    with file.at("gen", "insert"):
        insert = inventory.known(words(file["gen"].get("insert", "")))
    structure = _structure(file, inventory)
    with file.at("gen", "never"):
        never = tuple(_limits(file["gen"].get("never", []), Notation(inventory, structure)))
    gen = Gen(
        structure=structure,
        stray=file.get("gen", "stray", bool) or False,
        delete=_segments(file, "delete", inventory),
        insert=insert,
        change=changes,
        merge=mergers_of(inventory, _segments(file, "merge", inventory)),
        swap=_segments(file, "swap", inventory),
        never=never,
        max_changes=file.get("gen", "max_changes", int),
    )
    return gen, OneStep(changes_of(inventory, groups, at_once=False), _rebuilds_freely(file, gen))


def _texts(value: Any) -> list[str]:
    words(value)
    return list(map(normal, value if isinstance(value, list) else [value]))


def _class(text: str, inventory: Inventory) -> tuple[str, ...]:
    """The segments that a text such as "t d" or "V [+nasal]" names."""
    members = Notation(inventory, Structure(), is_of_input=True).segments_of(
        f"{{{text.replace('{', ' ').replace('}', ' ')}}}"
    )
    return tuple(segment for segment in inventory.segments if segment in members)


def _segments(file: Sections, key: str, inventory: Inventory) -> tuple[str, ...]:
    """The segments that an operation applies to."""
    value = file["gen"].get(key, False)
    if isinstance(value, bool):
        return inventory.segments * value
    with file.at("gen", key):
        if isinstance(value, int | float) or str(value).lower() in ("yes", "no", "true", "false"):
            raise InputError('should be true or false, or some segments such as "t d"')
        return _class(" ".join(_texts(value)), inventory)


def _changeables(value: Any, inventory: Inventory) -> Iterator[Changeable]:
    """What may change: the features of a list's item together, and of a plain text one by one."""
    for text in _texts(value):
        names, limit = clauses(text, "of")
        segments = frozenset(_class(limit, inventory) if limit else inventory.segments)
        features = list(map(inventory.in_full, words(names)))
        for group in [features] if isinstance(value, list) else [[one] for one in features]:
            for name in group:
                inventory.feature(name)
            yield Changeable(frozenset(group), segments)


def _limits(value: Any, notation: Notation) -> Iterator[Constraint]:
    for text in _texts(value):
        limit = defined(text, notation)
        if isinstance(limit, Faithfulness):
            raise InputError('to forbid a change, name what Gen may change, as in delete = "t d"')
        if limit.counts_without_end or limit.worst_at:
            raise InputError(f"{text} measures a distance; write a pattern, such as *#[unfooted]")
        yield replace(limit, definition=text)


def _structure(file: Sections, inventory: Inventory) -> Structure:
    given = file["gen"]
    for key, other in NEEDS.items():
        if given.get(key) and not given.get(other):
            raise InputError(f"{file.where('gen', key)}: this needs {other} under [gen] too")
    below = Structure() if "syllables" not in given else _syllables(file, inventory)
    if not file.get("gen", "feet", bool):
        return below
    if below.syllables and given.get("stray"):
        raise InputError(f"{file.where('gen', 'stray')}: with feet, no segment can be stray")
    return Feet(below, has_main=file.get("gen", "main_stress", bool) or False)


def _syllables(file: Sections, inventory: Inventory) -> Syllables:
    text, weight = file.get("gen", "syllables", str) or "", file.get("gen", "weight", str)
    nuclei = frozenset(_segments(file, "nuclei", inventory))
    with file.at("gen", "syllables"):
        vowels = frozenset(inventory.vowels)
        shapeless = Syllables(text, (), vowels, nuclei or vowels)
        shape = normal(text)
        if nuclei:
            shape = shape.replace("C", "[C -nucleus]").replace("V", "[nucleus]")
        template = Notation(inventory, shapeless).sequence(shape)
        slots = [slot for slot in template if isinstance(slot, Slot)]
        has_nucleus = any(slot.fits.segments & shapeless.nuclei for slot in slots)
        if len(slots) < len(template) or not has_nucleus:
            raise InputError("should be the shape of one syllable with a vowel, such as (C)V(C)")
    with file.at("gen", "weight"):
        return replace(
            shapeless, template=template, weight=_weight(weight, inventory) if weight else None
        )


def _weight(text: str, inventory: Inventory) -> Weight:
    """The moras, from the heavy rimes: VV for long vowels and diphthongs, and V with some codas."""
    before, *rimes = normal(text).replace("VV", "Vː").split("V")
    rimes = [rime.strip(" ,") for rime in rimes]
    if before.strip() or not all(rimes):
        raise InputError('should be the rimes that are heavy, as in "VV", "VV VC" or "V[+son]"')
    marked = {one for one, value in inventory.features.get("long", {}).items() if value == "+"}
    long = {one for one in inventory.segments if one in marked or one.endswith("ː")}
    codas = [one for rime in rimes if rime != "ː" for one in _class(rime, inventory)]
    return Weight(frozenset(long if "ː" in rimes else ()), "ː" in rimes, frozenset(codas))


def _rebuilds_freely(file: Sections, gen: Gen) -> bool:
    has_feet = gen.structure.has_feet
    building = (file.get("serial", "structure", str) or ("step" if has_feet else "free")).lower()
    with file.at("serial", "structure"):
        if building not in ("free", "step"):
            raise InputError('should be "free" or "step"')
        if building == "step" and gen.structure.syllables and not (gen.stray or has_feet):
            raise InputError(
                "if building a syllable is a step, segments begin stray; give stray = true under "
                '[gen], and a constraint such as Parse = "*[stray]"'
            )
    return building == "free"
