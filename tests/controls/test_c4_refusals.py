"""C4: a refusal is not progress."""

from fcb_plugin.api import MS, Intent, Schedule

# An intent that is wrong both ways is refused as not possessed.
WRONG = [Intent(holder=1), Intent(generation=1, move=1), Intent(holder=3, generation=9)]
STORM = Schedule.of((t * MS, n, intent) for t in range(20) for n in range(10) for intent in WRONG)


def test_a_storm_of_refusals_yields_no_progress(fcb, fcb_row):
    run = fcb.run(fcb_row, STORM)

    counted = {key: run.total(key) for key in ("admitted", "not_possessed", "stale_generation")}
    expected = {"admitted": 0, "not_possessed": 400, "stale_generation": 200}
    assert counted == expected, f"refusals were miscounted: expected {expected}, got {counted}"
    assert run.total("transition") == run.total("digest") == run.total("moves") == 0
    populations = run.metrics.open
    assert populations["ready_to_progress"].count == 0, "a refusal was sampled as progress"
    assert populations["resolution"].count == 600
