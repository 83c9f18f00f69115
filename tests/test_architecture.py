import ast
import subprocess
import sys

import pytest

from tests.helpers import EXAMPLES, ROOT

RUNNING = {"ray", "hydra", "mlflow", "omegaconf", "pipeline"}


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [("learners", RUNNING | {"analysis", "matplotlib"}), ("analysis", RUNNING)],
)
def test_imports_run_one_way(package, forbidden):
    imported = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    assert "numpy" in imported
    assert not imported & forbidden


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["check", str(EXAMPLES / "gang.csv")], {"ray", "mlflow", "numba", "pandas", "matplotlib"}),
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
