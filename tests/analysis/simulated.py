"""Data from a known MaxEnt grammar, in which words may differ."""

import numpy as np

from erclab import Tableaux

WEIGHTS = {"A": 0.8, "B": 1.5, "C": 0.5}


def simulated(seed, words=40, inputs=3, tokens=8, sds=(0, 0, 0), candidates=2):
    """RandomState's output is frozen, so a seed gives the same data in every version of NumPy."""
    rng = np.random.RandomState(seed)
    violations = rng.randint(0, 3, (words, inputs, candidates, len(WEIGHTS)))
    own = np.array(list(WEIGHTS.values())) + rng.normal(size=(words, len(WEIGHTS))) * sds
    masses = np.exp(-np.einsum("wick,wk->wic", violations, own)).reshape(-1, candidates)
    counts = [rng.multinomial(tokens, row / row.sum()) for row in masses]
    return Tableaux(
        constraints=tuple(WEIGHTS),
        inputs=tuple(f"w{word}.{i}" for word in range(words) for i in range(inputs)),
        candidates=tuple(f"c{c}" for c in range(candidates)) * (words * inputs),
        starts=np.arange(words * inputs + 1) * candidates,
        frequencies=np.ravel(counts),
        violations=violations.reshape(-1, len(WEIGHTS)),
        words=tuple(f"w{word}" for word in range(words) for _ in range(inputs)),
    )
