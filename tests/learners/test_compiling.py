"""A kernel is compiled once for each machine, and again only when its source changes."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module, invalidate_caches
from subprocess import check_output

import pytest

from learners import compiling
from learners.training.drawing import draw_until

OUTER = """
from learners.compiling import kernel
from kernel_part import part

@kernel
def whole(x):
    return part(x) + 1
"""
PART = """
from learners.inlining import inlined

@inlined
def part(x):
    return {} * x
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "kernel_whole.py").write_text(OUTER)
    (tmp_path / "kernel_part.py").write_text(PART.format(2))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return tmp_path


def result_and_cache_hits(x):
    """As in a new process."""
    for name in ("kernel_whole", "kernel_part"):
        sys.modules.pop(name, None)
    invalidate_caches()
    whole = import_module("kernel_whole").whole
    return whole(x), len(whole.stats.cache_hits)


def test_a_kernel_is_kept_until_a_file_that_it_inlines_changes(folder, monkeypatch):
    assert [result_and_cache_hits(x) for x in (5, 0.5, 5)] == [(11, 0), (2, 0), (11, 1)]
    assert gc.isenabled() and compiling.is_on_disk(sys.modules["kernel_whole"].whole)

    # Another machine, whose constants differ as the width of its vectors would, shares the clone.
    (folder / "kernel_part.py").write_text(PART.format(3))
    with monkeypatch.context() as patch:
        patch.setattr(compiling, "_machine", lambda: "other")
        assert result_and_cache_hits(5) == (16, 0)
    (folder / "kernel_part.py").write_text(PART.format(2))
    assert result_and_cache_hits(0.5) == (2, 1)

    (folder / "kernel_part.py").write_text(PART.format(4))
    assert result_and_cache_hits(5) == (21, 0)
    assert len(list(folder.glob("__pycache__/*.nbc"))) == 2


def test_a_kernels_source_is_only_the_files_with_its_compiled_code():
    names = [module.__name__ for module in compiling.modules_used(draw_until.py_func)]
    assert names == ["learners.training.drawing", "learners.grammars.compiled.generator"]


@pytest.mark.slow
def test_of_two_processes_one_compiles_and_the_other_loads_without_the_compiler(folder):
    script = (
        "import sys; from kernel_whole import whole\n"
        "print(whole(5), len(whole.stats.cache_hits), 'numba.np.linalg' in sys.modules)"
    )

    def output(_):
        return check_output([sys.executable, "-c", script], cwd=folder, text=True).strip()

    with ThreadPoolExecutor() as both:
        assert sorted(both.map(output, range(2))) == ["11 0 True", "11 1 False"]
