"""C3: no intent is lost or counted twice."""

from .support import overload


def test_every_intent_is_accounted_for_under_overload(fcb, fcb_row):
    run = fcb.run(fcb_row, overload())

    run.require("conservation")
    counts = run.metrics.counts
    assert counts["unserved"] > 0, "the row was not overloaded"
    accounted = counts["served"] + counts["inflight_at_deadline"] + counts["unserved"]
    assert accounted == counts["released"]
