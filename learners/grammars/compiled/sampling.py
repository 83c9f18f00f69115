"""What a noisy grammar produces, by evaluating it many times."""

import numpy as np

from learners.base import Floats, Ints, Words
from learners.compiling import kernel
from learners.grammars.compiled.challenging import challenger
from learners.grammars.compiled.data import FlatData
from learners.grammars.compiled.evaluation import NONE, Evaluation, add_noise
from learners.grammars.compiled.production import Workspace, produce
from learners.grammars.harmony import NoisyHarmony
from learners.grammars.noise import Noise, seed_generators
from learners.grammars.theory import Theory
from learners.tableaux.candidates import Candidates


def sampled_shares(
    sets: Candidates,
    theory: Theory,
    values: Floats,
    noise: Noise,
    harmony: NoisyHarmony | None,
    trials: int,
    seed: int = 0,
) -> Floats:
    """Each candidate's share of the trials. Equal candidates share alike."""
    each = np.full(len(sets.inputs), trials)
    wins, profiles = (
        sampled_wins(sets, theory, values, noise, harmony, each, seed),
        sets.first_equal,
    )
    return np.bincount(profiles, wins / trials)[profiles] / np.bincount(profiles)[profiles]


def sampled_wins(
    sets: Candidates,
    theory: Theory,
    values: Floats,
    noise: Noise,
    harmony: NoisyHarmony | None,
    trials: Ints,
    seed: int,
) -> Floats:
    """Each candidate's wins in so many trials of its input. Equal ones must still share theirs.

    Each grammar is evaluated as the engine that learns it does.
    """
    evaluation = Evaluation.of(theory, noise, harmony, 1, sets.denominator)
    firsts, wins = sets.starts[:-1], np.zeros(len(sets.candidates))
    grammar = evaluation, values, values.copy(), seed_generators(seed)
    if harmony is None and sets.overt is None:
        # Each input's first candidate stands as the winner.
        pairs = sets.pairs(firsts)
        starts = np.searchsorted(pairs.winners, sets.starts)
        equal_candidates = (np.diff(sets.starts) - np.diff(starts)).astype(np.float64)
        data = FlatData.of_rows(pairs.differences(sets.marks), starts)
        challenges = np.zeros(len(pairs.losers))
        _count_challenges(*grammar, data, equal_candidates, trials, challenges)
        wins[pairs.losers] = challenges
        wins[firsts] = trials - np.add.reduceat(wins, firsts)
    else:
        data = FlatData.of_tableaux(sets, firsts, theory, harmony)
        count_outputs(*grammar, data, Workspace.of(sets), trials, wins)
    return wins


@kernel
def _count_challenges(
    evaluation: Evaluation,
    values: Floats,
    noisy: Floats,
    generators: Words,
    data: FlatData,
    equal_candidates: Floats,
    trials: Ints,
    challenges: Floats,
) -> None:
    for datum in range(len(data.heard)):
        for _ in range(trials[datum]):
            add_noise(evaluation, data, datum, values, noisy, generators)
            row = challenger(evaluation, data, datum, noisy, equal_candidates, None, generators)
            if row != NONE:
                challenges[row] += 1


@kernel
def count_outputs(
    evaluation: Evaluation,
    values: Floats,
    noisy: Floats,
    generators: Words,
    data: FlatData,
    workspace: Workspace,
    trials: Ints,
    wins: Floats,
) -> None:
    for datum in range(len(data.heard)):
        for _ in range(trials[datum]):
            add_noise(evaluation, data, datum, values, noisy, generators)
            wins[produce(evaluation, data, data.rivals, datum, noisy, workspace, generators)] += 1
