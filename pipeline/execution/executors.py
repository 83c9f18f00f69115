"""Starting the pool that `executor` names."""

import logging
import os
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import DEFAULT, patch

import loky

from learners.base import InputError
from learners.training.users_modules import users_modules
from pipeline import offline
from pipeline.configuration.schema import Executor
from pipeline.execution.addresses import reach_head
from pipeline.execution.jobs import Job
from pipeline.execution.pool import Pool
from pipeline.execution.stragglers import stragglers_ended
from pipeline.failure import one_line
from pipeline.processes import own_sigterm_kept

SHIPPED = ("analysis", "erclab", "learners", "pipeline")
LONGEST_TEMPORARY_FOLDER = 30
# Slices are small, and Ray would otherwise reserve a third of the memory.
OBJECT_STORE_BYTES = 512 * 2**20
# Ray's agents serve the dashboard and runtime environments, and a local sweep has neither. A node
# insists on two live processes, but waits for neither if it is told that they have no ports.
IDLE = f"sleep {2**31 - 1}"
WITHOUT_AGENTS = {
    "--dashboard_agent_command": IDLE,
    "--runtime_env_agent_command": IDLE,
    "--metrics-agent-port": "-1",
    "--metrics_export_port": "-1",
    "--runtime_env_agent_port": "-1",
    "--dashboard_agent_listen_port": "-1",
}


@contextmanager
def open_pool(executor: Executor, jobs: list[Job]) -> Iterator[Pool]:
    if executor.kind == "inline":
        yield Pool()
        return
    is_local = executor.kind == "local"
    code = _users_code(jobs)
    shared_sets = _shared_sets(jobs)
    settings = _local(executor) if is_local else _cluster(executor, code)
    import ray

    from pipeline.execution.ray_pool import RayPool

    with offline.scratch_home() as scratch, stragglers_ended(scratch):
        try:
            _start_ray(settings, is_local, scratch)
            if is_local:
                folders = [str(path.parent) for path in code]
                yield RayPool(executor.workers, shared_sets, home=Path.home(), code_folders=folders)
            else:
                yield RayPool(executor.workers, shared_sets)
        finally:
            ray.shutdown()


def _start_ray(settings: dict[str, Any], is_local: bool, scratch: Path) -> None:
    import ray
    from ray.exceptions import RayError

    surroundings = _local_node(scratch) if is_local else muted()
    try:
        with surroundings, _as_if_started_in(scratch), own_sigterm_kept():
            ray.init(logging_level=logging.CRITICAL, log_to_driver=False, **settings)
    except (ConnectionError, RayError, RuntimeError, ValueError) as error:
        action = "start Ray" if is_local else f"join the cluster at {settings['address']}"
        raise refusal(action, error) from error


@contextmanager
def _local_node(scratch: Path) -> Iterator[None]:
    """Keep a local node from starting five unused processes, which take seconds.

    `ray.init` has no switch for them. If a version renames them, this fails at once.
    """
    from ray._private import ray_constants, services, utils
    from ray._private.node import Node

    start = services.start_ray_process

    def start_without_agents(command: list[str], *arguments: Any, **options: Any) -> Any:
        if command[0] == services.RAYLET_EXECUTABLE:
            command = [*command, *map("=".join, WITHOUT_AGENTS.items())]  # the last one counts
        return start(command, *arguments, **options)

    unused = dict.fromkeys(("start_api_server", "start_monitor", "start_log_monitor"), DEFAULT)
    agents = patch.object(services, "start_ray_process", start_without_agents)
    # Under `uv run` Ray would make a runtime environment, but workers need only this Python.
    this_python = patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False)
    # Ray would import a web server, just to see whether the dashboard could run.
    untried = patch.object(utils, "get_dashboard_dependency_error", return_value=ImportError())
    with offline.home_at(scratch), patch.multiple(Node, **unused), agents, this_python, untried:
        yield


def refusal(action: str, error: Exception) -> InputError:
    first_sentences = one_line(error).split(". ")[:2]
    return InputError(f"cannot {action}: {'. '.join(first_sentences)}")


def _shared_sets(jobs: list[Job]) -> set[str]:
    """The digests of the candidate sets that more than one language uses."""
    languages = {job.spec.data.training.digest: job.spec.data.training for job in jobs}
    uses = Counter(language.sets.digest for language in languages.values())
    return {digest for digest, count in uses.items() if count > 1}


@contextmanager
def _as_if_started_in(folder: Path) -> Iterator[None]:
    """Workers put the current folder and the script's first on their path.

    From an empty one, a user's own analysis.py or pipeline/ cannot hide ours.
    """
    script = sys.argv[0]
    sys.argv[0] = str(folder / "erclab")
    try:
        with chdir(folder):
            yield
    finally:
        sys.argv[0] = script


@contextmanager
def muted() -> Iterator[None]:
    """Ray's C++ writes straight to descriptor 2 about a refusal that we report ourselves."""
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def short_temporary_folder() -> str | None:
    """Ray keeps sockets there, and their paths have at most about 100 bytes."""
    usual = os.environ.get("RAY_TMPDIR") or tempfile.gettempdir()
    if len(os.fsencode(usual)) <= LONGEST_TEMPORARY_FOLDER:
        return None
    return f"/tmp/ray-{os.getuid()}"


def node_settings(cores: int | None) -> dict[str, Any]:
    """Ray's settings for the one node of a local sweep, and for each of a cluster."""
    return {
        # Left to itself, Ray heeds a container's quota but not affinity, as Slurm sets it.
        "num_cpus": cores or loky.cpu_count(),
        # Ray asks a cloud's metadata service about the accelerators that it finds.
        "num_gpus": 0,
        "resources": {"TPU": 0},
        "include_dashboard": False,
        "object_store_memory": OBJECT_STORE_BYTES,
    }


def _local(executor: Executor) -> dict[str, Any]:
    offline.keep_ray_on_loopback()
    settings = node_settings(executor.workers) | {"_skip_env_hook": True}
    return {"address": "local", "_temp_dir": short_temporary_folder(), **settings}


def _cluster(executor: Executor, users_code: list[Path]) -> dict[str, Any]:
    offline.keep_ray_from_looking_out()
    address = executor.address or os.environ.get("RAY_ADDRESS")
    if not address:
        raise InputError("executor=cluster needs executor.address=HOST:PORT, or RAY_ADDRESS")
    if address != "auto":
        reach_head(address)
    ours = [Path(__file__).parents[2] / package for package in SHIPPED]
    modules = list(map(str, ours + users_code))
    shipped: dict[str, Any] = {"py_modules": modules, "excludes": ["__pycache__"]}
    # Ray gives Python's path to a shell unquoted, and no worker would start if it had a space.
    if (python := shlex.quote(sys.executable)) != sys.executable:
        shipped["py_executable"] = python
    return {"address": address, "runtime_env": shipped}


def _users_code(jobs: list[Job]) -> list[Path]:
    """The top-level modules and packages that the user's own rules and noises need."""
    learners = [job.spec.learner for job in jobs]
    kinds = {type(part) for learner in learners for part in (learner.rule, learner.noise)}
    tops = set()
    for kind in kinds:
        for name, file in users_modules(kind.__module__).items():
            place = file.parent if file.name == "__init__.py" else file
            tops.add([place, *place.parents][name.count(".")])
    return sorted(tops)
