"""A job is one learner on one set of tableaux, with all its seeds."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from analysis.theory.bounds import Bounds
from analysis.theory.theorems import Guarantee
from learners.base import InputError
from learners.engines import choose_engine
from learners.grammars.growing import with_faithful
from learners.tableaux import Tableaux
from learners.tableaux.candidates import MAX_CELLS, Candidates
from learners.tableaux.families import Family
from learners.tableaux.folds import Fold
from learners.training.defaults import usual_learner
from learners.training.generations import check_generations
from learners.training.listing import listed_for_a_chain
from learners.training.naming import learner_id
from learners.training.task import Task
from pipeline.configuration import identity
from pipeline.configuration.schema import Options, Point, Sweep
from pipeline.execution.estimates import Estimate, Experience, first_estimate
from pipeline.execution.phonotactic_jobs import jobs_on_words
from pipeline.execution.worker import JobSpec
from pipeline.files.lexicons import WordList


@dataclass
class Job:
    spec: JobSpec
    seeds: list[int]
    columns: dict[str, Any]  # what its runs share in the results
    max_data: int | None
    estimate: Estimate
    generations: int = 1  # in each seed's chain

    @property
    def runs(self) -> int:
        return len(self.seeds) * self.generations


class _Dataset(NamedTuple):
    family: Family  # one replicate, such as one language
    whole: Tableaux
    folds: list[tuple[Fold, Bounds | None]]


SizedFamily = tuple[Family, int]  # with its size, if it has sizes
Experiences = dict[tuple[str, str], Experience]  # by learner and engine


def make_jobs(sweep: Sweep) -> list[Job]:
    """Build and check every job, so that bad input stops a sweep before any work starts."""
    on_tableaux = [point for point, _ in sweep.points if not isinstance(point.data, WordList)]
    if 0 < len(on_tableaux) < len(sweep.points):
        raise InputError("lists of words and tableaux need a sweep each")
    datasets = _datasets(dict.fromkeys(map(_source, on_tableaux)))
    experiences: Experiences = defaultdict(Experience)

    def jobs_of(point: Point, seeds: list[int]) -> Iterator[Job]:
        if isinstance(point.data, WordList):
            for spec, columns, estimate in jobs_on_words(point.data, point, sweep.options):
                yield Job(spec, seeds, columns, None, estimate)
        for dataset in datasets.get(_source(point), ()):
            yield from _jobs(point, seeds, dataset, sweep.options, experiences)

    jobs: dict[str, Job] = {}
    for point, seeds in sweep.points:
        for job in jobs_of(point, seeds):
            first = jobs.setdefault(job.spec.job_id, job)
            if first is not job:
                first.seeds = list(dict.fromkeys(first.seeds + seeds))
    return list(jobs.values())


def _source(point: Point) -> SizedFamily:
    return point.data, point.n if point.data.has_sizes else 0


def _datasets(sources: Iterable[SizedFamily]) -> dict[SizedFamily, list[_Dataset]]:
    datasets: dict[SizedFamily, list[_Dataset]] = defaultdict(list)
    known_sets: dict[str, Candidates] = {}
    cells = 0
    for source, n in sources:
        for family, tableaux in source.replicates(n):
            if tableaux.gen and tableaux.gen.is_bare:
                tableaux = with_faithful(tableaux)
            whole = _on_known_sets(tableaux, known_sets)
            folds = family.folds_of(whole)
            # Hidden structure has no rows to hold, so a language takes only its frequencies.
            cells += len(folds) * (whole.frequencies if whole.is_hidden else whole.marks).size
            if cells > 2 * MAX_CELLS:
                raise InputError(f"the sweep's tableaux have over {2 * MAX_CELLS:,} cells in all")
            has_rows = not (whole.is_hidden or whole.gen)
            bounded = [(fold, Bounds(fold.training) if has_rows else None) for fold in folds]
            datasets[source, n].append(_Dataset(family, whole, bounded))
    return datasets


def _on_known_sets(tableaux: Tableaux, known: dict[str, Candidates]) -> Tableaux:
    """Languages with the same candidates share one copy of them."""
    own = tableaux.sets
    sets = known.setdefault(own.digest, own)
    # These are not in the digest, and yet decide a learner or what is said of it.
    is_same = (sets.praat, sets.short_names, sets.scope) == (own.praat, own.short_names, own.scope)
    return Tableaux.of(sets, tableaux.frequencies) if is_same and sets is not own else tableaux


def _jobs(
    point: Point, seeds: list[int], dataset: _Dataset, options: Options, experiences: Experiences
) -> Iterator[Job]:
    """One for each fold."""
    family, whole, folds = dataset
    learner = point.learner
    if not family.is_generated:
        learner = usual_learner(whole, **learner.chosen())
    if options.generations > 1 and whole.gen and len(folds) == 1 and not folds[0][0].test:
        whole = listed_for_a_chain(learner, whole)
        folds = [(Fold(whole), None)]
    for number, (fold, bounds) in enumerate(folds):
        task = Task(fold.training, learner)
        task.check()
        engine = choose_engine(task, point.engine)
        guarantee = Guarantee(task, bounds)
        max_errors = options.max_errors or guarantee.usual_max_errors
        if options.generations > 1:
            check_generations(task, whole, max_errors)
        engine.check_size(task, max_errors)
        version = identity.results_version(task, engine, None if family.is_generated else fold)
        spec = JobSpec(
            job_id=identity.job_id(family, fold, learner, engine.name, version),
            data=fold,
            learner=learner,
            engine=engine.name,
            max_errors=max_errors,
            skip=options.skip,
            is_scored=not family.is_generated,
        )
        columns = _columns(family, whole, spec)
        columns |= {"fold": number if fold.test else None, "results_version": version}
        experience = experiences[columns["learner_id"], engine.name]
        estimate = first_estimate(guarantee, engine, spec, experience)
        yield Job(spec, seeds, columns, task.schedule.max_data, estimate, options.generations)


def _columns(family: Family, whole: Tableaux, spec: JobSpec) -> dict[str, Any]:
    learner = spec.learner
    settings = learner.model_dump(mode="json") | {"data": family.model_dump(mode="json")}
    return {
        "data": family.name,
        "rule": learner.rule.name,
        "noise": learner.noise.name,
        "n": whole.n,
        "engine": spec.engine,
        "learner": identity.learner_label(learner),
        "learner_id": learner_id(learner),
        "dataset": identity.dataset_label(family, whole, spec.data.test),
        "language": family.language_name() if whole.is_hidden else None,
        "data_id": spec.data.training.digest,
        "theory": learner.rule.theory.name.lower(),
        "settings": json.dumps(settings, ensure_ascii=False),
    }
