"""The engines again, in plain Python and exact fractions, straight from the paper."""

from bisect import bisect_right
from fractions import Fraction
from itertools import accumulate

import numpy as np

MASK = 2**64 - 1


def xoshiro(s0, s1, s2, s3):
    def rotate(word, places):
        return (word << places | word >> 64 - places) & MASK

    while True:
        yield (rotate((s0 + s3) & MASK, 23) + s0) & MASK
        shifted = s1 << 17 & MASK
        s2 ^= s0
        s3 ^= s1
        s1 ^= s2
        s0 ^= s3
        s2 ^= shifted
        s3 = rotate(s3, 45)


def generators(seed):
    words = np.random.SeedSequence(seed).generate_state(8, np.uint64).tolist()
    return xoshiro(*words[:4]), xoshiro(*words[4:])


def uniform(words):
    return Fraction(next(words) >> 11, 2**53)


def dot(a, theta):
    return sum(x * y for x, y in zip(a, theta, strict=True))


def tops(a, theta):
    return [
        max((v for x, v in zip(a, theta, strict=True) if sign * x > 0), default=-np.inf)
        for sign in (1, -1)
    ]


def is_right(rule, a, theta):
    if rule in ("edra", "gla", "edcd"):
        top_winner, top_loser = tops(a, theta)
        return top_winner > top_loser
    return dot(a, theta) > 0


def updated(rule, a, theta, noisy):
    pairs = list(zip(a, theta, strict=True))
    match rule:
        case "perceptron":
            return [v + x for x, v in pairs]
        case "clip":
            return [max(v + x, 0) for x, v in pairs]
        case "unchanged":
            return [v + x if v + x >= 0 else v for x, v in pairs]
        case "gla":
            return [v + (x > 0) - (x < 0) for x, v in pairs]
        case "edcd":
            return [min(v, tops(a, theta)[0] - 1) if x < 0 else v for x, v in pairs]
    demoted = [x < 0 and v >= tops(a, noisy)[0] for x, v in zip(a, noisy, strict=True)]
    promotion = Fraction(sum(demoted), 2 * sum(x > 0 for x in a))
    return [v + promotion * (x > 0) - down for (x, v), down in zip(pairs, demoted, strict=True)]


def stream(rows, rule, seed, delta=0, initial=0):
    """The weights after each error."""
    data, noise = generators(seed)
    theta = [Fraction(initial)] * len(rows[0])
    while not all(is_right(rule, a, theta) for a in rows):
        a = rows[int(uniform(data) * len(rows))]
        noisy = [
            v + delta * (2 * uniform(noise) - 1) if x and delta else v
            for x, v in zip(a, theta, strict=True)
        ]
        if not is_right(rule, a, noisy):
            theta = updated(rule, a, theta, noisy)
            yield theta


def jump(rows, rule, seed, noise):
    """The weights after each error."""
    words, _ = generators(seed)
    theta = [0] * len(rows[0])
    while min(scores := [dot(a, theta) for a in rows]) <= 0:
        chances = [noise.chances_of_error(a, [s])[0] for a, s in zip(rows, scores, strict=True)]
        certain = 2**27 - 1 if noise.size else 1
        totals = list(accumulate(round(chance * certain) for chance in chances))
        a = rows[bisect_right(totals, (next(words) >> 32) * totals[-1] >> 32)]
        theta = updated(rule, a, theta, theta)
        yield theta
