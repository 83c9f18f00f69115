"""The data of a command: a FILE or a family, with the settings of a sweep's `data`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from learners.base import InputError
from learners.tableaux import Tableaux
from learners.tableaux.families import Counterexample, Family
from learners.tableaux.scope import how_to_give_data
from pipeline.commands.arguments import add_set, add_settings
from pipeline.configuration.settings import Keyed, keyed, made, under
from pipeline.failure import validated
from pipeline.files.columns import ROLES
from pipeline.files.sources import FAMILIES, Annotations, File, FileSettings, SystemSource, Testing

if TYPE_CHECKING:
    from analysis.answers.serial import Serial
    from learners.phonology.system import System


def add_file(parser: ArgumentParser, nargs: str | None = None) -> None:
    kinds = "OTSoft or OT-Help text, CSV, a workbook or a Praat OTGrammar"
    text = f"tableaux: {kinds}; a system; or a family: {', '.join(FAMILIES)}"
    parser.add_argument("file", type=Path, nargs=nargs, metavar="FILE", help=text)
    parser.add_argument("--n", type=int, help="the number of constraints, for a family")
    add_settings(
        parser,
        "data",
        File,
        pairs="Praat's PairDistribution or Distributions, or a table of languages",
        language="a row of that table, or a number for `metrics` or a system",
        apriori="for OT: 'A >> B', or a file of such rankings",
        markedness="a constraint of that kind",
        faithfulness="a constraint of that kind",
        columns=f"COLUMN=ROLE, by heading, letter, number or range: {', '.join(ROLES)}",
        sheet="of a workbook, by name or number",
        negate="violations are written as -1, -2, …",
    )
    _add_system_settings(parser, "inputs", "forms")


def add_file_or_size(parser: ArgumentParser) -> None:
    add_file(parser, "?")
    text = f"in place of a FILE, for --n ({Counterexample.name})"
    parser.add_argument("--data", metavar="FAMILY", help=text)


def add_system(parser: ArgumentParser, *settings: str) -> None:
    """For a command that takes no other FILE."""
    names = (name for name, kind in FAMILIES.items() if issubclass(kind, SystemSource))
    parser.add_argument("file", type=Path, metavar="SYSTEM", help=f"a file, or {', '.join(names)}")
    _add_system_settings(parser, *settings)


def _add_system_settings(parser: ArgumentParser, *settings: str) -> None:
    add_settings(parser, "data", File, **dict.fromkeys((*settings, "max_changes")))
    add_settings(parser, "data", File, encoding="of the text, if not Unicode or Windows-1252")
    add_set(parser)


def add_serial(parser: ArgumentParser) -> None:
    parser.add_argument("--serial", action="store_true", help="Harmonic Serialism, for a system")


def add_folds(parser: ArgumentParser) -> None:
    add_settings(parser, "data", Testing, folds=None, split_by=None, split_seed="default 0")


@dataclass(frozen=True)
class GivenData:
    """A FILE or a family as a command was given it, with its size and settings."""

    name: str
    family: Family
    n: int
    annotations: Annotations  # those that the family does not make itself
    testing: Testing

    def tableaux(self) -> Tableaux:
        return self.annotations.annotated(self.family.tableaux(self.n))

    def observed(self) -> Tableaux:
        """The tableaux, for a command that needs winners."""
        tableaux = self.tableaux()
        if not tableaux.frequencies.any():
            is_typed = tableaux.scope or isinstance(self.family, File)
            advice = how_to_give_data(tableaux.scope) if is_typed else "give --language"
            raise InputError(f"{self.name}: no output has a frequency; {advice}")
        return tableaux

    def system(self) -> "System":
        """Without generating its tableaux."""
        if not isinstance(self.family, SystemSource) or not self.family.system:
            raise InputError(f"{self.name} is no system, and this needs its Gen and constraints")
        if getattr(self.family, "language", None) is not None:
            raise InputError("--language numbers the parallel typology, and has no effect here")
        return self.family.system

    def serial(self, compares: bool = False) -> "Serial":
        """An answer that `compares` the two has parallel tableaux too."""
        from analysis.answers.serial import Serial

        if getattr(self.family, "max_changes", None) is not None and not compares:
            raise InputError("--serial makes one change at a time, so it takes no --max-changes")
        system = self.system()
        given = {key: getattr(self.family, key) or () for key in Annotations.model_fields}
        return Serial(system, **given)


def source_of(args: Namespace) -> GivenData:
    (source,) = sources_of(args, [args.file] if args.file else [], args.settings)
    return source


def sources_of(args: Namespace, places: Sequence[Path], settings: Keyed) -> list[GivenData]:
    """As in a sweep, a setting holds for the sources that have it, and some source must."""
    if args.config_dir:
        from pipeline.configuration.users_code import find_modules_in

        find_modules_in(args.config_dir)
    if bool(places) == ("data" in settings or (not places and "n" in settings)):
        raise InputError("give either a FILE or --n, with any --data")
    choices = {str(place): _file_or_family(place, settings, args.config_dir) for place in places}
    if not places:
        name = settings.get("data", Counterexample.name)
        choices[name] = chosen("data", name, FAMILIES, settings, args.config_dir)
    given, n = under("data", settings), settings.get("n")
    _check_size(choices, n)
    _check_effect(choices, given, args)
    return [_source(name, choice, given, n or 0) for name, choice in choices.items()]


def chosen(
    group: str, name: str, ours: Mapping[str, type], given: Keyed, config_dir: Path | None
) -> Keyed:
    """The class that `group=name` stands for. A user's own comes with the settings of its file."""
    if isinstance(name, str) and name in ours:
        return {group: ours[name]}
    from pipeline.configuration.groups import AXIS_GROUPS, Groups, Resolver

    written = Groups(config_dir).settings({group: name})
    values = {key: given[key] for key in given if key not in AXIS_GROUPS}
    resolved = Resolver().resolved(written | values)
    return {key: resolved[key] for key in written}


def _file_or_family(place: Path, settings: Keyed, config_dir: Path | None) -> Keyed:
    """A file goes before a family of the same name."""
    name = str(place)
    is_users = config_dir is not None and (config_dir / "data" / f"{name}.yaml").is_file()
    if (name in FAMILIES or is_users) and not place.is_file():
        return chosen("data", name, FAMILIES, settings, config_dir)
    return {"data": File, "data.path": place}


def _check_size(choices: dict[str, Keyed], n: object) -> None:
    sized = [name for name, choice in choices.items() if choice["data"].has_sizes]
    if sized and n is None:
        raise InputError(f"{sized[0]} needs --n, its number of constraints")
    if n is not None and not sized:
        raise InputError(f"{next(iter(choices))} has one size, so it takes no --n")
    if n is not None and type(n) is not int:
        raise InputError(f"n={n}: should be a whole number")


def _check_effect(choices: dict[str, Keyed], given: Keyed, args: Namespace) -> None:
    """A setting that would have none is refused. A command tests in the ways it has flags for."""
    untested = {key for key in Testing.model_fields if f"data.{key}" not in args}
    if "test" not in untested:
        untested.discard("test_sheet")
    known = {*Annotations.model_fields, *Testing.model_fields}
    if "test" not in given:
        known -= FileSettings.model_fields.keys()
    known |= {key for choice in choices.values() for key in choice["data"].model_fields}
    if "path" in given and any(choice.get("data.path") for choice in choices.values()):
        raise InputError("data.path: give it as the FILE")
    for key in given:
        if key in untested:
            raise InputError(f"data.{key} would have no effect here; it is for learn and sweeps")
        if key not in known:
            names, others = " or ".join(choices), ", ".join(sorted(known - untested))
            raise InputError(f"data.{key} is no setting of {names}; choose from {others}")


def _source(name: str, choice: Keyed, given: Keyed, n: int) -> GivenData:
    own = {key: given[key] for key in given if key in choice["data"].model_fields}
    family = made("data", choice | keyed("data", own))
    # A file has annotations and tests among its own settings. A family gets them here.
    others = given.keys() - own.keys()
    of_annotations = {key: given[key] for key in others & Annotations.model_fields.keys()}
    of_testing = {key: given[key] for key in others & Testing.model_fields.keys()}
    testing = family if isinstance(family, Testing) else validated(Testing, of_testing, "data.")
    return GivenData(name, family, n, validated(Annotations, of_annotations, "data."), testing)
