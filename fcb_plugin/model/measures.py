"""The figures by which rows are compared, under the names that users type."""

from typing import Literal, NamedTuple

Unit = Literal["ns", "/s", "share", "bytes", "count", "index"]


class Measure(NamedTuple):
    title: str
    unit: Unit
    #: +1 if more is better, -1 if less is, 0 if it only describes the run.
    direction: int
    #: The key in a cell's marginal, for the figures that come from 2B - B.
    marginal: str | None = None


MEASURES = {
    "throughput": Measure("throughput", "/s", +1),
    "p50": Measure("p50 latency", "ns", -1),
    "p99": Measure("p99 latency", "ns", -1),
    "p999": Measure("p99.9 latency", "ns", -1),
    "max": Measure("worst latency", "ns", -1),
    "unserved_share": Measure("unserved share", "share", -1),
    "unserved_tail": Measure("unserved tail", "ns", -1),
    "largest_gap": Measure("largest gap", "ns", -1),
    "closed_tail": Measure("closed-loop tail", "ns", -1),
    "longest_wait": Measure("longest wait", "ns", -1),
    "fairness": Measure("fairness", "index", +1),
    "peak_memory": Measure("peak memory", "bytes", -1),
    "long_share": Measure("LONG share", "share", 0),
    "time_per_round": Measure("time per round", "ns", 0),
    "cpu": Measure("CPU/admitted", "ns", -1, "marginal_cpu_ns_per_admitted"),
    "instructions": Measure("user insns/admitted", "count", -1, "marginal_insns_per_admitted"),
    "cycles": Measure("user cycles/admitted", "count", -1, "marginal_cycles_per_admitted"),
    "switches": Measure("switches/admitted", "count", -1, "marginal_switches_per_admitted"),
}

#: Over admitted intents only, so they flatter a row that leaves intents unserved.
LATENCIES = ("p50", "p99", "p999", "max")
WAITS = ("unserved_tail", "largest_gap", "closed_tail", "longest_wait")

#: Frontier axes. `cost` stands for the cost figure of each counter domain in turn.
OPEN_AXES = (*LATENCIES, "unserved_share", "unserved_tail")
CLOSED_AXES = ("largest_gap", "closed_tail", "longest_wait", "fairness")
AXES = (*OPEN_AXES, *CLOSED_AXES, "throughput", "peak_memory", "cost")
