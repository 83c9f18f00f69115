"""Weights, sums and the search, against plain lists of all strings, and against known grammars."""

import math
import os
import platform
import re
import subprocess
import sys
from collections import Counter
from itertools import chain, product

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import logsumexp

from analysis.statistics.ratings import correlation
from erclab import phonotactics
from learners.phonology.inventory import Inventory
from learners.phonotactics.classes import EDGE, NO_SLOT, Classes, Tier
from learners.phonotactics.grammar import machine_of
from learners.phonotactics.search import best_pattern
from learners.phonotactics.strings import Strings
from learners.phonotactics.words import Words
from pipeline.files.phonotactics import read_inventory
from tests.helpers import EXAMPLES, ROOT
from tests.learners.test_portable import OLD_CPU

FEATURES = EXAMPLES / "phonotactics/features.txt"
SMALL = '[features]\nsegments = "t d n a i"\nsyllabic = "a i"\nvoice = "d n a i"\nhigh = "i"\n'
# Each pattern as a regular expression, and the segments that it passes over.
TWINS = {
    "*#[+syllabic]": ("#[ai]", ""),
    "*[^+syllabic +high][-voice]#": ("[tdna]t#", ""),
    "*[-syllabic][-syllabic]": ("[tdn][tdn]", ""),
    "*[+high][-high] on [+syllabic]": ("ia", "tdn"),
    "*#[]# on [+syllabic]": ("#[ai]#", "tdn"),
    "*## on [+syllabic]": ("##", "tdn"),
    "*aC*a": ("a[tdn]*a", ""),
}
STRINGS = {n: ["".join(one) for one in product("tdnai", repeat=n)] for n in (1, 2, 4)}


def marks_of(word):
    def count(pattern, skipped):
        kept = "".join(one for one in word if one not in skipped)
        return len(re.findall(f"(?={pattern})", f"#{kept}#"))

    return [count(*twin) for twin in TWINS.values()]


MARKS = {n: np.array(list(map(marks_of, words))) for n, words in STRINGS.items()}


def chances_of(weights, n):
    return np.exp(-MARKS[n] @ weights - logsumexp(-MARKS[n] @ weights))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "small.toml"
    path.write_text(SMALL)
    return path


@pytest.fixture(scope="module")
def heard():
    rng, weights = np.random.RandomState(0), np.array([2, 1, 3, 1.5, 0.5, 2, -0.5])
    counts = (rng.multinomial(100 * n, chances_of(weights, n)) for n in STRINGS)
    each = zip(chain(*STRINGS.values()), np.concatenate(list(counts)), strict=True)
    return {word: int(count) for word, count in each if count}


@pytest.mark.slow
@pytest.mark.parametrize("variance", [0.05, 1, 1e4])
def test_weights_and_counts_are_those_of_a_list_of_all_strings(small, heard, variance):
    observed = sum(count * np.array(marks_of(word)) for word, count in heard.items())

    def expected(weights):
        return sum(100 * n * chances_of(weights, n) @ MARKS[n] for n in STRINGS)

    def log_likelihood(weights):
        return -observed @ weights - sum(100 * n * logsumexp(-MARKS[n] @ weights) for n in STRINGS)

    best = optimize.minimize(
        lambda weights: weights @ weights / (2 * variance) - log_likelihood(weights),
        np.zeros(len(TWINS)),
        jac=lambda weights: weights / variance + observed - expected(weights),
        bounds=[(0, None)] * len(TWINS),
        tol=1e-14,
    ).x
    found = phonotactics(heard, small, list(TWINS), prior_variance=variance, test=STRINGS[4])
    assert list(found.weights.values()) == pytest.approx(best.tolist(), abs=1e-4)
    assert best[-1] == 0
    assert found.log_likelihood == pytest.approx(log_likelihood(best), abs=1e-3)
    assert [word.harmony for word in found.test] == pytest.approx(-MARKS[4] @ best, abs=1e-4)
    for k, one in enumerate(found.constraints):
        assert one.observed == observed[k]
        assert one.expected == pytest.approx(expected(best * (np.arange(7) != k))[k], rel=1e-4)
        real, made_up = one.exceptions, one.examples
        assert real + made_up and all(marks_of(word)[k] for word in real + made_up)
        assert set(real) <= set(heard) and not set(made_up) & set(heard)


@pytest.mark.slow
def test_samples_have_the_grammars_chances(small, heard):
    grammar = phonotactics(heard, small, list(TWINS), prior_variance=0.05).grammar
    drawn = Counter(grammar.sample(7000, seed=1))
    expected = np.concatenate([1000 * n * chances_of(grammar.in_order, n) for n in STRINGS])
    counts = np.array([drawn[word] for words in STRINGS.values() for word in words])
    groups = np.where(expected > 5, np.arange(len(counts)), expected.argmax())
    counts, expected = (np.bincount(groups, one)[np.unique(groups)] for one in (counts, expected))
    assert stats.chisquare(counts, expected).pvalue > 0.01
    assert grammar.sample(5, seed=1) == grammar.sample(5, seed=1) != grammar.sample(5, seed=2)


@pytest.mark.slow
@pytest.mark.parametrize("tier", [Tier(), Tier("C", "[-syllabic]"), Tier("V", "V", (), 2)])
@pytest.mark.parametrize("accuracy", [0.1, 0.6])
def test_the_search_finds_the_best_of_all_patterns(small, heard, tier, accuracy):
    """Each pattern is written out, read again, and counted in a list of all strings."""
    inventory, weights = read_inventory(small), np.array([1.0, 0, 2, 0, 0.5, 0, 0])
    words = Words.of(inventory.segments, list(map(tuple, heard)), list(heard.values()))
    chances = np.concatenate([100 * n * chances_of(weights, n) for n in STRINGS])
    every = Words.of(inventory.segments, [tuple(w) for own in STRINGS.values() for w in own])
    classes = Classes(inventory, tier)
    strings = Strings.of(inventory.segments, 4, [machine_of(one, inventory) for one in TWINS])
    outputs = strings.outputs(
        classes.trigrams, strings.chances(weights), words.by_length, classes.kinds_of_output
    )
    observed, expected = classes.observed(words), classes.by_trigram(outputs)
    merits, members = {}, classes.members
    o, e = (np.einsum("Aa,Bb,Cc,abc->ABC", *[members] * 3, one) for one in (observed, expected))
    for slots in product(range(len(members)), repeat=3):
        first, second, third = slots
        is_whole = third != NO_SLOT and (first == NO_SLOT or second not in (NO_SLOT, EDGE))
        is_allowed = is_whole and sum(slot != NO_SLOT for slot in slots) <= tier.longest
        is_rare = 0 < e[slots] >= o[slots] / accuracy
        if is_allowed and is_rare and classes.are_complements[list(slots)].sum() < 2:
            gain = e[slots] - o[slots] + o[slots] * math.log(o[slots] / e[slots] or 1)
            merits[slots] = gain - classes.prices[list(slots)].sum()
    barred = []
    for merit in sorted(merits.values(), reverse=True)[:12]:
        found = best_pattern(classes, observed, expected, accuracy, 3, barred, -100)
        assert found.merit == pytest.approx(merit) == merits[found.slots]
        machine = machine_of(classes.definition(found.slots), inventory)
        assert found.observed == machine.marks(words) @ words.counts
        assert found.expected == pytest.approx(machine.marks(every) @ chances)
        barred.append(found.slots)
    assert barred or tier.members


def test_a_class_is_written_in_its_fewest_features():
    inventory = read_inventory(FEATURES)
    terms = [(name, sign) for name in inventory.features for sign in "+-"]
    fewest = {frozenset(inventory.segments): 0}
    for size in (3, 2, 1):
        for some in product([inventory.having(*term) for term in terms], repeat=size):
            fewest[frozenset(set.intersection(*some))] = size
    natural = [one for one in Classes(inventory, Tier()).listed[2:] if "^" not in one.text]
    assert {one.members for one in natural} >= fewest.keys() - {frozenset()}
    assert all(one.size == fewest.get(one.members, 4) for one in natural)
    places = {"p": "labial", "t": "coronal", "k": "dorsal"}
    named = Classes(Inventory(("p", "t", "k"), {"place": places}), Tier()).listed
    assert {"[labial]", "[^labial]"} <= {one.text for one in named}


# The third has an exception to a wider ban, and the fourth holds at any distance.
FORBIDDEN = "[aeiou]{2}|[^aeiou]{3}|[^aeioumn][^aeiou]|[iu][^aeiou]*[eo]|^l|[bdg]$"


def drawn_words(seed, count, is_allowed):
    rng, words = np.random.RandomState(seed), []
    while len(words) < count:
        word = "".join("ptkbdgsmnlaeiou"[k] for k in rng.randint(15, size=3 + len(words) % 3))
        words += [word] * is_allowed(word)
    return words


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_it_recovers_the_distinctions_of_a_known_grammar(seed):
    def is_allowed(word):
        return not re.search(FORBIDDEN, word)

    bans = FORBIDDEN.split("|")
    learned = phonotactics(drawn_words(seed, 1500, is_allowed), FEATURES, seed=seed).grammar
    assert len(learned.weights) <= 2 * len(bans)
    assert np.mean(np.array(learned.harmonies(drawn_words(9, 300, is_allowed))) == 0) > 0.99
    others = drawn_words(10, 6000, lambda _: True)
    for ban in bans:
        rest = "|".join(other for other in bans if other != ban)
        words = [word for word in others if re.search(ban, word) and not re.search(rest, word)]
        assert len(words) > 10 and max(learned.harmonies(words)) < -1, ban


@pytest.mark.slow
def test_counts_do_not_make_bans_of_accidental_gaps():
    words = FEATURES.with_name("words.txt").read_text().split()
    learned = phonotactics(dict.fromkeys(words[::4], 10), FEATURES).grammar
    assert np.mean(np.array(learned.harmonies(words[1::4])) < -1) < 0.1
    assert max(learned.harmonies(["pelu", "pilk"])) < -1


@pytest.mark.slow
def test_it_finds_next_to_nothing_in_random_words():
    sizes = 30, 100, 300, 1000, 3000
    found = [phonotactics(drawn_words(n, n, lambda _: True), FEATURES).weights for n in sizes]
    assert sum(map(len, found)) <= 1


@pytest.mark.slow
def test_hayes_and_wilsons_weights(cli, shared):
    folder = shared / "phonotactics/english"
    words = folder / "EnglishLearningData.txt", "--features", folder / "EnglishFeatures.txt"
    given = "--constraints", folder / "grammar.txt", "--test", folder / "scholes-1966.tsv"
    found = cli("phonotactics", *words, *given, "--json")
    rows = [line.split("\t") for line in (folder / "grammar.txt").read_text().splitlines()]
    assert list(found["weights"]) == [row[0] for row in rows]
    assert list(found["weights"].values()) == pytest.approx([float(r[2]) for r in rows], abs=0.004)
    assert found["log_likelihood"] == pytest.approx(-94_838.1, abs=0.06)
    assert found["correlation"]["r"] == pytest.approx(0.946, abs=0.0006)
    assert found["correlation"]["temperature"] == pytest.approx(7.5, abs=0.5)


@pytest.mark.slow
def test_the_english_onsets_alone_predict_scholes(shared):
    folder = shared / "phonotactics/english"
    files = folder / "EnglishLearningData.txt", folder / "EnglishFeatures.txt"
    assert phonotactics(*files, test=folder / "scholes-1966.tsv").correlation.r > 0.94


@pytest.mark.slow
def test_the_marks_and_scores_of_the_shona_run(shared):
    folder = shared / "phonotactics/shona"
    files = (folder / f"{name}.txt" for name in ("LearningData", "Features", "grammar"))
    more = {"tiers": folder / "Projections.txt", "test": folder / "TestingData.txt"}
    found = phonotactics(*files, **more, keep_weights=True)
    lines = (folder / "blickTestResults.txt").read_text().splitlines()[3:]
    assert len(lines) == len(found.test) == 4462
    for word, line in zip(found.test, lines, strict=True):
        form, score, *marks = line.split("\t")[:32]
        assert word.form == form.strip() and word.harmony == pytest.approx(-float(score), abs=0.003)
        assert [word.violations.get(name, 0) for name in found.weights] == list(map(int, marks))


@pytest.mark.long
def test_it_finds_height_harmony_in_shona(shared):
    folder = shared / "phonotactics/shona"
    found = phonotactics(folder / "LearningData.txt", folder / "Features.txt")
    assert found.weights["*[^-high -low][-high -low] on [+syllabic]"] > 3
    for good, bad in (
        ("aia", "aea"),
        ("iia", "iea"),
        ("uua", "uoa"),
        ("eea", "eia"),
        ("oea", "oia"),
    ):
        words = [f"ch {one[0]} m b {one[1]} r {one[2]}" for one in (good, bad)]
        better, worse = found.grammar.harmonies(words)
        assert better > worse + 1


@pytest.mark.long
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the other kernels are those of x86")
def test_a_grammar_is_the_same_to_its_last_digit_on_another_cpu(tmp_path):
    words = str(FEATURES.with_name("words.txt"))
    script = f"import erclab; print(erclab.phonotactics({words!r}, {str(FEATURES)!r}).weights)"
    other = OLD_CPU | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    ours, theirs = (
        subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=os.environ | more)
        for more in ({}, other)
    )
    assert ours == theirs and b"on [+syllabic]" in ours


def test_the_correlation_is_scipys_and_finds_the_temperature():
    rng = np.random.RandomState(0)
    harmonies = -rng.randint(0, 15, 200) * 1.0
    ratings = np.exp(harmonies / 4) + rng.normal(0, 0.02, 200)
    fitted, given = correlation(harmonies, ratings), correlation(harmonies, ratings, 1)
    assert fitted.temperature == pytest.approx(4, rel=0.1) and fitted.temperature_is_fitted
    assert given.r == pytest.approx(stats.pearsonr(np.exp(harmonies), ratings)[0])
    assert given.spearman == pytest.approx(stats.spearmanr(harmonies, ratings)[0])
    assert given.r < fitted.r and not given.temperature_is_fitted
    assert correlation(harmonies * 0, ratings) is correlation(harmonies[:4], ratings[:4]) is None


@pytest.mark.long
@pytest.mark.parametrize("truth", [0, 0.6, 0.9])
def test_the_interval_covers_the_true_correlation(truth):
    rng, covered = np.random.RandomState(0), 0
    spread = np.exp(-np.linspace(0, 15, 10_000) / 4).std()
    for _ in range(200):
        harmonies, noise = -rng.uniform(0, 15, 40), rng.normal(size=40)
        ratings = truth * np.exp(harmonies / 4) / spread + math.sqrt(1 - truth**2) * noise
        found = correlation(harmonies, ratings)
        covered += found.low <= truth <= found.high
    assert 182 <= covered <= 198
