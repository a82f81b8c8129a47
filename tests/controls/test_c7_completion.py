"""C7, the completion boundary: what straddles the deadline is in flight, and undone."""

from fcb_plugin.api import MS, Intent, Schedule

from .support import rounds_lasting


def test_a_long_move_across_the_deadline_is_undone(fcb, fcb_row):
    long_move = Intent(rounds=rounds_lasting(fcb, fcb_row, 180 * MS), move=1)
    demand = [(0, 0, Intent()), (0, 0, long_move), (0, 0, Intent(holder=1, generation=1))]
    run = fcb.run(fcb_row, Schedule.of(demand, window=100 * MS))

    expected = {"inflight": 1, "admitted": 1, "unserved": 1, "transition": 1}
    found = {column: run.total(column) for column in expected}
    moved = {column: run.total(column) for column in ("moves", "generation", "residency")}
    assert not any(moved.values()), f"Locus 0, intent 1: the move was kept: {moved}"
    assert found == expected, f"Locus 0, intent 1: expected {expected}, got {found}"
    run.require("window")
