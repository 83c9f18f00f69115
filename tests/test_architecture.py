import ast
import subprocess
import sys
from collections import Counter, defaultdict
from functools import cache
from graphlib import TopologicalSorter
from itertools import chain, product

import pytest

from tests.helpers import EXAMPLES, ROOT

PACKAGES = "learners", "analysis", "pipeline"
RUNNING = {"ray", "hydra", "mlflow", "omegaconf", "pipeline"}


def imported_by(node):
    if isinstance(node, ast.Import):
        yield from (tuple(alias.name.split(".")) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = tuple(node.module.split("."))
        for alias in node.names:
            path = ROOT.joinpath(*module, alias.name)
            is_module = path.is_dir() or path.with_suffix(".py").exists()
            yield (*module, alias.name) if is_module else module


@cache
def modules():
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    return {path: ast.parse(path.read_bytes()) for path in paths}


@cache
def imports():
    """Pairs of a module and one that it imports, even inside a function or for its types alone."""
    pairs = set()
    for path, module in modules().items():
        own = path.parent if path.stem == "__init__" else path.with_suffix("")
        others = chain.from_iterable(map(imported_by, ast.walk(module)))
        pairs.update(product([own.relative_to(ROOT).parts], others))
    return pairs


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("learners", RUNNING | {"analysis", "matplotlib", "rich", "csv", "tomllib"}),
        ("analysis", RUNNING),
    ],
)
def test_imports_run_one_way(package, forbidden):
    imported = {other[0] for own, other in imports() if own[0] == package}
    assert "numpy" in imported
    assert not imported & forbidden


@pytest.mark.parametrize("depth", [2, None], ids=["folders", "files"])
def test_there_is_no_circle_of_imports(depth):
    graph = defaultdict(set)
    for own, other in imports():
        if other[0] in PACKAGES and own[:depth] != other[:depth]:
            graph[own[:depth]].add(other[:depth])
    ordered = TopologicalSorter(graph).static_order()
    assert {module[0] for module in ordered} == set(PACKAGES)


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["check", str(EXAMPLES / "gang.csv")], {"ray", "mlflow", "numba", "pandas", "matplotlib"}),
        (["check", str(EXAMPLES / "deletion.csv")], {"scipy", "pyarrow", "jinja2", "numpy.ma"}),
        (["check", str(EXAMPLES / "devoicing.txt")], {"learners.phonology.machine"}),
        (["--help"], {"numpy", "pydantic"}),
    ],
)
def test_quick_commands_import_little(words, unwanted):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules));"
        f"from pipeline.cli import main; sys.exit(main({words!r}))"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "pipeline.cli" in loaded
    assert not loaded & unwanted


def test_a_report_loads_only_the_special_functions_of_scipy():
    script = "import sys, analysis.report.page; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "scipy.special" in loaded
    assert not loaded & {"scipy.stats", "scipy.optimize", "scipy.sparse", "numba"}


def test_no_two_classes_have_one_name():
    definitions = (node for module in modules().values() for node in module.body)
    names = Counter(node.name for node in definitions if isinstance(node, ast.ClassDef))
    assert "Grammar" in names
    assert not [name for name, count in names.items() if count > 1]
