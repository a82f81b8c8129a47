"""The wall time and memory of every command and pytest entry point."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from fcb_plugin.model.units import MS, SECOND
from fcb_plugin.paths import ROOT
from fcb_plugin.receipts.codec import to_json
from fcb_plugin.receipts.store import REPORT, SUMMARY, Store
from fcb_plugin.report.export import FORMATS
from fcb_plugin.report.quantities import quantity

from .bench import FCB, PYTEST, Bench, Line, fastest, ns, output_of

#: A fresh process, since a child's peak memory starts from its parent's.
_TIMER = """
import resource, subprocess, sys, time
before = time.perf_counter_ns()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(time.perf_counter_ns() - before, resource.getrusage(-1).ru_maxrss * 1024, status)
"""


def _timed(what: str, *command: object, cwd: Path, limit: int = 0, tries: int = 1) -> Line:
    """A refusal or a HOLD has exit status 1, and is timed like any other answer."""
    reports = (output_of(sys.executable, "-c", _TIMER, *command, cwd=cwd) for _ in range(tries))
    time, memory, status = min(tuple(map(int, report.split()[-3:])) for report in reports)
    found = f"{ns(time)}, {quantity(memory, 'bytes')}" + f", exit status {status}" * bool(status)
    return Line(what, found, ns(limit) if limit else "", time < limit and not status)


def startup(bench: Bench) -> Iterator[Line]:
    here = bench.scratch
    yield _timed("fcb --help", FCB, "--help", cwd=here, limit=150 * MS, tries=10)
    (here / "test_other.py").write_text("def test_other(): pass")
    plain = partial(output_of, PYTEST, "-q", cwd=here)
    pairs = [
        (fastest(plain, 1), fastest(partial(plain, "-pno:fcb_plugin.plugin"), 1)) for _ in range(25)
    ]
    loaded, without = map(min, zip(*pairs, strict=True))
    found = f"{ns(loaded)} with it, {ns(without)} without"
    yield Line("the plugin in another project", found, "20 ms", loaded - without < 20 * MS)
    yield _timed("fcb new-row", FCB, "new-row", "mine", cwd=here)
    private = ["env", f"XDG_STATE_HOME={here}", FCB]
    for command in ("rows", "reference", "preflight", "authorize"):
        yield _timed(f"fcb {command}", *private, command, cwd=here, tries=2)


def suites(bench: Bench) -> Iterator[Line]:
    """Twice each, so that the better has warm builds."""
    receipts = f"--fcb-receipts={bench.scratch}"
    for marker, seconds in (("smoke", 30), ("controls", 60), ("mutants", 120), ("guards", 0)):
        timed = partial(_timed, limit=seconds * SECOND)
        yield timed(f"pytest -m {marker}", PYTEST, "-m", marker, receipts, cwd=ROOT, tries=2)
        yield timed(f"fcb {marker}", FCB, marker, receipts, cwd=bench.scratch)
    collect = [PYTEST, "-m", "tierA", "--fcb-rehearse", "--collect-only"]
    yield _timed("collecting -m tierA", *collect, cwd=ROOT, tries=2)


def _enlarged(campaign: Path, repeats: int, folder: Path) -> Path:
    """A campaign of this many repeats, made of copies of another's accepted blocks."""
    small = Store.open(campaign)
    plan = msgspec.structs.replace(small.header.plan, repeats=repeats)
    large = Store(folder, msgspec.structs.replace(small.header, plan=plan))
    large.hosts = small.hosts
    large.begin()
    for workload in plan.workloads:
        own = [b for b in small.blocks.values() if b.workload == workload.name]
        own = [block for block in own if block.verdict == "accepted"]
        for number in range(repeats):
            block = own[number % len(own)]
            contents = {name: (campaign / block.folder / name).read_bytes() for name in block.files}
            copy = msgspec.structs.replace(block, serial=len(large.blocks), number=number)
            large.put_block(copy, contents)
    (folder / SUMMARY).write_bytes(to_json(large.summary()))
    return folder


def readers(bench: Bench) -> Iterator[Line]:
    full = bench.campaign or bench.rehearse("--fcb-repeats=1")
    sizes = (("smoke", ROOT / "receipts/smoke", 2), ("Tier A", full, 5), ("10x Tier A", full, 50))
    for size, source, repeats in sizes:
        folder = _enlarged(source, repeats, bench.scratch / size)
        timed = partial(_timed, cwd=bench.scratch, tries=1 if repeats > 5 else 2)
        stored = sum(path.stat().st_size for path in folder.rglob("*"))
        yield Line(size, quantity(stored, "bytes"))
        yield timed("  verify", FCB, "verify", folder)
        yield timed("  report", FCB, "report", folder, limit=15 * SECOND * (size == "Tier A"))
        yield Line("  report.html", quantity((folder / REPORT).stat().st_size, "bytes"))
        yield timed("  compare", FCB, "compare", folder, folder)
        for kind in FORMATS:
            yield timed(f"  export {kind}", FCB, "export", folder, f"--format={kind}")
