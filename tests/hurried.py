"""The `erclab` command for tests of how sweeps are run: it saves often, and writes no report."""

import sys

from pipeline import cli, publishing
from pipeline.execution import scheduling

if __name__ == "__main__":
    scheduling.SAVE_SECONDS, scheduling.LONGEST_REST = 0.2, 0
    for step in ("prepare", "load", "wind_down", "publish"):
        setattr(publishing.Publisher, step, lambda _: None)
    sys.exit(cli.main())
