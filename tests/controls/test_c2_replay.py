"""C2: the model reproduces runs that the deadline cut short."""

from fcb_plugin.api import MS, Schedule

from .support import SCRIPT, overload


def test_an_open_loop_cut_short_replays(fcb, fcb_row):
    run = fcb.run(fcb_row, overload())

    run.require("replay")
    assert run.total("admitted") > 0, "the row served nothing in 60 ms"
    assert run.total("unserved") > 0, "the deadline did not cut the run short"


def test_a_closed_loop_cut_short_replays(fcb, fcb_row):
    run = fcb.run(fcb_row, Schedule.of(closed=dict.fromkeys(range(3), SCRIPT), window=80 * MS))

    run.require("replay")
    assert run.total("moves") > 0, "no closed loop got through its script in 80 ms"
