"""The languages of a system's typology, by number, as data to learn."""

from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Literal

import numpy as np

from learners.base import InputError
from learners.grammars.growing import with_contenders
from learners.grammars.theory import Theory
from learners.grammars.typology import Typology
from learners.tableaux import Tableaux, from_counts
from learners.tableaux.candidates import Candidates

MAX_LANGUAGES = 20_000
# In a sweep these stand for several: the OT languages, or those and the ones that only HG has.
Every = Literal["ot", "all"]
EVERY = ("ot", "all")
Winners = tuple[int, ...]

_known: dict[tuple[str, Theory], list[Winners]] = {}


def numbers_of(tableaux: Tableaux, every: str) -> range:
    """The OT languages come first."""
    tableaux = with_contenders(tableaux)
    return range(1, len(_languages(tableaux, Theory.OT if every == "ot" else Theory.HG)) + 1)


def with_language(tableaux: Tableaux, language: int | str | None) -> Tableaux:
    if language is None:
        return tableaux
    if language in EVERY:
        raise InputError(f"language={language} is for a sweep; here give one number")
    tableaux = with_contenders(tableaux)
    number = int(language) if str(language).isdecimal() else 0
    for theory in (Theory.OT, Theory.HG):
        languages = _languages(tableaux, theory)
        if 1 <= number <= len(languages):
            heard = tableaux.sets.forms[list(languages[number - 1])]
            return from_counts(_of_languages(tableaux.sets), heard, np.ones(len(heard)))
    raise InputError(
        f"language={language}: this system's are numbered from 1 to {len(languages):,}"
    )


@lru_cache(maxsize=1)
def _of_languages(sets: Candidates) -> Candidates:
    """The candidates that all the languages share, marked so that outputs that tie win together."""
    return replace(sets, gen=sets.gen and replace(sets.gen, is_a_language=True))


def _languages(tableaux: Tableaux, theory: Theory) -> list[Winners]:
    """A theory's languages, in the order of `erclab typology`. The first of a tie is heard."""
    key = tableaux.sets.digest, theory
    if key not in _known:
        search = Typology(tableaux, theory)
        found = [
            tuple(tied[0] for tied in search.winners(picks))
            for picks, _ in islice(search.languages(), MAX_LANGUAGES + 1)
        ]
        if len(found) > MAX_LANGUAGES:
            raise InputError(f"language: this system has over {MAX_LANGUAGES:,} in {theory.name}")
        ranked = _languages(tableaux, Theory.OT) if theory is Theory.HG else []
        _known[key] = list(dict.fromkeys(ranked + found))
    return _known[key]
