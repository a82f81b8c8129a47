"""How closely the harness keeps time, beside perf stat, cyclictest and bare clock reads."""

import re
import subprocess
from collections.abc import Iterator
from statistics import median

import numpy as np

from fcb_plugin.measure import source
from fcb_plugin.model.units import MS, SECOND
from fcb_plugin.settings import load_workload

from .bench import CARRIER, PLACEMENT, Bench, Line, ns, output_of, run_row, tool, workload

WINDOW = 200 * MS


def _perf_overrun(*subject: object, targets: int = 1) -> int:
    """perf gets the source's CPU and priority. It sums its duration over attached threads."""
    options = ["stat", "-x,", "-e", "task-clock:u,duration_time", "--timeout", WINDOW // MS]
    with source.undisturbed(PLACEMENT.source):
        report = output_of(tool("perf", "linux-perf"), *options, *subject)
    [duration] = re.findall(r"(\d+),ns,duration_time", report)
    return int(duration) // targets - WINDOW


def cutoff(bench: Bench) -> Iterator[Line]:
    """Beside both of perf's modes: starting the subject, and attaching to it."""
    for threads in (1, 8, 32, 64):
        spin = [
            "chrt",
            "--other",
            "0",
            "taskset",
            "-c",
            str(CARRIER),
            str(bench.probe),
            str(threads),
        ]
        ours, launched, attached = [], [], []
        for _ in range(11):
            _, raw = run_row("linux", workload(closed={"loci": threads}), WINDOW)
            ours.append(raw.edges["cutoff"].error)
            launched.append(_perf_overrun("--", *spin))
            with subprocess.Popen(spin, stdout=subprocess.PIPE) as subject:
                try:
                    assert subject.stdout
                    subject.stdout.readline()
                    attached.append(_perf_overrun("-p", subject.pid, targets=threads))
                finally:
                    subject.kill()
        own = median(ours)
        for mode, peer in (("starting", median(launched)), ("attached to", median(attached))):
            found = f"{ns(own)}; perf stat {mode} them {ns(peer)}; {peer / own:.1f}x"
            yield Line(f"busy threads: {threads}", found, "5x", peer >= 5 * own)


def source_lateness(_: Bench) -> Iterator[Line]:
    """cyclictest stops its clock on waking. FCB's gate runs on, to the end of waking a real row."""
    cyclictest = tool("cyclictest", "rt-tests")
    ours: dict[str, list[int]] = {"release": [], "written": []}
    theirs: list[int] = []
    for _round in range(10):
        schedule, raw = run_row("linux", load_workload("steady"), 2 * SECOND)
        for stamp, samples in ours.items():
            samples.extend((raw.releases[stamp] - raw.t0 - schedule.ticks["at"]).tolist())
        policy = f"--priority={source.PRIORITY}" if raw.realtime_source else "--policy=other"
        options = ["--default-system", "--nsecs", "--verbose", "--interval=1000", "--loops=2000"]
        report = output_of(cyclictest, *options, policy, f"--affinity={PLACEMENT.source}", "-t1")
        theirs += map(int, re.findall(r"^\s*0:\s*\d+:\s*(\d+)$", report, re.MULTILINE))
    for rank, factor in ((50, 10), (99, 4)):
        peer = float(np.percentile(theirs, rank))
        for when, samples in zip(("before", "after"), ours.values(), strict=True):
            own = float(np.percentile(samples, rank))
            found = f"{ns(own)}; cyclictest {ns(peer)}; {peer / own:.1f}x"
            yield Line(f"p{rank}, {when} the write", found, f"{factor}x", peer >= factor * own)


def floor(bench: Bench) -> Iterator[Line]:
    ours, bare = [], []
    for _ in range(7):
        _, raw = run_row("linux", load_workload("solo"), SECOND // 2)
        ours.append(SECOND / 2 / int(raw.result.served.sum()))
        bare.append(float(output_of("taskset", "-c", CARRIER, bench.probe)))
    own, least = median(ours), median(bare)
    found = f"{ns(own)}; two clock reads {ns(least)}; {own / least:.2f}x"
    yield Line("a transition of linux on solo", found, "1.25x", own <= 1.25 * least)
