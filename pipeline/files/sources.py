"""Where tableaux come from: a user's file, a system that comes with erclab, or a generator."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from learners.base import InputError, Settings
from learners.grammars.hardest import Hardest
from learners.grammars.languages import EVERY, Every, numbers_of, with_language
from learners.grammars.random_rows import Random
from learners.phonology.metrics import Metrics
from learners.phonology.settings import SystemSettings
from learners.tableaux import Tableaux
from learners.tableaux.families import Counterexample, Family, Pater, Triangular
from learners.tableaux.folds import Fold, HeldOut
from pipeline.files.apriori import annotate
from pipeline.files.columns import Columns, Instructions, as_columns
from pipeline.files.loading import Loaded, is_system, load
from pipeline.files.tableaux import tableaux_in

# Systems are loaded only when there is one, so that a question about a table comes quickly.
if TYPE_CHECKING:
    from learners.phonology.system import System


class Annotations(Settings):
    """The arguments of `annotate`."""

    apriori: str | tuple[str, ...] | None = None
    faithfulness: tuple[str, ...] = ()
    markedness: tuple[str, ...] = ()

    def annotated(self, tableaux: Tableaux) -> Tableaux:
        return annotate(tableaux, self.apriori or (), self.faithfulness, self.markedness)


class SystemSource(Family, SystemSettings, Annotations):
    """A source whose tableaux a system may generate."""

    has_sizes = False

    @cached_property
    @abstractmethod
    def system(self) -> "System | None":
        """None if it turns out to be typed tableaux. Its files are read once."""

    def replicates(self, n: int) -> Iterator[tuple[Self, Tableaux]]:
        every = getattr(self, "language", None)
        if every not in EVERY or self.system is None:
            yield from super().replicates(n)
            return
        tableaux = self.model_copy(update={"language": None}).tableaux(n)
        for number in numbers_of(tableaux, every):
            yield self.model_copy(update={"language": number}), with_language(tableaux, number)


class BuiltIn(SystemSource):
    """A system that comes with erclab, in the file of its `name` in library/."""

    replicate = "language"
    language: PositiveInt | Every | None = None

    @cached_property
    def system(self) -> "System":
        settings = SystemSettings(**self.of_system())
        # A file of forms may have changed since an earlier call.
        return (_built_in if self.forms else _remembered)(self.name, settings)

    def tableaux(self, n: int = 0) -> Tableaux:
        return with_language(self.annotated(self.system.tableaux()), self.language)


def _built_in(name: str, settings: SystemSettings) -> "System":
    from pipeline.files.systems import built_in

    return built_in(name, settings)


_remembered = lru_cache(maxsize=16)(_built_in)


class BasicSyllables(BuiltIn):
    name = "syllables"
    summary = "Prince and Smolensky's basic syllable theory, on all strings of C and V."


class Footing(BuiltIn):
    name = "footing"
    summary = "Feet over strings of syllables. The learner hears the feet."


class Voicing(BuiltIn):
    name = "voicing"
    summary = "Devoicing, voicing and assimilation, on all strings of t, d and a."


# Hydra makes a number of a name such as 2024.
Sheet = Annotated[str, Field(coerce_numbers_to_str=True)]


class FileSettings(Settings):
    """The arguments of `read_tableaux` that hold for a test file too."""

    encoding: str | None = None
    columns: Annotated[Columns, BeforeValidator(as_columns)] = ()
    negate: bool | None = None


class Testing(HeldOut, FileSettings):
    """What a grammar is tested on: a part of the data, or another file."""

    test: Path | None = None
    test_sheet: Sheet | None = None

    @model_validator(mode="after")
    def _sheet_of_a_file(self) -> Self:
        if self.test_sheet is not None and self.test is None:
            raise ValueError("test_sheet needs a test file")
        return self

    def test_tableaux(self) -> Tableaux | None:
        if self.test is None:
            return None
        given = Instructions(self.columns, self.test_sheet, self.negate, is_test=True)
        return tableaux_in(load(self.test, self.encoding), given)


class File(SystemSource, Testing):
    """Tableaux that are read, or a system's. They have one size, so n is not used."""

    name = "file"
    summary = "Tableaux from a file. The code after its name is a hash of its content."
    is_generated = False
    path: Path
    pairs: Path | None = None
    language: int | str | None = None
    sheet: Sheet | None = None

    @cached_property
    def _loaded(self) -> Loaded:
        return load(self.path, self.encoding)

    @cached_property
    def system(self) -> "System | None":
        path, text = self._loaded
        if text is None or not is_system(text):
            return None
        if others := [key for key in ("pairs", "sheet", "columns", "negate") if getattr(self, key)]:
            raise InputError(f"{path} is a system, so it takes no {others[0]}; see --forms")
        from pipeline.files.systems import system_of

        return system_of(text, str(path), self)

    def tableaux(self, n: int = 0) -> Tableaux:
        if self.system:
            return with_language(self.annotated(self.system.tableaux()), self.language)
        if given := self.of_system():
            raise InputError(f"data.{next(iter(given))} is for a system, and {self.path} is none")
        instructions = Instructions(self.columns, self.sheet, self.negate)
        pairs = load(self.pairs, self.encoding) if self.pairs else None
        return self.annotated(tableaux_in(self._loaded, instructions, pairs, self.language))

    def folds_of(self, tableaux: Tableaux) -> list[Fold]:
        return self.split(tableaux, self.test_tableaux())

    def content_name(self, tableaux: Tableaux) -> str:
        # The languages on one set of tableaux are pooled.
        if tableaux.scope:
            content = tableaux.digest if self.language is None else tableaux.sets.digest
            return f"{self.path.name} #{content[:8]} ({tableaux.scope})"
        if tableaux.is_hidden:
            return f"tableaux #{tableaux.sets.digest[:8]}"
        return f"{self.path.name} #{tableaux.digest[:8]}"

    def dataset_settings(self, test: Tableaux | None) -> dict[str, Any]:
        """The others show in the content."""
        changed = self.changed()
        settings = {key: changed[key] for key in HeldOut.model_fields if key in changed}
        if self.test and test:
            settings["test"] = f"{self.test.name} #{test.digest[:8]}"
        return settings

    def language_name(self) -> str:
        if self.language is None:
            return str(self.pairs or self.path)
        return str(self.language)


# The generators. Each name can stand for a FILE on the command line.
FAMILIES: dict[str, type[Family]] = {
    family.name: family
    for family in (
        Counterexample,
        Pater,
        Triangular,
        Hardest,
        Random,
        Metrics,
        BasicSyllables,
        Footing,
        Voicing,
    )
}


def source_named(name: str) -> type[Family] | None:
    return File if name == File.name else FAMILIES.get(name)
