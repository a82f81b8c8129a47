"""The smoke and the battery. The plan supplies the items and their marker."""

import pytest


def test_cell(fcb_cell):
    outcome = fcb_cell()
    if outcome.row_problems:
        pytest.fail("\n".join([*outcome.row_problems, outcome.receipt]), pytrace=False)
    if outcome.host_problems:
        pytest.xfail(f"the host spoiled this block: {outcome.host_problems[0]}")


def test_enough_blocks_were_accepted(fcb_station, fcb_workload):
    tally = fcb_station.tally(fcb_workload)
    if tally.accepted < tally.needed and not tally.pending:
        problem = f"{fcb_workload}: {tally.accepted} of {tally.needed} blocks were accepted"
        pytest.fail("\n".join([problem, *tally.rejections]), pytrace=False)
