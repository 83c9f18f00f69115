"""The stored form of runs and tableaux: Parquet rows. See docs/results.md."""

import json
import platform
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from learners.engines.base import State
from learners.grammar.tableaux import Tableaux
from learners.training import Run, Snapshot
from pipeline.identity import RESULTS_VERSION

FORMAT_VERSION = 1
Record = dict[str, Any]

_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
_SNAPSHOT = pa.struct({"errors": _WHOLE, "accuracy": _REAL, "weights": pa.list_(_REAL)})
_VERSION = {"erclab.format_version": str(FORMAT_VERSION)}

RUNS = pa.schema(
    {
        "run_id": _TEXT,
        "data": _TEXT,
        "rule": _TEXT,
        "noise": _TEXT,
        "n": _WHOLE,
        "seed": _WHOLE,
        "engine": _TEXT,
        "status": _TEXT,
        "errors": _WHOLE,
        "weights": pa.list_(_REAL),
        "seconds": _REAL,
        "accuracy": _REAL,
        "unseen_error": _REAL,
        "data_seen": _WHOLE,
        "corrupted": _WHOLE,
        "cause": _TEXT,
        "learner": _TEXT,
        "dataset": _TEXT,
        "data_id": _TEXT,
        "theory": _TEXT,
        "settings": _TEXT,
        "trajectory": pa.list_(_SNAPSHOT),
        "state": _TEXT,
        "versions": _TEXT,
        "commit": _TEXT,
        "results_version": _WHOLE,
    },
    metadata=_VERSION,
)
TABLEAUX = pa.schema(
    {
        "data_id": _TEXT,
        "constraints": pa.list_(_TEXT),
        "inputs": pa.list_(_TEXT),
        "candidates": pa.list_(_TEXT),
        "starts": pa.list_(_WHOLE),
        "frequencies": pa.list_(_REAL),
        "violations": pa.list_(_WHOLE),
    },
    metadata=_VERSION,
)


def provenance() -> Record:
    """The columns that say what computed a run."""
    versions = {name: version(name) for name in ("erclab", "numba", "numpy", "ray")}
    return {
        "versions": json.dumps(versions | {"python": platform.python_version()}),
        "commit": _commit(),
        "results_version": RESULTS_VERSION,
    }


def _commit() -> str | None:
    root = Path(__file__).parent.parent
    if not (root / ".git").exists():
        return None
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return (
            subprocess.run(describe, cwd=root, capture_output=True, text=True).stdout[:-1] or None
        )
    except FileNotFoundError:
        return None


def run_record(run: Run) -> Record:
    state = run.state
    counted = state is not None and run.engine != "jump"
    return {
        "seed": run.seed,
        "status": run.status,
        "errors": run.errors,
        "weights": run.weights.tolist(),
        "seconds": run.seconds,
        "accuracy": run.accuracy,
        "unseen_error": run.unseen_error,
        "data_seen": state.data_seen if state and counted else None,
        "corrupted": state.corrupted if state else 0,
        "cause": run.cause,
        "trajectory": run.trajectory and [snapshot._asdict() for snapshot in run.trajectory],
        "state": None
        if state is None or run.status == "converged"
        else json.dumps(vars(state), default=np.ndarray.tolist),
    }


def resumed_run(record: Record) -> Run:
    run = Run(record["seed"], record["engine"], errors=record["errors"], seconds=record["seconds"])
    if record["trajectory"] is not None:
        run.trajectory = [Snapshot(**snapshot) for snapshot in record["trajectory"]]
    if record["state"] is not None:
        fields = json.loads(record["state"])
        fields["values"] = np.array(fields["values"], dtype=np.float64)
        fields["generators"] = np.array(fields["generators"], dtype=np.uint64)
        run.state = State(**fields)
    return run


def tableaux_record(tableaux: Tableaux) -> Record:
    fields = {name: getattr(tableaux, name) for name in TABLEAUX.names[1:]}
    return fields | {"data_id": tableaux.digest, "violations": tableaux.violations.ravel()}


def stored_tableaux(record: Record) -> Tableaux:
    names = [tuple(record[name]) for name in ("constraints", "inputs", "candidates")]
    violations = np.array(record["violations"]).reshape(-1, len(names[0]))
    starts, frequencies = np.array(record["starts"]), np.array(record["frequencies"])
    return Tableaux(names[0], names[1], names[2], starts, frequencies, violations)
