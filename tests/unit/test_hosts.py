"""One campaign over real sshd servers on loopback, each worker in folders of its own."""

import getpass
import os
import shutil
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from fcb_plugin.paths import ROOT
from fcb_plugin.receipts.verify import verify

from .support import (
    FCB,
    PYTEST,
    alive,
    campaign_in,
    finished,
    flat,
    pids_in,
    run,
    small_plan,
    started,
    summary_in,
    wait_for,
    write_row,
)

SSHD = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin:/usr/local/sbin")
pytestmark = pytest.mark.skipif(
    not (SSHD and shutil.which("ssh")), reason="sshd or ssh is missing; install OpenSSH"
)

SERVER = """
ListenAddress 127.0.0.1:{port}
HostKey "{top}/host-key"
AuthorizedKeysFile "{top}/user-key.pub"
AuthenticationMethods publickey
PidFile none
StrictModes no
UsePAM yes
"""
CLIENT = """
Host {name}
    HostName 127.0.0.1
    Port {port}
    User {user}
    IdentityFile "{top}/user-key"
    IdentitiesOnly yes
    BatchMode yes
    HostKeyAlias throwaway
    UserKnownHostsFile "{top}/known-hosts"
"""
#: A lock level of its own gives each worker its own host lock, as another machine would have.
PYTHON = """#!/bin/sh
cd '{home}'
export HOME=$PWD TMPDIR=$PWD XDG_CACHE_HOME=$PWD/cache XDG_STATE_HOME=$PWD/state
export FCB_LOCK_LEVEL={level}
exec {prefix} '{python}' "$@"
"""
#: Host a waits until b is in a block, so that both get one. There b stays for a while, once.
MEETING = """
if os.environ['HOME'].endswith('/b') and not os.path.exists({pids!r}):
    open({pids!r}, 'w').write(str(os.getpid()))
    time.sleep({stay})
while not os.path.exists({pids!r}):
    time.sleep(0.01)
"""


class Hosts:
    def __init__(self, top, stack):
        self.top, self.stack, self.servers = top, stack, {}
        for key in ("host-key", "user-key"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key, cwd=top)
        (top / "known-hosts").write_text(f"throwaway {(top / 'host-key.pub').read_text()}")

    def start(self, name, prefix=""):
        """Its entry for --hosts."""
        (home := self.top / name).mkdir()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            values = {"top": self.top, "port": probe.getsockname()[1], "name": name}
        (home / "sshd_config").write_text(SERVER.format(**values))
        with (self.top / "ssh_config").open("a") as config:
            config.write(CLIENT.format(user=getpass.getuser(), **values))
        level = values["port"]
        for lock in ("host", "turnstile"):
            self.stack.callback(Path(f"/tmp/fcb-{lock}-{level}.lock").unlink, missing_ok=True)
        script = PYTHON.format(home=home, level=level, prefix=prefix, python=sys.executable)
        (home / "python").write_text(script)
        (home / "python").chmod(0o755)
        server = started(SSHD, "-D", "-e", "-f", home / "sshd_config", cwd=home)
        self.servers[name] = self.stack.enter_context(server)
        if "listening" not in (line := self.servers[name].stdout.readline()):
            if "privilege separation directory" in line:
                pytest.skip(f"sshd cannot run as root here: {line.strip()}")
            pytest.fail(f"sshd did not start: {line}")
        return f"{name}//python={home / 'python'}"

    def battery(self, *entries):
        config = self.top / "ssh_config"
        return [FCB, "battery", f"--hosts={','.join(entries)}", f"--ssh-config={config}"]


@pytest.fixture
def hosts(tmp_path):
    with ExitStack() as stack:
        yield Hosts(tmp_path, stack)


def test_like_hosts_share_out_the_blocks(hosts, tmp_path):
    row = write_row(tmp_path, "mine", end=MEETING.format(pids=str(tmp_path / "pids"), stay=0))
    battery = [*hosts.battery(hosts.start("a"), hosts.start("b")), f"--fcb-row-dir={row}"]
    plan = small_plan(tmp_path, rows=["mine"], repeats=4)

    output = run(*battery, "--fcb-rehearse", *plan, cwd=tmp_path)

    summary = summary_in(tmp_path)
    assert sorted(block.block for block in summary.blocks) == [0, 1, 2, 3]
    assert {block.host for block in summary.blocks} == {"a", "b"}
    assert [(s.hosts, s.accepted_blocks) for s in summary.standings] == [(("a", "b"), 4)]
    assert verify(campaign_in(tmp_path)).problems == []
    assert "rsync" not in output
    for name in "ab":
        assert list((tmp_path / name).glob("cache/fcb/*/.built"))
        assert not list((tmp_path / name).rglob("*.run"))


def test_unlike_hosts_each_run_the_whole_plan_from_plain_pytest(hosts, tmp_path):
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("a second CPU is what makes the hosts unlike")
    entries = hosts.start("a"), hosts.start("b", f"taskset -c {cpus[0]}")
    workers = [f"--tx=ssh={entry}//chdir=.//ssh_config={tmp_path}/ssh_config" for entry in entries]
    command = [PYTEST, "-pno:cacheprovider", "-m", "tierA", "--fcb-rehearse", "--dist=each"]

    output = run(*command, *workers, *small_plan(tmp_path, repeats=2), cwd=ROOT)

    standings = summary_in(tmp_path).standings
    assert [(s.hosts, s.accepted_blocks) for s in standings] == [(("a",), 2), (("b",), 2)]
    assert "crowd on a:" in output
    assert "crowd on b:" in output
    assert verify(campaign_in(tmp_path)).problems == []


def test_a_host_with_other_sources_is_refused_by_name(hosts, tmp_path):
    for folder in ("fcb_plugin", "native", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / "edited" / folder)
    (tmp_path / "edited/native/linux/main.c").write_text("another row")
    other = hosts.start("b", f"env PYTHONPATH='{tmp_path}/edited'")
    options = ["--fcb-rehearse", *small_plan(tmp_path)]

    output = run(*hosts.battery(hosts.start("a"), other), *options, cwd=tmp_path, status=4)

    assert "host b has FCB" in output
    assert "install the same build on both" in output
    output = run(*hosts.battery("a//python=/nonexistent"), *options, cwd=tmp_path, status=4)
    assert "host a: cannot start a worker" in output


def test_each_host_must_clear_its_own_preflight_and_authorization(hosts, tmp_path):
    battery = hosts.battery(hosts.start("a"), hosts.start("b"))

    output = flat(
        run(*battery, "--host-dedicated", *small_plan(tmp_path), cwd=tmp_path, status=None)
    )

    for name in "ab":
        assert f"refused on {name}. No cell was run. reference: this host has none" in output
    assert not list(tmp_path.rglob("plan.json"))


@pytest.mark.parametrize("lost", ["worker", "connection"])
def test_a_host_lost_mid_block_costs_that_block_alone(hosts, tmp_path, lost):
    pids = tmp_path / "pids"
    row = write_row(tmp_path, "mine", "10min", end=MEETING.format(pids=str(pids), stay=999))
    battery = [*hosts.battery(hosts.start("a"), hosts.start("b")), f"--fcb-row-dir={row}"]
    plan = small_plan(tmp_path, rows=["mine"], repeats=4)

    with started(*battery, "--fcb-rehearse", *plan, cwd=tmp_path) as controller:
        [pid] = wait_for(lambda: pids_in(pids), "host b to be in a block")
        wait_for(lambda: len(list(tmp_path.rglob("0.2B.run"))) == 3, "host a to do the rest")
        _warden, worker, *above = psutil.Process(pid).parents()
        server = psutil.Process(hosts.servers["b"].pid)
        for process in [worker] if lost == "worker" else above[: above.index(server)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        output = finished(controller, 1)
    wait_for(lambda: not alive(pid) and not alive(worker.pid), "host b's processes to end")

    assert "carry on: fcb battery --fcb-resume" in output
    blocks = summary_in(tmp_path).blocks
    assert [block.verdict for block in blocks if block.host == "b"] == ["unfinished"]
    assert [block.verdict for block in blocks if block.host == "a"] == ["accepted"] * 3

    run(*battery, "--fcb-resume", campaign_in(tmp_path), cwd=tmp_path)
    assert summary_in(tmp_path).complete
    assert verify(campaign_in(tmp_path)).problems == []
