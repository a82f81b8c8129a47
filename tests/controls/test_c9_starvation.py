"""C9: a stall cannot hide between samples, nor a Locus behind the others' progress."""

import numpy as np

from fcb_plugin.api import MS, Schedule, Step, freeze, thaw
from fcb_plugin.model.schedule import FASTEST_TRANSITION

from .support import rounds_lasting

SPARSE = 100_003


def test_a_stall_between_two_samples_shows_in_the_exact_gap(fcb, fcb_row):
    schedule = Schedule.of(closed={0: [Step()]}, sample_every=SPARSE, window=240 * MS)
    run = fcb.run(fcb_row, schedule, freeze(80 * MS), thaw(160 * MS))

    gap, edges = run.metrics.figures["largest_gap"].value, run.raw.edges
    least = edges["thaw"].before - edges["freeze"].after
    assert gap >= least, f"Locus 0 stalled for {least:,} ns, but its largest gap is {gap:,} ns"
    # No gap exceeds the span between two known completions, less the other transitions in it.
    samples = np.sort(run.raw.result.closed_samples, order="number")
    spans = np.diff([*samples["t_complete"], run.total("last_progress")])
    others = np.diff([*samples["number"], run.total("admitted") - 1]) - 1
    most = (spans - others * FASTEST_TRANSITION).max()
    assert gap <= most, f"no gap of Locus 0 can exceed {most:,} ns, but its largest is {gap:,} ns"


def test_a_locus_that_never_progresses_shows_in_the_tail(fcb, fcb_row):
    endless = Step(rounds=rounds_lasting(fcb, fcb_row, 100 * MS))
    run = fcb.run(fcb_row, Schedule.of(closed={0: [Step()], 1: [endless]}, window=40 * MS))

    assert run.raw.result.totals["admitted"][1] == 0
    tail = run.metrics.figures["closed_tail"].value
    assert tail == 40 * MS, f"Locus 1 waited the whole window, but the tail is {tail:,} ns"
    assert run.metrics.figures["longest_wait"].value == tail
