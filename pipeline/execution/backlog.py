"""The runs that a sweep still has to do, handed out longest first."""

import heapq
import math
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from learners.engines import ENGINES
from learners.training.engine import Engine
from learners.training.generations import pupil_of
from learners.training.trainer import Run, next_stop
from pipeline.configuration.identity import run_id
from pipeline.execution.jobs import Job
from pipeline.execution.worker import JobSpec, RunPart, Work, describe, fail, trainer_for
from pipeline.storage.records import Record, resumed_run
from pipeline.storage.repeats import merits, worth_keeping
from pipeline.storage.store import Store

MAX_BATCH = 2_000
# After losing this many workers in a row, a batch is taken to be the cause.
MAX_CRASHES = 5
# What it takes to tell whether a stored run is finished, and to go on with it.
COLUMNS_TO_RESUME = [
    "run_id",
    "seed",
    "engine",
    "status",
    "errors",
    "errors_simulated",
    "seconds",
    "state",
    "trajectory",
    "log_likelihood",
]
COLUMNS_TO_TEACH = ["generation", "weights", "heard", "heard_counts"]


@dataclass(eq=False)
class Queue:
    """One job's unfinished runs."""

    job: Job
    waiting: deque[Run] = field(default_factory=deque)
    begun: dict[int, Run] = field(default_factory=dict)  # by seed, as last seen
    unfinished: int = 0  # with the generations that are still to come
    errors_done: int = 0  # simulated, in the finished runs
    crashes: int = 0

    @property
    def engine(self) -> type[Engine]:
        return ENGINES[self.job.spec.engine]

    def slices(self, seconds: float) -> float:
        """How many of that length one run takes."""
        return self.job.estimate.seconds / seconds

    def is_shared(self, seconds: float) -> bool:
        return self.engine.divides_runs and self.slices(seconds) > 1

    def workers_per_run(self, seconds: float) -> int:
        return math.ceil(self.slices(seconds)) if self.is_shared(seconds) else 1

    @property
    def errors_left(self) -> float:
        estimate = self.job.estimate
        fresh = (self.unfinished - len(self.begun)) * estimate.errors
        return fresh + sum(map(estimate.errors_left, self.begun.values()))

    @property
    def seconds_left(self) -> float:
        return self.job.estimate.seconds_for(self.unfinished, self.errors_left)


class SharedRun:
    """One long run, whose parts go to every worker. The driver divides it and joins it again."""

    def __init__(self, spec: JobSpec, run: Run) -> None:
        self._trainer = trainer_for(spec)
        self._max_errors = spec.max_errors
        self.run = self._trainer.begin(run)
        assert run.state is not None
        self._divider = self._trainer.engine.divide(run.state)

    def lend(self, workers: int) -> RunPart | None:
        part = self._divider.lend(next_stop(self.run, self._max_errors), workers)
        return None if part is None else RunPart(part)

    def take_back(self, lent: RunPart) -> None:
        run = self.run
        run.seconds += lent.seconds
        if lent.cause:
            fail(run, lent.cause)
            return
        try:
            self._divider.take_back(lent.part, next_stop(run, self._max_errors))
            self._trainer.follow(run, self._max_errors)
        except Exception as error:
            fail(run, describe(error))


class Batch(NamedTuple):
    """One slice for one worker: some runs of a job, or a part of a shared run."""

    queue: Queue
    work: Work
    shared: SharedRun | None = None  # whose part it is


class Backlog:
    def __init__(self, jobs: list[Job], store: Store, trajectory: bool) -> None:
        has_chains = any(job.generations > 1 for job in jobs)
        stored = store.rows_by_run(COLUMNS_TO_RESUME + COLUMNS_TO_TEACH * has_chains)
        self._trajectory = trajectory
        self.queues = [self._queue(job, stored) for job in jobs]
        self.total = sum(job.runs for job in jobs)
        self.unfinished = sum(queue.unfinished for queue in self.queues)
        self._shared: dict[SharedRun, Queue] = {}
        # A heap of the queues that have runs waiting, with the longest runs on top.
        self._ready: list[tuple[float, int, Queue]] = []
        for queue in self.queues:
            if queue.waiting:
                self._offer(queue)

    def _queue(self, job: Job, stored: dict[str, list[Record]]) -> Queue:
        queue = Queue(job)
        for seed in job.seeds:
            if run := self._first_unfinished(queue, seed, stored):
                queue.waiting.append(run)
                queue.unfinished += job.generations - run.generation + 1
        return queue

    def _first_unfinished(
        self, queue: Queue, seed: int, stored: dict[str, list[Record]]
    ) -> Run | None:
        """The run to do next in a seed's chain of generations, which is usually one run."""
        job, teacher = queue.job, None
        for generation in range(1, job.generations + 1):
            rows = worth_keeping(stored.get(run_id(job.spec.job_id, seed, generation), []))
            usable = [row for row in rows if _is_usable(row, job, self._trajectory)]
            if final := [row for row in usable if _is_final(row, job)]:
                queue.errors_done += final[0]["errors_simulated"]
                teacher = final[0]
                continue
            # One that failed before it heard its teacher has nothing to go on from.
            if usable and (generation == 1 or usable[0]["heard"]):
                queue.begun[seed] = _resumed(usable[0], job)
                return queue.begun[seed]
            run = pupil_of(resumed_run(teacher)) if teacher else Run(seed)
            # A run that starts again takes the snapshots again too, so that one row has all.
            if self._trajectory or any(merits(row).has_trajectory for row in rows):
                run.trajectory = []
            return run
        return None

    def _offer(self, queue: Queue) -> None:
        heapq.heappush(self._ready, (-queue.job.estimate.seconds, id(queue), queue))

    def most_workers(self, seconds: float) -> int:
        """How many could be kept busy, with slices of so many seconds."""
        return sum(
            min(queue.unfinished, len(queue.job.seeds)) * queue.workers_per_run(seconds)
            for queue in self.queues
        )

    def take(self, idle_workers: int, workers: int, seconds: float) -> Batch | None:
        """Work on the longest job to fill a slice, leaving some for other idle workers."""
        for shared, queue in self._shared.items():
            if part := shared.lend(workers):
                return Batch(queue, part, shared)
        if not self._ready:
            return None
        _, _, queue = self._ready[0]
        # Sharing a run wastes some steps, so each worker has its own while there are enough.
        if queue.is_shared(seconds) and queue.unfinished <= workers:
            (run,) = self._take_runs(queue, 1)
            self._shared[SharedRun(queue.job.spec, run)] = queue
            return self.take(idle_workers, workers, seconds)
        runs_in_a_slice = int(1 / queue.slices(seconds))
        enough = max(queue.engine.lanes, min(MAX_BATCH, runs_in_a_slice))
        idle_workers_per_job = math.ceil(idle_workers / len(self._ready))
        fair_share = math.ceil(len(queue.waiting) / idle_workers_per_job)
        return Batch(queue, self._take_runs(queue, min(enough, fair_share)))

    def _take_runs(self, top_queue: Queue, count: int) -> list[Run]:
        runs = [top_queue.waiting.popleft() for _ in range(count)]
        if not top_queue.waiting:
            heapq.heappop(self._ready)
        return runs

    def give_back(self, batch: Batch, work: Work | None) -> list[Run]:
        """Take in a slice, and return the runs that it ended.

        `work` is None if the worker was lost, and then the slice is simply done again.
        """
        queue = batch.queue
        was_ready = bool(queue.waiting)
        queue.crashes = queue.crashes + 1 if work is None else 0
        runs = self._runs_after(batch, work or batch.work)
        queue.job.estimate.learn_from(runs)
        for run in reversed(runs):
            if queue.crashes >= MAX_CRASHES:
                fail(run, f"its worker died {MAX_CRASHES} times in a row")
            if run.status != "running":
                self._end(batch, run)
                continue
            if batch.shared is None:
                queue.waiting.appendleft(run)
            if run.state:
                queue.begun[run.seed] = run
        if queue.waiting and not was_ready:
            self._offer(queue)
        return [run for run in runs if run.status != "running"]

    def _runs_after(self, batch: Batch, work: Work) -> list[Run]:
        if not isinstance(work, RunPart):
            return work
        # Work past the end of a run is dropped.
        if batch.shared is None or batch.shared not in self._shared:
            return []
        batch.shared.take_back(work)
        return [batch.shared.run]

    def _end(self, batch: Batch, run: Run) -> None:
        if batch.shared is not None:
            del self._shared[batch.shared]
        queue = batch.queue
        queue.begun.pop(run.seed, None)
        queue.errors_done += run.errors_simulated
        ended, to_come = 1, queue.job.generations - run.generation
        if run.status == "failed":
            ended += to_come
        elif to_come:
            pupil = pupil_of(run)
            pupil.trajectory = [] if self._trajectory else None
            queue.waiting.append(pupil)
        queue.unfinished -= ended
        self.unfinished -= ended


def _is_usable(row: Record, job: Job, trajectory: bool) -> bool:
    """Whether it has any trajectory that is asked for, and has skipped nothing that it must not."""
    if trajectory and not merits(row).has_trajectory:
        return False
    return job.spec.skip or merits(row).skipped_nothing


def _resumed(row: Record, job: Job) -> Run:
    run = resumed_run(row)
    # A division that holds no errors may be waiting for a skip, which this job would never make.
    if run.state and not job.spec.skip and not ENGINES[run.engine].errors_not_joined(run.state):
        run.state.division = None
    return run


def _is_final(row: Record, job: Job) -> bool:
    """Whether this job can take it no further."""
    if row["status"] != "capped":
        return bool(row["status"] == "converged")
    state = resumed_run(row).state
    if state and (state.solved or state.data_seen >= (job.max_data or math.inf)):
        return True
    return bool(row["errors"] >= job.spec.max_errors)
