"""The path of acquisition: when each form is learned, over many seeds, and in which order."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from analysis.answers.tabular import Tabular
from analysis.documents import Document, Note, Table, counted, number
from analysis.statistics import TAIL
from analysis.theory.theorems import Guarantee
from learners.base import Floats, InputError
from learners.engines import choose_engine, trainer_of
from learners.engines.online.engines import Stream
from learners.graphs.graphs import EndlessError
from learners.rules.base import Rule
from learners.tableaux import Tableaux
from learners.training.defaults import usual_learner
from learners.training.scoring import grammar_of, predictions
from learners.training.task import Task
from learners.training.trainer import DATA_MARKS, MAX_ERRORS, Run, data_marks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

USUAL_SEEDS = 50
# A form is acquired once its share stays this near to the share that it has in the data, and
# is at least half of that. Otherwise a rare variant would be acquired without ever being said.
NEAR = 0.1
NEARLY_ALL = 0.95
# A noisy grammar is evaluated so often on each input, at each point of each run.
TRIALS = 400
MOST_FORMS = 200


@dataclass(frozen=True)
class FormPath:
    """Times are in data heard, and are infinite for a form that is never acquired."""

    name: str
    input: str
    output: str
    observed: float  # its share of its input's tokens
    acquired: int  # in how many seeds
    median: float
    low: float  # the median's 95% interval
    high: float
    times: list[float]  # for each seed
    shares: list[float]  # the mean over the seeds, at each count of data


@dataclass(frozen=True)
class Order:
    first: str
    then: str
    share: float  # of the seeds


@dataclass(frozen=True)
class Acquisition(Tabular):
    """When each form that was heard is acquired, the earliest first."""

    learner: str
    seeds: list[int]
    data: list[int]  # the counts at which shares are given
    forms: list[FormPath]
    orders: list[Order]  # those that hold in nearly all seeds
    notes: list[str]

    @classmethod
    def of(cls, learner: str, task: Task, runs: Sequence[Run]) -> Self:
        """From finished runs whose trajectories count their data."""
        tableaux, data = task.tableaux, data_marks(max(run.data_seen or 0 for run in runs))
        if (grammar := grammar_of(task, runs[0].weights)) and grammar.noise.size:
            tableaux = grammar.listed(tableaux)  # whatever the weights
        heard = tableaux.observations.outputs
        # By form, seed and count of data.
        shares = np.array([_shares(task, tableaux, run, data) for run in runs]).transpose(2, 0, 1)
        observed = tableaux.shares[heard, None, None]
        is_far = (abs(shares - observed) > NEAR + 1e-9) | (shares < observed / 2)
        points_to_wait = (is_far * np.arange(1, len(data) + 1)).max(axis=2)
        times = np.array([*data, math.inf])[points_to_wait]
        forms = [_form(tableaux, *each) for each in zip(heard, times, shares, strict=True)]
        by_time = np.lexsort([points_to_wait.mean(axis=1), [form.median for form in forms]])
        orders = [
            Order(forms[first].name, forms[then].name, share)
            for first, then in permutations(by_time, 2)
            if (share := float((times[first] < times[then]).mean())) >= NEARLY_ALL
        ]
        seeds = [run.seed for run in runs]
        return cls(learner, seeds, data, [forms[k] for k in by_time], orders, _notes(task, forms))

    def just_before(self, form: FormPath) -> list[str]:
        """The forms that come before it in nearly all seeds, less those that the others imply."""
        before = [order.first for order in self.orders if order.then == form.name]
        implied = {order.first for order in self.orders if order.then in set(before)}
        return [name for name in before if name not in implied]

    def table(self) -> Table:
        rows = (
            [
                form.name,
                ", ".join(self.just_before(form)),
                *(number(time, ",.0f") for time in (form.median, form.low, form.high)),
                number(form.acquired, ",d"),
            ]
            for form in self.forms
        )
        heading = ["form", "comes after", "median data", "95% from", "to", "seeds that acquire it"]
        return Table(rows, heading, "  ", labels=2, name="acquisition", most_printed=40)

    @property
    def method(self) -> str:
        return (
            f"A form is acquired once its share of its input's outputs stays within {NEAR:g} of "
            "its share in the data, and is at least half of that. The median is of the data heard "
            "by then, which are counted in steps of 5%; ∞ is never. A form comes after those that "
            f"are acquired earlier in at least {NEARLY_ALL:.0%} of the seeds, and after all that "
            "those come after."
        )

    def document(self) -> Document:
        yield f"{self.learner}, in {counted(len(self.seeds), 'seed')}\n"
        yield self.table()
        yield from map(Note, [self.method, *self.notes])

    def plot(self) -> "Figure":
        """Each form's share against the data heard, and when it is acquired."""
        from analysis.documents.figures.acquisition import ShareCurve, acquisition_figure

        fields = ShareCurve._fields
        curves = [ShareCurve(*(getattr(form, name) for name in fields)) for form in self.forms]
        title = f"{self.learner}: the mean of {counted(len(self.seeds), 'seed')}"
        return acquisition_figure(curves, self.data, title)


def _notes(task: Task, forms: list[FormPath]) -> list[str]:
    first, *later = task.schedule.periods
    if not (later and any(first.end < form.median < math.inf for form in forms)):
        return []
    return [
        f"The rate changes after {first.end:,} data, so later times may show the schedule more "
        "than the data. One small rate throughout avoids that."
    ]


def _shares(task: Task, tableaux: Tableaux, run: Run, data: list[int]) -> Floats:
    """For each count of data, each heard form's share of its input's outputs."""
    path = [tuple(snapshot.weights) for snapshot in run.after(data)]
    known = {
        one: _predicted(task, tableaux, np.array(one), run.seed) for one in dict.fromkeys(path)
    }
    return np.array([known[weights] for weights in path])[:, tableaux.observations.outputs]


def _predicted(task: Task, tableaux: Tableaux, weights: Floats, seed: int) -> Floats:
    """A run is sampled with its own seed throughout, so that its shares move only as it learns."""
    grammar = grammar_of(task, weights)
    if not (grammar and grammar.noise.size):
        try:
            return tableaux.by_form(predictions(task, weights, tableaux))
        except EndlessError:  # as at a start of zero: it is no grammar yet, and says nothing
            return np.zeros(len(tableaux.candidates))
    from learners.grammars.compiled.sampling import sampled_shares

    noisy = grammar.theory, weights, grammar.noise, grammar.harmony
    return tableaux.by_form(sampled_shares(tableaux.sets, *noisy, TRIALS, seed))


def _form(tableaux: Tableaux, form: int, times: Floats, shares: Floats) -> FormPath:
    own = tableaux.inputs[tableaux.owners[form]]
    output = (tableaux.overt or tableaux.candidates)[form]
    name = own if output.strip("[]") == own.strip("/") else f"{own} → {output}"
    acquired, observed = int(np.isfinite(times).sum()), float(tableaux.shares[form])
    means = shares.mean(axis=0).tolist()
    median, low, high = median_of(times)
    if 0 < low < math.inf:  # it was seen then, and may have come at any time since the mark before
        low = DATA_MARKS[bisect_left(DATA_MARKS, low) - 1] + 1
    return FormPath(name, own, output, observed, acquired, median, low, high, times.tolist(), means)


def median_of(times: Floats) -> tuple[float, float, float]:
    """The median, and the order statistics that hold it with a chance of at least 95%."""
    from scipy.special import bdtr

    ordered, count = [0, *np.sort(times).tolist(), math.inf], len(times)
    outside = int((bdtr(np.arange(count), count, 1 / 2) <= TAIL).sum())
    return ordered[(count + 1) // 2], ordered[outside], ordered[count + 1 - outside]


def why_no_path(task: Task) -> str | None:
    if task.learner.is_batch:
        return f"rule={task.learner.rule.name} fits all the data at once, so it has no path"
    if (forms := len(task.tableaux.observations.outputs)) > MOST_FORMS:
        return f"acquisition follows at most {MOST_FORMS} forms, and these data have {forms:,}"
    return None


def acquisition(
    tableaux: Tableaux,
    rule: Rule | str,
    *,
    seeds: Iterable[int] = range(USUAL_SEEDS),
    max_errors: int | None = None,
    engine: str = "auto",
    **settings: Any,
) -> Acquisition:
    """When each form is acquired, and in which order, as `erclab learn --acquisition` says.

    Parameters
    ----------
    tableaux, rule, max_errors, engine, settings : as for `train`.
    seeds : one learner is trained for each.

    Examples
    --------
    >>> found = acquisition(read_tableaux("examples/syllable_types.csv"), "edcd", seeds=range(9),
    ...                     initial={"markedness": 1})
    >>> [form.name for form in found.forms[:2]]
    ['CV', 'CVC']
    """
    if not isinstance(tableaux, Tableaux):
        raise InputError("the data must be Tableaux, such as read_tableaux gives for a file")
    runs = [Run(seed, trajectory=[]) for seed in dict.fromkeys(seeds)]
    if not runs or min(run.seed for run in runs) < 0:
        raise InputError("acquisition needs some seeds, and none can be negative")
    task = Task(tableaux, usual_learner(tableaux, rule, **settings))
    task.check()
    if reason := why_no_path(task):
        raise InputError(reason)
    if not choose_engine(task, engine).counts_data:
        if engine != "auto":
            raise InputError(f"engine={engine} does not count the data that acquisition needs")
        engine = Stream.name
    limit = min(max_errors or Guarantee(task).usual_max_errors, MAX_ERRORS)
    trainer_of(task, engine).train(runs, limit)
    name, noise = task.learner.rule.name, task.learner.noise
    return Acquisition.of(f"{name} with {noise.name} noise" if noise.size else name, task, runs)
