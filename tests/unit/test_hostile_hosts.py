"""On a host that withholds something, FCB runs with what it has, or refuses with a remedy."""

import ctypes
import errno
import json
import os
import resource
import shutil
import struct
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import pytest

from fcb_plugin.measure.counters import best_level, probe
from fcb_plugin.model.run import RawRun
from fcb_plugin.receipts.codec import unpack
from fcb_plugin.receipts.verify import verify

from .support import FCB, finished, flat, run, small_plan, started, summary_in, write_row

CPUS = sorted(os.sched_getaffinity(0))
NOBODY = 65534


def refuse_perf(code):
    """A seccomp filter, as a container has, that fails perf_event_open with this errno."""
    number = 298 if os.uname().machine == "x86_64" else 241
    load, jump_if_equal, give, fail, allow = 0x20, 0x15, 0x06, 0x0005_0000, 0x7FFF_0000
    steps = [(load, 0, 0, 0), (jump_if_equal, 0, 1, number), (give, 0, 0, fail | code)]
    steps.append((give, 0, 0, allow))
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in steps))
    prctl, no_new_privileges, set_seccomp, by_filter = ctypes.CDLL(None).prctl, 38, 22, 2

    def install():
        assert prctl(no_new_privileges, *map(ctypes.c_long, (1, 0, 0, 0))) == 0
        header = struct.pack("HP", len(steps), ctypes.addressof(program))
        assert prctl(set_seccomp, ctypes.c_long(by_filter), header) == 0

    return install


@pytest.fixture
def unprivileged():
    """A home folder, and a command prefix. As root: nobody, who may read this Python anywhere."""
    prefix = []
    if os.getuid() == 0:
        reading = [f"--{kind}-caps=+dac_read_search" for kind in ("inh", "ambient")]
        prefix = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *reading]
        if not shutil.which("setpriv"):
            pytest.skip("root needs util-linux's setpriv to become another user")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        Path(name).chmod(0o777)
        homes = [f"{variable}={name}" for variable in ("HOME", "TMPDIR", "XDG_CACHE_HOME")]
        yield Path(name), [*prefix, "env", *homes]


def test_an_unprivileged_user_runs_and_is_told_what_was_missing(unprivileged):
    home, prefix = unprivileged
    command = [*prefix, "prlimit", "--rtprio=0", FCB, "smoke", *small_plan(home)]

    assert "at normal priority" in flat(run(*command, cwd=home))
    switches = summary_in(home).cells[0].metrics["B"].counters["context_switches"]
    assert switches.value or (switches.value is None and switches.errno and switches.reason)


@pytest.mark.parametrize(("code", "remedy"), [(errno.EPERM, "seccomp"), (errno.EACCES, "paranoid")])
def test_where_perf_is_refused_cost_is_the_process_clock(tmp_path, code, remedy):
    smoke, refused = [FCB, "smoke", *small_plan(tmp_path)], {"preexec_fn": refuse_perf(code)}

    assert "no perf counters" in run(*smoke, cwd=tmp_path, **refused)
    counters = summary_in(tmp_path).cells[0].metrics["2B"].counters
    assert counters.pop("process_cpu").value > 0
    assert {(c.value, c.errno) for c in counters.values()} == {(None, errno.errorcode[code])}
    assert remedy in run(*smoke, "--fcb-counters=software", cwd=tmp_path, status=1, **refused)


def test_hardware_counters_count_where_there_is_a_pmu():
    if best_level((CPUS[-1],)) != "hardware":
        pytest.skip("this host offers no hardware counters")
    counters = probe((CPUS[-1],))
    assert min(counters[name].value for name in ("instructions", "cycles")) > 1000


def test_a_mask_of_one_cpu_is_kept_to_and_said_to_be_shared(tmp_path):
    smoke = [FCB, "smoke", *small_plan(tmp_path)]
    confined = {"preexec_fn": lambda: os.sched_setaffinity(0, CPUS[-1:])}

    assert "the source shared a CPU with the rows" in run(*smoke, cwd=tmp_path, **confined)
    placement = summary_in(tmp_path).hosts["local"].placement
    assert (placement.carriers, placement.source) == ((CPUS[-1],), CPUS[-1])
    output = run(*smoke, f"--fcb-cpus={CPUS[-1] + 1}", cwd=tmp_path, status=1, **confined)
    assert f"not available; choose from [{CPUS[-1]}]" in output


@pytest.mark.parametrize(("files", "status"), [(20, 1), (64, 0)])
def test_a_low_limit_on_files(tmp_path, files, status):
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))}
    output = run(FCB, "smoke", *small_plan(tmp_path), cwd=tmp_path, status=status, **limit)
    assert ("`ulimit -n`" in output) == bool(status)
    assert "Traceback" not in output


def test_a_low_limit_on_processes_is_refused_with_the_remedy(unprivileged):
    home, prefix = unprivileged
    output = run(
        *prefix, "prlimit", "--nproc=1", FCB, "smoke", *small_plan(home), cwd=home, status=1
    )
    assert "raise `ulimit -u`" in output
    assert "Traceback" not in output


def test_two_processes_share_a_cache_and_receipts_and_take_turns(tmp_path):
    row = write_row(tmp_path, "mine")
    with (row / "row.toml").open("r+") as manifest:
        text = f"build = \"echo built >> '{tmp_path}/builds'; sleep 1\"\n{manifest.read()}"
        manifest.seek(0)
        manifest.write(text)
    plan = small_plan(tmp_path, rows=["mine"], repeats=3, window="100ms")
    command, env = [FCB, "smoke", f"--fcb-row-dir={row}", *plan], {"XDG_CACHE_HOME": tmp_path}

    with (
        started(*command, cwd=tmp_path, env=env) as one,
        started(*command, cwd=tmp_path, env=env) as other,
    ):
        finished(one, 0)
        finished(other, 0)

    assert (tmp_path / "builds").read_text() == "built\n"
    assert [verify(p.parent).problems for p in tmp_path.glob("receipts/*/plan.json")] == [[], []]
    runs = [unpack(path.read_bytes(), RawRun, path) for path in tmp_path.rglob("*.run")]
    windows = sorted((raw.t0, raw.deadline) for raw in runs)
    assert len(windows) == 12
    assert all(earlier[1] < later[0] for earlier, later in pairwise(windows))


def test_foreign_load_is_refused_and_no_cell_runs(tmp_path):
    spin = "import ctypes; ctypes.CDLL(None).prctl(15, b'a-stranger')\nwhile True: pass"
    options, env = small_plan(tmp_path), {"XDG_STATE_HOME": tmp_path}

    def fcb(*arguments):
        return run(FCB, *arguments, *options, cwd=tmp_path, env=env, status=1)

    with started(sys.executable, "-c", spin, cwd=tmp_path):
        answers = [json.loads(fcb(command, "--json")) for command in ("reference", "preflight")]
        output = fcb("battery", "--host-dedicated")

    for answer in answers:
        assert answer["verdict"] == "REFUSED"
        assert any(each["problem"].startswith("a-stranger used") for each in answer["findings"])
    for part in ("No cell was run", "a-stranger used", "`fcb reference`", "`fcb controls"):
        assert part in output
    assert json.loads(fcb("authorize", "--json"))["verdict"] == "HOLD"
    assert not list(tmp_path.rglob("*.run"))
    assert not (tmp_path / "fcb/reference.json").exists()
