"""Tiers, and the classes that can fill the slots of a pattern on one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learners import portable
from learners.base import Bools, Floats, InputError
from learners.phonology.inventory import Inventory
from learners.phonology.notation import Notation
from learners.phonology.structure import Structure
from learners.phonotactics.machines import Machine
from learners.phonotactics.words import Segments, Words

LONGEST_PATTERN = 3
# Beyond so many natural classes, those that take still more features are left out.
MOST_CLASSES = 1_000
# The first classes of every tier. A shorter pattern begins with slots that are NO_SLOT.
NO_SLOT, EDGE = range(2)
Slots = tuple[int, int, int]


class Tier(NamedTuple):
    """Segments that are adjacent once all others are passed over."""

    name: str = "default"
    members: str = ""  # a class, or nothing for all the segments
    features: tuple[str, ...] = ()  # those that its patterns may use, if not all
    longest: int = LONGEST_PATTERN  # in slots


def usual_tiers(inventory: Inventory) -> tuple[Tier, ...]:
    """The tier of the vowels, if the features say which they are."""
    with suppress(InputError):
        if 1 < len(inventory.vowels) < len(inventory.segments):
            names = (f"[+{name}]" for name in inventory.features if _is_binary(name, inventory))
            listed = f"{{{' '.join(one for one in inventory.segments if one in inventory.vowels)}}}"
            fitting = (one for one in names if set(members_of(one, inventory)) == inventory.vowels)
            return (Tier("Vowel", next(fitting, listed)),)
    return ()


def members_of(text: str, inventory: Inventory) -> Segments:
    members = Notation(inventory, Structure()).segments_of(text or "[]")
    return tuple(segment for segment in inventory.segments if segment in members)


def _is_binary(name: str, inventory: Inventory) -> bool:
    values = set(inventory.features[name].values())
    return "+" in values and not any(value.strip("+-0,") for value in values)


class NaturalClass(NamedTuple):
    text: str
    members: frozenset[str]
    size: int  # in features, with one more for a complement


@dataclass(frozen=True, eq=False)
class Classes:
    """One tier's classes, from the simplest on. Its symbols are its segments, and then the edge."""

    inventory: Inventory
    tier: Tier

    @cached_property
    def segments(self) -> Segments:
        return members_of(self.tier.members, self.inventory)

    def _terms(self) -> Iterator[tuple[str, frozenset[str]]]:
        """Each value of each feature, as a class writes it, with the segments that have it."""
        for name in self.tier.features or self.inventory.features:
            values = self.inventory.feature(name)
            for value in sorted({values[one] for one in self.segments if one in values}):
                if "," in value:  # a contour, which no class can name
                    continue
                term = value + name if value in "+-" else value
                own = frozenset(one for one in self.segments if values.get(one) == value)
                with suppress(InputError):
                    if own == set(members_of(f"[{term}]", self.inventory)) & set(self.segments):
                        yield term, own
                        continue
                raise InputError(f"a pattern cannot name the value {value} of {name}; rename one")

    @cached_property
    def _natural(self) -> list[NaturalClass]:
        """The natural classes, each in its fewest features, since wider ones are narrowed first."""
        terms = list(self._terms())
        queue: list[frozenset[str]] = [frozenset(self.segments)]
        found: dict[frozenset[str], tuple[str, ...]] = {queue[0]: ()}
        for wider in queue:
            for term, own in terms:
                members = wider & own
                is_wanted = len(found) < MOST_CLASSES or len(members) == 1
                if members and members not in found and is_wanted:
                    found[members] = (*found[wider], term)
                    queue.append(members)
        return [NaturalClass(f"[{' '.join(found[one])}]", one, len(found[one])) for one in found]

    @cached_property
    def listed(self) -> list[NaturalClass]:
        every = frozenset(self.segments)
        known = {frozenset(), *(one.members for one in self._natural)}
        complements = [
            NaturalClass(f"[^{text[1:]}", every - members, size + 1)
            for text, members, size in self._natural
            if every - members not in known
        ]
        special = [NaturalClass("", every | {"#"}, 0), NaturalClass("#", frozenset("#"), 0)]
        return special + sorted(self._natural + complements, key=lambda one: one.size)

    @cached_property
    def members(self) -> Floats:
        """A row for each class, with a 1 for each of its symbols."""
        symbols = (*self.segments, "#")
        return np.array([[one in own.members for one in symbols] for own in self.listed], float)

    @cached_property
    def are_complements(self) -> Bools:
        return np.array([one.text.startswith("[^") for one in self.listed])

    @cached_property
    def prices(self) -> Floats:
        """−log of each one's chance of being named, which is less the more are as simple as it.

        The chances sum to 1, so among all patterns few will gain more than their price by luck.
        """
        sizes = np.array([one.size for one in self.listed])
        shares = 1 / np.searchsorted(sizes, sizes, side="right")
        prices = portable.log(shares.sum() / shares)
        prices[NO_SLOT] = 0
        return prices

    def definition(self, slots: Slots) -> str:
        pattern = "".join(self.listed[slot].text for slot in slots)
        return f"*{pattern} on {self.tier.members}" if self.tier.members else f"*{pattern}"

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the counts of its trigrams."""
        return (len(self.segments) + 1,) * LONGEST_PATTERN

    @cached_property
    def trigrams(self) -> Machine:
        """A machine that puts out the number of each trigram on the tier, and 0 off it.

        Edges fill the places before a word. They count as 0 here, so that a word starts in state 0.
        """
        base = len(self.segments) + 1
        own = {segment: number for number, segment in enumerate(self.segments, 1)}
        symbols = np.array([*(own.get(one, 0) for one in self.inventory.segments), 0])
        states = np.arange(base * base)[:, None]
        is_passed = np.append(symbols[:-1] == 0, False)
        trigrams = states * base + symbols
        targets = np.where(is_passed, states, trigrams % (base * base))
        return Machine(targets[:, :-1], np.where(is_passed, 0, trigrams + 1))

    @property
    def kinds_of_output(self) -> int:
        return int(np.prod(self.shape)) + 1

    def by_trigram(self, by_output: Floats) -> Floats:
        """Counts of `trigrams`' outputs, with an axis for each slot, where the edge is last."""
        return np.roll(by_output[1:].reshape(self.shape), -1, axis=(0, 1, 2))

    def observed(self, words: Words) -> Floats:
        counts = np.zeros(self.kinds_of_output)
        for which, outputs in self.trigrams.read(words):
            counts += np.bincount(outputs, words.counts[which], len(counts))
        return self.by_trigram(counts)
