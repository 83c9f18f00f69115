"""A whole sweep: compute what is missing, store it, and derive the fits, report and tracking."""

import math
import sys
from collections import Counter, defaultdict
from contextlib import closing
from typing import Any, NamedTuple

import loky

from analysis.documents import counted
from analysis.growth.exact import bounds_to_store
from analysis.parallel import progress_shown
from pipeline.configuration.schema import Options, Sweep
from pipeline.execution.backlog import Backlog, Queue
from pipeline.execution.estimates import try_briefly
from pipeline.execution.executors import open_pool
from pipeline.execution.jobs import Job, make_jobs
from pipeline.execution.progress import duration, measure
from pipeline.execution.scheduling import Driver
from pipeline.inputs import inputs_read
from pipeline.metrics import load_metrics, measure_runs
from pipeline.publishing import Publisher
from pipeline.storage.files import DAMAGED
from pipeline.storage.records import provenance
from pipeline.storage.store import Store
from pipeline.storage.tracker import Tracker

DAY = 86_400
MOST_TRIALS, MOST_TRIALS_OF_A_LEARNER = 64, 8


class Outcome(NamedTuple):
    jobs: list[Job]
    failures: Counter[str]  # by cause


def run_sweep(sweep: Sweep) -> Outcome:
    options = sweep.options
    metrics, jobs = load_metrics(options.metrics), make_jobs(sweep)
    store = Store(options.out)
    failures: Counter[str] = Counter()
    with store.writing(), closing(Publisher(store, options)) as publisher:
        for path in store.set_aside_damage():
            place = store.folder / DAMAGED
            print(f"warning: {path} cannot be read, and was moved to {place}", file=sys.stderr)
        store.refuse_mixing(job.columns["theory"] for job in jobs)
        backlog = Backlog(jobs, store, options.trajectory)
        store.tidy()
        store.add_sweep(_configuration(sweep, publisher.tracker))
        store.add_tableaux([job.spec.data.training for job in jobs])
        print(
            f"{options.experiment}: {counted(backlog.total, 'run')}, {backlog.unfinished:,} to do",
            flush=True,
        )
        if tracker := publisher.tracker:
            print(f"Tracking: {tracker}, in the experiment {tracker.experiment}", flush=True)
        if sweep.advice:
            print(sweep.advice)
        _warn_if_long(backlog, options)
        store.save_status(measure(backlog, 0)._asdict())
        if backlog.unfinished:
            publisher.prepare()
            with open_pool(options.executor, jobs) as pool, progress_shown() as show:
                publisher.load()
                driver = Driver(backlog, store, pool, options.executor.slice_seconds)
                driver.run(lambda now: show(now.share, str(now)))
                publisher.wind_down()
            failures.update(driver.failures)
        if metrics:
            measure_runs(store, metrics, (job.spec.learner for job in jobs))
        publisher.publish()
    return Outcome(jobs, failures)


def estimate_core_seconds(backlog: Backlog) -> float:
    """The work left, from a trial of each learner's longest job and of some shorter ones."""
    by_learner: dict[int, list[Queue]] = defaultdict(list)
    for queue in sorted(backlog.queues, key=lambda queue: -queue.seconds_left):
        if queue.unfinished:
            by_learner[id(queue.job.estimate.experience)].append(queue)
    for queues in list(by_learner.values())[:MOST_TRIALS]:
        trials = max(1, min(MOST_TRIALS // len(by_learner), MOST_TRIALS_OF_A_LEARNER))
        for queue in queues[:: math.ceil(len(queues) / trials)]:
            try_briefly(queue.job.spec, queue.job.estimate, queue.waiting)
    return sum(queue.seconds_left for queue in backlog.queues)


def expected_workers(options: Options, backlog: Backlog) -> int:
    """How many the sweep can keep busy. A cluster is taken to have this machine's cores."""
    executor = options.executor
    if executor.kind == "inline":
        return 1
    cores = executor.workers or loky.cpu_count()
    return max(1, min(cores, backlog.most_workers(executor.slice_seconds)))


def _warn_if_long(backlog: Backlog, options: Options) -> None:
    workers = expected_workers(options, backlog)
    if measure(backlog, workers).seconds_left > DAY / 24:
        seconds = estimate_core_seconds(backlog) / workers
        if seconds > DAY:
            print(
                f"This sweep needs more than a day: about {duration(seconds)} on {workers} cores. "
                "Ctrl-C stops it, and the same command goes on.",
                flush=True,
            )


def _configuration(sweep: Sweep, tracker: Tracker | None) -> dict[str, Any]:
    options = sweep.options.model_dump(mode="json")
    options["tracking"].pop("uri")  # it may hold a password
    options["tracking"]["experiment"] = tracker and tracker.experiment
    points = ((point.data, point.learner, point.n) for point, _ in sweep.points)
    return options | {
        "grids": sweep.grids,
        "command": sweep.command,
        "inputs": list(map(str, inputs_read())),  # so that `extract` replaces none of them
        "bounds": bounds_to_store(points, sweep.options.forecast),
        **provenance(),
    }
