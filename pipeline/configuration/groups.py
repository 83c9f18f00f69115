"""Hydra's part: the settings that a choice of groups composes to, and their interpolations."""

import json
import re
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import hydra
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from analysis.remembering import remembered
from learners.base import InputError, Settings, defaults_of
from learners.grammars.noise import Noise
from learners.rules.base import Rule
from learners.tableaux.families import Family
from learners.training.defaults import USUAL
from learners.training.learner import Learner
from learners.training.users_modules import users_modules
from pipeline.configuration.schema import Options, Point
from pipeline.configuration.settings import Keyed, keyed, under, unknown
from pipeline.configuration.users_code import find_modules_in, refresh
from pipeline.failure import one_line
from pipeline.inputs import note_input

CONF = Path(__file__).parents[2] / "conf"
AXIS_GROUPS: dict[str, type[Settings]] = {"rule": Rule, "noise": Noise, "data": Family}
OPTION_GROUPS = ("executor", "tracking")
SWEEPER = "hydra.sweeper.params"
Choices = tuple[tuple[str, str], ...]


class Groups:
    """Those of conf/, and of a user's `config_dir`, which holds the modules they name too."""

    def __init__(self, config_dir: Path | None) -> None:
        self._search: tuple[str, ...] = ()
        self._settings = _our_settings
        if config_dir is not None:
            find_modules_in(config_dir)
            for path in config_dir.glob("*/*.yaml"):
                note_input(path)
            quoted = str(config_dir.resolve()).replace("'", r"\'")
            self._search = (f"hydra.searchpath=['file://{quoted}']",)
            self._settings = cache(_settings)  # a user's files may change between two calls

    def options(self, group: str) -> list[str]:
        with initialize_config_dir(str(CONF), version_base="1.3"):
            return _options(group, self._search)

    def settings(self, choices: Keyed) -> Keyed:
        """With their interpolations as they were written."""
        words = tuple((group, str(option)) for group, option in choices.items())
        return dict(self._settings(words, self._search))


def _options(group: str, search: tuple[str, ...]) -> list[str]:
    loader = GlobalHydra.instance().config_loader()
    return loader.get_group_options(group, config_name="config", overrides=list(search))


def _composed(choices: Choices, search: tuple[str, ...]) -> Any:
    overrides = [*search, *map("=".join, choices)]
    with initialize_config_dir(str(CONF), version_base="1.3"):
        try:
            config = compose("config", overrides, return_hydra_config=True)
        except (HydraException, OmegaConfBaseException, YAMLError) as error:
            for group, option in choices:
                if option not in (known := _options(group, search)):
                    raise unknown(group, option, known) from error
            raise InputError(f"configuration: {one_line(error)}") from error
    return OmegaConf.to_container(config)


def _remembered(choices: Choices) -> Any:
    """Hydra takes a tenth of a second for each choice, and ours come from conf/ alone."""
    files = {file: file.read_bytes() for file in sorted(CONF.rglob("*.yaml"))}
    key = choices, files, hydra.__version__
    return json.loads(
        remembered("config", key, lambda: json.dumps(_composed(choices, ())).encode())
    )


def _settings(choices: Choices, search: tuple[str, ...]) -> Keyed:
    settings = _composed(choices, search) if search else _remembered(choices)
    params = settings.pop("hydra")["sweeper"]["params"] or {}
    keys = [*Learner.model_fields, *Options.model_fields, *Point.model_fields, "seed", "grids"]
    if strays := [key for key in settings if key not in keys]:
        raise unknown("key", strays[0], keys)
    for group in (*AXIS_GROUPS, *OPTION_GROUPS):
        own = settings.pop(group)
        if (group, own) == ("noise", USUAL):
            settings[group] = USUAL
            continue
        if not isinstance(own, dict):
            raise InputError(f"{group}: choose it in a grid, or by `override /{group}: {own}`")
        if group in AXIS_GROUPS:
            settings[group] = _kind(group, str(own.get("_target_")))
        # Hydra's own keys, such as _target_, are no settings.
        settings |= keyed(group, {name: own[name] for name in own if not name.startswith("_")})
    return settings | {SWEEPER: params}


_our_settings = cache(_settings)


def _kind(group: str, target: str) -> type[Any]:
    module = target.rpartition(".")[0]
    if module == "__main__":
        raise InputError("a sweep's rule or family must be in a module that workers can import")
    refresh(module)
    for path in users_modules(module).values():
        note_input(path)
    try:
        kind = resolve_name(target)
    except (ImportError, ValueError, AttributeError) as error:
        raise InputError(f"{group}: cannot load _target_ {target}: {one_line(error)}") from error
    base = AXIS_GROUPS[group]
    if not (isinstance(kind, type) and issubclass(kind, base) and "name" in vars(kind)):
        raise InputError(f"{group}: {target} must be a {base.__name__} with a name of its own")
    return kind


def interpolated(settings: Keyed) -> list[str]:
    """The keys whose values hold a ${…}."""
    return [key for key, value in settings.items() if "${" in str(value)]


class Resolver:
    """Of the interpolations of one sweep, for all of whose points ${now:…} is the same moment."""

    def __init__(self) -> None:
        self._last = OmegaConf.create()

    def resolved(self, settings: Keyed) -> Keyed:
        if missing := [key for key, value in settings.items() if value == "???"]:
            raise InputError(f"{missing[0]} is left open, as ???; write {missing[0]}=VALUE")
        found = dict(settings)
        if not (keys := interpolated(settings)):
            return found
        try:
            config = OmegaConf.create(_nested(settings))
            OmegaConf.copy_cache(self._last, config)
            self._last = config
            for key in keys:
                found[key] = OmegaConf.select(config, key)
                if OmegaConf.is_config(found[key]):
                    found[key] = OmegaConf.to_container(found[key], resolve=True)
        except OmegaConfBaseException as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{error.full_key or keys[0]}: {cause}") from error
        return found


def _nested(settings: Keyed) -> Keyed:
    """${initial} may name a setting that is left at its default, and ${rule} is its name."""
    texts = {key: value for key, value in settings.items() if isinstance(value, str)}
    groups = "|".join(AXIS_GROUPS)
    settings = settings | {
        key: re.sub(rf"\$\{{({groups})\}}", r"${\1.name}", text) for key, text in texts.items()
    }
    nested = defaults_of(Learner) | {key: settings[key] for key in settings if "." not in key}
    for group in OPTION_GROUPS:
        nested[group] = under(group, settings)
    for group in AXIS_GROUPS:
        kind = settings.get(group, USUAL)
        defaults = {"name": USUAL} if kind == USUAL else {"name": kind.name, **defaults_of(kind)}
        nested[group] = defaults | under(group, settings)
    return nested
