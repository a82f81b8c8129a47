"""Each refusal on an invented host, and the reading of invented /sys trees."""

import os

import pytest

from fcb_plugin.errors import InputError
from fcb_plugin.host.facts import cpu_quota, places
from fcb_plugin.host.preflight import Activity, Facts, Place, Reference, preflight
from fcb_plugin.host.topology import Cpu, place, pmu_type, read_cpus
from fcb_plugin.measure import counters, perf
from fcb_plugin.model.provenance import Placement
from fcb_plugin.paths import ROOT

from .invented import FINGERPRINT, replace

#: Four cores of two threads.
CPUS = {n: Cpu((n % 4, n % 4 + 4), "") for n in range(8)}
IDLE = dict.fromkeys(CPUS, 0.01)
WELL = Reference(FINGERPRINT, {"governor": "performance", "boost": None}, 1000, 10_000)
SCRATCH = Place("scratch", "/scratch", "TMPDIR", "ext4", 9 << 30, in_source_tree=False)
FIT = Facts(
    reference=WELL,
    now=WELL,
    cpus=CPUS,
    placement=Placement((1, 2), 3),
    activity=Activity(IDLE, {"sshd": 0.01}),
    places=[SCRATCH],
    quota="none",
    counters="hardware",
    counter_problems=[],
    trial_problems=[],
    absent_rows={},
)
UNFIT = {
    "reference: this host has none": {"reference": None},
    "drift: kernel was 6.1 and is 7": {
        "now": replace(WELL, fingerprint=replace(FINGERPRINT, kernel="7"))
    },
    "drift: governor was performance and is None": {"now": replace(WELL, settings={})},
    "drift: a fixed computation takes +20%": {"now": replace(WELL, compute_time=1200)},
    "drift: timer jitter": {"now": replace(WELL, timer_jitter=90_000)},
    "load: 1.1 CPUs are busy": {"activity": Activity(IDLE | {0: 1.0}, {})},
    "foreign workload: cc1 used 30%": {"activity": Activity(IDLE, {"cc1": 0.3})},
    "pinned CPUs: CPU 1 is 20% busy": {"activity": Activity(IDLE | {1: 0.2}, {})},
    "pinned CPUs: CPU 7, the SMT sibling": {"activity": Activity(IDLE | {7: 0.2}, {})},
    "pinned CPUs: CPU 7, the SMT sibling of a pinned CPU, cannot be read": {
        "activity": Activity(dict.fromkeys(range(7), 0.0), {})
    },
    "scratch folder: /scratch is on a network": {"places": [replace(SCRATCH, file_system="nfs4")]},
    "scratch folder: /scratch is on an unknown": {"places": [replace(SCRATCH, file_system=None)]},
    "scratch folder: /scratch is inside": {"places": [replace(SCRATCH, in_source_tree=True)]},
    "scratch folder: /scratch has only 5 MiB": {"places": [replace(SCRATCH, free=5 << 20)]},
    "CPU quota: the control group allows 1.5": {"quota": 1.5},
    "CPU quota: the control group cannot be read": {"quota": "unknown"},
    "core classes": {"cpus": CPUS | {2: Cpu((2, 6), "cpu_atom")}},
    "source CPU": {"placement": Placement((1, 2), 5)},
    "counters: `none` is never official": {"counters": "none"},
    "counters: cycles is missing": {"counter_problems": ["cycles is missing"]},
    "trial run: late": {"trial_problems": ["late"]},
    "row seastar: not installed": {"absent_rows": {"seastar": "not installed"}},
}


def write(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)


def test_a_fit_host_passes():
    assert preflight(FIT) == []


@pytest.mark.parametrize("expected", UNFIT)
def test_each_fault_is_refused_with_a_remedy(expected):
    [finding] = preflight(replace(FIT, **UNFIT[expected]))
    assert str(finding).startswith(expected)
    assert finding.remedy


def test_every_finding_is_listed():
    found = preflight(replace(FIT, reference=None, quota=2.0, counters="none"))
    assert [finding.check for finding in found] == ["reference", "CPU quota", "counters"]


@pytest.mark.parametrize(
    ("cpus", "asked", "expected"),
    [
        (CPUS, None, Placement((1, 2, 3), 4)),
        (CPUS, (2,), Placement((2,), 1)),
        ({0: Cpu((0,), ""), 1: Cpu((1,), "")}, None, Placement((1,), 0)),
        ({5: Cpu((5,), "")}, None, Placement((5,), 5)),
        (
            {n: Cpu((n,), "big" if n < 3 else "little") for n in range(6)},
            None,
            Placement((1, 2), 3),
        ),
    ],
)
def test_carriers_get_whole_cores_of_one_kind(cpus, asked, expected):
    assert place(cpus, asked) == expected


def test_a_cpu_outside_the_affinity_mask_is_refused():
    with pytest.raises(InputError, match=r"CPUs \[9\] are not available"):
        place(CPUS, (1, 9))


def test_a_hybrid_host_opens_the_pmu_of_its_carriers(tmp_path, monkeypatch):
    pmus = {"cpu_core/cpus": "0-3", "cpu_core/type": "4", "cpu_atom/cpus": "4-7"}
    write(tmp_path / "devices", pmus | {"cpu_atom/type": "10"})
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {3, 4})
    monkeypatch.setattr(counters, "pmu_type", lambda carriers: pmu_type(carriers, tmp_path))

    assert [cpu.kind for cpu in read_cpus(tmp_path).values()] == ["cpu_core", "cpu_atom"]
    for carrier, pmu in ((3, 4), (4, 10)):
        events = counters.wanted_events((carrier,), "hardware")
        assert events["instructions"] == (perf.HARDWARE, pmu << 32 | 1, "user")
        assert events["task_clock"] == (perf.SOFTWARE, 1, "user+kernel")


@pytest.mark.parametrize(
    ("files", "quota"),
    [
        ({"own": "0::/a/b", "top/a/b/cpu.max": "max 100000"}, "none"),
        ({"own": "0::/a/b", "top/a/b/cpu.max": "max 1000", "top/a/cpu.max": "500 1000"}, 0.5),
        (
            {
                "own": "3:cpu,cpuacct:/a",
                "top/cpu/a/cpu.cfs_quota_us": "200000",
                "top/cpu/a/cpu.cfs_period_us": "100000",
            },
            2.0,
        ),
        ({"own": "0::/"}, "unknown"),
    ],
)
def test_the_tightest_quota_is_found(tmp_path, files, quota):
    write(tmp_path, files)
    assert cpu_quota(tmp_path / "own", tmp_path / "top") == quota


def test_a_cargo_folder_in_the_source_tree_is_seen(tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(ROOT / "target"))
    found = {each.role: each for each in places(tmp_path)}
    assert found["Cargo target"].in_source_tree
    assert found["receipts"].file_system
