"""The stored form of runs and tableaux: Parquet rows. See docs/results.md."""

import json
import platform
import subprocess
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, Field

from learners.engines import ENGINES
from learners.tableaux import Tableaux, from_counts
from learners.training.engine import State
from learners.training.stored import heard_columns, heard_in, trajectory_in
from learners.training.trainer import Run
from pipeline.storage.graphs import packed, unpacked

FORMAT_VERSION = 4
VERSION_KEY = b"erclab.format_version"
Record = dict[str, Any]
# They are empty in a run that failed, since a count that stopped early would win any mean.
COUNTS = ("errors", "errors_simulated", "data_seen", "corrupted")

_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
_SNAPSHOT = pa.struct(
    {"errors": _WHOLE, "accuracy": _REAL, "weights": pa.list_(_REAL), "data_seen": _WHOLE}
)
_SCORES = {
    "log_likelihood": _REAL,
    "mean_absolute_error": _REAL,
    "fraction_correct": _REAL,
    "unpredicted": _WHOLE,
}
_VERSION = {VERSION_KEY: str(FORMAT_VERSION)}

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
        "learner_id": _TEXT,
        "errors_simulated": _WHOLE,
        "fold": _WHOLE,
        "language": _TEXT,
        **_SCORES,
        **{f"test_{name}": kind for name, kind in _SCORES.items()},
        "generation": _WHOLE,
        "heard": pa.list_(_WHOLE),
        "heard_counts": pa.list_(_WHOLE),
        "constraints": pa.list_(_TEXT),
        "grammar_file": _TEXT,
        "test_words": _REAL,
        "correlation": _REAL,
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
        "denominator": _WHOLE,
        "kinds": pa.list_(_TEXT),
        "overt": pa.list_(_TEXT),
        "apriori": pa.list_(pa.list_(_TEXT)),
        "sets_id": _TEXT,
        "heard": pa.list_(_WHOLE),
        "words": pa.list_(_TEXT),
        "gen": pa.large_binary(),
    },
    metadata=_VERSION,
)
_STORED_AS_THEY_ARE = (
    "constraints",
    "inputs",
    "candidates",
    "starts",
    "frequencies",
    "kinds",
    "overt",
    "apriori",
    "words",
)


class StoredSweep(BaseModel):
    """What the report and MLflow rely on in a file of sweeps/."""

    experiment: str
    question: str
    command: str = ""
    forecast: list[Annotated[int, Field(ge=1)]] = []
    folder_id: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


def provenance() -> Record:
    """The columns that say what computed a run."""
    return {"versions": _versions(), "commit": _commit()}


@cache
def _versions() -> str:
    versions = {name: version(name) for name in ("erclab", "numba", "numpy", "ray")}
    return json.dumps(versions | {"python": platform.python_version()})


def _commit() -> str | None:
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return None
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        described = subprocess.run(describe, cwd=root, capture_output=True, text=True)
        return described.stdout.strip() or None
    except FileNotFoundError:
        return None


def run_record(run: Run) -> Record:
    state = run.state
    counted = state is not None and ENGINES[run.engine].counts_data
    record: Record = {
        "seed": run.seed,
        "status": run.status,
        "errors": run.errors,
        "errors_simulated": run.errors_simulated,
        "weights": run.weights.tolist(),
        "seconds": run.seconds,
        "accuracy": run.accuracy,
        "unseen_error": run.unseen_error,
        "data_seen": state.data_seen if state and counted else None,
        "corrupted": state.corrupted if state else 0,
        "cause": run.cause,
        "trajectory": run.trajectory and [snapshot._asdict() for snapshot in run.trajectory],
        "state": state.to_json() if state and run.status != "converged" else None,
        "generation": run.generation,
        **heard_columns(run),
        **(run.columns or {}),
    }
    if run.status == "failed":
        record |= dict.fromkeys(COUNTS)
    if run.scores:
        record |= asdict(run.scores)
    if run.test_scores:
        record |= {f"test_{name}": score for name, score in asdict(run.test_scores).items()}
    return record


def resumed_run(record: Record) -> Run:
    run = Run(record["seed"], record["engine"], seconds=record["seconds"])
    run.trajectory = trajectory_in(record)
    if record["state"] is not None:
        run.state = State.from_json(record["state"])
        run.errors = run.state.errors
    if "generation" in record:  # a sweep without chains does not read these columns
        run.generation, run.weights = record["generation"], np.array(record["weights"])
        run.heard = heard_in(record)
    return run


def tableaux_record(tableaux: Tableaux, with_sets: bool) -> Record:
    """A row of data/. Without the sets, it has only the `heard` candidates and their counts."""
    record: Record = {"data_id": tableaux.digest, "sets_id": tableaux.sets.digest}
    if not with_sets:
        heard = tableaux.observations
        return record | {"heard": heard.outputs, "frequencies": heard.counts}
    for name in _STORED_AS_THEY_ARE:
        record[name] = getattr(tableaux, name)
    record["violations"] = tableaux.marks.ravel()
    record["denominator"] = tableaux.sets.denominator
    record["gen"] = packed(tableaux)
    return record


def stored_tableaux(records: list[Record]) -> dict[str, Tableaux]:
    """The tableaux by `data_id`, but for any whose candidate sets are in no record."""
    with_sets = [record for record in records if record["heard"] is None]
    without_sets = [record for record in records if record["heard"] is not None]
    found, known_sets = {}, {}
    for record in with_sets:
        marks = np.array(record["violations"]).reshape(-1, len(record["constraints"]))
        fields = {name: record[name] for name in _STORED_AS_THEY_ARE}
        fields |= unpacked(record["gen"])
        tableaux = Tableaux(**fields, violations=marks / record["denominator"])
        found[record["data_id"]] = tableaux
        known_sets[record["sets_id"]] = tableaux.sets
    for record in without_sets:
        if sets := known_sets.get(record["sets_id"]):
            found[record["data_id"]] = from_counts(sets, record["heard"], record["frequencies"])
    return found
