"""Prints results that must be the same on every CPU. Run it as `python -m tests.fingerprint`."""

from learners import counterexample, learn

CASES = [
    (7, "perceptron", "none", "jump"),
    (7, "truncated", "uniform", "jump"),
    (18, "truncated", "gaussian", "jump"),
    (6, "truncated", "gaussian", "stream"),
    (9, "edra", "uniform", "stream"),
    (5, "winnow", "none", "stream"),
    (6, "maxent", "none", "stream"),
]

for n, rule, noise, engine in CASES:
    run = learn(counterexample(n), rule, noise, engine=engine, seed=1, max_errors=50_000)
    print(rule, noise, run.errors, run.weights.tolist())
