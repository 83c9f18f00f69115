"""Small random systems, and their candidates by brute force and regular expressions."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from learners.phonology.settings import SystemSettings
from pipeline.files.systems import system_of

FEATURES = """
[features]
segments = "p b t d a i"
syllabic = "a i"
voice = "b d a i"
labial = "p b"
high = "i"
"""
PARTNERS = {"voice": dict(zip("pbtd", "bpdt", strict=True)), "high": {"a": "i", "i": "a"}}
SHAPES = {
    "(C)V(C)": "[pbtd]?[ai][pbtd]?",
    "CV(C)": "[pbtd][ai][pbtd]?",
    "(C)(C)V": "[pbtd]{0,2}[ai]",
}


class Twin(NamedTuple):
    input: str
    pairs: tuple  # of the input's segment and the output's; "" for none
    surface: str  # with dots

    @property
    def output(self):
        return self.surface.replace(".", "")

    @property
    def changes(self):
        return sum(old != new for old, new in self.pairs)

    def changed(self, counts):
        """How many pairs count, given what stands before and after each in the input."""
        total, place = 0, 0
        for old, new in self.pairs:
            total += bool(counts(old, new, self.input[:place], self.input[place + len(old) :]))
            place += len(old)
        return total


def matches(pattern, text):
    return len(re.findall(f"(?={pattern})", text))


def in_output(pattern):
    return lambda one: matches(pattern, one.output)


def in_syllables(pattern):
    return lambda one: sum(bool(re.search(pattern, own)) for own in one.surface.split(".") if own)


def pairs(counts):
    return lambda one: one.changed(counts)


def devoiced_onsets(one):
    is_onset = [
        bool(re.search("[ai]", syllable[k + 1 :]))
        for syllable in one.surface.split(".")
        for k in range(len(syllable))
    ]
    kept = [(old, new) for old, new in one.pairs if new]
    return sum(
        onset and PARTNERS["voice"].get(old) == new
        for onset, (old, new) in zip(is_onset, kept, strict=True)
    )


FLAT = {
    "*[+voice -syllabic]#": in_output("[bd]$"),
    "*#V": in_output("^[ai]"),
    "*VV": in_output("[ai][ai]"),
    "*CC": in_output("[pbtd][pbtd]"),
    "*V{p t}V": in_output("[ai][pt][ai]"),
    "*a(C)i": in_output("a[pbtd]?i"),
    "*[+labial] | i": in_output("[pbi]"),
    "agree voice in CC": in_output("[pt][bd]|[bd][pt]"),
    "agree high on V": lambda one: matches("ai|ia", re.sub("[pbtd]", "", one.output)),
    "disagree labial on C": lambda one: matches("[pb]{2}|[td]{2}", re.sub("[ai]", "", one.output)),
    "*#i on V": in_output("^[pbtd]*i"),
    "max": pairs(lambda old, new, *_: not new),
    "max V": pairs(lambda old, new, *_: not new and old in "ai"),
    "max C / _ V": pairs(
        lambda old, new, _, after: not new and old in "pbtd" and re.match("[ai]", after)
    ),
    "dep C": pairs(lambda old, new, *_: not old and new in "pbtd"),
    "dep / _ #": pairs(lambda old, new, _, after: not old and not after),
    "ident voice": pairs(lambda old, new, *_: PARTNERS["voice"].get(old) == new),
    "ident high / # C* _": pairs(
        lambda old, new, before, _: (
            PARTNERS["high"].get(old) == new and not re.search("[ai]", before)
        )
    ),
}
SYLLABIC = {
    "*.V": in_syllables("^[ai]"),
    "*C.": in_syllables("[pbtd]$"),
    "*[coda +voice]": in_syllables("[ai][bd]"),
    "*.CC": in_syllables("^[pbtd]{2}"),
    "ident voice in onset": devoiced_onsets,
}
DEP = {"dep": pairs(lambda old, *_: not old)}


@cache
def surfaces(output, shape):
    """Every way to part it into syllables of some shape."""
    if not (shape and output):
        return [output]
    return [
        f"{output[:k]}.{rest}".rstrip(".")
        for k in range(1, len(output) + 1)
        if re.fullmatch(SHAPES[shape], output[:k])
        for rest in surfaces(output[k:], shape)
    ]


class RandomSystem:
    def __init__(self, seed, size=6, longest=3, inputs=2, shapes=(None, *SHAPES)):
        rng = np.random.default_rng(seed)
        self.shape = shapes[rng.integers(len(shapes))]
        self.deletes = bool(self.shape) or rng.random() < 0.7
        self.inserts = ["", "i", "ti"][rng.integers(3)]
        self.changes = [["voice"], ["high"], ["voice", "high"]][rng.integers(3)]
        pool = FLAT | (SYLLABIC if self.shape else {})
        impossible = {"(C)V(C)": {"*.CC"}, "CV(C)": {"*.CC", "*.V", "*#V", "*VV"}}
        impossible["(C)(C)V"] = {"*C.", "*[coda +voice]", "*[+voice -syllabic]#"}
        names = [name for name in pool if name not in impossible.get(self.shape, ())]
        self.constraints = DEP | {
            str(name): pool[name] for name in rng.permutation(names)[: size - 1]
        }
        words = (rng.choice(list("pbtdaiai"), rng.integers(2, longest + 1)) for _ in range(inputs))
        self.inputs = list(dict.fromkeys(map("".join, words)))

    def system(self, data="", **settings):
        lines = [FEATURES, "[gen]", f'insert = "{" ".join(self.inserts)}"']
        lines += [f'change = "{" ".join(self.changes)}"', f"delete = {str(self.deletes).lower()}"]
        lines += [f'syllables = "{self.shape}"'] * bool(self.shape)
        lines += ["[constraints]", *(f'"{name}" = "{name}"' for name in self.constraints)]
        lines += ["[data]", data or "\n".join(f'{word} = "?"' for word in self.inputs)]
        return system_of("\n".join(lines), "random.toml", SystemSettings(**settings))

    def alignments(self, rest, insertions):
        """Of a deletion and an insertion that stand side by side, the deletion is first."""
        if insertions:
            for new in self.inserts:
                for more in self.alignments(rest, insertions - 1):
                    if not more or more[0][1]:
                        yield ("", new), *more
        if not rest:
            yield ()
            return
        others = [PARTNERS[feature].get(rest[0]) for feature in self.changes]
        for new in [rest[0], *filter(None, others), *[""] * self.deletes]:
            yield from (((rest[0], new), *more) for more in self.alignments(rest[1:], insertions))

    def candidates(self, word, insertions):
        return [
            Twin(word, pairs, surface)
            for pairs in self.alignments(word, insertions)
            for surface in surfaces("".join(new for _, new in pairs), self.shape)
        ]

    def marks(self, candidate):
        return tuple(count(candidate) for count in self.constraints.values())
