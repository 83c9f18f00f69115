"""check, rank and typology of systems, judged against all that Gen makes."""

import itertools

import numpy as np
import pytest

from analysis.theory.arguments import as_rows, skeletal_basis
from analysis.theory.rivals import shortest_prefixes
from erclab import Grammar, Random, apply_grammar, check, rank, read_system, typology
from learners.grammars import growing
from tests.helpers import EXAMPLES, ROOT, long
from tests.system_twin import RandomSystem

pytestmark = pytest.mark.filterwarnings("ignore:.*(can violate it|so it is free)")
CASES = ROOT / "tests/cases/systems"
INSERTIONS = 3


@pytest.fixture(params=["contenders", "heard forms"])
def listing(request, monkeypatch):
    """A small system lists its contenders, and a large one only what was heard."""
    if request.param == "heard forms":
        monkeypatch.setattr(growing, "LITTLE_WORK", 1)
        monkeypatch.setattr(growing, "LITTLE_FOR_AN_ARC", 0)
    return request.param


@pytest.mark.parametrize(
    ("path", "name"),
    [
        (CASES / "needed.toml", "IdentRoot"),
        (EXAMPLES / "final_devoicing.toml", "Onset"),
        (EXAMPLES / "repairs.toml", "MaxV(suffix)"),
    ],
)
def test_a_constraint_that_only_bounds_a_rival_is_needed(listing, path, name):
    tableaux = read_system(path).tableaux()
    assert name in rank(tableaux).needed and check(tableaux).idle_constraints == []


def test_a_constraint_that_no_candidate_violates_decides_nothing(listing):
    tableaux = read_system(EXAMPLES / "repairs.toml", inputs=["pt"]).tableaux()
    assert check(tableaux).idle_constraints == ["MaxV", "MaxV(suffix)"]


def test_any_candidate_that_sounds_right_will_do(listing):
    tableaux = read_system(CASES / "fewest.toml").tableaux()
    found = check(tableaux)
    assert found.ot_consistent and found.hg_consistent
    for grammar in (rank(tableaux).grammar, Grammar("hg", found.weights)):
        assert apply_grammar(grammar, tableaux).fraction_correct == 1


def test_a_tie_does_not_hide_what_a_constraint_rules_out(listing):
    found = rank(read_system(CASES / "tie.toml").tableaux())
    assert found.needed == ["Max", "Dep"] and found.unheard_ties


def test_directional_constraints_have_a_parallel_typology_in_ot():
    tableaux = read_system(CASES / "directional.toml").tableaux()
    found = typology(tableaux)
    winners = {name for language in found.ot for name in language.winners[0]}
    assert found.hg is None and {"(ˈσσ)σ", "σ(ˈσσ)"} <= winners
    language = tableaux.with_frequencies(np.array(tableaux.candidates) == "σ(ˈσσ)")
    assert (check(language).ot_consistent, check(language).hg_consistent) == (True, None)
    assert rank(language).weighting_conditions is None


def test_the_ties_of_a_typologys_language_belong_to_it(cli):
    languages = typology(read_system("syllables").tableaux(), "ot").ot
    number = next(k for k, one in enumerate(languages, 1) if max(map(len, one.winners)) > 1)
    assert cli("check", "syllables", "--language", number, "--json")["ot_consistent"]


def test_the_ties_of_a_language_belong_to_it_whatever_the_system_has_heard(cli):
    tie = CASES / "tie.toml"
    assert cli("check", tie, "--json")["unheard_ties"]
    languages = typology(read_system(tie).tableaux(), "ot").ot
    for number in range(1, len(languages) + 1):
        assert cli("check", tie, "--language", number, "--json")["ot_consistent"]
        assert "No grammar fits" not in cli("learn", tie, "--language", number, "--rule", "edcd")


class BruteForce:
    """A random system, with the forms of a random ranking; or for some seeds, with any forms."""

    def __init__(self, seed):
        twin, random = RandomSystem(seed, size=5, longest=3, inputs=3), np.random.default_rng(seed)
        self.names, self.tables, lines = list(twin.constraints), [], []
        order = random.permutation(5).tolist()
        for word in twin.inputs:
            every = {
                (twin.marks(one), one.surface if seed % 2 else one.output)
                for one in twin.candidates(word, INSERTIONS)
            }
            order = random.permutation(5).tolist() if seed % 5 == 4 else order
            _, heard = min(([marks[k] for k in order], form) for marks, form in every)
            dots = "." * bool(seed % 2 and twin.shape and heard)
            lines.append(f'{word} = "{dots}{heard or "∅"}{dots}"')
            own = {marks for marks, form in every if form == heard}
            self.tables.append((own, {marks for marks, form in every if form != heard}))
        self.system = lambda: twin.system("\n".join(lines))

    def fits(self, order, allows_ties=False):
        def best(rows):
            return min([marks[k] for k in order] for marks in rows)

        contests = [(best(own), best(others)) for own, others in self.tables if others]
        return all(own <= other if allows_ties else own < other for own, other in contests)


@pytest.mark.parametrize("seed", [*range(14), *(long(s) for s in range(14, 80))])
def test_fit_arguments_and_needed_constraints_agree_with_brute_force(seed, monkeypatch):
    brute = BruteForce(seed)
    names, orders = brute.names, list(itertools.permutations(range(5)))
    fitting = list(filter(brute.fits, orders))
    needed = [
        name
        for k, name in enumerate(names)
        if not any(map(brute.fits, itertools.permutations({*range(5)} - {k})))
    ]
    listed = brute.system().tableaux()
    monkeypatch.setattr(growing, "LITTLE_WORK", 1)
    monkeypatch.setattr(growing, "LITTLE_FOR_AN_ARC", 0)
    bare = brute.system().tableaux()
    assert listed.scope.contenders_only and not bare.scope.contenders_only
    for tableaux in (listed, bare):
        checked, ranked = check(tableaux), rank(tableaux)
        assert checked.ot_consistent == bool(fitting)
        assert bool(checked.strata) == any(brute.fits(order, allows_ties=True) for order in orders)
        if not fitting:
            continue
        assert (ranked.needed, ranked.rankings) == (needed, len(fitting))
        for strata in (checked.strata, ranked.strata):
            for parts in itertools.product(*map(itertools.permutations, strata)):
                assert tuple(names.index(name) for part in parts for name in part) in fitting
        weights = np.array(list(checked.weights.values()))
        for own, others in brute.tables:
            assert min(map(weights.dot, own)) < min(map(weights.dot, others), default=np.inf)


@pytest.mark.parametrize("seed", range(20))
def test_the_shortest_prefixes_are_those_of_the_rankings_that_fit(seed):
    basis = skeletal_basis(Random(rows=3 + seed % 5, density=0.5, seed=seed).tableaux(6).matrix)
    rows, above = as_rows(basis, 6), set()
    for order in itertools.permutations(range(6)):
        if all(next(row[k] for k in order if row[k]) > 0 for row in rows.tolist()):
            above |= {(frozenset(order[:place]), k) for place, k in enumerate(order)}
    least = {(top, k) for top, k in above if not any(j == k and less < top for less, j in above)}
    assert {(frozenset(top), k) for *top, k in shortest_prefixes(basis, 6)} == least


@pytest.mark.slow
def test_a_system_with_too_many_contenders_is_checked_and_ranked(cli, tmp_path):
    words = ["bəxøaː-pi", "padsitomnalu", "ŋgadve-nka", "oːlbta-iz", "strab-dun", "afpe-mdaːg"]
    system = read_system(CASES / "large.toml", inputs=words)
    order = np.random.default_rng(0).permutation(len(system.constraints))
    truth = Grammar("ot", dict(zip(system.constraints, order.tolist(), strict=True)))
    outputs = [one for one in apply_grammar(truth, system.tableaux()).outputs if one.predicted]
    heard = {one.input: one.candidate for one in outputs}
    lines = (f"{word},{form}" for word, form in heard.items())
    (tmp_path / "forms.csv").write_text("\n".join(["input,output", *lines]), "utf-8")
    given = CASES / "large.toml", "--forms", tmp_path / "forms.csv", "--json"
    checked, ranked = cli("check", *given), cli("rank", *given)
    assert not checked["scope"]["contenders_only"] and checked["strata"] == ranked["strata"]
    for one in ranked["arguments"]:
        highest = max(truth.values[name] for name in one["winners"])
        assert all(highest > truth.values[name] for name in one["losers"])
    found = apply_grammar(Grammar("hg", checked["weights"]), system.tableaux()).outputs
    assert {*heard.items()} <= {(one.input, one.candidate) for one in found if one.predicted}
