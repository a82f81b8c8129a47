"""C6: the counters cover every thread, in the window alone, or say why they cannot."""

import pytest

from fcb_plugin.api import MS, Intent, Schedule
from fcb_plugin.judge.accepted import cpu_counter
from fcb_plugin.measure import perf
from fcb_plugin.model.run import COUNTER_EDGES
from fcb_plugin.model.schedule import FASTEST_TRANSITION

from .support import SCRIPT, rounds_lasting

#: The process CPU clock of a running thread is right only to the scheduler's tick.
CLOCK_TICK = 10 * MS


def test_every_thread_is_counted(fcb, fcb_row):
    run = fcb.run(fcb_row, Schedule.of(closed=dict.fromkeys(range(4), SCRIPT), window=120 * MS))

    counted = run.raw.counters[cpu_counter(fcb.counters)].value
    least = max(
        run.total("admitted") * FASTEST_TRANSITION, run.raw.counters["process_cpu"].value / 2
    )
    assert counted >= least > 0, f"threads were missed: counted {counted:,} ns of {least:,.0f}"
    run.require("counters")
    fcb.note(cutoff_ns=max(run.raw.edges[name].error for name in COUNTER_EDGES))


def test_work_after_the_deadline_stays_out_of_the_totals(fcb, fcb_row):
    long = Intent(rounds=rounds_lasting(fcb, fcb_row, 220 * MS))
    run = fcb.run(fcb_row, Schedule.of([(0, 0, long)], window=80 * MS), carriers=1)

    run.require()
    assert run.total("inflight") == 1, "no work straddled the deadline"
    edges = run.raw.edges
    most = edges["cutoff"].after - edges["enable"].before + CLOCK_TICK
    counted = run.raw.counters[cpu_counter(fcb.counters)].value
    assert counted <= most, f"counted {counted:,} ns on one carrier in a window of {most:,} ns"


@pytest.mark.usefixtures("fcb")
def test_an_event_that_does_not_exist_is_null_with_its_errno():
    with perf.Group(0, {"missing": perf.Event(perf.SOFTWARE, 0xFFFF, "user")}) as group:
        counter = group.read()["missing"]

    assert counter.value is None, f"an unavailable counter read {counter.value}"
    assert counter.errno.startswith("E")
    assert counter.reason
