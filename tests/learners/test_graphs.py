"""Every answer from a system's graphs, against brute force and known values."""

import pickle
from collections import Counter, defaultdict
from functools import cache
from itertools import compress

import numpy as np
import pytest

import erclab
from analysis.answers.prediction import THE_REST
from learners.base import InputError
from learners.grammars.growing import Rivals, with_contenders, with_every_candidate, with_winners
from learners.grammars.theory import Theory
from learners.grammars.winners import winners
from learners.graphs.graphs import SOUND
from learners.phonology.settings import SystemSettings
from pipeline.files.systems import system_of
from tests.helpers import ROOT, long
from tests.system_twin import RandomSystem

pytestmark = pytest.mark.filterwarnings("ignore:.*(can violate it|so it is free)")
CASES = ROOT / "tests/cases/systems"
SEEDS = [*range(10), *(long(s) for s in range(10, 60))]
INSERTIONS = 3


def case(name, **settings):
    return erclab.read_system(CASES / f"{name}.toml", **settings).tableaux()


def grammar(name):
    return erclab.read_grammar(CASES / f"{name}.grammar")


def shares(answer, form):
    return {one.candidate: one.predicted for one in answer.outputs if one.input == form}


@cache
def brute_force(seed):
    """A system whose list has only what no search was needed for, and its candidates."""
    twin = RandomSystem(seed, inputs=1)
    every = twin.candidates(twin.inputs[0], INSERTIONS)
    return twin, every, np.array(list(map(twin.marks, every)))


def bare(tableaux):
    from learners.tableaux.listing import Entry, tabulated

    graphs = tableaux.gen.graphs
    tables = [[Entry(graphs.most_faithful(graph))] for graph in graphs.of_inputs]
    return tabulated(graphs, tables, **tableaux.outline)


@pytest.mark.parametrize("seed", SEEDS)
def test_sums_moments_and_forms_equal_brute_force(seed):
    twin, every, marks = brute_force(seed)
    weights = np.random.default_rng(seed).uniform(0, 2, marks.shape[1])
    weights[0] = 14  # Dep, so that what the brute force leaves out is below rounding
    masses = np.exp(-marks @ weights)
    chances, tableaux = masses / masses.sum(), twin.system().tableaux()
    graphs = tableaux.gen.graphs
    logs, expected = graphs.sums(graphs.of_inputs, weights, np.ones(1))
    mean, covariance = graphs.moments(graphs.of_inputs[0], graphs.costs(weights))
    assert logs[0] == pytest.approx(np.log(masses.sum()), abs=1e-12)
    assert expected == pytest.approx(chances @ marks, abs=1e-12) and mean == pytest.approx(expected)
    assert covariance == pytest.approx(np.cov(marks.T, aweights=chances, bias=True), abs=1e-12)

    by_sound = defaultdict(float)
    for one, chance in zip(every, chances, strict=True):
        by_sound[one.output or "∅"] += chance
    values = dict(zip(tableaux.constraints, weights, strict=True))
    found = shares(erclab.apply_grammar(erclab.Grammar("maxent", values), tableaux), twin.inputs[0])
    assert sum(found.values()) == pytest.approx(1)
    found.pop(THE_REST, None)
    assert found == pytest.approx({form: by_sound[form] for form in found}, abs=1e-12)
    assert {form for form, chance in by_sound.items() if chance > 0.01} <= found.keys()


def test_a_sum_over_loops_is_a_geometric_series():
    text = '[features]\nsegments = "a i"\n[gen]\ninsert = "a i"\n[constraints]\nDep = "dep"\n'
    tableaux = system_of(text, "my.toml", SystemSettings(inputs=("aia",))).tableaux()
    graphs = tableaux.gen.graphs
    # Each of four gaps takes any string of two segments, so the sum is finite above log 2.
    logs = graphs.sums(graphs.of_inputs, np.array([0.7])).logs
    assert logs[0] == pytest.approx(-4 * np.log(1 - 2 * np.exp(-0.7)))
    with pytest.raises(InputError, match=r"aia: inserting a and i .* is infinite"):
        erclab.Grammar("maxent", {"Dep": 0.69}).predict(tableaux)
    with pytest.raises(InputError, match="without end, so no candidate is best"):
        erclab.Grammar("hg", {"Dep": -1}).predict(tableaux)
    with pytest.raises(InputError, match="no end to the winners"):
        erclab.Grammar("hg", {"Dep": 0}).predict(tableaux)
    assert erclab.Grammar("maxent", {"Dep": 1e6}).predict(tableaux) == [1]


def test_samples_come_by_their_probabilities():
    from scipy import stats

    graphs, rng = case("sum", inputs=["pat"]).gen.graphs, np.random.RandomState(0)
    (graph,) = graphs.of_inputs
    taken = graph.chances(graphs.costs(np.array([1, 2, 2.5, 3])))
    drawn = Counter(
        graphs.form(graph.sample(taken, rng.random_sample), SOUND).text for _ in range(10_000)
    )
    known = {"pat": 0.455763, "pa": 0.276434, "pati": 0.176013, "at": 0.013763, "∅": 0.001863}
    counts, chances = [drawn[form] for form in known], list(known.values())
    expected = 10_000 * np.array([*chances, 1 - sum(chances)])
    assert stats.chisquare([*counts, 10_000 - sum(counts)], expected).pvalue > 0.01


@pytest.mark.parametrize("seed", SEEDS)
def test_winners_and_best_rivals_equal_brute_force(seed):
    twin, every, marks = brute_force(seed)
    tableaux, rng = bare(twin.system().tableaux()), np.random.default_rng(seed)
    for theory in (Theory.OT, Theory.HG) * 4:
        # Values tie often, and weights may be negative. Dep's keeps insertions few.
        values = rng.integers(-1, 3, marks.shape[1]).astype(float)
        values[0] = 2 if theory is Theory.OT else 7
        grown = with_winners(tableaux, theory, values)
        found = list(compress(grown.gen.paths, winners(theory, grown.marks, grown.starts, values)))
        assert grown.gen.graphs.marks_of(found)[:, 0].max() <= INSERTIONS
        best = np.flatnonzero(winners(theory, marks, np.array([0, len(marks)]), values))
        assert {grown.gen.graphs.form(path).text for path in found} == {
            every[k].surface or "∅" for k in best
        }

    heard = every[rng.choice(np.flatnonzero(marks[:, 0] < 2))].output
    tableaux = twin.system(f'{twin.inputs[0]} = "{heard or "∅"}"').tableaux()
    order = [0, *rng.permutation(marks.shape[1] - 1) + 1]
    others = marks[[one.output != heard for one in every]]
    for rival in filter(None, Rivals(tableaux).best([0], order)):
        assert tableaux.gen.graphs.marks_of([rival])[0, order].tolist() == min(
            others[:, order].tolist()
        )


def test_the_known_sums_and_fit():
    found = erclab.apply_grammar(grammar("sum"), case("sum", inputs=["pat", "apti"]))
    known = {
        "pat": {"pat": 0.455763, "pa": 0.276434, "pati": 0.176013, "at": 0.013763, "∅": 0.001863},
        "apti": {"apti": 0.300841, "api": 0.191554, "ati": 0.191554, "apiti": 0.121968},
    }
    for form, own in known.items():
        assert {one: shares(found, form)[one] for one in own} == pytest.approx(own, abs=5e-7)
    fit = erclab.fit_maxent(case("sum"), prior_variance=100)
    assert list(fit.weights.values()) == pytest.approx([4.873, 4.190, 4.762, 5.938], abs=5e-4)
    assert fit.log_likelihood == pytest.approx(-182.845, abs=5e-4)


def test_two_sites_vary_independently():
    fit = erclab.fit_maxent(case("two-sites"))
    found = shares(erclab.apply_grammar(fit.grammar, case("two-sites", inputs=["atata"])), "atata")
    assert found == pytest.approx({"atata": 0.16, "adata": 0.24, "atada": 0.24, "adada": 0.36})


def test_a_constraint_that_only_bounded_candidates_violate_matters(cli):
    found = cli("compare", CASES / "root-faith.toml", "--without", "IdentRoot", "--json")
    fits = sorted(one["log_likelihood"] for one in found["models"])
    assert fits == pytest.approx([-189.78, -65.02], abs=0.005)
    assert found["likelihood_ratio_tests"][0]["chi_squared"] == pytest.approx(249.5, abs=0.1)


@pytest.mark.parametrize("settings", [{}, {"prior_variance": 10}, {"independent_tokens": True}])
@pytest.mark.parametrize("name", ["root-faith", "mean-error"])
def test_a_fit_and_its_errors_equal_those_on_a_list_of_all_candidates(name, settings):
    from dataclasses import replace

    tableaux = case(name)
    listed = replace(with_every_candidate(tableaux), gen=None, scope=None)
    ours, theirs = (erclab.fit_maxent(one, **settings) for one in (tableaux, listed))
    assert ours.log_likelihood == pytest.approx(theirs.log_likelihood, abs=1e-5)
    assert ours.unidentified == theirs.unidentified
    for name, error in theirs.standard_errors.items():
        assert ours.standard_errors[name] == (error and pytest.approx(error, rel=1e-4))


def test_useless_candidates_change_no_measure_of_fit():
    fitted = erclab.fit_maxent(case("mean-error"), prior_variance=10).grammar
    tableaux = case("mean-error")
    fits = [erclab.apply_grammar(fitted, one) for one in (tableaux, with_every_candidate(tableaux))]
    heard = [one for one in fits[0].outputs if one.observed]
    unheard = 3 - sum(one.predicted for one in heard)
    by_hand = (sum(abs(one.predicted - one.observed) for one in heard) + unheard) / 6
    assert [fit.mean_absolute_error for fit in fits] == pytest.approx([by_hand] * 2)


def test_a_form_without_dots_leaves_those_with_dots_as_they_were_heard():
    fit = erclab.fit_maxent(case("parsed", max_changes=0), negative_weights=True)
    assert shares(fit, "pata") == pytest.approx({"pata": 1, "pat.a": 1}, abs=1e-4)


def test_any_candidate_that_sounds_right_will_do():
    assert erclab.check(case("fewest")).ot_consistent


def test_no_tie_is_cut():
    found = shares(erclab.apply_grammar(grammar("many-ties"), case("many-ties")), "tt")
    assert list(found.values()) == pytest.approx([0.04] * 25)


def test_a_form_with_a_count_of_zero_is_listed():
    assert "kadz" in case("zero-count").candidates


def test_only_a_free_loop_is_endless():
    assert case("free-onset").candidates == ("ta",)


def test_the_two_directions_are_mirror_images():
    text = (CASES / "right-to-left.toml").read_text()
    mirrored = text.replace("right to left", "left to right").replace("aptka", "aktpa")
    for answer in (
        lambda one: erclab.Serial(one).predict(grammar("right-to-left")).outcomes[0].outputs,
        lambda one: [
            output.candidate
            for output in erclab.apply_grammar(grammar("right-to-left"), one.tableaux()).outputs
            if output.predicted
        ],
    ):
        found, mirror = (answer(system_of(one, "my", SystemSettings())) for one in (text, mirrored))
        assert sorted(found) == sorted(one[::-1] for one in mirror) == ["aka", "apa", "ata"]


def test_a_directional_constraint_is_only_for_ot():
    with pytest.raises(InputError, match="is directional"):
        erclab.Grammar("hg", {"*CC": 2, "Max": 1}).predict(case("right-to-left"))
    found = erclab.typology(case("directional"), "ot")
    assert {"(ˈσσ)σ", "σ(ˈσσ)"} <= {one.winners[0][0] for one in found.ot}


LARGE = {"bəxøaː-pi": "pə.xø.ʔaː.pi", "padsitomnalu": "pat.si.tom.na.lu", "ŋgabr-a": "ŋə.gab.ra"}


@pytest.fixture(scope="module")
def large():
    """Data that a ranking gives, on a system with too many contenders to list."""
    system = erclab.read_system(CASES / "large.toml", inputs=list(LARGE))
    values = {name: grammar("large-directional").values.get(name, 0) for name in system.constraints}
    values |= {"Id(voice)": 46.5, "Id(place)": 60, "Id(long)": 61, "DepC": 49.5}
    found = erclab.apply_grammar(erclab.Grammar("ot", values), system.tableaux())
    data = [f'"{one.input}" = "{one.candidate}"' for one in found.outputs if one.predicted]
    assert len(data) == len(LARGE)
    text = "\n".join([(CASES / "large.toml").read_text("utf-8"), "[data]", *data])
    return system_of(text, "large.toml", SystemSettings()).tableaux()


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["edcd", "perceptron", "truncated"])
def test_a_learner_needs_no_list_of_contenders(large, rule):
    assert large.gen.is_bare
    learned = erclab.train(large, rule)
    assert (learned.run.engine, learned.status, learned.fraction_correct) == (
        "graph",
        "converged",
        1,
    )


class OwnDivisive(erclab.Divisive):
    """It declares no traits."""


@pytest.mark.slow
@pytest.mark.parametrize("rule", [erclab.Divisive(), OwnDivisive()])
def test_weights_too_far_apart_for_a_paths_sum_are_refused(large, rule):
    assert erclab.train(large, rule).fraction_correct == 1
    with pytest.raises(erclab.InputError, match="so far apart"):
        erclab.learn(large, rule, initial=(2.0**60, *[1] * (large.n - 1)), max_data=200)


def test_a_rule_that_can_raise_the_light_weights_goes_on_until_they_count(large):
    run = erclab.learn(large, "exponential", initial={"Onset": 42}, rate=1, max_data=200)
    assert run.status == "converged" and run.grammar.predict(large)[large.winners].min() == 1


@pytest.mark.slow
def test_a_bare_list_is_not_taken_for_the_contenders(large):
    with pytest.raises(InputError, match="needs all the contenders"):
        large.pairs()
    with pytest.raises(InputError, match="too many possible winners"):
        with_contenders(case("large", inputs=["bəxøaːbəxøaː-pi"]))


@pytest.mark.slow
def test_a_directional_constraint_leaves_a_long_derivation_possible():
    system = erclab.read_system(CASES / "large-directional.toml", inputs=["padsitomnalu"])
    (found,) = erclab.Serial(system).predict(grammar("large-directional")).outcomes
    assert found.outputs == ["pa.tsi.to.nna.lu"]  # NoCoda ≫ *Complex, and Agree(place) ≫ Id(place)


@pytest.mark.slow
def test_online_maxent_comes_near_the_likeliest_weights_from_a_divergent_start():
    tableaux = case("sum")
    learned = erclab.train(tableaux, "maxent", max_data=20_000, rate=(1, 0.1, 0.01))
    assert learned.run.engine == "graph"
    assert learned.log_likelihood == pytest.approx(
        erclab.fit_maxent(tableaux).log_likelihood, abs=3
    )


def test_noise_that_can_reward_endless_insertion_is_refused():
    with pytest.raises(InputError, match="pat has no end of them"):
        erclab.train(case("sum"), "nhg", noise_on="cells")


def test_a_run_on_graphs_is_the_same_however_it_is_sliced():
    from learners.engines import trainer_of
    from learners.training.defaults import usual_learner
    from learners.training.task import Task
    from learners.training.trainer import Run

    tableaux, found = case("sum"), []
    for data, step in ((tableaux, 1_000), (pickle.loads(pickle.dumps(tableaux)), 37)):
        trainer = trainer_of(Task(data, usual_learner(data, "maxent", max_data=400)))
        list(trainer.in_steps(run := Run(seed=1), 10**6, step))
        found.append((run.errors, run.weights.tolist()))
    assert found[0] == found[1]


def test_the_graphs_do_not_depend_on_what_was_built_before():
    system = erclab.read_system(CASES / "sum.toml")
    system.with_data(system.data[::-1]).tableaux()
    assert system.tableaux().digest == case("sum").digest != case("sum", max_changes=9).digest
