"""Estimates across blocks, and who stands on a frontier."""

import pytest

from fcb_plugin.api import MS
from fcb_plugin.judge.estimate import ratio
from fcb_plugin.judge.frontier import frontiers
from fcb_plugin.report.sentences import frontier_line
from fcb_plugin.settings import load_workload

from .invented import TIER_A, figures, points, workload


def frontier(rows, on=None, level="software", domain=0):
    return frontiers(on or workload(), rows, ["linux"], level, TIER_A)[domain]


@pytest.mark.parametrize(
    ("blocks", "interval", "coverage"),
    [(1, None, None), (2, (1, 2), 0.5), (5, (1, 5), 0.9375), (10, (2, 9), 1 - 22 / 1024)],
)
def test_an_interval_carries_its_real_coverage(blocks, interval, coverage):
    found = points(*range(blocks, 0, -1))
    assert (found.median, found.interval, found.coverage) == ((blocks + 1) / 2, interval, coverage)


def test_one_unknown_block_withholds_the_figure():
    found = points(1, None, 3)
    assert (found.points, found.median, found.reason) == ((1, None, 3), None, "unknown")


def test_ratios_are_taken_within_blocks():
    assert ratio(points(2, 30, 400), points(1, 10, 100)).points == (2, 3, 4)
    assert ratio(points(2, 3), points(1, 0)).median is None


def test_a_trade_off_keeps_both_rows_and_drops_the_one_behind():
    rows = {
        "quick": figures(p99=10, cpu=9),
        "cheap": figures(p99=90),
        "both": figures(p99=99, cpu=9),
    }
    found = frontier(rows)
    assert found.members == ("quick", "cheap")
    assert found.dominated_by == {"both": ("cheap", "quick")}


@pytest.mark.parametrize(
    ("other", "tie"), [(104, True), (106, False), ((99, 200, 200), True), ((101, 200, 200), False)]
)
def test_a_difference_needs_every_block_and_the_margin(other, tie):
    found = frontier({"a": figures(p99=100), "b": figures(p99=other)})
    assert (found.members, found.ties) == ((("a", "b"), (("a", "b"),)) if tie else (("a",), ()))


@pytest.mark.parametrize(
    ("p99", "sentence"),
    [((100, 101, 102), ". a, b and c tie."), ((100, 104, 108), ". a and b tie. b and c tie.")],
)
def test_rows_are_said_to_tie_together_only_if_every_pair_does(p99, sentence):
    rows = {name: figures(p99=value) for name, value in zip("abc", p99, strict=True)}
    assert frontier_line(frontier(rows)).endswith(sentence)


def test_dropping_work_buys_no_latency():
    rows = {"serves": figures(p99=900), "drops": figures(p99=10, unserved_share=0.3)}
    assert frontier(rows).members == ("serves",)


def test_rows_that_beat_each_other_in_a_ring_stand_together():
    on = workload(axes=["p50", "p99", "max"])
    values = [100, 104, 108]
    rows = {
        name: figures(**dict(zip(("p50", "p99", "max"), values[n:] + values[:n], strict=True)))
        for n, name in enumerate("abc")
    }
    assert (frontier(rows, on).members, frontier(rows, on).ties) == (("a", "b", "c"), ())


def test_a_kernel_scheduler_is_left_out_of_the_instruction_frontier():
    rows = {"linux": figures(instructions=1), "go": figures(instructions=50)}
    user = frontier(rows, level="hardware", domain=1)
    assert (user.domain, user.members) == ("user instructions", ("go",))
    assert "in the kernel" in user.left_out["linux"]
    assert "linux" in frontier(rows, level="hardware").members
    assert frontier(rows, domain=1).reason == "it needs hardware counters"


def test_cost_is_no_axis_where_rows_served_different_mixes():
    found = frontier({"a": figures(long_share=0.02), "b": figures(long_share=0.01, cpu=0.5)})
    assert "cpu" not in found.axes
    assert found.members == ("a", "b")


def test_a_closed_loop_is_judged_on_throughput_and_waits():
    rows = {"fair": figures(), "starves": figures(longest_wait=50 * MS, p99=0.1)}
    found = frontier(rows, load_workload("solo"))
    assert set(found.axes) == {"throughput", "longest_wait", "cpu"}
    assert found.members == ("fair",)


def test_one_block_draws_no_frontier():
    assert frontier({"a": figures(p99=(1,)), "b": figures(p99=(9,))}).members is None
