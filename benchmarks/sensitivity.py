"""Whether FCB sees differences that are there, and none that are not."""

import shutil
from collections.abc import Iterator

import msgspec
import numpy as np

from fcb_plugin.judge.change import ALPHA, change
from fcb_plugin.judge.comparison import compare
from fcb_plugin.judge.metrics import derive
from fcb_plugin.model.plan import TIER_A_ROWS, TIER_A_WORKLOADS, Plan
from fcb_plugin.model.units import SECOND
from fcb_plugin.paths import ROOT
from fcb_plugin.receipts.store import load_summary
from fcb_plugin.rows.build import why_unavailable
from fcb_plugin.rows.catalogue import discover
from fcb_plugin.settings import load_workload

from .bench import Bench, Line, run_row

_WORK = "while (rounds-- > 0) w = fcb_mix(w + 0x9E3779B9u);"
_A_TENTH_MORE = f"""int64_t more = rounds / 10;
    {_WORK}
    uint32_t wasted = w;
    while (more-- > 0) wasted = fcb_mix(wasted + 0x9E3779B9u);
    __asm__ volatile("" : : "r"(wasted));"""


def headroom(_: Bench) -> Iterator[Line]:
    """A row that keeps up with twice a workload's open-loop load is under half its capacity."""
    rows = [name for name in TIER_A_ROWS if not why_unavailable(discover()[name])]
    for given in map(load_workload, TIER_A_WORKLOADS):
        if given.name == "overload" or not given.open:
            continue
        groups = tuple(msgspec.structs.replace(g, rate=2 * g.rate) for g in given.open)
        doubled = msgspec.structs.replace(given, open=groups, closed=())
        shares = [derive(*run_row(r, doubled, SECOND)).figures["unserved_share"] for r in rows]
        worst = max(1 if share.value is None else share.value for share in shares)
        found = f"at most {worst:.2%} unserved, of {len(rows)} rows"
        yield Line(f"{given.name} at twice its rate", found, "0.5%", worst <= 0.005)


def twins(bench: Bench) -> Iterator[Line]:
    (bench.scratch / "row.toml").write_text('[[variants]]\nname = "twin"\nof = "linux"')
    folder = bench.rehearse("--fcb-row-dir=.", "--fcb-rows=linux,twin", "--fcb-workloads=solo")
    [standing] = load_summary(folder).standings
    first, second = (np.median(row["throughput"].known) for row in standing.rows.values())
    apart, tie = abs(second / first - 1), bool(standing.frontiers[0].ties)
    found = f"medians {apart:.2%} apart, {'a tie' if tie else 'no tie'}"
    yield Line("linux twice on solo", found, "2%, and a tie", bool(apart <= 0.02) and tie)


def planted(bench: Bench) -> Iterator[Line]:
    """Three campaigns of a copy of the linux row. In the last, LONG work takes a tenth longer."""
    for name in ("linux", "c"):
        shutil.copytree(ROOT / "native" / name, bench.scratch / name)
    manifest, locus = bench.scratch / "linux/row.toml", bench.scratch / "c/locus.h"
    manifest.write_text(manifest.read_text().replace('name = "linux"', 'name = "copy"'))
    options = ["--fcb-row-dir=linux", "--fcb-rows=copy", "--fcb-workloads=overload"]
    old, same = (load_summary(bench.rehearse(*options)) for _ in range(2))
    locus.write_text(locus.read_text().replace(_WORK, _A_TENTH_MORE))
    slower = load_summary(bench.rehearse(*options))

    verdicts = {line.change.verdict for line in compare(old, same).lines}
    quiet = verdicts == {"no detectable difference"}
    yield Line("the same build twice", ", ".join(verdicts), "no alarm", quiet)
    [line] = (line for line in compare(old, slower).lines if line.measure == "throughput")
    found = f"throughput {line.change.size:+.1%}, {line.change.verdict}"
    yield Line("a 10% slowdown", found, "found", line.change.verdict == "worse")


def false_alarms(_: Bench) -> Iterator[Line]:
    """The share of pairs of campaigns, drawn from one lognormal, that raise any alarm at all."""
    plan = Plan(kind="test", rows=("any",), workloads=(load_workload("solo"),))
    rng, trials = np.random.default_rng(2027), 4000
    for blocks, comparisons in ((5, 1), (5, 6), (10, 120)):
        rates = []
        for spread in (0.02, 0.3):
            alarms = sum(
                any(
                    change(old, new, "p99", comparisons, plan).verdict in ("better", "worse")
                    for old, new in rng.lognormal(10, spread, (comparisons, 2, blocks)).tolist()
                )
                for _trial in range(trials)
            )
            rates.append(alarms / trials)
        found = f"{rates[0]:.1%} with 2% noise, {rates[1]:.1%} with 30%"
        yield Line(f"{blocks} blocks, {comparisons} compared", found, "5%", max(rates) <= ALPHA)
