"""All that is derived from a folder's runs: the fits, the report, and the mirror in MLflow."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from analysis.documents import counted
from learners.base import InputError
from pipeline.assistant import assistant, load_drawing
from pipeline.configuration.schema import Options
from pipeline.storage import mirror
from pipeline.storage.metrics import stored_values
from pipeline.storage.reports import Reports
from pipeline.storage.store import Store
from pipeline.storage.tracker import Tracker
from pipeline.waiting import showing_time

if TYPE_CHECKING:
    from analysis.results import Results


class Publisher:
    """Publishes after a sweep. A second process fills MLflow, and then helps to draw."""

    def __init__(self, store: Store, options: Options) -> None:
        self._store, self._options = store, options
        self._reports = Reports(store.folder)
        tracking = options.tracking
        self.tracker = Tracker.of(store.folder, tracking.uri) if tracking.enabled else None
        self._exits = ExitStack()

    def close(self) -> None:
        self._exits.close()

    def prepare(self) -> None:
        """What to do before new runs are computed."""
        if not self._options.report:
            self._reports.remove()  # now, since the sweep may be stopped before it ends
        if self.tracker:
            self._begin(self.tracker.prepare)

    def load(self) -> None:
        """What to do while the workers start."""
        if self._options.report:
            import_module("analysis.report.page")

    def wind_down(self) -> None:
        """What to do while the workers stop, which leaves their cores idle."""
        if self._options.report:
            self._begin(load_drawing)

    def publish(self) -> None:
        if not self._options.report:
            self._reports.remove_if_stale()
            if self.tracker:
                self._finish_mirror(self._begin_mirror(_read_results(self._store)))
            print(self._store.tally())
            print(f"The runs are in {self._store.folder}, and `erclab report` writes their report.")
            return
        # Others may have changed a shared MLflow, even if nothing here has changed.
        is_shared = self.tracker and self.tracker.uri
        verdict = None if is_shared else self._reports.standing_verdict()
        if verdict is None:
            with showing_time("sweep, writing the report"):
                results = _read_results(self._store)
                mirrored = self._begin_mirror(results) if self.tracker else None
                verdict = _write_report(self._store, results, self._assistant)
            if (mirrored is None or self._finish_mirror(mirrored)) and not is_shared:
                self._reports.remember(verdict)
        _announce(self._store, verdict)

    def _begin_mirror(self, results: "Results") -> Callable[[], str]:
        from analysis.results.phonotactics import is_phonotactic
        from pipeline.storage.entries import sweep_entry
        from pipeline.storage.phonotactics import phonotactic_entry

        entry_of = phonotactic_entry if is_phonotactic(results) else sweep_entry
        entry = entry_of(results, self._store.folder.resolve().name)
        return self._begin(mirror.update, self.tracker, entry, results.sweeps)

    def _finish_mirror(self, mirrored: Callable[[], str]) -> bool:
        """Parquet is the record, so a failure is a warning, and the next sweep makes it good."""
        files, sweeps = self._reports.files(), self._store.sweeps()
        try:
            self._begin(mirror.attach, self.tracker, mirrored(), sweeps, files)()
        except (InputError, BrokenExecutor) as error:
            cause = error if isinstance(error, InputError) else "its process was killed"
            warning = f"warning: MLflow was not updated; the next sweep will try: {cause}"
            print(warning, file=sys.stderr)
            return False
        return True

    def _begin(self, function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
        """Returns what waits for the call's result, or raises its error."""
        if self._assistant:
            with suppress(BrokenExecutor):
                return self._assistant.submit(function, *arguments).result
        return partial(function, *arguments)

    @cached_property
    def _assistant(self) -> Executor | None:
        is_inline = self._options.executor.kind == "inline"
        return None if is_inline else self._exits.enter_context(assistant())


def rebuild_report(store: Store, select: Sequence[str], forecast: Sequence[int]) -> None:
    with assistant(load_drawing) as second:
        _announce(store, _write_report(store, _read_results(store), second, select, forecast))


def _read_results(store: Store) -> "Results":
    # Imported late, so that bad input is refused without the wait.
    from analysis.results import Results

    store.refuse_mixing()
    table = store.runs()
    runs, metrics = table.to_pandas(), stored_values(store.folder, table)
    tableaux = store.tableaux()
    if not len(runs):
        raise InputError(f"{store.folder} holds no finished runs")
    if len(lost := runs[~runs.data_id.isin(tableaux)]):
        which = f"{counted(len(lost), 'run')}, such as {lost.dataset.iloc[0]}, n={lost.n.iloc[0]}"
        raise InputError(store.lacking_tableaux(which))
    return Results(runs, tableaux, store.sweeps(), metrics)


def _write_report(
    store: Store,
    results: "Results",
    second: Executor | None,
    select: Sequence[str] = (),
    forecast: Sequence[int] = (),
) -> list[str]:
    """Write it with the fits, and return its verdict."""
    from analysis.report.page import make_report
    from analysis.report.phonotactics import phonotactic_report
    from analysis.results.phonotactics import is_phonotactic

    fits = results.fits  # first, so that the report's series come with their growth worked out
    shown = results.selected(list(select)) if select else results
    if is_phonotactic(results):
        report = phonotactic_report(shown, store.folder.resolve().name)
        Reports(store.folder).save(report.files, results.runs[[]].iloc[:0])  # no growth is fitted
        return report.verdict
    if results.sweeps and not forecast:
        forecast = results.sweeps[-1].get("forecast", ())
    report = make_report(shown, store.folder.resolve().name, forecast, second)
    Reports(store.folder).save(report.files, fits)
    return report.verdict


def _announce(store: Store, verdict: list[str]) -> None:
    print(*verdict, f"Report: {Reports(store.folder).page}", sep="\n")
