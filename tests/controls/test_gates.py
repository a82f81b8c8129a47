"""A violation of any gate, in B alone or in 2B alone, rejects the pair and emits nothing."""

from dataclasses import replace

import msgspec
import pytest

from fcb_plugin.api import MS, SECOND, stall
from fcb_plugin.measure.run import measure
from fcb_plugin.model.plan import GATES, SIDES, Plan, Tolerances
from fcb_plugin.settings import load_workload

WINDOW = 50 * MS
#: The gate under test has a limit that only the planted stall crosses. The others have none.
LIMIT, STALL, NO_LIMIT = 150 * MS, 180 * MS, 60 * SECOND


def late_source(row, schedule, *host):
    return measure(row, schedule, *host, [stall(5 * MS, STALL)])


def late_cutoff(row, schedule, *host):
    return measure(row, schedule, *host, [stall(schedule.window - 1, STALL)])


def other_work(row, schedule, *host):
    """The row really does work on other arguments than those it is judged by."""
    intents = schedule.intents.copy()
    intents["arg"] ^= 1
    return measure(row, replace(schedule, intents=intents), *host)


def edited(edit):
    def run(*arguments):
        raw = measure(*arguments)
        edit(raw)
        return raw

    return run


def with_result(raw, table, column, change):
    edited_table = getattr(raw.result, table).copy()
    edited_table[column][0] += change
    msgspec.structs.force_setattr(raw.result, table, edited_table)


VIOLATIONS = {
    "source_lateness": late_source,
    "window": edited(lambda raw: with_result(raw, "ticks", "received", -SECOND)),
    "replay": other_work,
    "conservation": edited(lambda raw: with_result(raw, "totals", "unserved", 1)),
    "counters": edited(lambda raw: raw.counters.clear()),
    "cutoff": late_cutoff,
}


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("gate", GATES)
def test_one_side_alone_rejects_the_pair(fcb, gate, side):
    def runner(row, schedule, *host):
        violated = schedule.window == (WINDOW if side == "B" else 2 * WINDOW)
        return (VIOLATIONS[gate] if violated else measure)(row, schedule, *host)

    source, edge = (LIMIT if gate == name else NO_LIMIT for name in ("source_lateness", "cutoff"))
    plan = Plan(
        kind="test",
        rows=(fcb.row().name,),
        workloads=(load_workload("steady"),),
        window=WINDOW,
        repeats=1,
        spares=0,
        tolerances=Tolerances(source, source, edge),
    )
    summary = fcb.campaign(plan, runner).summary

    [cell], [standing] = summary.cells, summary.standings
    assert not cell.accepted, f"the pair was accepted although {side} violated {gate}"
    failed = {s: [g for g in GATES if not cell.audits[s].gates[g].passed] for s in SIDES}
    assert failed == {s: [gate] if s == side else [] for s in SIDES}
    assert (cell.marginal, cell.metrics) == (None, None)
    assert (standing.accepted_blocks, standing.rejected_blocks) == (0, 1)
    assert not any(e.points for estimates in standing.rows.values() for e in estimates.values())
    assert all(frontier.members is None for frontier in standing.frontiers)
