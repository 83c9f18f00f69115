"""Contenders against brute force, and systems as people write them."""

import re

import numpy as np
import pytest

import erclab
from learners.base import InputError
from learners.grammars.contenders import contenders_in_table
from learners.grammars.growing import MOST_WORK, with_contenders, with_every_candidate
from learners.grammars.theory import Theory
from learners.graphs.graph import Graph
from tests.helpers import EXAMPLES, long
from tests.system_twin import RandomSystem

pytestmark = pytest.mark.filterwarnings("ignore:.*(can violate it|so it is free)")

DEVOICING = """
[features]
segments = "p t k b d g n a i"
voice = "b d g n a i"
sonorant = "n a i"
syllabic = "a i"

[gen]
syllables = "(C)V(C)"
delete = true
insert = "t i"
change = "voice"

[constraints]
"*VoicedCoda" = "*[+voice -sonorant]."
"Ident(voice)" = "ident voice"
Max = "max"
Dep = "dep"

[data]
bad = "bat"
bada = "ba.da"
"""


@pytest.fixture
def system(tmp_path):
    def read(*replacements, text=DEVOICING, **settings):
        for old, new in zip(replacements[::2], replacements[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / "my.toml").write_text(text, "utf-8")
        return erclab.read_system(tmp_path / "my.toml", **settings)

    return read


def rows(tableaux, index=0):
    span = tableaux.spans[index]
    return {tableaux.candidates[c]: tuple(tableaux.violations[c].tolist()) for c in span}


def surface(name):
    return re.sub("<[^>]*>|[{}∅]", "", name)


def heard(tableaux):
    return {tableaux.candidates[c]: n for c, n in enumerate(tableaux.frequencies.tolist()) if n}


@pytest.mark.parametrize("seed", [*range(12), *(long(s) for s in range(12, 60))])
def test_contenders_equal_brute_force(seed):
    twin = RandomSystem(seed)
    tableaux = twin.system().tableaux()
    for index, word in enumerate(twin.inputs):
        found = {(surface(name), marks) for name, marks in rows(tableaux, index).items()}
        # One insertion more than any contender has, as Dep is the first constraint.
        most = max(marks[0] for _, marks in found) + 1
        every = sorted({(one.surface, twin.marks(one)) for one in twin.candidates(word, most)})
        can_win = contenders_in_table(np.array([marks for _, marks in every]), Theory.HG)
        assert found == {one for one, wins in zip(every, can_win, strict=True) if wins}


@pytest.mark.parametrize("seed", range(12))
def test_listed_candidates_and_their_places_equal_brute_force(seed):
    twin = RandomSystem(seed, size=10, longest=4, inputs=1)
    (word,) = twin.inputs
    within = [one for one in twin.candidates(word, 2) if one.changes <= 2]
    system = twin.system(max_changes=2)
    if not within:
        with pytest.raises(InputError, match="within max_changes = 2"):
            system.tableaux()
        return
    every = with_every_candidate(system.tableaux())
    found = sorted((surface(name), marks) for name, marks in rows(every).items())
    assert found == sorted((one.surface, twin.marks(one)) for one in within)
    listed = system.candidates(every)
    places = [[len(own.places(one)) for own in system.constraints.values()] for one in listed]
    assert places == every.violations.tolist()


@pytest.mark.parametrize("seed", range(20))
def test_the_compiled_pruning_equals_the_plain(seed):
    rng = np.random.default_rng(seed)
    marks = rng.multinomial(rng.integers(4, 30), np.ones(n := rng.integers(2, 8)) / n, 40)
    graph = Graph.of_paths([((0, row),) for row in range(len(marks))])
    found = graph.contenders(marks, MOST_WORK)[0]
    can_win = marks[contenders_in_table(marks, Theory.HG)]
    assert sorted(found.tolist()) == np.unique(can_win, axis=0).tolist()


@pytest.mark.parametrize(
    ("length", "inputs", "contenders", "languages"),
    [
        (1, 2, (5, 5), (6, 6)),
        (3, 14, (56, 59), (12, 23)),
        pytest.param(4, 30, (145, 153), (12, 23), marks=pytest.mark.slow),
    ],
)
def test_the_basic_syllable_theory(length, inputs, contenders, languages):
    system = erclab.read_system("syllables", max_length=length)
    found = erclab.typology(system.tableaux())
    assert len(found.inputs) == inputs
    assert tuple(erclab.generate(system).contenders.values()) == contenders
    assert (len(found.ot), len(found.hg)) == languages


def test_alignment_counts_each_syllable_between_a_foot_and_the_edge():
    tableaux = with_every_candidate(erclab.read_system("footing", inputs=["σσσσσ"]).tableaux())
    # Each syllable is unfooted, or begins one of three kinds of foot: a(n) = 2a(n−1) + 2a(n−2).
    assert len(tableaux.candidates) == 120
    assert rows(tableaux)["σ(ˈσσ)(ˈσ)σ"] == (2, 1, 2, 1, 1, 0, 1, 0, 1 + 3, 2 + 1)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("nasal_place", ["Agree(place) ≫ Ident(place)", "Ident(place)/_V ≫ Ident(place)"]),
        ("harmony", ["Agree(back) ≫ Ident(back)", "Ident-σ1(back) ≫ Ident(back)"]),
        ("repairs", ["Onset ≫ MaxV", "NoCoda ≫ DepV", "MaxC ≫ DepV", "DepC ≫ MaxV"]),
    ],
)
def test_the_examples_give_the_textbooks_arguments(name, arguments):
    found = erclab.rank(erclab.read_tableaux(EXAMPLES / f"{name}.toml")).arguments
    assert set(map(str, found)) <= set(arguments) and found
    assert name == "nasal_place" or len(found) == len(arguments)


def test_a_short_table_of_features_still_devoices_d_to_t(system):
    tableaux = system().tableaux()
    assert set(rows(tableaux)) == {"bad", "bat", "ba", "ba.di", "bad.i"} - {"bad.i"}
    assert heard(tableaux) == {"bat": 1, "ba.da": 1}


@pytest.mark.parametrize(
    "replacements",
    [
        ('bad = "bat"', '"/bad/" = "[bat]"'),
        ('bada = "ba.da"', 'bad-a = "b a . d a"'),
        ('"p t k b d g n a i"', '["p", "t", "k", "b", "d", "ɡ", "n", "a", "i"]'),
        ('"t i"', '"t, i"'),
        ("[gen]", "[Gen]"),
        ("delete = true", "Delete = true"),
        ('"ident voice"', "“Ident(Voice)”"),
        ('"*[+voice -sonorant]."', '"* [+voice, −sonorant] ."'),
        ('"*[+voice -sonorant]."', '"*{b d g}."'),
        ('"*[+voice -sonorant]."', '"*[coda voice -sonorant]"'),
        ('voice = "b d g n a i"\nsonorant = "n a i"\nsyllabic = "a i"', ""),
        ("\n", "\ufeffformat_version = 1\r\n"),
    ],
)
def test_other_ways_to_write_it_give_the_same_tableaux(system, replacements):
    clean, other = system().tableaux(), system(*replacements).tableaux()
    assert other.candidates == clean.candidates
    assert (other.violations == clean.violations).all()
    assert (other.frequencies == clean.frequencies).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('bad = "bat"', 'bad = "bax"', "line 21, bad: 'x' is none of the segments: p t k"),
        ("-sonorant]", "-sonorent]", r"line 15, \*VoicedCoda: 'sonorent' is none of the features"),
        ("+voice -sonorant", "-voice +sonorant", "line 15, .*matches no segment"),
        ("[+voice -sonorant].", ".CC", r"line 15, .*\*.CC matches nothing that Gen can make"),
        ("[+voice -sonorant].", "[+voice", r"line 15, .*\[ is not closed"),
        ("[+voice -sonorant].", "C*", "not optional"),
        ('syllables = "(C)V(C)"', "", "line 15, .*this Gen does not build"),
        ('Dep = "dep"', 'Dep = "dep C"', "inserting i can cost nothing"),
        ('"max"', '"maximum"', "line 17, Max: .*should begin with"),
        ('"max"', '"max in coda"', "line 17, Max: 'coda' is none of the positions"),
        ('"max"', '"max [coda]"', "line 17, Max: .*an input has none"),
        ('"max"', '"max / V"', "line 17, Max: a context has one _"),
        ('"max"', '"max from left to right"', "endless candidates, and Max needs --max-changes"),
        ('"max"', '"align left"', "insertion gives endless candidates, and Max needs"),
        ('insert = "t i"', 'insert = "e"', "line 11, insert: 'e' is none of the segments"),
        ("delete = true", "delet = true", "line 10, delet: .*did you mean delete"),
        ("delete = true", 'delete = "yes"', "line 10, delete: should be true or false"),
        ('change = "voice"', "main_stress = true", "line 12, main_stress: this needs feet"),
        ('voice = "b d g n a i"', 'voice = "n a i"', "line 12, .*p and n also differ in sonorant"),
        ('bad = "bat"', 'bad = "bak"', "cannot make bak: it would have to change d to k"),
        ('bad = "bat"', 'bad = "ba.da"', "cannot make ba.da: it would have to insert a"),
        ('bad = "bat"', 'bad = "batt"', r"does not divide into syllables of the shape \(C\)V\(C\)"),
        ('bad = "bat"', "bad = 3", "line 21, bad: should be an output in quotes"),
        ('bad = "bat"', 'bada = "bat"', "line 22.*only once"),
        ('bad = "bat"', 'baŋ = "bat"', "line 21.*in quotes"),
        ("[data]", "[date]", "did you mean data"),
        ("\n", "format_version = 2\n", "has format 2"),
    ],
)
def test_a_mistake_gets_one_line_with_its_place(system, old, new, message):
    with pytest.raises(InputError, match=message) as raised:
        system(old, new).tableaux()
    assert "my.toml" in str(raised.value) and "\n" not in str(raised.value)


def test_faithfulness_that_gen_cannot_violate_gets_a_warning(system):
    with pytest.warns(UserWarning, match="line 17, Max: nothing under"):
        system("delete = true", "")


def test_a_change_that_nothing_counts_gets_a_warning(system):
    with pytest.warns(UserWarning, match="line 12, change: .* counts p → b, so it is free"):
        system('"ident voice"', '"ident voice of [+voice]"')


def test_rank_says_when_the_observed_output_only_ties(system):
    tied = system('bad = "bat"', 'batka = "ba.ka"', "Max =", 'NoCoda = "*C."\nMax =')
    assert "batka: ba.ka = ba.ta" in str(erclab.rank(tied.tableaux()))
    assert not erclab.rank(system().tableaux()).notes
    (pair, *_), *_ = (one.pairs for one in erclab.Serial(tied).rank().arguments)
    assert pair.winner == "ba.ka"


def test_a_glide_differs_from_its_vowel_in_one_feature(system):
    text = """
    [features]
    segments = "j w i u a"
    [gen]
    change = "syllabic"
    [constraints]
    Ident = "ident"
    """
    assert system(text=text).gen.change == {"j": ("i",), "w": ("u",), "i": ("j",), "u": ("w",)}


def test_a_bounded_output_stays_with_its_rival(system):
    found = erclab.check(system('bad = "bat"', 'bad = "pat"').tableaux())
    assert list(map(str, found.bounded_winners)) == ["bad → pat: simply by bat, in OT and HG"]


def test_an_output_without_dots_is_hidden_only_if_its_parses_differ(system):
    assert not system('"ba.da"', '"bata"').tableaux().is_hidden
    ambiguous = system(
        '"ba.da"', '"bada"', "Max =", 'Open = "*V."\nMax =', '"t i"', '"i"'
    ).tableaux()
    assert erclab.check(ambiguous).ot_parses[1].parse == "ba.da"
    assert "bada can be ba.da or bad.a" in str(erclab.rank(ambiguous))


def test_dots_at_the_edges_make_one_whole_syllable(system):
    stray = "delete = true", "delete = true\nstray = true"
    more = "Max =", 'Parse = "*[stray]"\nNoCoda = "*C."\nMax ='
    assert system(*stray, *more, "bad =", "bat =").tableaux().is_hidden
    assert not system(*stray, *more, 'bad = "bat"', 'bat = ".bat."').tableaux().is_hidden


def test_correspondence_is_hidden_unless_it_is_marked(system):
    more = "Max =", '"*Open" = "*V#"\nMax ='
    plain = system(*more).tableaux()
    assert rows(plain)["bat"] == (0, 1, 0, 0, 0)
    assert plain.scope.ambiguous == ("bat can be bat or ba<d>{t}",)
    for typed in ('"ba<d>{t}"', '"ba{t}<d>"'):
        marked = system(*more, '"bat"', typed).tableaux()
        assert "ba<d>{t}" in heard(marked) and not marked.is_hidden


def test_segments_of_several_characters(system):
    text = """
    [features]
    segments = "t tʃ ʃ kʰ k aː a"
    [gen]
    change = "long spread_glottis"
    [constraints]
    Long = "*[+long]"
    Affricate = "*[+delayed_release]"
    Ident = "ident"
    [data]
    "tʃa:kʰ" = "tʃakʰ"
    "t ʃa" = "?"
    """
    tableaux = system(text=text).tableaux()
    assert rows(tableaux) == {"tʃaːkʰ": (1, 1, 0), "tʃakʰ": (0, 1, 1)}
    assert rows(tableaux, 1) == {"tʃa": (0, 0, 0)}


def test_a_function_is_a_constraint_over_listed_candidates(system):
    def syllables(candidate):
        return len(candidate.constituents) / 2

    with pytest.raises(InputError, match="syllables needs --max-changes"):
        system(added=[syllables]).tableaux()
    found = rows(with_every_candidate(system(added=[syllables], max_changes=1).tableaux()))
    assert found["ba.di"][-1] == 1 and found["pad"] == (1, 1, 0, 0, 0.5)


TABLE = [["", "Voice", "sonorant", "syllabic"]] + [
    [one, *("+" if one in plus else "-" for plus in ("bdgnai", "nai", "ai"))] for one in "ptkbdgnai"
]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(",".join, TABLE)),
        "My features\n\n" + "\r\n".join(map("\t".join, TABLE)),
        "\n".join(map(";".join, zip(*TABLE, strict=True))),
        "\n".join(map(" ".join, TABLE)),
        "\n".join(",".join([*row[1:], row[0] or "Segment"]) for row in TABLE),
        "\n".join(map(",".join, TABLE)).replace("+", "1").replace("-", "0"),
    ],
)
def test_a_table_of_features(system, tmp_path, content):
    (tmp_path / "features.txt").write_text(content)
    own = DEVOICING.partition("[features]")[2].partition("[gen]")[0]
    assert system(own, '\ntable = "features.txt"\n').tableaux().digest == system().tableaux().digest


@pytest.mark.parametrize(
    "content",
    [
        "bad,bat,3\nbad,bad,1\nbada,ba.da\n",
        "My words\n\nCount\tOutput\tInput\n3\tbat\tbad\n1\tbad\t\n1\tba.da\tbada\n",
        "Input;Output;Frequency\r\nbad;bat;2,0\r\nbad;bad;1\r\nbad;bat;1\r\nbada;ba.da;1",
        "gloss,output,input,tokens\nbath,bat,bad,3\n,bad,bad,1\nbaths,ba.da,bada,1",
        "bad bat 3\nbad bad 1\nbada ba.da 1\n",
    ],
)
def test_a_table_of_forms(system, tmp_path, content):
    (tmp_path / "forms.txt").write_text(content)
    assert heard(system(forms=tmp_path / "forms.txt").tableaux()) == {
        "bad": 1,
        "bat": 3,
        "ba.da": 1,
    }


def test_a_heading_is_no_word(system, tmp_path):
    (path := tmp_path / "forms.csv").write_text("input\ntap\n")
    found = system('"p t k', '"u s p t k', forms=path)
    assert [datum.name for datum in found.data] == ["tap"]


def test_a_list_of_inputs_is_not_confused_with_pairs(system, tmp_path):
    (path := tmp_path / "forms.txt").write_text("dag\nn a b\n")
    assert system(forms=path).tableaux().inputs == ("dag", "n a b")
    path.write_text("dag dak\n")
    with pytest.raises(InputError, match="line 1, column 1: part an input and its output by a tab"):
        system(forms=path)


def test_a_system_that_explodes_is_refused(system):
    with pytest.raises(InputError, match="badabadabada has too many; limit Gen"):
        erclab.generate(system(inputs=["badabadabada"], max_changes=8))
    with pytest.raises(InputError, match="may give 20,000 inputs"):
        system(max_length=6)


@pytest.mark.slow
def test_a_search_that_explodes_is_refused(system):
    # Each segment has its own way to be marked and to be faithful, so every subset can win.
    segments = "ptkbdgmnlrszfvxh"
    lines = ["[features]", f'segments = "{" ".join(segments)}"', "[gen]", "delete = true"]
    lines += ["[constraints]", *(f'No{s} = "*{s}"\nMax{s} = "max {s}"' for s in segments)]
    with pytest.raises(InputError, match="too many possible winners"):
        with_contenders(system(text="\n".join(lines), inputs=[segments]).tableaux())
