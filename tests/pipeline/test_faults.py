"""Real Ray, real signals and a real full disk. Each sweep must end as an undisturbed one does."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from ipaddress import ip_address

import psutil
import pytest

from pipeline.execution import addresses
from tests.helpers import (
    ERCLAB,
    EXAMPLES,
    HURRIED,
    RUNS_ONLY,
    checkpointed,
    checkpoints,
    erclab,
    free_port,
    kill,
    outcomes,
    started,
    wait_for,
    working_actors,
)

pytestmark = pytest.mark.slow

# The runs at n = 15 would take hours, so on any machine a fault finds them under way.
ENDLESS = ["n=5,15", "rule=perceptron", "noise=uniform", "seed=range(0,4)", "tracking=none"]
ENDLESS += ["engine=jump", "executor.slice_seconds=0.1"]
INTERRUPTED = 130, "erclab sweep: interrupted; the same command goes on from here\n"
# The nodes get a copy of erclab without its compiled kernels, and this rule needs none.
OWN_RULE = {
    "rule/own.yaml": "_target_: own_lab.Own",
    "own_lab.py": "from helping.hand import RCD\nclass Own(RCD):\n    name = 'own'",
    "helping/hand.py": "from learners.rules import RULES\nRCD = RULES['rcd']",
}


def interrupt(sweep):
    """Press Ctrl-C. Returns the exit status and the complaints."""
    os.killpg(sweep.pid, signal.SIGINT)
    _, complaints = sweep.communicate(timeout=60)
    return sweep.returncode, complaints


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def cap_ahead(out):
    """The override that ends the endless runs a few slices after their checkpoints."""
    return f"max_errors={checkpoints(out).errors.max() + 5_000_000}"


@pytest.fixture
def undisturbed(cli, tmp_path_factory):
    def outcomes_at(cap):
        out = tmp_path_factory.mktemp("undisturbed")
        assert "4 converged, 4 capped" in cli("sweep", *ENDLESS, cap, *RUNS_ONLY, f"out={out}")
        return outcomes(out)

    return outcomes_at


@pytest.mark.long
def test_ctrl_c_then_a_killed_driver_then_a_killed_actor(cli, undisturbed, tmp_path):
    words = "sweep", *ENDLESS, "executor.workers=1", f"out={tmp_path}"
    with started(*words, program=HURRIED) as sweep:
        wait_for(lambda: checkpointed(tmp_path))
        sockets = [c for p in [sweep, *sweep.children(recursive=True)] for c in p.net_connections()]
        assert interrupt(sweep) == INTERRUPTED
    assert any(connection.status == "LISTEN" for connection in sockets)
    for end in (
        end for connection in sockets for end in (connection.laddr, connection.raddr) if end
    ):
        assert ip_address(end.ip.removeprefix("::ffff:")).is_loopback
    assert cli("status", tmp_path).startswith("stopped: 0 of 8 runs")

    saved = checkpointed(tmp_path)
    with started(*words, program=HURRIED) as sweep:
        wait_for(lambda: checkpointed(tmp_path) != saved)
        ray_processes = sweep.children(recursive=True)
        sweep.kill()
        sweep.wait()
        try:
            # Left to itself, Ray keeps its agents for a minute.
            wait_for(lambda: not any(map(is_running, ray_processes)), seconds=40)
        finally:
            kill(ray_processes)
    assert checkpointed(tmp_path) > saved

    cap = cap_ahead(tmp_path)
    with started(*words, cap, program=HURRIED) as sweep:
        (victim,) = wait_for(lambda: working_actors(sweep))
        victim.kill()
        _, err = sweep.communicate(timeout=300)
    assert (sweep.returncode, err) == (0, "")
    assert outcomes(tmp_path) == undisturbed(cap)
    assert not checkpointed(tmp_path)


def test_a_second_sweep_is_kept_out(cli, tmp_path):
    with started("sweep", *ENDLESS, *RUNS_ONLY, f"out={tmp_path}", program=HURRIED):
        wait_for(lambda: checkpointed(tmp_path))
        assert "another sweep is writing" in cli(
            "sweep", "n=4", *RUNS_ONLY, f"out={tmp_path}", status=2
        )
        assert cli("status", tmp_path).startswith("running: 0 of 8 runs")


@pytest.mark.long
def test_a_full_disk(cli, tmp_path):
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    small, words = tmp_path / "small", ["n=7,8", "rule=truncated", "seed=0,1", *RUNS_ONLY]
    small.mkdir()
    if (
        sys.platform != "linux"
        or subprocess.run([*mount, f"mount -t tmpfs none {small}"]).returncode
    ):
        pytest.skip("this system lets no user mount a small disk")
    cli("sweep", *words, "max_errors=1000", f"out={tmp_path}/before")
    sweep = shlex.join([ERCLAB, "sweep", *words, f"out={small}/out"])
    script = f"""
        mount -t tmpfs -o size=8m none {small}
        cp -r {tmp_path}/before {small}/out
        cat /dev/zero > {small}/filler 2> /dev/null || true
        truncate --size=-8K {small}/filler
        {sweep} 2> {tmp_path}/complaint || echo $? > {tmp_path}/status
        cp -r {small}/out {tmp_path}/during
        rm {small}/filler
        {sweep}
        cp -r {small}/out {tmp_path}/after
    """
    subprocess.run([*mount, script], check=True, capture_output=True)
    (complaint,) = (tmp_path / "complaint").read_text().splitlines()
    assert "No space left" in complaint and (tmp_path / "status").read_text() == "2\n"
    assert [errors for _, _, errors, _ in outcomes(tmp_path / "during")] == [1000] * 8
    cli("sweep", *words, f"out={tmp_path}/fresh")
    assert outcomes(tmp_path / "after") == outcomes(tmp_path / "fresh")


@pytest.fixture
def cluster(monkeypatch):
    from ray.cluster_utils import Cluster

    from pipeline import offline

    # Ray would take a quarter of a minute to miss a node.
    monkeypatch.setenv("RAY_health_check_initial_delay_ms", "1000")
    monkeypatch.setenv("RAY_health_check_period_ms", "300")
    with offline.scratch_home() as home:
        nodes = Cluster()

        def add_node(cores):
            with offline.home_at(home):
                return nodes.add_node(num_cpus=cores, num_gpus=0, include_dashboard=False)

        try:
            add_node(0)
            yield nodes, add_node
        finally:
            nodes.shutdown()


@pytest.mark.long
def test_a_cluster_whose_nodes_come_and_go(cli, undisturbed, cluster, tmp_path, monkeypatch):
    from ray.autoscaler.v2.sdk import get_cluster_status

    def workers():
        return json.loads((tmp_path / "status.json").read_bytes())["workers"]

    nodes, add_node = cluster
    first = add_node(1)
    monkeypatch.setenv("RAY_ADDRESS", nodes.address)
    words = "sweep", *ENDLESS, "executor=cluster", f"out={tmp_path}"
    with started(*words, program=HURRIED) as sweep:
        # An autoscaler grows a cluster by the demand that it cannot meet.
        wait_for(lambda: get_cluster_status(nodes.address).resource_demands.ray_task_actor_demand)
        wait_for(lambda: checkpointed(tmp_path))
        nodes.remove_node(first, allow_graceful=False)
        wait_for(lambda: workers() == 0)
        saved = checkpointed(tmp_path)
        assert sweep.poll() is None
        add_node(2)
        wait_for(lambda: workers() == 2 and checkpointed(tmp_path) > saved)
        assert interrupt(sweep) == INTERRUPTED
    cap = cap_ahead(tmp_path)
    assert erclab(*words, cap, program=HURRIED).stderr == ""
    assert outcomes(tmp_path) == undisturbed(cap)
    assert workers() >= 1

    short = "sweep", "executor=cluster", "executor.workers=1", "tracking=none"
    on_file = "data=file", f"data.path={EXAMPLES / 'gang.csv'}", "rule=truncated", "noise=none"
    erclab(*short, *on_file, f"out={tmp_path}/file", program=HURRIED)
    assert [status for _, status, _, _ in outcomes(tmp_path / "file")] == ["converged"] * 10

    other = *short, "n=4", "rule=edra", "noise=none", f"out={tmp_path}/other"
    with monkeypatch.context() as stranger:
        stranger.setenv("RAY_AUTH_TOKEN", "0" * 64)
        refused = erclab(*other, status=2)
    (line,) = refused.stderr.splitlines()
    assert "cannot join the cluster" in line and "token" in line

    # To the driver alone, numba seems to have another version.
    (fake := tmp_path / "site/numba-0.1.dist-info").mkdir(parents=True)
    (fake / "METADATA").write_text("Name: numba\nVersion: 0.1\n")
    monkeypatch.setenv("PYTHONPATH", str(fake.parent))
    (line,) = erclab(*other, status=2).stderr.splitlines()
    assert "a worker has numba" in line and "this machine has 0.1" in line


def test_a_cluster_is_sent_the_users_code_though_its_python_has_a_space_in_its_path(
    cluster, tmp_path, monkeypatch
):
    nodes, add_node = cluster
    (tmp_path / "my lab").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "my lab/bin/python"))
    add_node(1)
    own = tmp_path / "own"
    for name, text in OWN_RULE.items():
        (own / name).parent.mkdir(parents=True, exist_ok=True)
        (own / name).write_text(text)
    words = "--config-dir", own, "rule=own", "noise=none", "n=4", "tracking=none"
    words += "executor=cluster", f"executor.address={nodes.address}", f"out={tmp_path / 'out'}"
    erclab("sweep", *words, program=[sys.executable, *HURRIED[1:]])
    assert [status for _, status, _, _ in outcomes(tmp_path / "out")] == ["converged"] * 10


def test_a_wrong_address(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(addresses, "CONNECT_SECONDS", 0.2)
    words = "sweep", "executor=cluster", "n=4", "tracking=none", "report=false", f"out={tmp_path}"
    assert "needs executor.address" in cli(*words, status=2)
    assert "not HOST:PORT" in cli(*words, "executor.address=head", status=2)
    assert "no Ray cluster answers" in cli(
        *words, f"executor.address=127.0.0.1:{free_port()}", status=2
    )
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "timed out" in cli(
            *words, f"executor.address=127.0.0.1:{silent.getsockname()[1]}", status=2
        )
