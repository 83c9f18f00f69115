"""From overrides to a typed sweep. Hydra composes once for each choice of rule, noise and data."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, product
from pathlib import Path

from hydra.core.override_parser.types import Glob

from learners.base import InputError
from learners.training.learner import Learner
from pipeline.configuration.groups import (
    AXIS_GROUPS,
    OPTION_GROUPS,
    SWEEPER,
    Groups,
    Resolver,
    interpolated,
)
from pipeline.configuration.overrides import LISTS_OF_A_SWEEP, MAX_RUNS, parse, parse_grid, single
from pipeline.configuration.schema import Options, Sweep, point_keys, point_of
from pipeline.configuration.settings import Axes, Keyed, group_of, under, unknown
from pipeline.failure import validated

MAX_POINTS = 50_000
SWEEP_GROUPS = ("experiment", *OPTION_GROUPS)


def load_sweep(overrides: list[str], config_dir: Path | None = None) -> Sweep:
    """`config_dir` holds a user's own groups, and the modules that they name."""
    groups = Groups(config_dir)
    given = _without_globs(parse(overrides), groups)
    states_its_question = "experiment" in given or "question" in given
    chosen = {group: single(group, given.pop(group)) for group in SWEEP_GROUPS if group in given}
    base = groups.settings(chosen)
    given = _without_globs(parse_grid(base[SWEEPER]), groups) | given

    whole = {key: base[key] for key in base if _is_option(key)}
    whole["experiment"] = chosen.get("experiment", "paper")
    for key in list(filter(_is_option, given)):
        values = given.pop(key)
        whole[key] = values if key in LISTS_OF_A_SWEEP else single(key, values)
    deleted = [key for key, values in given.items() if not values]
    grids = [_without_globs(parse_grid(grid), groups) for grid in base["grids"] or [{}]]
    grids = _merged(grids, given)
    configs = [_configs(groups, chosen, grid, deleted) for grid in grids]
    _check_keys(list(chain(*configs)), grids, given)

    resolver = Resolver()
    every = (
        point
        for grid, of_grid in zip(grids, configs, strict=True)
        for config in of_grid
        for point in _points(config | whole, grid, resolver)
    )
    points = list(islice(every, MAX_POINTS + 1))
    options = _options(whole, [settings for settings, _ in points])
    _check_size(len(points), options.generations * sum(len(seeds) for _, seeds in points))
    typed = [(point_of(settings), seeds) for settings, seeds in points]
    sweep = Sweep(options, grids, typed, _command(overrides, config_dir))
    return sweep if states_its_question else _with_fitting_question(sweep)


def _is_option(key: str) -> bool:
    return key in Options.model_fields or group_of(key) in OPTION_GROUPS


def _without_globs(axes: Axes, groups: Groups) -> Axes:
    found = dict(axes)
    for key, values in axes.items():
        if values and isinstance(values[0], Glob):
            if key not in (*AXIS_GROUPS, *SWEEP_GROUPS):
                raise InputError(f"{key}: glob() is for rule, noise and data; list the values")
            found[key] = values[0].filter(groups.options(key))
            if not found[key]:
                raise InputError(f"{key}: glob() matches none of {', '.join(groups.options(key))}")
    return found


def _merged(grids: list[Axes], given: Axes) -> list[Axes]:
    """Overrides replace a key in every grid, but each rule stays in the grid that has it."""
    named = [rule for grid in grids for rule in grid.get("rule", [])]
    merged = [{key: values for key, values in (grid | given).items() if values} for grid in grids]
    if given.get("rule"):
        for index, grid in enumerate(grids):
            merged[index]["rule"] = [
                rule
                for rule in given["rule"]
                if rule in grid.get("rule", []) or (index == 0 and rule not in named)
            ]
    return [grid for grid in merged if grid.get("rule") != []]


def _configs(groups: Groups, chosen: Keyed, grid: Axes, deleted: list[str]) -> list[Keyed]:
    """The settings that the files give, for each choice of rule, noise and data."""
    choices = _combinations({key: grid[key] for key in grid if key in AXIS_GROUPS})
    configs = [groups.settings(chosen | choice) for choice in choices]
    have_defaults = [
        key
        for key in deleted
        if key not in AXIS_GROUPS and ("." in key or key in Learner.model_fields)
    ]
    dropped = {"grids", SWEEPER, *have_defaults}
    return [{key: config[key] for key in config if key not in dropped} for config in configs]


def _check_keys(configs: list[Keyed], grids: list[Axes], given: Axes) -> None:
    known = {key for config in configs for key in point_keys(config)}
    for key in chain(given, *grids):
        if _is_option(key):
            raise InputError(f"grids: {key} holds for the whole sweep, so it goes outside them")
        # An experiment's rule.promotion lapses when the user chooses rules that have none.
        has_lapsed = key not in given and group_of(key) in given
        if key not in known and not has_lapsed:
            raise unknown("key", key, [*known, *Options.model_fields])


def _points(config: Keyed, grid: Axes, resolver: Resolver) -> Iterator[tuple[Keyed, list[int]]]:
    # A setting such as rule.promotion is an axis only for the rules that have it.
    axes = {key: grid[key] for key in point_keys(config) if key in grid and key not in AXIS_GROUPS}
    seeds = axes.pop("seed", None) or parse_grid({"seed": config["seed"]})["seed"]
    written = config | axes | {"seed": [seed for seed in seeds if isinstance(seed, str)]}
    # Seeds share a point, unless an interpolation makes them differ in more.
    if any("seed" in f"{key} {written[key]}" for key in interpolated(written)):
        for values in _combinations(axes | {"seed": seeds}):
            settings = resolver.resolved(config | values)
            yield settings, _checked(parse_grid({"seed": settings["seed"]})["seed"])
    else:
        _checked(seeds)
        for values in _combinations(axes):
            yield resolver.resolved(config | values), seeds


def _checked(seeds: list[int]) -> list[int]:
    if bad := [seed for seed in seeds if type(seed) is not int or not 0 <= seed < 2**63]:
        raise InputError(f"seed: {bad[0]!r} is not a whole number from 0 to 2^63 − 1")
    return seeds


def _combinations(axes: Axes) -> Iterator[Keyed]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _options(written: Keyed, points: list[Keyed]) -> Options:
    values = {key: points[0][key] for key in written}
    for key in interpolated(written):
        if any(point[key] != values[key] for point in points):
            raise InputError(f"{key} holds for the whole sweep, so it cannot name an axis")
    own = {key: values[key] for key in values if key in Options.model_fields}
    own["out"] = own["out"] or f"results/{own['experiment']}"
    return validated(Options, own | {group: under(group, values) for group in OPTION_GROUPS})


def _check_size(points: int, runs: int) -> None:
    if points > MAX_POINTS:
        raise InputError(f"a sweep takes at most {MAX_POINTS:,} points, besides their seeds")
    if runs > MAX_RUNS:
        raise InputError(f"the grid has {runs:,} runs; a sweep takes at most {MAX_RUNS:,} runs")


def _command(overrides: list[str], config_dir: Path | None) -> str:
    # The address of a tracking server may hold a password.
    words = [word for word in overrides if not word.lstrip("+").startswith("tracking.uri")]
    if config_dir:
        words += ["--config-dir", str(config_dir)]
    return shlex.join(["erclab", "sweep", *words])


def _with_fitting_question(sweep: Sweep) -> Sweep:
    """The default experiment's, unless the overrides have made it another."""
    points = [point for point, _ in sweep.points]
    rules = dict.fromkeys(point.learner.rule.name for point in points)
    data = dict.fromkeys(point.data.name for point in points)
    is_plain = all(set(point.learner.changed()) <= {"rule", "noise"} for point in points)
    advice = None
    if sweep.options.generations > 1:
        question = "What becomes of these data over generations of learners?"
    elif not any(point.data.is_generated for point in points):
        question = "How do these rules fare on these tableaux?"
        advice = (
            "On a file, rules train as in `erclab learn`, and experiment=file has the usual ones. "
            "For Magri's protocol, give loser=uniform stop=consistent."
        )
    elif is_plain and {*rules, *data} == {"perceptron", "truncated", "edra", "counterexample"}:
        return sweep
    else:
        question = f"How many errors do these rules make: {', '.join(rules)}, on {', '.join(data)}?"
    options = sweep.options.model_copy(update={"question": question})
    return replace(sweep, options=options, advice=advice)
