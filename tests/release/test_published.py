"""The counts that are published: those of `jump` and `split`, and the paper's 360 runs.

Earlier releases recorded them. Any other seed's run may change, if its version does.
"""

import json
from pathlib import Path

import pytest

import erclab
from tests.helpers import RUNS_ONLY

pytestmark = pytest.mark.slow
PUBLISHED = json.loads(Path(__file__).with_name("published.json").read_bytes())
MAX_ERRORS = {"jump": 3000, "split": 10**7}


@pytest.mark.parametrize("case", PUBLISHED["runs"], ids=lambda case: str(case[:4]))
def test_a_seed_gives_the_same_errors_and_weights(case):
    engine, n, rule, noise, recorded = case
    options = {"seeds": [0, 7], "engine": engine, "max_errors": MAX_ERRORS[engine]}
    runs = erclab.learn_many(erclab.counterexample(n), rule, noise, **options)
    assert [[run.errors, run.weights.tolist()] for run in runs] == recorded


def assert_as_published(line, runs):
    found = {run.run_id: f"{run.engine} {run.status} {run.errors}" for run in runs.itertuples()}
    assert found == PUBLISHED["sweeps"][line]


# The paper's runs are checked by test_the_whole_paper_replicates.
@pytest.mark.parametrize("line", sorted(set(PUBLISHED["sweeps"]) - {"experiment=paper"}))
def test_a_sweep_has_the_same_ids_and_counts(line, tmp_path):
    assert_as_published(line, erclab.sweep(*line.split(), *RUNS_ONLY, f"out={tmp_path}"))
