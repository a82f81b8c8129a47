"""What a campaign may be called."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Literal

import msgspec

from ..model.plan import OFFICIAL, TIER_A_REPEATS, TIER_A_ROWS, TIER_A_WINDOW, Plan
from ..model.provenance import Host
from ..model.workload import Workload

Class = Literal["official", "development"]

#: Pins the definitions, so that a user's file named steady.toml cannot borrow the label.
TIER_A_DIGEST = "381cb0f9a2ef092b"


def workloads_digest(workloads: Iterable[Workload]) -> str:
    return sha256(msgspec.json.encode(sorted(workloads, key=lambda w: w.name))).hexdigest()[:16]


def departures(plan: Plan) -> list[str]:
    """How the plan differs from Tier A."""
    standard = Plan(kind="battery", rows=plan.rows, workloads=plan.workloads)
    limits = zip(*map(msgspec.structs.astuple, (plan.tolerances, OFFICIAL)), strict=True)
    margins = {(each.margin, each.unserved_margin, each.wait_margin) for each in (plan, standard)}
    checks = {
        "the rows are not Tier A's five": set(plan.rows) == set(TIER_A_ROWS),
        "the workloads are not Tier A's eight": workloads_digest(plan.workloads) == TIER_A_DIGEST,
        "the window is not 2 s": plan.window == TIER_A_WINDOW,
        f"fewer than {TIER_A_REPEATS} repeats": plan.repeats >= TIER_A_REPEATS,
        "no hardware counters": plan.counters == "hardware",
        "the tolerances are wider than the defaults": all(ours <= most for ours, most in limits),
        "the margins for a tie are not the defaults": len(margins) == 1,
    }
    return [departure for departure, holds in checks.items() if not holds]


def classify(plan: Plan, hosts: Sequence[Host], complete: bool) -> tuple[Class, str, list[str]]:
    """The class, its label, and the reasons why it is no better."""
    reasons = []
    if not plan.official:
        what = {"smoke": "a smoke run", "battery": "a rehearsal", "test": "a test's comparison"}
        reasons.append(f"{what[plan.kind]}: no preflight, no authorization, no dedicated host")
    elif any(host.clearance is None or host.clearance.findings for host in hosts):
        reasons.append("a host was not cleared by preflight and authorization")
    if any(host.counters == "none" for host in hosts):
        reasons.append("no perf counters: cost is the coarse process CPU clock")
    if any(host.placement.shared for host in hosts):
        reasons.append("the source shared a CPU with the rows")
    if not complete:
        reasons.append("not every workload has its accepted blocks")
    if reasons:
        return "development", "non-evidentiary", reasons
    different = departures(plan)
    return "official", "custom plan" if different else "Tier A", different
