"""Harmonic Serialism, against trying every ranking on a brute-force Gen."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache, cached_property
from itertools import permutations, product
from math import factorial
from operator import mul

import numpy as np
import pytest

import erclab
from analysis.theory.arguments import common_basis
from analysis.theory.derivations import Serialism
from learners.base import InputError
from learners.grammars.contenders import contenders_in_table
from learners.grammars.theory import Theory
from learners.phonology.settings import SystemSettings
from pipeline.files.systems import system_of
from tests.helpers import EXAMPLES, ROOT, long
from tests.system_twin import RandomSystem, pairs

pytestmark = pytest.mark.filterwarnings("ignore:.*(can violate it|so it is free)")
QUICK = (0, 1, 2, 3, 10, 11)
SEEDS = [pytest.param(seed, marks=[] if seed in QUICK else pytest.mark.long) for seed in range(30)]
FOOTING = (ROOT / "pipeline/files/library/footing.toml").read_text("utf-8")


def serial(text, **settings):
    return erclab.Serial(system_of(text, "my.toml", SystemSettings(**settings)))


def ranking(names):
    return erclab.Grammar("ot", {name: -place for place, name in enumerate(names)})


class SerialTwin(RandomSystem):
    def __init__(self, seed):
        super().__init__(seed, size=5, longest=5, inputs=3, shapes=[None])
        # The first seeds have changes that cost nothing, and so many ties.
        if seed >= 10:
            self.constraints.popitem()
            self.constraints["ident"] = pairs(lambda old, new, *_: old and new and old != new)
        self.step = cache(self._step)

    def _step(self, form):
        return [
            (one.output, self.marks(one)) for one in self.candidates(form, 1) if one.changes < 2
        ]

    def outputs(self, word, cost):
        reached, finals = [word], set()
        for form in reached:
            least = min(cost(marks) for _, marks in self.step(form))
            for output in (output for output, marks in self.step(form) if cost(marks) == least):
                if output == form:
                    finals.add(form or "∅")
                elif output not in reached:
                    reached.append(output)
        return finals

    def language(self, cost):
        return tuple(frozenset(self.outputs(word, cost)) for word in self.inputs)

    @cached_property
    def rankings_by_language(self):
        found = defaultdict(list)
        for order in permutations(range(len(self.constraints))):
            language = self.language(lambda marks, order=order: [marks[k] for k in order])
            found[language].append([list(self.constraints)[k] for k in order])
        return dict(found)

    def data(self, language):
        return "\n".join(f'{x} = "{y}"' for x, y in zip(self.inputs, language, strict=True))


twin_of = cache(SerialTwin)


def weighted_by(weights):
    return lambda marks: sum(map(mul, marks, weights))


def outputs_of(language):
    return tuple(map(frozenset, language.winners))


def holds(winners, losers, order):
    return min(map(order.index, winners), default=len(order)) < min(map(order.index, losers))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_typology_is_that_of_trying_every_ranking(seed):
    twin = twin_of(seed)
    expected = twin.rankings_by_language
    found = erclab.Serial(twin.system()).typology("ot", parallel=False).ot
    shares = {language: Fraction(len(own), factorial(5)) for language, own in expected.items()}
    assert {outputs_of(one): one.r_volume for one in found} == shares
    for one in found:
        assert [name for stratum in one.strata for name in stratum] in expected[outputs_of(one)]
        ends = {(way.input, way.steps[-1]) for way in one.derivations}
        assert ends == {
            (x, y) for x, own in zip(twin.inputs, one.winners, strict=True) for y in own
        }


@pytest.mark.parametrize("seed", SEEDS)
def test_hg_has_the_languages_of_random_weights_and_its_own_weights_give_them(seed):
    twin = twin_of(seed)
    found = erclab.Serial(twin.system()).typology("hg", parallel=False).hg
    ranked = twin.rankings_by_language
    for one in found:
        weights = list(one.weights.values())
        assert outputs_of(one) == twin.language(weighted_by(weights))
        assert one.hg_only == (outputs_of(one) not in ranked)
    drawn = Counter()
    for weights in np.random.default_rng(seed).exponential(size=(200, 5)).tolist():
        drawn[twin.language(weighted_by(weights))] += 1
    volumes = {outputs_of(one): one.volume for one in found}
    # Four standard errors of 200 draws, at the most.
    assert all(abs(volumes[language] - count / 200) < 0.15 for language, count in drawn.items())


@pytest.mark.parametrize("seed", SEEDS)
def test_rank_says_just_what_every_ranking_that_fits_has(seed):
    twin = twin_of(seed)
    names = list(twin.constraints)
    languages = twin.rankings_by_language
    for language in list(languages)[:4]:
        heard = list(map(min, language))
        giving = (one for one in languages if all(map(frozenset.__contains__, one, heard)))
        orders = [order for one in giving for order in languages[one]]
        found = erclab.Serial(twin.system(twin.data(heard))).rank()
        assert found.rankings in (None, len(orders))
        allowed = [
            order
            for order in map(list, permutations(names))
            if all(holds(one.winners, one.losers, order) for one in found.arguments)
        ]
        for loser, mask in product(names, product([0, 1], repeat=5)):
            winners = [name for name, has in zip(names, mask, strict=True) if has]
            is_needed = all(holds(winners, [loser], order) for order in orders)
            assert is_needed == all(holds(winners, [loser], order) for order in allowed)
        assert [name for stratum in found.strata for name in stratum] in orders


@pytest.mark.parametrize("seed", SEEDS)
def test_predict_gives_what_any_order_of_tied_constraints_does(seed):
    twin = twin_of(seed)
    values = np.random.default_rng(seed).integers(0, 3, 5)
    orders = [o for o in permutations(range(5)) if (np.diff(values[list(o)]) <= 0).all()]
    system = erclab.Serial(twin.system())
    by_name = dict(zip(twin.constraints, values + 1, strict=True))
    for word, one in zip(
        twin.inputs, system.predict(erclab.Grammar("ot", by_name)).outcomes, strict=True
    ):
        each = (twin.outputs(word, lambda marks, o=o: [marks[k] for k in o]) for o in orders)
        assert set(one.outputs) == set().union(*each)
    for word, one in zip(
        twin.inputs, system.predict(erclab.Grammar("hg", by_name)).outcomes, strict=True
    ):
        assert set(one.outputs) == twin.outputs(word, weighted_by(values + 1))


@pytest.mark.parametrize(
    ("length", "languages", "patterns"),
    [(4, 39, 30), (6, 131, 109), long(9, 263, 230)],
)
def test_footing_has_lamonts_counts(length, languages, patterns):
    found = serial(FOOTING, max_length=length).typology("ot", parallel=False)
    assert (len(found.ot), found.overt_languages["ot"]) == (languages, patterns)
    assert sum(one.r_volume for one in found.ot) == 1


def test_only_parallel_ot_truncates_from_afar():
    system = erclab.Serial(erclab.read_system(EXAMPLES / "truncation.toml"))
    found = system.typology("ot")
    assert [one.winners for one in found.parallel_only["ot"]] == [[["pal"]] * 4]
    assert [one.in_parallel for one in found.ot] == [True, False]
    checked = system.check()
    assert checked.ot_consistent is checked.hg_consistent is False
    assert [form.input for form in checked.ot_conflict] == ["palat"]


def test_forms_that_conflict_only_together():
    data = '[data]\n"σσ" = "(ˈσσ)"\n"σσσ" = "ˈσσσ"\n"σσσσ" = "(σˈσ)(σˈσ)"\n'
    found = serial(FOOTING.partition("[inputs]")[0] + data).check()
    assert [form.input for form in found.ot_conflict] == ["σσ", "σσσσ"]
    assert found.conflicts_are_minimal


def test_one_sets_arguments_are_not_presented_as_proved():
    # The two feet can be built from the left or from the right.
    text = FOOTING.partition("[inputs]")[0] + '[data]\n"σσσσ" = "(ˈσσ)(ˈσσ)"\n'
    found = serial(text, without=["FootLeft", "FootRight", "NonFinality", "Headed"]).rank()
    assert {one.steps[0] for (one,) in found.derivations} == {"(ˈσσ)σσ", "σσ(ˈσσ)"}
    assert not any(one.winners[0].startswith("AllFeet") for one in found.arguments)
    assert "2 sets of derivations fit" in str(found)


def test_the_join_is_more_than_the_shared_arguments():
    (argument,) = common_basis([np.array([[1, 0, -1]]), np.array([[0, 1, -1]])])
    assert argument == ([0, 1], [2])


@pytest.mark.parametrize(
    ("direction", "steps"),
    [
        ("left to right", ["(ˈσσ)σσσ", "(ˈσσ)(ˈσσ)σ"]),
        ("right to left", ["σσσ(ˈσσ)", "σ(ˈσσ)(ˈσσ)"]),
    ],
)
def test_directional_parse_places_feet_without_alignment(direction, steps):
    text = FOOTING.replace('"*[unfooted]"', f'"*[unfooted] from {direction}"')
    names = ["Trochee", "Parse", "Iamb"]
    others = [name for name in erclab.read_system("footing").constraints if name not in names]
    system = serial(text, without=others, inputs=["σσσσσ"])
    (found,) = system.predict(ranking(names)).outcomes
    assert [one.steps for one in found.derivations] == [steps]
    assert system.typology().hg is None
    with pytest.raises(InputError, match="do not count"):
        system.predict(erclab.Grammar("hg", dict.fromkeys(names, 1)))


def test_a_tie_shows_both_ways():
    system = erclab.read_system(EXAMPLES / "final_devoicing.toml", inputs=["gazbad"])
    order = ["Onset", "*VoicedCoda", "Max", "Dep", "Ident(voice)", "*Voiced"]
    (found,) = erclab.Serial(system).predict(ranking(order)).outcomes
    assert sorted(one.steps for one in found.derivations) == [
        ["gas.bad", "gas.bat"],
        ["gaz.bat", "gas.bat"],
    ]


def test_syllables_that_are_built_a_step_at_a_time():
    text = """
    [features]
    segments = "p t k a i"
    [gen]
    syllables = "(C)V(C)"
    stray = true
    insert = "i"
    [serial]
    structure = "step"
    [constraints]
    NoCoda = "*C."
    Parse = "*[stray] from left to right"
    Onset = "*.V"
    Dep = "dep"
    """
    stepwise = serial(text, inputs=["patk"])
    (open_,) = stepwise.predict(ranking(["Onset", "NoCoda", "Parse", "Dep"])).outcomes
    assert [one.steps for one in open_.derivations] == [["pa(t)(k)", "pa.ti(k)", "pa.ti.ki"]]
    (closed,) = stepwise.predict(ranking(["Onset", "Dep", "Parse", "NoCoda"])).outcomes
    assert closed.outputs == ["pat(k)"]


def test_without_stray_segments_each_step_leaves_the_fewest():
    system = erclab.Serial(erclab.read_system("syllables", inputs=["CCCV", "CCCCV"]))
    short, long = system.predict(ranking(["DepV", "DepC", "Onset", "NoCoda", "Max"])).outcomes
    # No one deletion would leave whole syllables, so even the highest DepV is violated.
    assert [one.steps for one in short.derivations] == [["CVC.CV", "CV.CV"]]
    assert {one.steps[0].count("(") for one in long.derivations} == {1}


def test_a_step_changes_one_feature_or_one_group():
    text = """
    [features]
    segments = "t d s z"
    voice = "d z"
    continuant = "s z"
    [gen]
    change = CHANGE
    [constraints]
    Marked = "*t | d | s"
    Ident = "ident"
    """
    for change, output in (('"voice continuant"', "t"), ('["voice continuant"]', "z")):
        system = serial(text.replace("CHANGE", change), inputs=["t"])
        assert system.predict(ranking(["Marked", "Ident"])).outcomes[0].outputs == [output]


@pytest.mark.parametrize(
    ("name", "message"),
    [("Dep", "keeps growing: ta → "), ("Ident(voice)", "goes round in a circle")],
)
def test_an_endless_derivation_stops_with_a_message(name, message):
    system = erclab.read_system(EXAMPLES / "final_devoicing.toml", inputs=["ta"])
    weights = dict.fromkeys(system.constraints, 1) | {name: -9}
    with pytest.raises(InputError, match=f"/ta/ {message}"):
        erclab.Serial(system).predict(erclab.Grammar("hg", weights))


def test_many_ties_are_not_taken_for_a_reward():
    order = ranking(["*Voice", "Agree", "*VTV", "Ident", "IdentOnset"])
    (found,) = (
        erclab.Serial(erclab.read_system("voicing", inputs=["d" * 3 + "ad" * 4]))
        .predict(order)
        .outcomes
    )
    assert found.outputs == ["tttatatatat"]


def test_a_morpheme_that_is_deleted_leaves_no_other_as_the_last():
    text = """
    [features]
    segments = "p t a"
    [gen]
    delete = true
    [constraints]
    NoT = "*t"
    MaxSuffix = "max in last morpheme"
    NoP = "*p"
    Max = "max"
    """
    order = ranking(["NoT", "MaxSuffix", "NoP", "Max"])
    assert serial(text, inputs=["pa-t"]).predict(order).outcomes[0].outputs == ["a"]


@pytest.mark.parametrize("seed", range(8))
def test_pruning_the_parses_of_a_step_loses_none_that_can_win(seed):
    system = RandomSystem(seed, size=10, longest=7, shapes=["(C)V(C)", "(C)(C)V"]).system()

    def unbounded(lists_bounded, word):
        step = Serialism(system, lists_bounded).start(word).waiting[0]
        return {
            step.candidates[c] for c in np.flatnonzero(contenders_in_table(step.marks, Theory.HG))
        }

    for datum in system.data:
        assert unbounded(False, datum.word) == unbounded(True, datum.word)


def test_a_derivation_cannot_end_in_a_form_that_gen_forbids():
    text = '[features]\nsegments = "p t a"\n[gen]\nsyllables = "CV"\n[constraints]\nA = "*t"\n'
    with pytest.raises(InputError, match=r"no one change brings pa\(t\) nearer"):
        serial(text, inputs=["pat"]).typology()


def test_parallel_ties_are_all_listed():
    others = [name for name in erclab.read_system("footing").constraints if name != "Parse"]
    found = serial(
        FOOTING.replace("align left", "*)#").replace("align right", "*)#"),
        without=others,
        inputs=["σ" * 6],
    ).typology("ot")
    assert {one.in_parallel for one in found.ot} == {False}


def test_a_search_that_passes_its_limit_says_so():
    def length(candidate):
        return -len(candidate.output)

    text = '[features]\nsegments = "a"\n[gen]\ninsert = "a"\n[constraints]\nDep = "dep"\n'
    rewarded = serial(text, inputs=["a"], added=[length]).typology("ot")
    assert rewarded.complete == {"ot": False} and "incomplete" in str(rewarded)
    assert serial(FOOTING).typology("ot", max_languages=5).complete == {"ot": False}
    assert {one.volume for one in serial(FOOTING).typology("hg", max_languages=5).hg} == {None}
    hurried = erclab.Serial(erclab.read_system(EXAMPLES / "harmony.toml")).rank(seconds=0)
    assert hurried.arguments is None and "incomplete" in str(hurried)


def test_outputs_that_tie_are_one_language_and_one_tie_as_in_parallel():
    text = """
    [features]
    segments = "p t k a"
    [gen]
    delete = true
    [constraints]
    NoCluster = "*CC"
    Max = "max"
    [data]
    apta = "ata"
    """
    system = system_of(text, "my.toml", SystemSettings())
    stepwise, tableaux = erclab.Serial(system), system.tableaux()
    found, parallel = stepwise.typology("ot"), erclab.typology(tableaux, "ot")
    shares = {(frozenset({"apta"}),): Fraction(1, 2), (frozenset({"apa", "ata"}),): Fraction(1, 2)}
    for typology in (found, parallel):
        assert {outputs_of(one): one.r_volume for one in typology.ot} == shares
    assert all(one.in_parallel for one in found.ot) and found.parallel_only == {"ot": []}
    for checked in (stepwise.check(), erclab.check(tableaux)):
        assert [sorted(tie.candidates) for tie in checked.equal_profiles] == [["apa", "ata"]]
    for ranked in (stepwise.rank(), erclab.rank(tableaux)):
        assert list(map(str, ranked.arguments)) == ["NoCluster ≫ Max"] and ranked.rankings == 1
    assert stepwise.rank().json().keys() == erclab.rank(tableaux).json().keys()
