"""The problems of a first course, and notation that must not mislead."""

import csv
import re
from itertools import combinations

import pytest

import erclab
from learners.base import InputError
from learners.grammars.growing import with_every_candidate
from learners.phonology.ipa import ipa_inventory
from learners.phonology.settings import SystemSettings
from pipeline.files.systems import LIBRARY, system_of
from tests.helpers import EXAMPLES, ROOT

pytestmark = pytest.mark.filterwarnings("ignore:.*(can violate it|so it is free)")

TEXTBOOK, CASES = EXAMPLES / "textbook", ROOT / "tests/cases/systems"
NEW_WORDS = {
    "english-plural": {"kʌp-z": "kʌps", "dɪʃ-z": "dɪʃəz", "bɛl-z": "bɛlz", "mætʃ-z": "mætʃəz"},
    "turkish": {"kanad": "ka.nat", "kanad-ler": "ka.nat.lar", "gyl-i": "gy.ly", "el-i": "e.li"},
    "axininca": {"no-n-pisi-i": "nom.pi.si.ti", "i-n-tʃʰik-i": "iɲ.tʃʰi.ki"},
    "yawelmani": {"logw-hin": "lo.giw.hin", "logw-al": "log.wal", "goːp-hin": "gop.hin"},
    "lardil": {"jalulu": "(ˈja.lul)", "ŋawa": "(ˈŋa.wa)", "ter": "(ˈte.ra)"},
    "latin": {"fortuːna": "for(ˈtuː)na", "tempora": "(ˈtem)po.ra", "agilitaːs": "a(ˈgi.li)taːs"},
    "berber": {"trglt": "tr̩.gl̩t", "tsmnt": "ts̩.mn̩t", "saulx": "sa.wl̩x"},
    "rendaku": {"te-kami": "tegami", "hito-tokage": "hitotokage", "mini-tesuto": "minitesuto"},
    "indonesian": {"məŋ-kasih": "məŋasih", "məŋ-dapat": "məndapat", "tiŋkat": "tiŋkat"},
    "hebrew": {"hit-sakel": "histakel", "hit-labeʃ": "hitlabeʃ"},
    "tagalog": {"um-bili": "bu.mi.li", "um-alis": "u.ma.lis", "um-traba": "tru.ma.ba"},
    "balangao": {"RED-bulal": "b̲u̲.l̲a̲.bu.lal", "RED-kantib": "k̲a̲n̲.t̲i̲.kan.tib"},
}
NEW_DERIVATIONS = {
    "cluster": {"tukpi": ["tuʔ.pi", "tu.pi"]},
    "syncope": {"minaku": ["(ˈmi.na)ku", "(ˈmin)ku"], "kami": ["(ˈka.mi)"]},
}


def ranking(found):
    """The values of one total order that a ranking's strata allow."""
    order = [name for stratum in found.strata for name in stratum]
    return {name: -place for place, name in enumerate(order)}


def system(text, **settings):
    return system_of(text, "my.toml", SystemSettings(**settings))


def case(name, *replacements, **settings):
    text = (CASES / f"{name}.toml").read_text("utf-8")
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return system(text, **settings)


def marks(own, input, output):
    (analysis,) = erclab.explain(own, input, output).analyses
    return analysis.violations


def winners(own, grammar):
    found = erclab.apply_grammar(erclab.Grammar("ot", grammar), own.tableaux())
    return [(one.input, one.candidate) for one in found.outputs if one.predicted]


def check_page(found, own, page):
    found.write(page)
    text = page.read_text("utf-8")
    assert "☞" in text and all(datum.name in text for datum in own.data)


def test_every_problem_is_tested_and_short():
    files = sorted(TEXTBOOK.iterdir())
    assert {path.stem for path in files} == {*NEW_WORDS, *NEW_DERIVATIONS, "t-deletion"}
    assert max(len(path.read_text("utf-8").splitlines()) for path in files) <= 31


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", NEW_WORDS)
def test_a_problem_is_learned_and_predicts_new_words(undrawn, name, tmp_path):
    path, new = TEXTBOOK / f"{name}.toml", NEW_WORDS[name]
    found = erclab.rank((own := erclab.read_system(path)).tableaux())
    assert found.arguments
    check_page(found, own, tmp_path / "page.html")
    assert winners(erclab.read_system(path, inputs=list(new)), ranking(found)) == list(new.items())


@pytest.mark.parametrize("name", NEW_DERIVATIONS)
def test_a_serial_problem_is_learned_and_derives_new_words(undrawn, name, tmp_path):
    path, new = TEXTBOOK / f"{name}.toml", NEW_DERIVATIONS[name]
    found = erclab.Serial(own := erclab.read_system(path)).rank()
    check_page(found, own, tmp_path / "page.html")
    derived = erclab.Serial(erclab.read_system(path, inputs=list(new))).predict(
        erclab.Grammar("ot", ranking(found))
    )
    assert {one.input: [way.steps for way in one.derivations] for one in derived.outcomes} == {
        word: [steps] for word, steps in new.items()
    }


def test_t_deletion_is_likeliest_before_a_consonant_in_new_words(tmp_path):
    own = erclab.read_system(path := TEXTBOOK / "t-deletion.toml")
    check_page(erclab.rank(own.tableaux()), own, tmp_path / "page.html")
    grammar = erclab.train(own.tableaux(), "batch_maxent").grammar
    new = erclab.read_system(path, inputs=["mɪst-mæn", "mɪst", "mɪst-ɪn"])
    shares = {
        one.candidate: one.predicted
        for one in erclab.apply_grammar(grammar, new.tableaux()).outputs
    }
    assert shares["mɪsmæn"] > 0.5 > shares["mɪs"] > shares["mɪsɪn"] > 0.1
    assert set(with_every_candidate(new.tableaux()).candidates) == {
        *("mɪstmæn", "mɪsmæn", "mɪst", "mɪs", "mɪstɪn", "mɪsɪn")
    }


@pytest.mark.parametrize("typed", ["bulabulal", "bu.la.bu.lal", "bu.la-bu.lal", "b̲u̲l̲a̲bulal"])
def test_a_copy_can_be_typed_with_its_underline_or_without(typed):
    found = erclab.explain(erclab.read_system(TEXTBOOK / "balangao.toml"), "RED-bulal", typed)
    assert {"NoCoda": 1, "Max-BR": 1} in [one.violations for one in found.analyses]


def test_a_gloss_reaches_the_tableaux(tmp_path):
    path = TEXTBOOK / "english-plural.toml"
    assert erclab.read_tableaux(path).inputs[0] == "/kæt-z/ ‘cats’"
    (forms := tmp_path / "forms.csv").write_text("Input,Gloss,Output\nbi-z,bees,biz\n", "utf-8")
    assert erclab.read_system(path, forms=forms).tableaux().inputs == ("/bi-z/ ‘bees’",)


def test_a_pattern_in_a_foots_brackets_stays_in_that_foot():
    assert marks(case("foot-edges"), "HH", "(ˈH)(ˈH)") == {}
    assert marks(case("foot-edges"), "HH", "(HˈH)") == {"Trochee": 1, "*HL": 1}
    assert erclab.check(case("foot-edges").tableaux()).ot_consistent


def test_a_pattern_can_be_held_within_a_syllable():
    own = case("diphthong", '"*VV."', '"*VV within syllable"')
    assert (marks(own, "pai", "pa.i"), marks(own, "pai", ".pai.")) == ({"Onset": 1}, {"NoDiph": 1})


def test_a_segment_named_v_is_not_taken_for_the_vowels():
    with pytest.raises(InputError, match=r"V is a segment and a class; write \{V\} or \[\+syl"):
        case("segment-v")
    vowels = case("segment-v", "*VV", "*[+syl][+syl]")
    assert marks(vowels, "AA IY V V", "AA IY V V") == {"Hiatus": 1}
    assert marks(vowels, "AA V V", "AA V V") == {}
    assert marks(case("segment-v", "*VV", "*{V}{V}"), "AA V V", "AA V V") == {"Hiatus": 1}


def test_an_affricate_is_one_segment_or_two_as_its_input_has_it():
    assert marks(case("tie-bar"), "tadʒ", "tatʃ") == {"Ident": 1}
    assert marks(case("two-or-one"), "pat-sa", "patsa") == {"Cluster": 1}
    assert marks(case("two-or-one"), "patsa", "patsa") == {}
    assert all(
        erclab.check(case(name).tableaux()).ot_consistent for name in ("tie-bar", "two-or-one")
    )


def test_the_nearest_reading_is_passed_over_if_gen_cannot_make_it():
    own = case("two-or-one", "delete = true", 'delete = true\nsyllables = "CV"', "*CC", "*a")
    assert own.candidates(own.tableaux())[own.tableaux().frequencies.argmax()].output[2] == "ts"


def test_a_bare_root_is_no_suffix():
    own = case("bare-root", "last morpheme", "suffix", "first morpheme", "root")
    assert marks(own, "kaut", "kat") == {"Max": 1, "Max(root)": 1}
    with pytest.raises(InputError, match="nothing says which that is in ka-ut; list the affixes"):
        case("bare-root", "last morpheme", "suffix", inputs=["ka-ut"])


def test_a_change_brings_along_what_it_must():
    assert {
        old: "".join(new) for old, new in case("spirants").gen.change.items() if old in "ptb"
    } == {"p": "f", "t": "θ", "b": "v"}


def test_vowels_have_the_values_that_are_meant():
    assert erclab.check(case("back-a").tableaux()).ot_consistent
    assert marks(case("umlaut"), "gül-ler", "güller") == {}
    finnish = case("umlaut", "e ɑ", "e a ä").gen.change
    assert [finnish[one] for one in "aäüö"] == [("ä",), ("a",), ("u",), ("o",)]


def test_one_value_can_be_changed_and_the_rest_are_kept():
    plain, changed = case("umlaut"), case("umlaut", "[gen]", '"ü" = "[+back]"\n[gen]')
    assert marks(changed, "gül-ler", "güller") == {"Agree": 1}
    changed.inventory.features["back"]["ü"] = "-"
    assert changed.inventory.features == plain.inventory.features
    added = case("umlaut", "[gen]", 'table = "IPA"\nliquid = "l r"\n[gen]').inventory.features
    assert added.keys() - plain.inventory.features.keys() == {"liquid"} and "back" in added


def test_different_segments_differ():
    assert marks(case("ipa"), "ʂɕtɕhw", "ʂɕtɕhw") == {"OCP": 2, "*SG": 1, "*Lab": 1}
    segments = "s ʃ ɕ ç ʂ i ɨ ɯ ɪ ə ɛ ɜ ʌ a ɑ æ ɐ q k kʲ kʷ c t t̪ ʈ r ɾ ɹ f ɸ ai au ħ h l ɫ"
    inventory = ipa_inventory(segments.split())
    assert all(inventory.differences(*pair) for pair in combinations(inventory.segments, 2))


@pytest.mark.parametrize(
    "feature",
    [
        "syllabic",
        "consonantal",
        "sonorant",
        "continuant",
        "approximant",
        "nasal",
        "voice",
        "lateral",
        "strident",
        "anterior",
    ],
)
def test_the_features_are_those_of_a_textbook(shared, feature):
    with (shared / "features/hayes-feature_table.csv").open(encoding="utf-8-sig") as file:
        table = {row[""].replace("ɡ", "g"): row[feature] for row in csv.DictReader(file)}
    segments = "p b t d ʈ k g q ɸ f v θ ð s z ʃ ʒ ʂ x ɣ χ h m n ŋ l r ɾ ɹ j w i y ɨ u e o ɛ ə a"
    ours = ipa_inventory(segments.split()).features[feature]
    theirs = {one: table[one] for one in segments.split() if table.get(one, "0") != "0"}
    assert len(theirs) > 10
    assert {one: ours.get(one) for one in theirs} == theirs


def test_a_complement_is_all_outside_its_class():
    assert case("complement").tableaux().violations.ravel().tolist() == [0, 1, 1]


ONE_STRESS = ["*[+stress] X* [+stress]", "*#[-stress]*#"]


def test_no_candidate_breaks_a_limit():
    own = case("one-stress", "[constraints]", f"never = {ONE_STRESS}\n[constraints]")
    assert set(with_every_candidate(own.tableaux()).candidates) == {"Aa", "aA"}
    with pytest.raises(InputError, match=r"cannot make AA: it is barred by never = \*\[\+stress"):
        own.tableaux(also=["AA"])


@pytest.mark.parametrize(("has_one", "languages"), [(True, 24), (False, 62)])
def test_stress_and_length_have_tesars_languages(has_one, languages):
    culminativity = "" if has_one else f'Culminativity = "{ONE_STRESS[1]}"'
    own = system(
        f"""
        [features]
        segments = "s S l L"
        stress = "S L"
        long = "l L"
        [gen]
        change = "stress long"
        never = {ONE_STRESS[: 1 + has_one]}
        [constraints]
        NoLong = "*[+long]"
        WSP = "*[+long -stress]"
        MainLeft = "*X[+stress]"
        MainRight = "*[+stress]X"
        IdentStress = "ident stress"
        IdentLength = "ident long"
        {culminativity}
        [inputs]
        min_length = 2
        max_length = 2
        """
    )
    assert len(erclab.typology(own.tableaux(), only="ot").ot) == languages


def directional_footing():
    """Its eight local constraints, each in both directions, and no alignment."""
    text = re.sub(r"AllFeet.*\n", "", (LIBRARY / "footing.toml").read_text("utf-8"))
    both = r'"\1>" = "\2 from left to right"\n"\1<" = "\2 from right to left"'
    return system(re.sub(r'(?m)^"?([*\w]+)"? = "(\*.*)"$', both, text), max_length=9)


@pytest.mark.slow
def test_directional_footing_has_lamonts_serial_counts():
    found = erclab.Serial(directional_footing()).typology("ot", parallel=False)
    assert (len(found.ot), found.overt_languages["ot"]) == (179, 154)


@pytest.mark.long
def test_directional_footing_has_lamonts_parallel_counts():
    languages = erclab.typology(directional_footing().tableaux(), only="ot").ot
    patterns = {
        tuple(frozenset(re.sub("[()]", "", form) for form in tied) for tied in one.winners)
        for one in languages
    }
    assert (len(languages), len(patterns)) == (145, 125)


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("*N[-voice]", "N is no class"),
        ("*Coda", r"stands in brackets: \[coda\]"),
        ("*μμμ", "moras are named by weight"),
        ("*C$", "the edge of a syllable is a dot"),
        ("*t / V _ V", "only faithfulness has a context"),
        ("*tʰ", "'tʰ' is none of the segments"),
        ("*αvoice", "a variable stands before a feature"),
        ("*[+con]", "could be consonantal or continuant"),
        ("*[+sonorent]", "did you mean sonorant"),
        ("*[heavy]", 'give weight = "VV VC"'),
        ("*(σσ)", "give feet = true"),
        ("*VV in syllable", "write: within syllable"),
        ("max in rot", "'rot' is not listed under"),
        ("align root middle", "write align left or align right"),
        ("ident labial", "labial is no feature, but a value of place"),
    ],
)
def test_each_mistake_has_its_own_message(definition, message):
    with pytest.raises(InputError, match=f"line 7, NoDiph: .*{message}"):
        case("diphthong", "*VV.", definition)


@pytest.mark.parametrize(
    ("path", "forms", "message"),
    [
        (EXAMPLES / "truncation.toml", "palat,pal", "fails at step 1: pala is bounded by palat"),
        (TEXTBOOK / "cluster.toml", "patka,pa.ta", "The way patka → .* fails at step"),
        (TEXTBOOK / "cluster.toml", "paka,pa.ki", "No steps of Gen lead there"),
    ],
)
def test_a_derivation_that_cannot_be_found_says_at_which_step(tmp_path, path, forms, message):
    (table := tmp_path / "forms.csv").write_text(forms)
    assert re.search(message, str(erclab.Serial(erclab.read_system(path, forms=table)).check()))
