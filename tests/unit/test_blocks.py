"""Shuffled blocks, whole-block rejection and spares."""

import json

from fcb_plugin.api import MS, RowFaultError
from fcb_plugin.campaign.slots import row_order, slots
from fcb_plugin.receipts.store import load_summary
from fcb_plugin.receipts.verify import verify

from .invented import TIER_A, campaign, replace, steady


def late_in(*cells):
    return lambda cell: {"late": 60 * MS if cell in cells else 0}


def verdicts(folder):
    assert verify(folder).problems == []
    return [(block.block, block.verdict) for block in load_summary(folder).blocks]


def test_each_block_runs_every_row_in_a_seeded_order():
    orders = [row_order(TIER_A, "solo", block) for block in range(5)]
    assert all(sorted(order) == sorted(TIER_A.rows) for order in orders)
    assert len(set(orders)) > 3
    assert list(slots(TIER_A)) == list(slots(TIER_A)) != list(slots(replace(TIER_A, seed=2)))


def test_spares_go_unused_and_either_side_may_run_first(tmp_path):
    folder = campaign(tmp_path, {"a": steady(100), "b": steady(200)})

    assert verdicts(folder) == [(n, "accepted") for n in range(5)]
    blocks = [json.loads(path.read_text()) for path in folder.glob("blocks/*/block.json")]
    assert {tuple(c["runs"]) for b in blocks for c in b["cells"]} == {("B", "2B"), ("2B", "B")}


def test_a_block_that_the_host_spoiled_is_kept_and_replaced_whole(tmp_path):
    folder = campaign(tmp_path, {"a": steady(100), "b": late_in(1)}, repeats=2)

    assert verdicts(folder) == [(0, "accepted"), (1, "host rejection"), (2, "accepted")]
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["format"], summary["evidence"], summary["complete"]) == (1, "development", True)
    for cell in summary["cells"]:
        assert cell["accepted"] == (cell["marginal"] is not None) == (cell["block"] != 1)
        assert list(cell["audits"]) == ["B", "2B"]


def test_the_spares_run_out(tmp_path):
    folder = campaign(tmp_path, {"a": late_in(1, 2, 3, 4)}, repeats=2, spares=2)

    assert verdicts(folder) == [(0, "accepted"), *((n, "host rejection") for n in (1, 2, 3))]
    assert not load_summary(folder).complete


def test_a_rows_fault_is_never_retried(tmp_path):
    crashes = ["it crashed"]

    def crashing(cell):
        if cell == 1 and crashes:
            raise RowFaultError(crashes.pop())
        return {}

    folder = campaign(tmp_path, {"a": steady(100), "b": crashing}, repeats=2)

    assert verdicts(folder) == [(0, "accepted"), (1, "row fault")]
    summary = load_summary(folder)
    assert not summary.complete
    assert summary.standings[0].rows["a"]["p99"].points == (100_000,)
