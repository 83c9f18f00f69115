"""Tables of older formats, brought up to date as they are read. The files stay as they are."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from learners.training.naming import digest
from pipeline.storage.records import COUNTS

# How to work out each column that an older format lacks. One that is not listed here is left empty.
DERIVED: dict[str, Callable[[pa.Table], Any]] = {
    # In format 1 a learner's label was its frozen form.
    "learner_id": lambda old: list(map(digest, old["learner"].to_pylist())),
    "errors_simulated": lambda old: old["errors"].to_numpy(),
    "denominator": lambda old: [1] * len(old),
    "generation": lambda old: [1] * len(old),
}


def upgraded(table: pa.Table, schema: pa.Schema) -> pa.Table:
    stored = set(table.column_names)
    return pa.Table.from_arrays([_column(table, stored, field) for field in schema], schema=schema)


def _column(table: pa.Table, stored: set[str], field: pa.Field) -> pa.Array:
    if field.name in stored:
        column = table[field.name]
    elif field.name in DERIVED:
        column = pa.array(DERIVED[field.name](table), field.type)
    else:
        column = pa.nulls(len(table), field.type)
    if field.name == "trajectory" and column.type != field.type:
        # Older snapshots have no count of data.
        return pa.array(column.to_pylist(), field.type)
    # Up to format 3, a failed run kept the counts at which it had stopped.
    if field.name in COUNTS:
        return pc.if_else(pc.equal(table["status"], "failed"), None, column)
    return column
