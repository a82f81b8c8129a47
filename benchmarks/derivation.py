"""The speed and memory of the metrics and of the replay, on real runs."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from hdrh.histogram import HdrHistogram

from fcb_plugin.judge.metrics import derive
from fcb_plugin.judge.percentiles import FINE, distribution
from fcb_plugin.model.generate import generate
from fcb_plugin.model.plan import TIER_A_WINDOW, TIER_A_WORKLOADS
from fcb_plugin.model.replay import replay
from fcb_plugin.model.tables import Ints
from fcb_plugin.model.units import SECOND
from fcb_plugin.report.quantities import quantity
from fcb_plugin.settings import load_workload

from .bench import Bench, Line, fastest, ns, run_row, workload

#: The one built-in row that serves millions of open-loop intents a second on one carrier.
ROW = "computedriven-policy"


def _peak(action: Callable[[], object]) -> int:
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _hdr(latencies: list[int]) -> None:
    histogram = HdrHistogram(1, 60 * SECOND, 3)
    for latency in latencies:
        histogram.record_value(latency)
    histogram.get_percentile_to_value_dict(list(map(float, FINE)))


def _exact(latencies: Ints) -> None:
    distribution(latencies.copy(), "", FINE)


def metrics(_: Bench) -> Iterator[Line]:
    """`derive` makes every population and figure of a run. HdrHistogram is given one of them."""
    each = []
    for records, tries in ((61_920, 30), (10_000_000, 3)):
        group = {"loci": 256, "rate": f"{records // 4}/s", "arrivals": "even"}
        schedule, raw = run_row(ROW, workload(open=group), 4 * SECOND)
        samples, derivation = raw.result.samples, partial(derive, schedule, raw)
        nominal = raw.t0 + schedule.per_intent(schedule.ticks["at"])
        latencies = (samples["t_complete"] - nominal)[samples["outcome"] == 1]
        whole = fastest(derivation, tries)
        one = fastest(partial(_exact, latencies), tries)
        peer = fastest(partial(_hdr, latencies.tolist()), 3)
        rates = [quantity(records * SECOND / time, "/s") for time in (whole, one, peer)]
        size = f"{records:,} records ({len(latencies):,} admitted)"
        yield Line(f"{size}, all metrics", rates[0], "10M/s", records * SECOND / whole >= 1e7)
        found = f"{rates[2]}; all metrics are {peer / whole:.1f}x as fast"
        yield Line("  HdrHistogram, one population", found, "10x", peer >= 10 * whole)
        yield Line("  FCB, that one population", f"{rates[1]}; {peer / one:.0f}x")
        share = _peak(derivation) / samples.nbytes
        yield Line("  memory", f"{share:.2f}x the raw samples", "3x", share <= 3)
        each.append(whole / records)
    growth = each[1] / each[0]
    yield Line("time per record, large over small", f"{growth:.2f}x", "1.5x", growth <= 1.5)


def replaying(_: Bench) -> Iterator[Line]:
    solo = generate(load_workload("solo"), SECOND, 1, seed=2027)
    for count in (8_000_000, 800_000_000):
        action = partial(replay, solo, np.array([count]))
        rate = count * SECOND / fastest(action, 3)
        found = f"{quantity(rate, '/s')} in {quantity(_peak(action), 'bytes')}"
        yield Line(f"{count:,} transitions", found, "200M/s", rate >= 2e8)
    for name in TIER_A_WORKLOADS:
        runs = (run_row(row, load_workload(name), TIER_A_WINDOW) for row in ("linux", ROW))
        worst = max(fastest(partial(replay, s, raw.result.served), 1) for s, raw in runs)
        share = worst / TIER_A_WINDOW
        yield Line(name, f"{ns(worst)}, {share:.1%} of the window", "10%", share < 0.1)
