"""Results that never change, kept on disk beside the compiled kernels. Any may be deleted."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from learners.base import InputError
from learners.supplied import supplied

ROOT = Path(__file__).parents[1]
PACKAGES = ("analysis", "learners", "pipeline")
SOURCES = (".py", ".jinja", ".css", ".js", ".csv", ".toml")
CHECKSUM_BYTES = 32


def remembered(kind: str, key: object, work_out: Callable[[], bytes]) -> bytes:
    """What `work_out` gives. With erclab's source, the `repr` of `key` must decide that."""
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or ROOT / "analysis" / "__pycache__")
    version = f"erclab-{kind}.{source_digest()}"
    path = folder / f"{version}.{_checksum(repr(key).encode()).hex()[:32]}"
    with suppress(OSError):
        kept = path.read_bytes()
        if kept[:CHECKSUM_BYTES] == _checksum(content := kept[CHECKSUM_BYTES:]):
            return content
    content = work_out()
    # With no folder to write to, each process works it out for itself.
    with suppress(OSError, InputError):
        folder.mkdir(parents=True, exist_ok=True)
        supplied("write_files")({path: _checksum(content) + content}, follow_links=False)
        for other in folder.glob(f"erclab-{kind}.*"):
            if not other.name.startswith(version):
                other.unlink()
    return content


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


@cache
def source_digest() -> str:
    """A hash of erclab's code, templates and tables, which stands for its version."""
    every = (path for package in PACKAGES for path in (ROOT / package).rglob("*"))
    files = sorted(path for path in every if path.suffix in SOURCES)
    return _checksum(b"".join(map(Path.read_bytes, files))).hex()[:16]
