"""Decides whether a host is fit for an official campaign. Pure: `facts` does the reading."""

from collections.abc import Iterator

import msgspec

from ..model.provenance import Finding, Fingerprint, Placement, differences
from .topology import Cpu

#: Shares of one CPU. /proc counts in hundredths of a second, so lower limits would be noise.
FOREIGN_LIMIT, PINNED_LIMIT, LOAD_LIMIT = 0.05, 0.10, 0.50
SPEED_DRIFT = 0.15
#: Timer jitter may double, and grow by this many nanoseconds besides.
JITTER_SLACK = 50_000
SPACE_NEEDED = 1 << 30
NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "9p", "afs", "ceph", "lustre", "fuse.", "virtiofs")


class Reference(msgspec.Struct, frozen=True):
    """This host on a day when it was known to be well. Times are nanoseconds."""

    fingerprint: Fingerprint
    settings: dict[str, str | None]
    #: For a fixed computation.
    compute_time: int
    #: The median overrun of a sleep.
    timer_jitter: int


class Activity(msgspec.Struct, frozen=True):
    """Shares of one CPU: by CPU while FCB was idle, and by name for other processes."""

    cpus: dict[int, float]
    processes: dict[str, float]


class Place(msgspec.Struct, frozen=True):
    role: str
    path: str
    #: What to set in order to move it.
    setting: str
    file_system: str | None
    free: int
    in_source_tree: bool


class Facts(msgspec.Struct, frozen=True, kw_only=True):
    reference: Reference | None
    now: Reference
    cpus: dict[int, Cpu]
    placement: Placement
    activity: Activity
    places: list[Place]
    #: In CPUs; "none"; or "unknown" where the control group cannot be read.
    quota: float | str
    counters: str
    counter_problems: list[str]
    #: What the host gates said of a run at the plan's size.
    trial_problems: list[str]
    absent_rows: dict[str, str]


def preflight(facts: Facts) -> list[Finding]:
    return [
        *_drift(facts.reference, facts.now),
        *disturbances(facts.activity, facts.cpus, facts.placement),
        *(finding for place in facts.places for finding in _misplaced(place)),
        *_processors(facts),
        *_instruments(facts),
    ]


def _drift(reference: Reference | None, now: Reference) -> Iterator[Finding]:
    if reference is None:
        yield Finding("reference", "this host has none", "run `fcb reference` while it is idle")
        return
    changes = differences(*(msgspec.structs.asdict(r.fingerprint) for r in (reference, now)))
    changes += differences(dict(reference.settings), dict(now.settings))
    if abs(ratio := now.compute_time / reference.compute_time - 1) > SPEED_DRIFT:
        changes.append(f"a fixed computation takes {ratio:+.0%} as long")
    if now.timer_jitter > 2 * reference.timer_jitter + JITTER_SLACK:
        changes.append(
            f"timer jitter was {reference.timer_jitter:,} ns and is {now.timer_jitter:,}"
        )
    for change in changes:
        yield Finding("drift", change, "undo the change, or accept it with `fcb reference`")


def disturbances(activity: Activity, cpus: dict[int, Cpu], placement: Placement) -> list[Finding]:
    """The part of the preflight that is repeated between blocks."""
    found = [
        Finding("foreign workload", f"{name} used {share:.0%} of a CPU", "stop it")
        for name, share in activity.processes.items()
        if share > FOREIGN_LIMIT
    ]
    if (load := sum(activity.cpus.values())) > LOAD_LIMIT:
        found.append(Finding("load", f"{load:.1f} CPUs are busy", "wait until the host is idle"))
    pinned = {*placement.carriers, placement.source}
    for cpu in sorted({sibling for number in pinned for sibling in cpus[number].siblings}):
        share = activity.cpus.get(cpu)
        if share is None or share > PINNED_LIMIT:
            what = f"CPU {cpu}" if cpu in pinned else f"CPU {cpu}, the SMT sibling of a pinned CPU,"
            state = "cannot be read" if share is None else f"is {share:.0%} busy"
            remedy = "move its work and interrupts elsewhere, or choose other --fcb-cpus"
            found.append(Finding("pinned CPUs", f"{what} {state}", remedy))
    return found


def _misplaced(place: Place) -> Iterator[Finding]:
    system = place.file_system
    faults = {
        "is on an unknown file system": system is None,
        f"is on a network file system ({system})": (system or "").startswith(NETWORK_FILE_SYSTEMS),
        "is inside the source tree": place.in_source_tree,
        f"has only {place.free >> 20:,} MiB free": place.free < SPACE_NEEDED,
    }
    remedy = f"point {place.setting} at a local folder with 1 GiB free"
    for fault, found in faults.items():
        if found:
            yield Finding(f"{place.role} folder", f"{place.path} {fault}", remedy)


def _processors(facts: Facts) -> Iterator[Finding]:
    cpus, placement = facts.cpus, facts.placement
    if facts.quota == "unknown":
        yield Finding("CPU quota", "the control group cannot be read", "mount /sys/fs/cgroup")
    elif facts.quota != "none":
        problem = f"the control group allows {facts.quota} CPUs"
        yield Finding("CPU quota", problem, "remove the quota, and use a cpuset instead")
    if len({cpus[number].kind for number in placement.carriers}) > 1:
        problem = "the carriers are of different kinds"
        yield Finding("core classes", problem, "give --fcb-cpus cores of one kind")
    if set(cpus[placement.source].siblings) & set(placement.carriers):
        remedy = "leave one core out of --fcb-cpus, or use a host with more"
        yield Finding("source CPU", "no core is spare for the source", remedy)


def _instruments(facts: Facts) -> Iterator[Finding]:
    if facts.counters == "none":
        yield Finding("counters", "`none` is never official", "use hardware or software counters")
    for problem in facts.counter_problems:
        remedy = "make it available, or run a custom plan with --fcb-counters software"
        yield Finding("counters", problem, remedy)
    for problem in facts.trial_problems:
        remedy = "quieten the host, allow a real-time policy (`ulimit -r 50`), or declare wider "
        yield Finding("trial run", problem, remedy + "[tolerances] in a --fcb-plan")
    for row, reason in facts.absent_rows.items():
        remedy = "provide it, or leave it out with --fcb-rows for a custom plan"
        yield Finding(f"row {row}", reason, remedy)
