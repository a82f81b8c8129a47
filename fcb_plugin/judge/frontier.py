"""Pareto sets with ties. There is no score, and no winner across workloads."""

from collections.abc import Collection, Mapping
from itertools import combinations
from statistics import median

import msgspec

from ..model.measures import LATENCIES, MEASURES
from ..model.plan import Plan
from ..model.workload import Workload
from .estimate import Estimate

Estimates = Mapping[str, Mapping[str, Estimate]]

CPU_TIME, USER_INSTRUCTIONS, NO_COST = "CPU time", "user instructions", "no cost axis"
NO_PMU = "it needs hardware counters"
KERNEL_REASON = "its scheduler runs in the kernel, where user instructions are not counted"


class Frontier(msgspec.Struct, frozen=True, kw_only=True):
    domain: str
    axes: tuple[str, ...]
    #: None, with the reason, where no frontier can be drawn.
    members: tuple[str, ...] | None
    reason: str | None = None
    #: For each row behind the frontier, the rows that beat it.
    dominated_by: dict[str, tuple[str, ...]] = {}
    #: Pairs that differ on no axis.
    ties: tuple[tuple[str, str], ...] = ()
    left_out: dict[str, str] = {}


def lead(a: Estimate, b: Estimate, measure: str, plan: Plan) -> int:
    """+1 if `a` is better in every block and by more than the margin, -1 if `b` is, else 0."""
    if len(a.known) < 2 or len(b.known) < 2:
        return 0
    pairs = list(zip(a.known, b.known, strict=True))
    signs = {(x > y) - (x < y) for x, y in pairs}
    if len(signs) > 1 or signs == {0}:
        return 0
    floor = plan.floor(measure)
    excess = (abs(x - y) - max(floor, plan.margin * min(abs(x), abs(y))) for x, y in pairs)
    return signs.pop() * MEASURES[measure].direction * (median(excess) > 0)


def earned_lead(
    a: Mapping[str, Estimate], b: Mapping[str, Estimate], measure: str, plan: Plan
) -> int:
    """As `lead`, but a row that leaves more unserved cannot lead on the latency of the rest."""
    found = lead(a[measure], b[measure], measure, plan)
    served = lead(a["unserved_share"], b["unserved_share"], "unserved_share", plan)
    return 0 if measure in LATENCIES and found == -served else found


def frontiers(
    workload: Workload, rows: Estimates, in_kernel: Collection[str], level: str, plan: Plan
) -> list[Frontier]:
    """One for each counter domain, or a single one where cost is no axis."""
    axes = workload.frontier_axes
    others = tuple(axis for axis in axes if axis != "cost")
    if "cost" not in axes:
        return [_pareto(NO_COST, others, rows, {}, plan)]
    if _mixes_differ(rows, plan):
        reason = "the rows served different mixes of SHORT and LONG, so cost is no axis"
        found = _pareto(NO_COST, others, rows, {}, plan)
        return [msgspec.structs.replace(found, reason=found.reason or reason)]
    left_out = {row: KERNEL_REASON for row in rows if row in in_kernel}
    user_axes = (*others, "instructions")
    if level == "hardware":
        user = _pareto(USER_INSTRUCTIONS, user_axes, rows, left_out, plan)
    else:
        user = _withheld(USER_INSTRUCTIONS, user_axes, NO_PMU, left_out)
    return [_pareto(CPU_TIME, (*others, "cpu"), rows, {}, plan), user]


def _mixes_differ(rows: Estimates, plan: Plan) -> bool:
    shares = [share for row in rows.values() if (share := row["long_share"].median) is not None]
    return bool(shares) and max(shares) > min(shares) * (1 + plan.margin)


def _withheld(domain: str, axes: tuple[str, ...], why: str, left_out: dict[str, str]) -> Frontier:
    return Frontier(domain=domain, axes=axes, members=None, reason=why, left_out=left_out)


def _pareto(
    domain: str, axes: tuple[str, ...], rows: Estimates, left_out: dict[str, str], plan: Plan
) -> Frontier:
    names = [name for name in rows if name not in left_out]
    if not names:
        return _withheld(domain, axes, "no row takes part", left_out)
    if len(rows[names[0]][axes[0]].points) < 2:
        return _withheld(domain, axes, "it takes two accepted blocks to agree", left_out)
    beaten_by: dict[str, set[str]] = {name: set() for name in names}
    ties = []
    for a, b in combinations(names, 2):
        leads = {earned_lead(rows[a], rows[b], axis, plan) for axis in axes} - {0}
        if leads == {+1}:
            beaten_by[b].add(a)
        elif leads == {-1}:
            beaten_by[a].add(b)
        elif not leads:
            ties.append((a, b))

    # With ties, A can beat B, B beat C and C beat A. Rows in such a ring stand or fall together.
    above = {name: set(beaten) for name, beaten in beaten_by.items()}
    for middle in names:
        for name in names:
            if middle in above[name]:
                above[name] |= above[middle]
    members = tuple(name for name in names if all(name in above[other] for other in above[name]))
    behind = {n: tuple(sorted(beaten_by[n])) for n in names if n not in members}
    return Frontier(
        domain=domain,
        axes=axes,
        members=members,
        dominated_by=behind,
        ties=tuple(ties),
        left_out=left_out,
    )
