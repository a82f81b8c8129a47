"""`fcb compare`: its statistics, its gate and its refusals."""

from itertools import combinations

import numpy as np
import pytest

from fcb_plugin.api import MS
from fcb_plugin.cli.main import main
from fcb_plugin.errors import InputError
from fcb_plugin.judge.change import ALPHA, blocks_needed, change
from fcb_plugin.judge.comparison import compare
from fcb_plugin.receipts.store import load_summary

from .invented import FINGERPRINT, TIER_A, campaign, replace, steady, workload
from .support import flat

NO_MARGIN = replace(TIER_A, margin=0.0)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return campaign(tmp_path_factory.mktemp("receipts"), {"a": steady(100), "b": steady(300)})


def compared(capsys, old, new, *options):
    status = main(["compare", str(old), str(new), *options])
    return status, flat("".join(capsys.readouterr()))


@pytest.mark.parametrize(
    ("m", "n", "comparisons", "alarms"), [(5, 5, 1, 8), (5, 5, 6, 2), (4, 7, 1, 14)]
)
def test_the_alarms_over_every_ordering_are_the_exact_tests(m, n, comparisons, alarms):
    """Of 252 orderings of 5 and 5, U <= 2 holds in 4; of 330 of 4 and 7, U <= 3 holds in 7."""
    values = [100.0 + rank for rank in range(m + n)]
    verdicts = [
        change(
            list(old), [v for v in values if v not in old], "p99", comparisons, NO_MARGIN
        ).verdict
        for old in combinations(values, m)
    ]
    assert verdicts.count("better") == verdicts.count("worse") == alarms / 2
    assert alarms / len(verdicts) <= ALPHA / comparisons


def test_skewed_noise_raises_few_alarms_and_a_real_shift_is_found():
    noise = np.random.default_rng(1).lognormal(0, 0.03, (500, 6, 2, 6)).tolist()

    def alarms(factor):
        return sum(
            any(
                change(a, [v * factor for v in b], "p99", 6, NO_MARGIN).verdict
                in ("better", "worse")
                for a, b in trial
            )
            for trial in noise
        )

    assert alarms(1.0) / len(noise) < 0.07
    assert alarms(1.1) == len(noise)


@pytest.mark.parametrize(("comparisons", "blocks"), [(1, 4), (6, 5), (7, 6), (120, 8)])
def test_more_comparisons_take_more_blocks(comparisons, blocks):
    assert blocks_needed(comparisons) == blocks
    for count, verdict in ((blocks - 1, "too few blocks"), (blocks, "better")):
        assert change([1.0] * count, [2.0] * count, "throughput", comparisons, TIER_A)[0] == verdict


@pytest.mark.parametrize(
    ("latency", "limit", "status", "expected"),
    [
        (100, "p99=5%", 0, "102 µs > 102 µs +0.0% -2.9%..+3.0% no detectable difference"),
        (120, "p99=10%", 1, "REGRESSION: even, a, p99 +19.6%"),
        (120, "p99=25%", 0, "worse"),
        (80, "p99=10%", 0, "better"),
    ],
)
def test_the_gate(old, tmp_path, capsys, latency, limit, status, expected):
    new = campaign(tmp_path, {"a": steady(latency), "b": steady(300)})
    found, text = compared(capsys, old, new, "--fail-on", limit)
    assert found == status
    assert expected in text
    assert compared(capsys, old, new)[0] == 0


def test_a_gate_that_could_not_have_failed_does_not_pass(old, tmp_path, capsys):
    short = campaign(tmp_path, {"a": steady(500), "b": steady(300)}, repeats=2)
    status, text = compared(capsys, old, short, "--fail-on=p99=10%")
    assert status == 3
    assert "this many comparisons take 5 in each campaign" in text

    without_b = campaign(tmp_path, {"a": steady(100)})
    status, text = compared(capsys, old, without_b, "--fail-on=p99=10%")
    assert status == 3
    assert "even, b, p99: not in the new campaign" in text
    assert compared(capsys, old, old, "--fail-on=p99=10%,cycles=10%")[0] == 3


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--fail-on=p99", "like p99=10%"),
        ("--fail-on=p98=10%", "did you mean p99?"),
        ("--fail-on=p99=1%", "within the plan's margin"),
        ("--rows=a,c", "no row c"),
        ("--workloads=odd", "odd not in both"),
    ],
)
def test_a_bad_option_is_refused(old, capsys, option, message):
    status, text = compared(capsys, old, old, option)
    assert status == 2
    assert message in text


@pytest.mark.parametrize(
    ("plan", "host", "message"),
    [
        ({"workloads": (workload("other"),)}, {}, "even, other not in both"),
        ({"workloads": (workload(tick="2ms"),)}, {}, "in even, tick was 1000000 and is 2000000"),
        ({"window": 60 * MS}, {}, "window"),
        ({}, {"fingerprint": FINGERPRINT}, "cpu_model was .* and is Invented 9000"),
        ({}, {"counters": "software"}, "counter domain was none and is software"),
    ],
)
def test_unlike_campaigns_are_refused_by_name(old, plan, host, message):
    before = load_summary(old)
    hosts = {"local": replace(before.hosts["local"], **host)}
    with pytest.raises(InputError, match=message):
        compare(before, replace(before, plan=replace(before.plan, **plan), hosts=hosts))
