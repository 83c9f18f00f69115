"""What a reader must know so as not to misread a learned grammar."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from learners.base import Bools
from learners.grammars.contenders import contenders
from learners.grammars.ranking import strata
from learners.grammars.theory import Theory
from learners.rules import BatchMaxEnt
from learners.rules.base import Method, UpdateRule
from learners.tableaux import Tableaux
from learners.tableaux.candidates import Kind
from learners.training.listing import meets_contenders_alone
from learners.training.task import Task
from learners.training.trainer import Run

if TYPE_CHECKING:
    from analysis.statistics.identification import Identification

MOST_CANDIDATES_CHECKED = 5_000
NOTICEABLE = 0.005
BY_WORD = (
    "The weights are those of an average word. Predictions use each word's own adjustments, "
    "which were fitted to these data; the log-likelihood does not, so it can be compared with "
    "that of other models."
)
ONE_WORD = "Some word is its only evidence, so the data cannot show how other words would differ."


def about_training(task: Task, run: Run) -> Iterator[str]:
    learner, sets = task.learner, task.tableaux.sets
    if isinstance(learner.rule, BatchMaxEnt):
        yield from _about_prior(learner.rule, task.tableaux)
    if learner.is_stochastic and isinstance(learner.rule, UpdateRule) and run.status == "converged":
        yield (
            "Training stopped once the noise-free grammar's best candidates were right. That is "
            "not the grammar that predicts, which still errs by chance; stop=never trains to the "
            "end."
        )
    if run.state and run.state.data_seen == task.schedule.patience(run.errors):
        yield "Errors became too rare to wait for. A larger max_data waits longer."
    is_divisive = learner.rule.traits().method is Method.DIVIDES and not task.tableaux.is_hidden
    if is_divisive and strata(task.examples.rows) is None:
        yield "No ranking fits these data, so divisive has no guarantee of learning them."
    if meets_contenders_alone(learner, task.tableaux) and run.weights.min() <= 0:
        yield (
            "With loser=uniform it learned to beat the contenders alone. Some weight is not above "
            "zero, so other candidates may win; loser=optimum learns against all of Gen."
        )
    if task.tableaux.has_variation and not task.examples.vary:
        yield "The data vary, but this learner takes only each input's most frequent output."
    if task.tableaux.is_hidden and (run.accuracy or 0) < 1 and not task.examples.vary:
        yield f"The noise-free grammar gives {run.accuracy:.1%} of the overt forms."
    if task.tableaux.observations.are_ambiguous and learner.rule.theory is Theory.MAXENT:
        yield "With hidden structure, other weights may fit as well, or larger ones better still."
    initial = learner.initial if isinstance(learner.initial, dict) else {}
    if not sets.kinds and set(Kind) & {*initial, *learner.rate_factors}:
        kinds = zip(sets.constraints, sets.known_or_guessed_kinds, strict=True)
        faithful = [name for name, kind in kinds if kind is Kind.FAITHFULNESS]
        yield f"Taken as faithfulness, by their names: {', '.join(faithful) or 'none'}."


def _about_prior(rule: BatchMaxEnt, tableaux: Tableaux) -> Iterator[str]:
    prior, alike = rule.prior_for(tableaux), defaultdict(list)
    for name, mean, variance in zip(
        tableaux.constraints, prior.means, prior.variances, strict=True
    ):
        if variance < np.inf:
            alike[f"μ = {mean:g} and σ² = {variance:g}"].append(name)
    parts = [
        f"{values} for {'every constraint' if len(names) == tableaux.n else ', '.join(names)}"
        for values, names in alike.items()
    ]
    if parts:
        yield f"A Gaussian prior pulls each weight towards its μ, with {'; '.join(parts)}."


def about_noisy_weights(task: Task, run: Run, predicted: list[float]) -> Iterator[str]:
    rule, harmony = task.learner.rule, task.learner.rule.traits().harmony
    if harmony and not harmony.exponential and harmony.lowest_weight == 0 and run.weights.min() < 0:
        yield "A weight that is below zero, once its noise is added, counts as zero."
    is_small = len(predicted) <= MOST_CANDIDATES_CHECKED and not task.tableaux.is_hidden
    if rule.theory is Theory.HG and not harmony and task.learner.noise.size and is_small:
        bounded = ~contenders(task.tableaux.sets, Theory.HG)
        if (most := np.array(predicted)[bounded].max(initial=0)) >= NOTICEABLE:
            yield (
                f"A harmonically bounded candidate gets a probability of {most:.2f}, since noisy "
                f"weights can be negative under {rule.name}. Under nhg they cannot."
            )


def about_maxent(task: Task, found: "Identification") -> Iterator[str]:
    def named(which: Bools) -> str:
        return ", ".join(task.tableaux.constraints[k] for k in which.nonzero()[0])

    if found.unbounded.any():
        yield (
            f"Not identified: {named(found.unbounded)}. The fit improves without end as these "
            "grow, so their sizes mean nothing. A prior gives them best values."
        )
    if found.interchangeable.any():
        yield f"Not identified: {named(found.interchangeable)}. Other values fit the data as well."
    if found.by_prior_alone.any():
        yield f"Not identified by the data, so the prior decides: {named(found.by_prior_alone)}."
    if (by_data := found.at_zero & ~found.by_prior_alone).any():
        yield f"Held at zero, though negative weights would fit better: {named(by_data)}."
    if not task.tableaux.has_counts:
        yield "Standard errors need whole counts of tokens, and not shares or percentages."
