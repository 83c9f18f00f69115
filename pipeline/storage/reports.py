"""The report and the fits in a results folder, with a note of what they were made from."""

import base64
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from analysis.remembering import source_digest
from learners.base import InputError
from learners.training.naming import digest
from pipeline.inputs import refuse_inputs
from pipeline.storage.files import DamageError, Folder, json_bytes, parquet_bytes, read_json
from pipeline.storage.metrics import METRICS
from pipeline.storage.records import FORMAT_VERSION

if TYPE_CHECKING:
    import pandas as pd

SUBFOLDERS = ("figures", "tables")
# A page holds a copy of each file that was written with it, and so is the list of them.
DOWNLOAD = re.compile(rb'download="([^"/]+)" href="data:[^",]*;base64,([^"]*)"')
WATCHED = ("runs", "checkpoints", "data", "sweeps", "fits.parquet", METRICS, "report", "mlflow*")


class Reports:
    """A folder's report and fits. Only what erclab wrote is removed, so a user's files stay."""

    def __init__(self, folder: Path) -> None:
        self._folder = Folder(folder)
        self.page = folder / "report" / "index.html"
        self._fits = folder / "fits.parquet"
        self._note = folder / "published.json"

    def save(self, files: dict[str, bytes], fits: "pd.DataFrame") -> None:
        """`files` are by their paths in report/. The earlier ones stay until all are written."""
        earlier = self.files()
        refuse_inputs(earlier)
        contents = {self.page.parent / name: content for name, content in files.items()}
        contents[self._fits] = parquet_bytes(pa.Table.from_pandas(fits).replace_schema_metadata())
        contents[self._note] = self._note_bytes()
        self._folder.write(contents)
        for path in earlier:
            if path not in contents:
                path.unlink()

    def remove_if_stale(self) -> None:
        """A report of other runs than the folder now has must not pass for theirs."""
        if self._noted("runs") != self._runs():
            self.remove()

    def remove(self) -> None:
        files = self.files()
        refuse_inputs(files)
        for path in (self._note, *files):
            path.unlink(missing_ok=True)

    def files(self) -> list[Path]:
        """The page, the fits, and those figures and tables that are still as erclab wrote them."""
        places = [self.page.parent / name for name in SUBFOLDERS]
        for place in filter(Path.is_symlink, [self.page.parent, *places]):
            raise InputError(f"{place} is a link, and a report is written only inside its folder")
        page = self.page.read_bytes() if self.page.is_file() else b""
        found = []
        for name, copy in DOWNLOAD.findall(page):
            paths = filter(Path.is_file, (place / name.decode() for place in places))
            found += [path for path in paths if base64.b64encode(path.read_bytes()) == copy]
        return [*dict.fromkeys(found), *filter(Path.is_file, (self._fits, self.page))]

    def remember(self, verdict: list[str]) -> None:
        """Note that the report and the tracking are whole, so that a repeat need not redo them."""
        self._folder.write({self._note: self._note_bytes(state=self._state(), verdict=verdict)})

    def standing_verdict(self) -> list[str] | None:
        """The noted verdict, unless the folder's files, its place or erclab have changed since."""
        return self._noted("verdict") if self._noted("state") == self._state() else None

    def _note_bytes(self, **more: object) -> bytes:
        return json_bytes({"runs": self._runs(), **more, "format_version": FORMAT_VERSION})

    def _noted(self, key: str) -> Any:
        try:
            return read_json(self._note).get(key)
        except (DamageError, FileNotFoundError):
            return None

    def _runs(self) -> str:
        """A file of runs has a name of its own, and can only lose rows. A move changes neither."""
        runs = [(path.name, path.stat().st_size) for path in self._folder.files("runs")]
        return digest(runs, *(path.read_bytes().hex() for path in self._folder.path.glob(METRICS)))

    def _state(self) -> str:
        stored = [path for name in WATCHED for path in self._folder.path.resolve().glob(name)]
        return digest(socket.gethostname(), source_digest(), _sizes_and_times(stored))


def _sizes_and_times(places: Iterable[Path]) -> list[tuple[str, int, int]]:
    found = []
    for path in sorted(path for place in places for path in (place, *place.rglob("*"))):
        with suppress(FileNotFoundError):  # such as the journal of a database that is open
            status = path.stat()
            if path.is_file():
                found.append((str(path), status.st_size, status.st_mtime_ns))
    return found
