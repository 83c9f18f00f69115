"""Where the rows of runs lie: in runs/ the one that counts, and in checkpoints/ any others.

A row is always written to its new place before it is taken from the old one, so a kill loses none.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.storage.files import DamageError, Folder, parquet_bytes, read_parquet, read_table
from pipeline.storage.records import RUNS, Record
from pipeline.storage.repeats import as_read, counting_row, worth_keeping

COUNTING, OTHERS = "runs", "checkpoints"
# Where formats 1 and 2 kept unfinished runs. The next sweep moves them to checkpoints/.
OLD_CHECKPOINTS = "checkpoint.parquet"


class _Stored(NamedTuple):
    row: Record
    path: Path
    position: int


class Rows:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def files(self) -> list[Path]:
        old = self._folder.path.glob(OLD_CHECKPOINTS)
        return [*self._folder.files(COUNTING), *self._folder.files(OTHERS), *old]

    def every(self) -> pa.Table:
        """A sweep may be moving rows meanwhile, so this goes on until it has seen every file."""
        tables: dict[Path, pa.Table] = {}
        while unread := [path for path in self.files() if path not in tables]:
            for path in unread:
                try:
                    tables[path] = read_table(path, RUNS)
                except (DamageError, FileNotFoundError):
                    if path in self.files():
                        raise
        return pa.concat_tables([RUNS.empty_table(), *tables.values()])

    def counting(self) -> pa.Table:
        """Each run that has ended, once. Their order does not depend on the files."""
        every = self.every()
        ended = every.filter(pc.not_equal(every["status"], "running"))
        counts = Counter(ended["run_id"].to_pylist())
        is_repeated = _is_among(ended, [run_id for run_id, count in counts.items() if count > 1])
        repeats = by_run(ended.filter(is_repeated).to_pylist())
        merged = pa.Table.from_pylist(list(map(as_read, repeats.values())), RUNS)
        runs = pa.concat_tables([ended.filter(pc.invert(is_repeated)), merged])
        return runs.sort_by([("seed", "ascending"), ("run_id", "ascending")])

    def add(self, records: list[Record]) -> None:
        """Store them, and then remove whichever rows of their runs are no longer worth keeping."""
        self._write(COUNTING, [row for row in records if row["status"] != "running"])
        self._write(OTHERS, [row for row in records if row["status"] == "running"])
        self._settle({row["run_id"] for row in records})

    def tidy(self) -> None:
        """A merge or a kill can leave a run twice in runs/, and other programs would count both."""
        self._settle(self._files_of_runs)

    def _settle(self, run_ids: Iterable[str]) -> None:
        files = self._files_of_runs
        unsettled = {
            run_id
            for run_id in run_ids
            if [self._place_of(path) for path in files[run_id]] != [COUNTING]
        }
        moving: dict[str, list[Record]] = defaultdict(list)
        leaving: list[_Stored] = []
        for copies in self._stored(unsettled):
            kept = worth_keeping([stored.row for stored in copies])
            counting = counting_row(kept)
            for stored in copies:
                place = COUNTING if stored.row is counting else OTHERS
                if not any(stored.row is row for row in kept):
                    leaving.append(stored)
                elif self._place_of(stored.path) != place:
                    moving[place].append(stored.row)
                    leaving.append(stored)
        for place, rows in moving.items():
            self._write(place, rows)
        self._remove(leaving)

    def _place_of(self, path: Path) -> str:
        return path.parent.relative_to(self._folder.path).name

    def _stored(self, run_ids: Collection[str]) -> list[list[_Stored]]:
        """The rows of each of these runs."""
        found = defaultdict(list)
        for path in sorted({path for run_id in run_ids for path in self._files_of_runs[run_id]}):
            table = read_table(path, RUNS)
            positions = pc.indices_nonzero(_is_among(table, run_ids))
            rows = table.take(positions).to_pylist()
            for row, position in zip(rows, positions.to_pylist(), strict=True):
                found[row["run_id"]].append(_Stored(row, path, position))
        return list(found.values())

    def _write(self, place: str, records: list[Record]) -> None:
        files = self._files_of_runs
        # Converged runs get files of their own, which continuing the others never touches.
        converged = [row for row in records if row["status"] == "converged"]
        others = [row for row in records if row["status"] != "converged"]
        for rows in filter(None, (converged, others)):
            path = self._folder.add(place, parquet_bytes(pa.Table.from_pylist(rows, RUNS)))
            for row in rows:
                files[row["run_id"]].append(path)

    def _remove(self, leaving: list[_Stored]) -> None:
        """Take rows out of their files. What is left of a file keeps its format."""
        positions = defaultdict(set)
        for row, path, position in leaving:
            positions[path].add(position)
            self._files_of_runs[row["run_id"]].remove(path)
        for path, gone in positions.items():
            table = read_parquet(path)
            rest = table.filter([position not in gone for position in range(len(table))])
            if len(rest):
                self._folder.write({path: parquet_bytes(rest)})
            else:
                path.unlink()

    @cached_property
    def _files_of_runs(self) -> dict[str, list[Path]]:
        """The file of each of a run's rows."""
        files = defaultdict(list)
        for path in self.files():
            for run_id in read_parquet(path, ["run_id"])[0].to_pylist():
                files[run_id].append(path)
        return files


def by_run(rows: list[Record]) -> dict[str, list[Record]]:
    found = defaultdict(list)
    for row in rows:
        found[row["run_id"]].append(row)
    return found


def _is_among(table: pa.Table, run_ids: Collection[str]) -> pa.ChunkedArray:
    return pc.is_in(table["run_id"], pa.array(list(run_ids), pa.string()))
