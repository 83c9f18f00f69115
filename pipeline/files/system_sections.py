"""The sections of a system's file, and the line on which each key stands."""

import re
import tomllib
from contextlib import AbstractContextManager
from difflib import get_close_matches
from typing import Any, TypeVar

from learners.base import InputError
from learners.phonology.inventory import normal
from learners.phonology.settings import MAX_CHANGES
from learners.phonology.system import at
from pipeline.files import cells

FORMAT_VERSION = 1
# The keys of each section. In the others they are the user's own names.
Keys = dict[str, tuple[str, ...] | None]
KEYS: Keys = {
    "features": None,
    "morphemes": None,
    "gen": (
        *("syllables", "nuclei", "weight", "stray", "feet", "main_stress"),
        *("delete", "insert", "change", "merge", "swap", "never", "max_changes"),
    ),
    "serial": ("structure",),
    "constraints": None,
    "data": None,
    "inputs": ("min_length", "max_length"),
}
T = TypeVar("T")


class Sections:
    def __init__(self, text: str, place: str, keys: Keys = KEYS) -> None:
        self.place, self._lines = place, text.splitlines()
        # Word processors curl the quotes, and web pages harden the spaces.
        plain = "".join(f"{line}\n" for line in self._lines).translate(
            str.maketrans("“”\xa0", '"" ')
        )
        try:
            content = tomllib.loads(plain)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: {_cause(error)}") from None
        version = content.pop("format_version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            raise InputError(
                f"{place} has format {version}, and this erclab reads {FORMAT_VERSION}"
            )
        self._sections: dict[str, dict[str, Any]] = {}
        for name, section in _in_lower_case(content, place).items():
            if name not in keys or not isinstance(section, dict):
                raise InputError(f"{place}: {_none_of(name, list(keys), 'sections')}")
            known = keys[name]
            self._sections[name] = section
            if known or name in ("features", "morphemes"):
                self._sections[name] = _in_lower_case(section, place)
            for key in (key for key in section if known and key.lower() not in known):
                cause = _none_of(key, list(known or ()), f"keys of [{name}]")
                raise InputError(f"{self.where(name, key)}: {cause}")

    def __getitem__(self, section: str) -> dict[str, Any]:
        return self._sections.get(section, {})

    def where(self, section: str, key: str) -> str:
        heading = re.compile(rf"(?i)\s*\[\s*{section}\b")
        start = next((k for k, line in enumerate(self._lines) if heading.match(line)), 0)
        flags = re.NOFLAG if section in ("data", "constraints") else re.IGNORECASE
        entry = re.compile(rf"""\s*["'“]?{re.escape(key)}["'”]?\s*=""", flags)
        found = (k for k in range(start, len(self._lines)) if entry.match(self._lines[k]))
        return f"{self.place}, line {next(found, start) + 1}, {cells.abridged(key)}"

    def at(self, section: str, key: str) -> AbstractContextManager[None]:
        return at(self.where(section, key))

    def get(self, section: str, key: str, kind: type[T]) -> T | None:
        value: Any = self[section].get(key)
        is_in_range = type(value) is not int or value in range(MAX_CHANGES + 1)
        if value is None or (type(value) is kind and is_in_range):
            return value
        wanted = {
            bool: "true or false",
            int: f"a number from 0 to {MAX_CHANGES}",
            str: "text in quotes",
        }
        raise InputError(f"{self.where(section, key)}: should be {wanted[kind]}")


def _in_lower_case(table: dict[str, Any], place: str) -> dict[str, Any]:
    """A table with its keys in lower case, but for segments, whose values are bundles."""
    spellings: dict[str, str] = {}
    for key, value in table.items():
        name = key if is_bundle(value) and key.lower() not in (KEYS["gen"] or ()) else key.lower()
        if (first := spellings.setdefault(name, key)) != key:
            raise InputError(f"{place}: {first} and {key} are one name; join them, or rename one")
    return {name: table[key] for name, key in spellings.items()}


def is_bundle(value: Any) -> bool:
    return isinstance(value, str) and value.strip().startswith("[")


def words(value: Any) -> list[str]:
    """The words of "p t k", "p, t, k" or ["p", "t", "k"]."""
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        raise InputError('should be text in quotes, such as "p t k"')
    return normal(" ".join(parts)).replace(",", " ").split()


def _cause(error: Exception) -> str:
    if str(error).startswith("Cannot overwrite"):
        return f"{error}; a name can stand only once in a section"
    return (
        f"{cells.abridged(str(error))}; put text in quotes, and also any name that has more than "
        "the letters A to Z"
    )


def _none_of(name: str, known: list[str], what: str) -> str:
    close = get_close_matches(name.lower(), known, 1)
    advice = f"; did you mean {close[0]}?" if close else f": {', '.join(known)}"
    return f"{name!r} is none of the {what}{advice}"
