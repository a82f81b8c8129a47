"""C5: there is one clock, and no wait hides from it."""

from fcb_plugin.api import MS, Intent, Schedule, freeze, stall, thaw

from .support import history


def test_the_row_shares_the_clock(fcb, fcb_row):
    """The handshake brackets the row's clock before and after the run. So do its samples."""
    run = fcb.run(fcb_row, Schedule.of(history(0, 20, MS)))

    run.require("window")
    samples = run.raw.result.samples
    assert (samples["t_begin"] >= run.raw.releases["release"]).all()
    assert (samples["t_complete"] > run.raw.t0).all()


def test_a_late_source_is_caught(fcb, fcb_row):
    late = fcb.settings.plan.tolerances.source_max + 10 * MS
    run = fcb.run(fcb_row, Schedule.of(history(0, 10, MS)), stall(5 * MS, late))

    held_up = run.raw.edges["stall"].after - (run.raw.t0 + 5 * MS)
    assert run.metrics.tick_lateness.at("100").value >= held_up, "the lateness went unrecorded"
    assert not run.audit.gates["source_lateness"].passed, "the late source passed its gate"


def test_a_frozen_row_shows_the_freeze_in_its_latency(fcb, fcb_row):
    schedule = Schedule.of([(10 * MS, 0, Intent())])
    run = fcb.run(fcb_row, schedule, freeze(5 * MS), thaw(70 * MS))

    frozen = run.raw.edges["thaw"].before - (run.raw.t0 + 10 * MS)
    latency = run.metrics.figures["max"].value
    assert latency >= frozen, f"frozen for {frozen:,} ns, but the latency is {latency:,} ns"
