"""What the page's learners and columns mean, for a reader who has no manual."""

from collections.abc import Iterator
from typing import Any

from analysis.results import Results
from analysis.results.series import Series
from learners.base import Settings, defaults_of
from learners.rules import RULES
from learners.training.learner import Learner
from learners.training.naming import assignments

# A term, and what it means.
Entry = tuple[str, str]
# Columns that are explained together.
TERMS = {"low": "low and high", "a": "a, with b and c"}
COLUMNS = {
    "n": "the number of constraints",
    "k": "the number of constraints",
    "mean": "of the errors in a run",
    "sd": "their standard deviation",
    "least": "the fewest errors",
    "most": "the most errors",
    "ratio": "to the size before, for each added constraint",
    "low": "the ends of the 95% interval",
    "base": "how many times the errors grow with each added constraint",
    "a": "a × baseⁿ, an² + bn + c, or a × nᵈ × exp(b/n) for the degree d",
    "degree": "where the local degree is heading",
    "local degree": "the slope of ln errors against ln n, from the size before",
    "misfit, %": "the typical gap between the curve and a mean",
    "hold-out": "the largest size as predicted without it, over its observed mean",
    "p": "the chance of so large a difference between equal learners",
    "adjusted p": "the same, allowing for the number of cells",
    "best case": "the fewest errors with which any run could converge",
    "simulated": "the errors that were not skipped",
    "1/μ²": "the inverse squared margin, which is large where weights must be finely tuned",
    "median 1/μ²": "the inverse squared margin, which is large where weights must be finely tuned",
    "Δ": "the size of uniform noise",
    "bound": "the most that Magri's theorem allows",
    "corrupted": "data that presented a loser as the winner",
    "rows right": "the share of winner–loser pairs that the noise-free grammar gets right",
    "log-likelihood": "the log of the data's probability under the grammar; higher is better",
    "mean absolute error": "the mean gap between observed and predicted shares",
    "test log-likelihood": "on data that the grammar was not trained on",
    "mean miss": "the mean gap between observed shares and the average prediction",
    "fraction correct": "the chance of an observed output, which rewards ignoring variation",
}


def key(results: Results) -> list[Entry]:
    """The rules, noises, settings and data of the series, in the words of their definitions."""
    entries: list[Entry] = []
    for entries_for in (_rule, _noise, _training, _data):
        for series in results.series:
            entries += entries_for(series)
    return list(dict.fromkeys(entries))


def _rule(series: Series) -> Iterator[Entry]:
    kind = RULES.get(series.rule)
    # A user's rule may have the name of one of ours. Its id tells, unless the noise is theirs too.
    if kind is None or (series.learner is None and series.known_noise):
        yield series.rule, "A rule of the user's own."
        return
    yield series.rule, kind.summary
    for name, meaning in _changed_settings(kind, series.settings["rule"]):
        yield f"{series.rule}, {name}", meaning


def _noise(series: Series) -> Iterator[Entry]:
    noise = series.known_noise
    if noise is None:
        yield f"{series.noise} noise", "A noise of the user's own."
    elif noise.summary:
        yield f"{series.noise} noise", noise.summary
        # A reader needs its size, even where no name gives it.
        yield from (_setting(type(noise), name) for name in type(noise).model_fields)


def _training(series: Series) -> Iterator[Entry]:
    return _changed_settings(Learner, series.settings)


def _data(series: Series) -> Iterator[Entry]:
    if series.source is None:
        yield series.runs["data"].iloc[0], "Data of the user's own."
    else:
        yield series.source.name, series.source.summary
        yield from _changed_settings(series.source, series.settings["data"])


def _changed_settings(kind: type[Settings], stored: dict[str, Any]) -> Iterator[Entry]:
    """Older results lack the settings that were added since."""
    for name, field in kind.model_fields.items():
        if field.description and name in stored and stored[name] != defaults_of(kind).get(name):
            yield _setting(kind, name)


def _setting(kind: type[Settings], name: str) -> Entry:
    meaning, default = str(kind.model_fields[name].description), defaults_of(kind).get(name)
    if default in (None, [], {}):
        return name, meaning
    (assignment,) = assignments({name: default})
    return name, f"{meaning} Where a name does not say, {assignment}."


def new_columns(columns: list[str], explained: set[str]) -> str:
    """Those that no earlier table has explained."""
    new = [name for name in columns if name in COLUMNS and name not in explained]
    explained.update(new)
    return "; ".join(f"{TERMS.get(name, name)}: {COLUMNS[name]}" for name in new)
