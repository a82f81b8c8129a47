"""C8: the metrics are right, and cost in proportion to the samples."""

import time

import msgspec
import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from fcb_plugin.api import MS, Schedule, Step
from fcb_plugin.judge.authorize import official_volume
from fcb_plugin.judge.metrics import derive
from fcb_plugin.model.plan import TIER_A_WINDOW, TIER_A_WORKLOADS
from fcb_plugin.model.tables import CLOSED_SAMPLE
from fcb_plugin.settings import load_workload

from .reference import T0, bulk, invent, naive_percentile, naive_populations, small

pytestmark = pytest.mark.usefixtures("fcb")

# Every tick leaves 10 ns late and is received 20 ns after that. Every service takes 5 ns.
#
#   intent  tick  Locus  outcome           queueing  nominal to completion
#   0       0     0      admitted          100       10 + 20 + 100 + 5 = 135
#   1       0     1      not possessed     900       935
#   2       2     0      admitted          300       335
#   3       2     1      stale generation  700       735
#   4       3     0      admitted          200       235
#   5       6     1      unserved          -         waiting for 10 - 6 = 4 ms at the deadline
#
# Progress is 135, 235, 335: p50 is the 2nd of 3, and p99 the 3rd. Resolutions are those with 735
# and 935: p50 is the 3rd of 5. Three admitted in 10 ms is 300 a second. One in six is unserved.
EVENTS = [(0, 0, 0, 0), (0, 1, 1, 0), (2, 0, 0, 0), (2, 1, 0, 1), (3, 0, 0, 0), (6, 1, 0, 0)]
QUEUEING = [100, 900, 300, 700, 200, 0]
ANSWERS = (
    b'{"throughput":{"value":300.0},"p50":{"value":235},"p99":{"value":335},'
    b'"unserved_share":{"value":0.16666666666666666},"unserved_tail":{"value":4000000},'
    b'"resolution":{"count":5,"percentiles":{"50":335,"99":935,"99.9":935,"100":935}},'
    b'"not_possessed":{"count":1,"percentiles":{"50":935,"99":935,"99.9":935,"100":935}},'
    b'"ready_to_begin":{"count":3,"percentiles":{"50":230,"99":330,"99.9":330,"100":330}},'
    b'"ingress":{"count":3,"percentiles":{"50":20,"99":20,"99.9":20,"100":20}},'
    b'"queueing":{"count":3,"percentiles":{"50":200,"99":300,"99.9":300,"100":300}}}'
)


def test_the_worked_fixture_gives_its_answers_byte_for_byte():
    schedule = small(EVENTS)
    metrics = derive(schedule, invent(schedule, [3, 2], 10, 20, QUEUEING, 5))

    derived = metrics.figures | metrics.open
    output = msgspec.json.encode({name: derived[name] for name in msgspec.json.decode(ANSWERS)})
    assert output == ANSWERS, "the fixture's metrics have changed"


def test_a_closed_loops_samples_give_their_answers():
    schedule = Schedule.of(closed={0: [Step()]}, sample_every=1, window=40 * MS)
    raw = invent(schedule, [0], 0, 0, 0, 0)
    # (number, ready, complete), out of order as a row may write them. Each slice is 1 ms.
    samples = [(2, 3 * MS, 3 * MS + 70), (0, -T0, MS), (1, MS, 3 * MS), (3, 3 * MS + 70, 4 * MS)]
    rows = [(0, number, T0 + ready, T0 + end - 5, T0 + end) for number, ready, end in samples]
    result = msgspec.structs.replace(raw.result, closed_samples=np.array(rows, CLOSED_SAMPLE))
    metrics = derive(schedule, msgspec.structs.replace(raw, result=result))

    start, later = metrics.closed["start"], metrics.closed["ready_to_progress"]
    assert (start.count, later.count) == (1, 3), "the first sample does not stand apart"
    assert start.at("100").value == MS
    assert [later.at(rank).value for rank in ("0", "50", "100")] == [70, MS - 70, 2 * MS]
    assert metrics.timeline == [(MS, 2 * MS), (3 * MS, MS - 70)]


EVENT = st.tuples(st.integers(0, 8), st.integers(0, 3), st.integers(0, 1), st.integers(0, 1))


def test_a_naive_reference_agrees():
    @settings(
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(st.lists(EVENT, min_size=1, max_size=40), st.integers(0, 2**32))
    def agrees(events, seed):
        schedule, rng = small(events), np.random.default_rng(seed)
        per_tick, per_intent = (
            rng.integers(9999, size=(2, n)) for n in (len(schedule.ticks), len(events))
        )
        raw = invent(schedule, rng.integers(schedule.loci["intents"] + 1), *per_tick, *per_intent)
        expected = naive_populations(schedule, raw)
        for name, found in derive(schedule, raw).open.items():
            values = expected.get(name, [])
            assert found.count == len(values), f"{name} has the wrong members"
            assert (found.percentiles is None) == (not values) == (found.reason is not None)
            for rank, value in (found.percentiles or {}).items():
                assert value == naive_percentile(values, rank), f"{name} is wrong at {rank}"

    agrees()


def cost(records):
    """This thread's CPU time, at its best of three, which other load on the host barely moves."""
    run, times = bulk(records), []
    for _ in range(3):
        before = time.thread_time()
        derive(*run)
        times.append(time.thread_time() - before)
    return min(times)


def test_ten_times_the_records_costs_about_ten_times_the_work(fcb):
    """Linear would be 10 and quadratic 100. The climb ends above the largest official run."""
    plan = fcb.settings.plan
    workloads = (*plan.workloads, *map(load_workload, TIER_A_WORKLOADS))
    largest = msgspec.structs.replace(
        plan, workloads=workloads, window=max(plan.window, TIER_A_WINDOW)
    )
    records, before = 1500, cost(1500)
    while records < official_volume(largest, len(fcb.placement().carriers)):
        records *= 10
        after = cost(records)
        assert after < 25 * before, f"not linear: {after / before:.0f}x the work at {records:,}"
        before = after
    fcb.note(linear_to=records)
