"""C7, the start boundary: nothing begins after the deadline."""

from fcb_plugin.api import MS, Intent, Schedule, Step, freeze, thaw
from fcb_plugin.model.tables import STATE_COLUMNS
from fcb_plugin.model.transition import start

WINDOW, LATE = 200 * MS, 300 * MS


def demand(at, window):
    """A SHORT, a LONG move, a refusal and two closed loops, all released at once."""
    intents = [Intent(), Intent(rounds=1000, move=1), Intent(holder=2)]
    closed = dict.fromkeys((3, 4), (Step(move=1),))
    events = [(at, locus, intent) for locus, intent in enumerate(intents)]
    return Schedule.of(events, closed=closed, start_at=at, window=window)


def assert_nothing_happened(run):
    found = {
        "served": int(run.raw.result.served.sum()),
        "inflight_at_deadline": run.total("inflight"),
        "admitted": run.total("admitted"),
        "moves": run.total("moves"),
    }
    wrong = [f"{name} = {count}" for name, count in found.items() if count]
    assert not wrong, f"work began after the deadline: expected none, got {', '.join(wrong)}"
    for locus, state in enumerate(run.raw.result.totals[list(STATE_COLUMNS)].tolist()):
        assert state == (0, 0, 0, 0, *start(locus).words), f"the state of Locus {locus} changed"
    run.require()


def test_demand_released_after_the_deadline_does_no_work(fcb, fcb_row):
    run = fcb.run(fcb_row, demand(LATE, WINDOW))

    assert run.raw.releases["release"].min() > run.raw.deadline
    assert_nothing_happened(run)


def test_demand_given_to_a_row_frozen_past_the_deadline_does_no_work(fcb, fcb_row):
    run = fcb.run(fcb_row, demand(10 * MS, 80 * MS), freeze(5 * MS), thaw(90 * MS))

    assert run.raw.edges["freeze"].after <= run.raw.releases["release"].min()
    assert run.raw.edges["thaw"].before > run.raw.deadline
    assert_nothing_happened(run)
