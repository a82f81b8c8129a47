"""C1: every row is given the same work, and does it where it was told to."""

from hashlib import sha256

import pytest

from fcb_plugin.api import MS, Schedule
from fcb_plugin.rows.wire import encode_schedule

from .support import history

# Five intents of a Locus arrive in each tick, so their order is the row's to keep.
DEMAND = [(at // MS * MS, *rest) for n in range(12) for at, *rest in history(n, 60, MS // 5, 1 + n)]
SCHEDULE = Schedule.of(DEMAND)


@pytest.mark.parametrize("carriers", [1, 2])
def test_a_drained_run_ends_in_the_one_right_state(fcb, fcb_row, carriers):
    """The harness itself fails any run whose threads may leave their carriers."""
    run = fcb.run(fcb_row, SCHEDULE, carriers=carriers)

    assert run.raw.schedule_sha256 == sha256(encode_schedule(SCHEDULE, 1)).hexdigest()
    assert len(run.raw.carriers) == carriers
    run.require("replay")
    assert run.total("admitted") == len(DEMAND), "a drained run admits every intent"
