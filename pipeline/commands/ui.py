"""examples:
erclab ui
erclab ui experiment=scaling --port 5001
"""

import os
import sys
from argparse import ArgumentParser, Namespace

from learners.base import InputError
from pipeline import offline
from pipeline.commands.arguments import add_overrides, count
from pipeline.config import load_sweep
from pipeline.tracking import database_uri


def add_arguments(parser: ArgumentParser) -> None:
    add_overrides(parser)
    parser.add_argument("--port", type=count, default=5000)


def run(args: Namespace) -> None:
    options = load_sweep(args.overrides, args.config_dir).options
    uri, out = options.tracking.uri, options.out
    if uri and uri.startswith("http"):
        raise InputError("tracking.uri is a server already; open it in a browser")
    if not uri and not (out / "mlflow.db").exists():
        raise InputError(f"{out} has no mlflow.db; run the sweep first, or give its out=DIR")
    offline.stop_reports()
    # Background jobs serve only MLflow's tools for language models, and cost gigabytes.
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    print(f"MLflow is starting at http://127.0.0.1:{args.port}; Ctrl-C stops it", flush=True)
    server = ["--backend-store-uri", uri or database_uri(out), "--port", str(args.port)]
    quiet = ["--host", "127.0.0.1", "--workers", "1", "--uvicorn-opts", "--log-level warning"]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "mlflow", "server", *server, *quiet])
