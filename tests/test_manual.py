"""The manual is true: its sessions are run, its other commands parsed, and its links followed."""

import doctest
import re
import shlex
import shutil
from contextlib import nullcontext
from dataclasses import fields

import pyarrow.parquet as pq
import pytest

import erclab
from analysis.answers.check import Diagnosis
from learners.engines import ENGINES, perceptron
from learners.rules import RULES
from learners.training.learner import Learner
from pipeline.cli import COMMANDS
from pipeline.configuration.composing import load_sweep
from pipeline.execution.jobs import make_jobs
from pipeline.files.sources import FAMILIES
from pipeline.storage.records import RUNS
from tests.helpers import EXAMPLES, INLINE, ROOT, empty_figures

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Their examples take long, and the features that they show have quicker tests of their own.
LONG_SESSIONS = {"acquisition", "efficient", "extending", "generations", "tutorial"}
LONG_COMMANDS = {"papers"}
COMMAND_LINE = re.compile(rf"^erclab ((?:{'|'.join(COMMANDS)}) .*)", re.MULTILINE)
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WORDS_OF_SPLIT = re.findall(r"^    (\w+)  ", perceptron.__doc__.partition("The files")[0], re.M)


def every_page(long=()):
    marks = {page: [pytest.mark.long] * (page.stem in long) for page in PAGES}
    cases = [pytest.param(page, id=page.stem, marks=marks[page]) for page in PAGES]
    return pytest.mark.parametrize("page", cases)


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@every_page(long=LONG_SESSIONS)
def test_sessions_give_what_is_shown(cli, page):
    names = {"__name__": "manual"}
    for kind, block in BLOCK.findall(page.read_text("utf-8")):
        if kind == "pycon":
            session = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(session, clear_globs=False).failed
            names = session.globs
        for command, *shown in map(str.splitlines, block.split("$ erclab ")[1:]):
            words = shlex.split(command)
            is_refused = shown[0].startswith(f"erclab {words[0]}: ")
            with empty_figures() if words[0] in ("sweep", "report") else nullcontext():
                printed = cli(*words, *INLINE * (words[0] == "sweep"), status=2 * is_refused)
            lines = ("(.*\n)+" if line == "…" else re.escape(line) + "\n" for line in shown)
            assert re.fullmatch("".join(lines), printed), printed


@pytest.mark.slow
@every_page(long=LONG_COMMANDS)
def test_commands_in_passing_are_valid(cli, page):
    text = page.read_text("utf-8")
    found = re.findall(r"`erclab (\w+ [^`]*)`", text) + re.findall(COMMAND_LINE, text)
    found += [f"sweep {words}" for words in re.findall(r"make sweep ARGS='([^'…]*)'", text)]
    for name, *words in map(shlex.split, found):
        if name in ("sweep", "plan", "ui"):
            assert make_jobs(load_sweep(words))
        elif name != "status" and not {"DIR", "FILE", "IN", "--help"} & set(words):
            assert cli(name, *words)


@every_page()
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text("utf-8")
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in map(_anchor, headings)
    for path in re.findall(r"`((?:analysis|examples|learners|pipeline|tests)/[\w./-]*)`", text):
        assert (ROOT / path).exists()


def test_the_reference_pages_are_complete():
    fits = pq.read_schema(ROOT / "tests/data/format-1/fits.parquet").names
    expected = {
        "results": RUNS.names + [name for name in fits if not name.endswith(("_low", "_high"))],
        "learners": [*RULES, *Learner.model_fields],
        "configuration": FAMILIES,
        "commands": [*COMMANDS, *(field.name for field in fields(Diagnosis) if field.repr)],
        "engines": ENGINES,
        "glossary": ["law", "actor", "burn", *WORDS_OF_SPLIT],
        "python": erclab.__all__,
        "experiments": [path.stem for path in ROOT.glob("conf/experiment/*")],
    }
    for page, names in expected.items():
        text = _text(page).lower() if page == "glossary" else _text(page)
        assert not set(names) - set(re.findall(r"\w+", text))


def test_every_setting_of_a_rule_is_explained():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    settings = {setting for rule in RULES.values() for setting in rule.model_fields}
    assert not settings - set(re.findall(r"`rule\.(\w+)", manual))


def test_the_architecture_has_every_folder():
    for package in ("learners", "analysis", "pipeline"):
        for path in ROOT.glob(f"{package}/*/__init__.py"):
            assert f"`{package}/{path.parent.name}/`" in _text("architecture")


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    for page in others:
        assert f"(docs/{page.name})" in readme.read_text("utf-8")


def _anchor(heading):
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def _text(page):
    return (ROOT / f"docs/{page}.md").read_text("utf-8")
