"""Hosts, figures and whole campaigns with known answers. No row runs."""

import os
from collections import Counter as Tally
from hashlib import sha256

import msgspec

from fcb_plugin.campaign.keeper import Keeper
from fcb_plugin.campaign.slots import slots
from fcb_plugin.campaign.station import Station
from fcb_plugin.judge.estimate import estimate
from fcb_plugin.model.fields import struct_of
from fcb_plugin.model.figure import Figure
from fcb_plugin.model.manifest import Variant
from fcb_plugin.model.measures import MEASURES
from fcb_plugin.model.plan import OFFICIAL, TIER_A_ROWS, TIER_A_WORKLOADS, Plan
from fcb_plugin.model.provenance import Clearance, Fingerprint, Host, Placement, RowBuild, Source
from fcb_plugin.model.run import USER_AND_KERNEL, Counter, Edge
from fcb_plugin.model.units import MS, US
from fcb_plugin.model.workload import Workload
from fcb_plugin.rows.catalogue import Row, discover
from fcb_plugin.rows.wire import encode_schedule
from fcb_plugin.settings import Settings, load_workload

from ..controls.reference import invent

replace = msgspec.structs.replace

EXAMPLE = discover()["asyncio"]
FINGERPRINT = Fingerprint("Invented 9000", "x86_64", 8, 4, 32, "6.1")


def row(name):
    return Row(EXAMPLE.manifest.varied(Variant(name=name, of="asyncio")), EXAMPLE.folder)


def host(name="local", rows=TIER_A_ROWS, **changes):
    fit = Host(
        name=name,
        source=Source("1", "abc"),
        fingerprint=FINGERPRINT,
        settings={"governor": "performance"},
        placement=Placement((1, 2), 3),
        realtime_source=True,
        counters="hardware",
        rows={each: RowBuild(row(each).manifest, ("v1",), "source", "built") for each in rows},
        absent_rows={},
        clearance=Clearance((), ()),
    )
    return replace(fit, **changes)


TIER_A = Plan(
    kind="battery",
    official=True,
    rows=TIER_A_ROWS,
    workloads=tuple(map(load_workload, TIER_A_WORKLOADS)),
    counters="hardware",
    tolerances=OFFICIAL,
)


def workload(name="even", **fields):
    """By default, one SHORT intent in each tick."""
    group = {"loci": 4, "rate": "1k/s", "arrivals": "even"}
    return struct_of(Workload)({"name": name, "open": group} | fields)


def points(*values):
    return estimate([Figure(value, "unknown" if value is None else None) for value in values])


def figures(**given):
    """One row's estimates over three blocks. A lone value stands for all three."""
    values = dict.fromkeys(MEASURES, 1) | {"unserved_share": 0} | given
    return {name: points(*(v if isinstance(v, tuple) else [v] * 3)) for name, v in values.items()}


def raw_run(name, schedule, carriers=(0,), latency=100 * US, cpu=2 * US, late=1 * US, serves=True):
    """Every intent completes `latency` after its tick left `late`, and costs `cpu`."""
    served = schedule.loci["intents"] * serves
    raw = invent(schedule, served, 0, 0, latency - 10, 10)
    raw.releases["written"] += late
    ends = {"enable": raw.t0, "cutoff": raw.deadline}
    return replace(
        raw,
        row=name,
        schedule_sha256=sha256(encode_schedule(schedule, len(carriers))).hexdigest(),
        carriers=carriers,
        edges={edge: Edge(at, at, at + US) for edge, at in ends.items()},
        counters={
            "process_cpu": Counter(7 * MS + cpu * int(served.sum()), USER_AND_KERNEL),
            **dict.fromkeys(
                ("instructions", "cycles", "task_clock", "context_switches"),
                Counter(None, "user", errno="ENOENT", reason="there is no such counter"),
            ),
        },
    )


def campaign(receipts, rows, **fields):
    """`rows` gives each row a function from its count of earlier cells to `raw_run`'s options."""
    usual = {"workloads": (workload(),), "window": 50 * MS, "counters": "none"}
    usual["cpus"] = (max(os.sched_getaffinity(0)),)
    plan = Plan(kind="smoke", rows=tuple(rows), **usual | fields)
    runs = Tally()

    def runner(built, schedule, placement, _):
        options = rows[built.name](runs[built.name] // 2)
        runs[built.name] += 1
        return raw_run(built.name, schedule, placement.carriers, **options)

    keeper = Keeper(plan, receipts)
    settings = Settings(plan, {name: row(name) for name in rows}, (), receipts)
    station = Station(settings, keeper, runner=runner)
    for slot in slots(plan):
        station.run(slot)
    keeper.finish()
    return keeper.store.folder


def steady(latency, **options):
    """`latency` in microseconds, and one more in each later block."""
    return lambda block: {"latency": (latency + block) * US, **options}
