import re
import shutil
from dataclasses import replace

import pytest
import yaml

from erclab import read_tableaux, train
from learners.rules import RULES
from learners.training.defaults import make_learner
from pipeline.configuration import groups
from pipeline.configuration.composing import load_sweep
from pipeline.configuration.groups import Groups
from pipeline.configuration.overrides import parse
from pipeline.configuration.schema import learner_of
from pipeline.execution.jobs import make_jobs
from tests.helpers import EXAMPLES, ROOT

CONF = ROOT / "conf"


def jobs(*overrides):
    return make_jobs(load_sweep(list(overrides)))


def test_the_default_is_the_papers_experiment():
    found = jobs()
    assert sum(len(job.seeds) for job in found) == 360
    engines = {(job.columns["rule"], job.spec.engine) for job in found}
    assert engines == {("perceptron", "jump"), ("truncated", "jump"), ("edra", "stream")}


@pytest.mark.parametrize("axis", ["5,6,7", "range(5,8)", "[5,6,7]", "5,6,6,7"])
def test_ways_to_write_an_axis(axis):
    assert [job.columns["n"] for job in jobs(f"n={axis}", "rule=edra", "noise=none")] == [5, 6, 7]


def test_a_setting_is_an_axis_only_for_those_that_have_it():
    found = jobs(
        "n=5", "rule=edra,perceptron", "noise=none", "rule.promotion=0,0.5", "rate=[1,0.5]"
    )
    assert [job.columns["learner"] for job in found] == [
        "edra, promotion=0, rate=[1,0.5]",
        "edra, rate=[1,0.5]",
        "perceptron, rate=[1,0.5]",
    ]


@pytest.mark.parametrize(
    ("override", "values"),
    [
        ("rate=[1,0.1],[1]", [[1, 0.1], [1]]),
        ("rule='edra',gla", ["edra", "gla"]),
        ("data.without=[Ident(voice)]", [["Ident(voice)"]]),
        ("data.without=Ident(voice),*k'", [["Ident(voice)"], ["*k'"]]),
        ("data.without=[Align(Ft,L), *[+voi,-son]#,*ə ]", [["Align(Ft,L)", "*[+voi,-son]#", "*ə"]]),
        ("data.without=[],[[+nas],*t',*k'],[1]", [[], ["[+nas]", "*t'", "*k'"], ["1"]]),
        ("data.without=[*C],Max/_V]", [["*C]", "Max/_V"]]),
        ("data.markedness=['*[ŋ',\"*str/i,u\"]", [["*[ŋ", "*str/i,u"]]),
        ("data.inputs=pa,ʔi", [["pa", "ʔi"]]),
        ("initial={Ident(voice):1, *ə: -0.5}", [{"Ident(voice)": 1, "*ə": -0.5}]),
        ('initial={"*V:":2,*str/i,u:3},{A:1}', [{"*V:": 2, "*str/i,u": 3}, {"A": 1}]),
    ],
)
def test_values_that_are_lists_or_names(override, values):
    assert list(parse([override]).values()) == [values]


def test_a_rule_stays_in_its_own_grid():
    assert max(job.columns["n"] for job in jobs("experiment=scaling", "rule=perceptron")) == 14
    assert max(job.columns["n"] for job in jobs("experiment=scaling", "rule=edra")) == 200


def test_a_setting_need_not_apply_to_every_grid():
    assert {job.columns["learner"] for job in jobs("experiment=calibration", "rule=gla")} == {"gla"}
    found = jobs("experiment=scaling", "n=5", "noise=none", "rule.promotion=0")
    assert [job.columns["learner"] for job in found][1:] == ["truncated", "edra, promotion=0"]


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(CONF.glob("experiment/*.yaml")), ids=lambda path: path.stem)
def test_every_experiment_builds_and_asks_a_question(cli, path):
    needs = [f"data.path={EXAMPLES / 'gang.csv'}"] if path.stem == "file" else []
    if path.stem == "phonotactics":
        folder = EXAMPLES / "phonotactics"
        needs = [f"data.path={folder / 'words.txt'}", f"data.features={folder / 'features.txt'}"]
    sweep = load_sweep([f"experiment={path.stem}", *needs])
    assert sweep.options.question.endswith("?") and sweep.options.question in cli("sweep", "--help")
    (first, seeds), *_ = sweep.points
    job, *_ = make_jobs(replace(sweep, points=[(first, seeds)]))
    assert (job.columns["rule"], job.seeds) == (first.learner.rule.name, seeds)


@pytest.mark.slow
def test_every_rule_has_a_file_that_gives_it_with_its_defaults():
    assert {path.stem for path in CONF.glob("rule/*.yaml")} == set(RULES)
    for name in RULES:
        assert learner_of(Groups(None).settings({"rule": name})) == make_learner(name)


@pytest.mark.parametrize("file", ["gang.csv", "deletion.csv"])
def test_a_file_is_swept_with_the_learners_of_train(file):
    tableaux = read_tableaux(EXAMPLES / file)
    rules = ["gla", "nhg", "maxent", "edcd", "batch_maxent"]
    found = jobs("experiment=file", f"data.path={EXAMPLES / file}", f"rule={','.join(rules)}")
    trained = [train(tableaux, rule, max_errors=1).task.learner for rule in rules]
    assert [job.spec.learner for job in found] == trained


@pytest.mark.slow
def test_only_a_file_in_the_default_grid_gets_advice():
    file = "data=file", f"data.path={EXAMPLES / 'gang.csv'}"
    sweep = load_sweep([*file])
    assert "experiment=file" in sweep.advice and "Magri" not in sweep.options.question
    noisy, advised = ("rule=truncated", "noise=uniform"), sweep.advice.strip(".").split()[-2:]
    (usual,), (magris,) = jobs(*file, *noisy), jobs(*file, *noisy, *advised)
    assert usual.spec.learner.stop == "never"
    assert magris.spec.learner.changed().keys() <= {"rule", "noise", "stop"}
    assert magris.max_data is None
    assert load_sweep([*file, "experiment=file"]).advice is None
    assert load_sweep([f'question="{sweep.options.question}"']).advice is None


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ("seeed=3", "unknown key 'seeed'; did you mean seed?"),
        ("rule=percepton", "unknown rule 'percepton'; did you mean perceptron?"),
        ("rule.promotoin=1", "did you mean rule.promotion?"),
        ("experiment=nope", "unknown experiment"),
        ("executor.wrkers=2", "executor.wrkers: there is no such setting"),
        ("n=2", "n must be between 3"),
        ("n=five", "n=five"),
        ("n=5.5", "n=5.5"),
        ("noise.delta=-1", "noise.delta=-1: should be greater than or equal to 0"),
        ("noise.delta=nan", "finite"),
        ("n=range(5,5)", "n: the axis is empty"),
        ("n=range(5,9,0)", "cannot read"),
        ("seed=[]", "seed: the axis is empty"),
        ("rule=", "rule: no value"),
        ("seed=-1", "seed: -1"),
        ("n=range(5,", "cannot read"),
        ("seed=range(0,10000000000)", "at most 1,000,000 runs"),
        ("seed=range(0,100000)", "3,600,000 runs"),
        ("max_errors=0", "max_errors=0"),
        ("max_errors=1,2", "takes one value"),
        ("engine=jump", "engine=jump cannot run rule=edra"),
        ("rule=rcd", "takes no noise"),
        ("initial=[1,2]", "2 values for 5 constraints"),
        ("initial={C1:high}", "write {NAME:NUMBER"),
        ("data=file", "data.path"),
        ("~max_errors", "write max_errors=VALUE"),
        ("tracking.uri='http://me:secret@lab", "cannot read the value of tracking.uri\n"),
        ("data=file data.path=a data.folds=2 data.holdout=0.5", "sweep: give a holdout or folds"),
        ("~seeed", "did you mean seed?"),
        ("n=glob(*)", "glob() is for rule"),
        ("rule=glob(z*)", "glob() matches none"),
        ("data=file data.path=glob(*.csv)", "write data.path=*.csv"),
        ("hydra.run.dir=x", "write out=DIR"),
        ("hydra/launcher=joblib", "executor="),
        ("rate=${rat}", "rate: Interpolation key 'rat' not found"),
        ("rate=${rate}", "rate: "),
        ("rate=${oc.env:ERCLAB_UNSET}", "ERCLAB_UNSET"),
        ("question=${n}", "cannot name an axis"),
        ("data=file data.path=absent.txt", "absent.txt"),
    ],
)
def test_bad_input_gets_one_line_before_any_work(cli, tmp_path, overrides, cause):
    assert cause in cli("sweep", *overrides.split(), f"out={tmp_path}/out", status=2)
    assert not (tmp_path / "out").exists()


def test_an_unwritable_out(cli, tmp_path):
    (tmp_path / "file").touch()
    assert "Not a directory" in cli("sweep", f"out={tmp_path}/file/out", status=2)


def test_an_address_is_no_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no s3:// address" in cli("sweep", "out=s3://bucket/x", status=2)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def experiment(tmp_path):
    def load(text, *overrides):
        (tmp_path / "experiment").mkdir(exist_ok=True)
        (tmp_path / "experiment/mine.yaml").write_text(f"# @package _global_\n{text}")
        return load_sweep(["experiment=mine", *overrides], tmp_path)

    return load


def test_a_value_may_name_a_setting_that_is_left_at_its_default(experiment):
    text = "defaults: [override /rule: edra]\nquestion: From ${initial}, c = ${rule.promotion}?"
    assert experiment(text).options.question == "From 0.0, c = 0.5?"


def test_interpolations_are_resolved_for_each_point(experiment):
    text = "grids:\n- {data: random, n: 'range(5,8)', data.rows: '${n}', rule: edcd, seed: 0}"
    found = make_jobs(experiment(text))
    assert [job.spec.data.training.matrix.shape for job in found] == [(5, 5), (6, 6), (7, 7)]
    sweep = experiment(text, "n=5", "seed=3,4", "data.seed=${seed}")
    assert [(point.data.seed, seeds) for point, seeds in sweep.points] == [(3, [3]), (4, [4])]


def test_the_time_and_the_environment_can_be_named(monkeypatch):
    monkeypatch.setenv("SEED", "7")
    out = "out=${oc.env:PLACE,here}/${rule}-${now:%Y.%f}"
    sweep = load_sweep([out, "rule=edra", "seed=${oc.env:SEED}", "max_data=${oc.env:SEED}"])
    assert re.fullmatch(r"here/edra-\d{4}\.\d{6}", str(sweep.options.out))
    assert {(point.learner.max_data, *seeds) for point, seeds in sweep.points} == {(7, 7)}


def test_hydras_sweeper_params_are_axes(experiment):
    text = "defaults: [override /rule: edra, override /data: pater]\nn: 7\n"
    text += "hydra:\n  sweeper:\n    params: {seed: 'range(0,5)', n: '5,6,7', +max_errors: 9}"
    sweep = experiment(text)
    assert [(point.n, len(seeds)) for point, seeds in sweep.points] == [(5, 5), (6, 5), (7, 5)]
    assert sweep.options.max_errors == 9
    assert [point.n for point, _ in experiment(text, "n=4").points] == [4]


def test_what_an_experiment_says_of_hydras_own_log_and_folders_does_no_harm(experiment):
    text = "defaults: [override /hydra/job_logging: disabled]\nn: 7\nhydra: {run: {dir: logs}}"
    assert [point.n for point, _ in experiment(text).points] == [7]


def test_a_deleted_key_takes_its_default(experiment):
    text = "rate: 3\ngrids: [{noise: 'none,uniform', max_data: 10}]"
    ((point, _),) = experiment(text, "~noise", "~rate", "~max_data").points
    assert point.learner == make_learner("perceptron")


def test_glob_chooses_among_a_groups_files():
    sweep = load_sweep(["rule=glob(*cd,exclude=[m*,l*])", "noise=none", "n=4"])
    assert {point.learner.rule.name for point, _ in sweep.points} == {"bcd", "edcd", "rcd"}


def test_cfg_job_prints_the_resolved_configuration_and_runs_nothing(cli, tmp_path):
    words = "rule=edra", "noise=none", "n=4,5", "rate=${n}", "tracking.uri=http://me:secret@lab"
    printed = cli("sweep", "-m", *words, f"out={tmp_path}/out", "--cfg", "job")
    points = yaml.safe_load(printed)["points"]
    assert [(point["rule"]["name"], point["rate"]) for point in points] == [
        ("edra", 4),
        ("edra", 5),
    ]
    assert "secret" not in printed and not (tmp_path / "out").exists()
    assert cli("plan", *words, f"out={tmp_path}/out", "--cfg", "job") == printed


@pytest.mark.parametrize(("typed", "names"), [("a.f,a.g", 2), ("[a.f,a.g]", 2), ("[]", 0)])
def test_a_list_of_the_whole_sweep_is_no_axis(typed, names):
    sweep = load_sweep(["rule=edra", "noise=none", "n=5", f"metrics={typed}"])
    assert (sweep.options.metrics, len(sweep.points)) == (("a.f", "a.g")[:names], 1)


def test_files_that_differ_only_in_their_words_have_their_own_folds(tmp_path):
    for name, words in {"a.csv": "wwxxyyzz", "b.csv": "wxyzwxyz"}.items():
        rows = [f"{word},i{k},p,{k + 1},1,0\n{word},i{k},q,1,0,1\n" for k, word in enumerate(words)]
        (tmp_path / name).write_text("Word,Input,Output,Frequency,A,B\n" + "".join(rows))

    def folds(pattern):
        found = jobs(
            "experiment=file", "rule=gla", "data.folds=2", f"data.path={tmp_path}/{pattern}"
        )
        return [(job.spec.job_id, job.spec.data.test.frequencies.tolist()) for job in found]

    assert folds("*.csv") == folds("a.csv") + folds("b.csv")
    assert len(dict(folds("*.csv"))) == 4


def test_a_remembered_composition_follows_an_edit_of_conf(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kept"))
    monkeypatch.setattr(groups, "CONF", shutil.copytree(CONF, tmp_path / "conf"))
    assert groups._remembered(())["n"] == 5
    main = groups.CONF / "config.yaml"
    main.write_text(main.read_text().replace("\nn: 5", "\nn: 6"))
    assert groups._remembered(())["n"] == 6
