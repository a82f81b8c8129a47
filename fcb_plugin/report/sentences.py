"""What every presentation says in words."""

from collections.abc import Sequence

from ..judge.frontier import NO_COST, NO_PMU, Frontier
from ..judge.summary import Standing, Summary
from ..model.measures import MEASURES
from ..model.plan import Plan
from ..model.provenance import Host
from .quantities import percent, quantity, worth_showing

_COUNTERS = {
    "hardware": "hardware counters",
    "software": "software counters (task clock)",
    "none": "no perf counters (process CPU clock)",
}


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def title(summary: Summary, standing: Standing) -> str:
    where = f" on {listed(standing.hosts)}" if len(summary.hosts) > 1 else ""
    return standing.workload + where


def host_line(host: Host) -> str:
    policy = "real-time" if host.realtime_source else "normal"
    carriers = ",".join(map(str, host.placement.carriers))
    return (
        f"{host.name}: {host.fingerprint.cpu_model or 'unknown CPU'}; carriers {carriers}; "
        f"source on CPU {host.placement.source} at {policy} priority; {_COUNTERS[host.counters]}"
    )


def plan_line(plan: Plan) -> str:
    limits = plan.tolerances
    times = (plan.window, limits.source_p99, limits.source_max, limits.edge, plan.wait_margin)
    window, p99, most, edge, wait = (quantity(value, "ns", short=True) for value in times)
    return (
        f"B = {window}, seed {plan.seed}. Tolerances: source p99 {p99}, max {most}; counter edges "
        f"{edge}. Rows tie where blocks disagree, or within {percent(plan.margin)} "
        f"({percent(plan.unserved_margin)} of demand for unserved, {wait} for gaps and tails)."
    )


def blocks_line(standing: Standing) -> str:
    blocks = standing.accepted_blocks
    text = "Medians of " * (blocks > 1) + counted(blocks, "accepted block")
    shown = (e.coverage for row in standing.rows.values() for e in row.values() if worth_showing(e))
    if coverage := next(shown, None):
        text += f", with {percent(coverage)} intervals"
    return text + (f"; {standing.rejected_blocks} rejected." if standing.rejected_blocks else ".")


def _tied_groups(pairs: Sequence[tuple[str, str]]) -> list[list[str]]:
    """Ties are not transitive, so a row joins a group only if it ties with every member."""
    tied = set(pairs)
    groups: list[list[str]] = []
    for a, b in pairs:
        if not any(a in group and b in group for group in groups):
            groups.append(group := [a, b])
            for _, row in pairs:
                if all((member, row) in tied for member in group):
                    group.append(row)
    return groups


def left_unserved(standing: Standing, plan: Plan) -> str:
    """A warning for wherever latency is shown without the unserved share beside it."""
    shares = {row: each["unserved_share"].median or 0 for row, each in standing.rows.items()}
    over = [f"{r} {quantity(s, 'share')}" for r, s in shares.items() if s > plan.unserved_margin]
    return f" Left unserved, and so in no latency here: {listed(over)}." if over else ""


def frontier_line(frontier: Frontier) -> str:
    domain = "" if frontier.domain == NO_COST else f" in {frontier.domain}"
    if frontier.members is None:
        parts = [f"No frontier{domain}: {frontier.reason}."]
    else:
        axes = listed([MEASURES[axis].title for axis in frontier.axes])
        verb = "is alone" if len(frontier.members) == 1 else "are"
        parts = [f"{listed(frontier.members)} {verb} on the frontier of {axes}."]
        parts += [f"{listed(group)} tie." for group in _tied_groups(frontier.ties)]
        parts += [f"Note: {frontier.reason}."] if frontier.reason else []
    return " ".join(
        parts + [f"{row} is left out: {why}." for row, why in frontier.left_out.items()]
    )


def columns(summary: Summary, standing: Standing) -> list[str]:
    """The frontier's axes, and what a reader needs beside them."""
    workload = summary.plan.workload(standing.workload)
    shown = {axis for frontier in standing.frontiers if frontier.members for axis in frontier.axes}
    shown |= set(standing.frontiers[0].axes) | ({"p50", "p99"} if workload.open else set())
    if any(group.long for group in (*workload.open, *workload.closed)):
        shown |= {"long_share", "time_per_round"}
    return [name for name in MEASURES if name in shown]


def notes(standing: Standing, names: Sequence[str]) -> list[str]:
    """What belongs under a table of the figures `names`."""
    rows: dict[tuple[str, str | None], list[str]] = {}
    for row, estimates in standing.rows.items():
        for name in names:
            if estimates[name].median is None:
                rows.setdefault((MEASURES[name].title, estimates[name].reason), []).append(row)
    found = [f"{what} of {listed(who)} is withheld: {why}." for (what, why), who in rows.items()]
    return found + [frontier_line(each) for each in standing.frontiers if each.reason != NO_PMU]


def caveats(summary: Summary) -> list[str]:
    """What holds for every workload alike, and so is said once."""
    found = []
    for standing in summary.standings:
        if "cpu" in columns(summary, standing) and summary.plan.workload(standing.workload).open:
            found.append("An open loop's cost is (2B - B) at its offered load, idling included.")
        found += [frontier_line(each) for each in standing.frontiers if each.reason == NO_PMU]
    return list(dict.fromkeys(found))


def absences(summary: Summary) -> list[str]:
    found = (
        f"{row} is absent: {why}" for s in summary.standings for row, why in s.absent_rows.items()
    )
    return list(dict.fromkeys(found))
