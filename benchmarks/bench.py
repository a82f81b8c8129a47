"""What the benchmarks share."""

import os
import shutil
import subprocess
import sysconfig
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fcb_plugin.errors import HostError
from fcb_plugin.host.topology import place, read_cpus
from fcb_plugin.measure.counters import best_level
from fcb_plugin.measure.run import measure
from fcb_plugin.model.fields import struct_of
from fcb_plugin.model.generate import generate
from fcb_plugin.model.run import RawRun
from fcb_plugin.model.schedule import Schedule
from fcb_plugin.model.workload import Workload
from fcb_plugin.paths import search_path
from fcb_plugin.report.quantities import quantity
from fcb_plugin.rows.build import build
from fcb_plugin.rows.catalogue import discover

FCB, PYTEST = (Path(sysconfig.get_path("scripts"), name) for name in ("fcb", "pytest"))
PLACEMENT = place(read_cpus(), most=1)
[CARRIER] = PLACEMENT.carriers


class Line(NamedTuple):
    what: str
    found: str
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        verdict = f"  [{'met' if self.met else 'MISSED'}: {self.target}]" if self.target else ""
        return f"  {self.what}: {self.found}{verdict}"


def ns(value: float) -> str:
    return quantity(value, "ns")


def tool(name: str, package: str) -> str:
    if found := shutil.which(name, path=search_path()):
        return found
    raise HostError(f"{name} is missing; install {package}")


def output_of(*command: object, cwd: Path | None = None, check: bool = True) -> str:
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    merged = subprocess.STDOUT
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=merged, text=True
    )
    if check and done.returncode:
        raise HostError(f"{command[0]} exited with status {done.returncode}: {done.stdout[-600:]}")
    return done.stdout


def fastest(action: Callable[[], object], tries: int) -> int:
    """Nanoseconds. Noise only ever adds to a deterministic job."""
    times = []
    for _ in range(tries):
        before = time.perf_counter_ns()
        action()
        times.append(time.perf_counter_ns() - before)
    return min(times)


def workload(**fields: object) -> Workload:
    return struct_of(Workload)({"name": "bench"} | fields)


def run_row(row: str, demand: Workload, window: int) -> tuple[Schedule, RawRun]:
    schedule = generate(demand, window, 1, seed=2027)
    return schedule, measure(build(discover()[row]), schedule, PLACEMENT, best_level((CARRIER,)))


@dataclass
class Bench:
    scratch: Path
    campaign: Path | None

    @cached_property
    def probe(self) -> Path:
        source, binary = Path(__file__).with_name("probe.c"), self.scratch / "probe"
        output_of(tool("cc", "a C compiler"), "-O2", "-pthread", "-o", binary, source)
        return binary

    def rehearse(self, *options: str) -> Path:
        """The campaign's folder."""
        output_of(
            FCB, "battery", "--fcb-rehearse", f"--fcb-cpus={CARRIER}", *options, cwd=self.scratch
        )
        return max(self.scratch.glob("receipts/local/*-battery"))
