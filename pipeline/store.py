"""A results folder. Every file is written whole and renamed into place, by one sweep at a time."""

import json
import os
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from learners.base import InputError
from learners.grammar.tableaux import Tableaux
from pipeline.records import (
    FORMAT_VERSION,
    RUNS,
    TABLEAUX,
    Record,
    stored_tableaux,
    tableaux_record,
)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._checkpoint = folder / "checkpoint.parquet"
        self._status = folder / "status.json"
        self._lock = FileLock(folder / ".lock")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Make the folder, and keep other writers out. A killed process loses its hold."""
        try:
            (self.folder / "runs").mkdir(parents=True, exist_ok=True)
            self._lock.acquire(timeout=1)
        except Timeout as error:
            raise InputError(f"another sweep is writing to {self.folder}") from error
        except OSError as error:
            raise InputError(f"out: cannot write to {self.folder}: {error.strerror}") from error
        try:
            yield
        finally:
            self._lock.release()

    def is_busy(self) -> bool:
        try:
            with self._lock.acquire(timeout=0):
                return False
        except Timeout:
            return True

    def runs(self, columns: list[str] | None = None) -> pa.Table:
        tables = [_read(path, columns) for path in self._files("runs")]
        return pa.concat_tables(tables or [RUNS.empty_table().select(columns or RUNS.names)])

    def add_runs(self, records: list[Record]) -> None:
        """A run that was continued or retried takes the place of its old row, in one rename."""
        by_file: dict[Path | bool, list[Record]] = defaultdict(list)
        for record in records:
            # Converged runs get files of their own, which continuing the others never touches.
            converged: bool = record["status"] == "converged"
            by_file[self._places.get(record["run_id"], converged)].append(record)
        for place, rows in by_file.items():
            ids = {row["run_id"] for row in rows}
            if isinstance(place, Path):
                rows += [old for old in _read(place).to_pylist() if old["run_id"] not in ids]
            path = place if isinstance(place, Path) else self._new_file("runs", ".parquet")
            self.write_table(path, pa.Table.from_pylist(rows, RUNS))
            self._places.update(dict.fromkeys(ids, path))

    def checkpoints(self) -> dict[str, Record]:
        rows = _read(self._checkpoint).to_pylist() if self._checkpoint.exists() else []
        return {row["run_id"]: row for row in rows}

    def save_checkpoints(self, records: list[Record]) -> None:
        if records:
            self.write_table(self._checkpoint, pa.Table.from_pylist(records, RUNS))
        else:
            self._checkpoint.unlink(missing_ok=True)

    def tableaux(self) -> dict[str, Tableaux]:
        rows = (row for path in self._files("data") for row in _read(path).to_pylist())
        return {row["data_id"]: stored_tableaux(row) for row in rows}

    def add_tableaux(self, every: list[Tableaux]) -> None:
        ids = (_read(path, ["data_id"])["data_id"].to_pylist() for path in self._files("data"))
        known = set().union(*ids)
        new = {one.digest: tableaux_record(one) for one in every if one.digest not in known}
        if new:
            table = pa.Table.from_pylist(list(new.values()), TABLEAUX)
            self.write_table(self._new_file("data", ".parquet"), table)

    def sweeps(self) -> list[dict[str, Any]]:
        """The resolved configuration of each sweep into this folder, oldest first."""
        return [_read_json(path) for path in self._files("sweeps", ".json")]

    def add_sweep(self, configuration: dict[str, Any]) -> None:
        earlier = self.sweeps()
        # One id follows the folder wherever it is moved, and finds its runs in MLflow.
        folder_id = earlier[0]["folder_id"] if earlier else uuid.uuid4().hex
        entry = configuration | {"folder_id": folder_id, "format_version": FORMAT_VERSION}
        if entry not in earlier[-1:]:
            self._write_json(self._new_file("sweeps", ".json"), entry)

    def status(self) -> dict[str, Any] | None:
        return _read_json(self._status) if self._status.exists() else None

    def save_status(self, status: dict[str, Any]) -> None:
        self._write_json(self._status, status | {"format_version": FORMAT_VERSION})

    def write_table(self, path: Path, table: pa.Table) -> None:
        sink = pa.BufferOutputStream()
        pq.write_table(table.replace_schema_metadata(RUNS.metadata), sink, compression="zstd")
        self._write(path, sink.getvalue().to_pybytes())

    def _write_json(self, path: Path, content: dict[str, Any]) -> None:
        self._write(path, json.dumps(content, indent=1, ensure_ascii=False).encode())

    def _write(self, path: Path, content: bytes) -> None:
        partial = self.folder / ".partial"
        try:
            path.parent.mkdir(exist_ok=True)
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            raise InputError(f"out: cannot write {path}: {error.strerror}") from error
        finally:
            partial.unlink(missing_ok=True)

    @cached_property
    def _places(self) -> dict[str, Path]:
        """The file that holds each run."""
        files = self._files("runs")
        return {run: path for path in files for run in _read(path, ["run_id"])[0].to_pylist()}

    def _files(self, kind: str, suffix: str = ".parquet") -> list[Path]:
        return sorted((self.folder / kind).glob(f"[!._]*{suffix}"))

    def _new_file(self, kind: str, suffix: str) -> Path:
        return self.folder / kind / f"{time.time_ns()}-{uuid.uuid4().hex[:6]}{suffix}"


def _read(path: Path, columns: list[str] | None = None) -> pa.Table:
    try:
        with pq.ParquetFile(path) as file:
            _check_format(path, (file.schema_arrow.metadata or {}).get(b"erclab.format_version"))
            return file.read(columns)
    except pa.ArrowInvalid as error:
        raise InputError(f"{path} is damaged; remove it, and its runs are redone") from error


def _read_json(path: Path) -> dict[str, Any]:
    try:
        content = dict(json.loads(path.read_bytes()))
    except ValueError as error:
        raise InputError(f"{path} is damaged; remove it and sweep again") from error
    _check_format(path, content.get("format_version"))
    return content


def _check_format(path: Path, version: bytes | int | None) -> None:
    if version is None:
        raise InputError(f"{path} was not written by erclab")
    if int(version) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {int(version)}, and this erclab reads up to {FORMAT_VERSION}; "
            "upgrade erclab"
        )
