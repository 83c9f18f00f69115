"""Time decides whether a graph's loops run in Python or compiled, so that must decide no result."""

import pytest

import erclab
from learners.graphs.compiled.optima import distances
from learners.graphs.kernels import kernel
from tests.helpers import EXAMPLES


@pytest.mark.slow
def test_python_and_compiled_loops_agree_in_every_digit(monkeypatch):
    def results(is_compiled):
        monkeypatch.setattr(type(kernel(distances)), "compiles_for", lambda *_: is_compiled)
        system = erclab.read_system(EXAMPLES / "final_devoicing.toml")
        data = system.with_data(system.data[:3]).tableaux()
        learners = {"batch_maxent": {}, "maxent": {"max_data": 60, "rate": 0.3}, "perceptron": {}}
        trained = [erclab.train(data, rule, **settings) for rule, settings in learners.items()]
        return data.digest, [(one.run.weights.tolist(), one.log_likelihood) for one in trained]

    assert results(is_compiled=False) == results(is_compiled=True)
