"""The experiments on who learns a language best. The report's usual sections show their runs."""

from collections import Counter
from collections.abc import Iterator

import scipy

from analysis.documents import counted
from analysis.report.experiments.finding import Finding, cannot_say, listed
from analysis.report.generations import FEWEST_CORRELATED, RANKINGS, stability
from analysis.report.verdict import best_fits
from analysis.results import Results
from analysis.results.chains import Chains
from analysis.results.published import LEVEL
from analysis.results.series import naturally


def file(results: Results) -> Finding:
    unscored = cannot_say("which learner fits best", "two that give the data some probability")
    return Finding(list(best_fits(results)) or unscored)


def hidden(results: Results) -> Finding:
    every = [series for series in results.series if series.is_hidden]
    if not every:
        return Finding(cannot_say("how often the grammar is found", "data with hidden structure"))
    best, *others = sorted(every, key=lambda series: -series.success[0])
    languages = counted(results.runs.language.nunique(), "language")
    answer = f"On {languages}, {best.name} finds a grammar in {best.success[0]:.1%} of its runs"
    if not others:
        return Finding([f"{answer}."])
    if (least := others[-1].success[0]) == best.success[0]:
        return Finding([f"{answer}, and so does every other learner."])
    answer += f", and no learner more often. The lowest rate is {least:.1%}, for {others[-1].name}."
    return Finding([answer])


def generations(every: list[Chains]) -> Finding:
    if not every:
        return Finding(cannot_say("which languages survive", "two generations or more"))
    return Finding([" ".join(_survival(chains)) for chains in every])


def _survival(chains: Chains) -> Iterator[str]:
    lost = Counter(path[0] for path in chains.paths if path[-1] != path[0])
    starts = dict.fromkeys(path[0] for path in chains.paths)
    kept = sorted((chains.languages.name(one) for one in starts if not lost[one]), key=naturally)
    yield (
        f"With {chains.series.name}, {len(kept):,} of {counted(len(starts), 'language')} came "
        f"through {chains.length:,} generations in all their chains"
        + (f": {listed(kept)}." if kept else ".")
    )
    languages = stability(chains)[[RANKINGS, "passed on"]].dropna()
    if len(languages) < FEWEST_CORRELATED or languages.nunique().min() < 2:
        yield "Too few languages differ to say whether those that many rankings give do better."
        return
    correlation, p = scipy.stats.spearmanr(languages)
    often = "neither clearly more often nor less" if p >= LEVEL else "more often"
    if p < LEVEL and correlation < 0:
        often = "less often"
    size = f"{correlation:z.2f}".replace("-", "−")
    yield f"Those that more rankings give are passed on {often} (correlation {size})."
