"""The few lines that open the page and end the terminal's output."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.documents import counted
from analysis.documents.numbers import first_few
from analysis.report.growth_lines import ABOUT_BASES, growth_lines
from analysis.results import Results
from analysis.results.series import Series, ranked_by_fit
from analysis.statistics.intervals import ABOUT_SAMPLING, Lead, about_batch, outcome
from learners.training.task import Task

MOST_NAMED = 3
TO_THE_END = "trained to the end of their data"


def verdict(results: Results, cells: pd.DataFrame, forecast: Sequence[int]) -> list[str]:
    lines = list(best_fits(results))
    for series in results.series:
        if series.has_growth:
            lines += growth_lines(series, forecast)
        else:
            lines.append(_outcome(series, results.series))
    lines += _about_fits(results.series)
    if shared := results.shared_settings:
        lines.append(_left_out_of_names(shared))
    if any(one.has_growth and one.growth.verdict == "exponential" for one in results.series):
        lines.append(ABOUT_BASES)
    lines.append(_endings(results))
    if results.superseded:
        replaced = counted(results.superseded, "run")
        lines.append(f"Left out, as they predate a correction that other runs have: {replaced}.")
    if len(skipping := results.runs.query("errors_simulated < errors")):
        lines.append(_skipped(skipping))
    if outside := results.limits.outside.sum():
        lines.append(
            f"A bound that applies is broken in {counted(outside, 'run')}; see the report."
        )
    elif bounded := results.limits.most.notna().sum():
        many = f"All {bounded:,} runs that have a bound are within it."
        lines.append(many if bounded > 1 else "The one run that has a bound is within it.")
    if len(cells):
        lines.append(_agreement(cells))
    return lines


def _endings(results: Results) -> str:
    """A run that was never meant to stop has the status capped, but has not fallen short."""
    counts = Counter(results.runs.status)
    counts[TO_THE_END] = sum(len(one.runs) for one in results.series if _trains_to_the_end(one))
    counts["capped"] -= counts[TO_THE_END]
    names = "converged", TO_THE_END, "capped", "failed"
    states = ", ".join(f"{counts[name]:,} {name}" for name in names if counts[name])
    return f"{counted(len(results.runs), 'run')}: {states}."


def _trains_to_the_end(series: Series) -> bool:
    if series.learner is None or not _ended_their_schedule(series.runs):
        return False
    task = Task(series.tableaux[series.runs.data_id.iloc[0]], series.learner)
    is_at_limit = series.runs.data_seen.iloc[0] == task.schedule.data_limit(0)
    return bool(is_at_limit and not task.schedule.stops_when_learned)


def _left_out_of_names(shared: dict[str, list[str]]) -> str:
    rules_by_settings = defaultdict(list)
    for rule, settings in shared.items():
        rules_by_settings[", ".join(settings)].append(rule)
    parts = (f"for {', '.join(rules)}: {both}" for both, rules in rules_by_settings.items())
    return f"The names leave out these settings, {'; '.join(parts)}."


def _agreement(cells: pd.DataFrame) -> str:
    found = Counter(cells.result)
    tested = found["agrees"] + found["differs"]
    rounding = f", besides {found['rounding']} that rounding changes" if found["rounding"] else ""
    if tested == 1:
        result = "agrees with" if found["agrees"] else "differs from"
        return f"The one cell that can be compared {result} Magri's tables{rounding}."
    if not tested:
        return "Rounding changes these cells of Magri's tables, so they are not compared."
    return f"{found['agrees']} of {tested} cells agree with Magri's tables{rounding}."


def _ended_their_schedule(runs: pd.DataFrame) -> bool:
    return bool((runs.status == "capped").all() and runs.data_seen.nunique() == 1)


def _outcome(series: Series, every: list[Series]) -> str:
    runs = series.runs
    if series.is_hidden and not (series.fit and _ended_their_schedule(runs)):
        share, low, high = series.success
        return f"{series.name}: {share:.1%} [{low:.1%}, {high:.1%}] of {len(runs):,} runs succeed"
    found = f"{series.name}: {(runs.status == 'converged').sum():,} of {len(runs):,} converged"
    if _ended_their_schedule(runs):
        found = f"{series.name}: {counted(len(runs), 'run')} of {runs.data_seen.iloc[0]:,.0f} data"
    if runs.errors.any():
        found += f", median {runs.errors.median():,.0f} errors"
    if series.fit:
        scores = series.scores_among(every)
        found += "; " + ", ".join(f"{name} {text}" for name, text in scores.items())
    elif runs.accuracy.min() < 1:
        found += f", {runs.accuracy.mean():.1%} of rows right"
    if missing := (runs[["unpredicted", "test_unpredicted"]].sum(axis=1) > 0).sum():
        is_impossible = -math.inf in series.fit.values()
        how = "" if is_impossible else " by sampling, and counts as half a sample"
        found += f"; in {counted(missing, 'run')} an attested form got no probability{how}"
        if is_impossible and (bounded := series.bounded):
            found += f". Harmonically bounded: {first_few(bounded, MOST_NAMED)}"
    is_stochastic = series.noise != "none" or runs.theory.iloc[0] == "maxent"
    stopped = (runs.status == "converged").any() and runs.errors.any()
    if is_stochastic and stopped and runs["data"].iloc[0] == "file":
        found += "; it stopped on its noise-free grammar, which is not the one that predicts"
    return found


def best_fits(results: Results) -> Iterator[str]:
    """Which learner fits best, for each file on which several were scored."""
    every = results.series
    for dataset in dict.fromkeys(series.dataset for series in every):
        rivals = [series for series in every if series.dataset == dataset and series.fit]
        if len(rivals) < 2:
            continue
        leader, *others = ranked_by_fit(rivals)
        if leader.fit[leader.measure] > -math.inf:
            leads = {_among(rivals, other): _lead(leader, other) for other in others}
            over = "the same folds" if leader.folds else "seeds, for these data"
            measure = f"in mean {leader.measure} on {dataset}"
            yield outcome(measure, _among(rivals, leader), leads, over)


def _lead(leader: Series, rival: Series) -> Lead:
    errors = (series.sampling_errors[0] for series in (leader, rival))
    return leader.lead_over(rival).allowing_for(*errors)


def _among(rivals: list[Series], series: Series) -> str:
    is_ambiguous = sum(other.label == series.label for other in rivals) > 1
    return f"{series.label} ({series.engine})" if is_ambiguous else str(series.label)


def _about_fits(every: list[Series]) -> Iterator[str]:
    rules = [series.learner.rule for series in every if series.learner]
    yield from about_batch(rules, any(series.is_hidden for series in every))
    if any(series.folds and series.fit for series in every):
        yield "With folds, both log-likelihoods are scaled to the size of the whole file."
    if any(series.fit and series.settings["data"].get("holdout") for series in every):
        yield "With a holdout, the two log-likelihoods are of parts of different sizes."
    if any(series.fit and series.noise != "none" for series in every):
        yield ABOUT_SAMPLING


def _skipped(runs: pd.DataFrame) -> str:
    share = 1 - sum(runs.errors_simulated.tolist()) / sum(runs.errors.tolist())
    return (
        f"In {counted(len(runs), 'run')}, {share:.0%} of the errors were counted from the weights "
        "and not simulated. They come before the fewest with which a run can converge. This "
        "assumes that each run had met a guessed one by then, as scattered guesses met each other "
        "in a tenth of the time allowed. skip=false simulates everything."
    )
