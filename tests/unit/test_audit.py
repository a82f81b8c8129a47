"""Each rule of the audit, on a sound run with one thing wrong."""

import pytest

from fcb_plugin.api import MS, US
from fcb_plugin.judge.accepted import AcceptedBlock, Passed, marginal
from fcb_plugin.judge.audit import audit
from fcb_plugin.judge.host_gates import counter_problems
from fcb_plugin.judge.records import Block, Cell, judge_pair
from fcb_plugin.model.generate import generate
from fcb_plugin.model.plan import OFFICIAL, Rules
from fcb_plugin.model.run import Counter, Edge

from .invented import raw_run, replace, workload

SCHEDULE = generate(workload(), 200 * MS, 1, 1)
RULES = Rules(OFFICIAL, "none")


def failed(raw):
    gates = audit(SCHEDULE, raw, RULES).gates
    return {name: " ".join(gate.problems) for name, gate in gates.items() if not gate.passed}


def test_a_sound_run_passes():
    assert failed(raw_run("a", SCHEDULE)) == {}


@pytest.mark.parametrize(
    ("table", "column", "change", "gate", "message"),
    [
        ("ticks", "received", -1, "window", "tick 0: expected release <= receipt"),
        ("samples", "t_begin", -MS, "window", "expected receipt <= t_begin"),
        ("samples", "t_begin", 11, "window", "expected t_begin <= t_complete"),
        ("samples", "t_complete", 200 * MS, "window", "expected t_complete <= deadline"),
        ("samples", "t_complete", 150 * MS, "window", "served out of turn"),
        ("samples", "outcome", 1, "replay", "expected outcome 1 (admitted), got 2"),
        ("samples", "outcome", -1, "conservation", "was served, but has no sample"),
        ("totals", "digest", 1, "replay", "expected digest 0x"),
        ("totals", "word7", 1, "replay", "expected word7 0x"),
        ("totals", "moves", 1, "replay", "expected moves 0, got 1"),
        ("totals", "admitted", 2**60, "replay", "cannot be replayed"),
        ("totals", "unserved", 1, "conservation", "intents were released, but the row accounts"),
        ("totals", "inflight", 2, "window", "at most 1 in flight"),
    ],
)
def test_a_wrong_record_fails_its_gate(table, column, change, gate, message):
    raw = raw_run("a", SCHEDULE)
    getattr(raw.result, table)[column][0] += change
    assert message in failed(raw)[gate]


@pytest.mark.parametrize(
    ("entities", "begin", "complete", "message"),
    [
        ((0, 1), 0, 1, None),
        ((0, 1), 1, 2, "expected inflight_begin <= deadline"),
        ((0, 1), -1, 0, "called in flight, but completed 0 ns before"),
        ((1, 1), 0, 1, "entity 1: expected at most 1 in flight, got 2"),
        ((0, 9), 0, 1, "in flight on entity 9, of only 4"),
    ],
)
def test_what_is_in_flight_straddles_the_deadline(entities, begin, complete, message):
    raw = raw_run("a", SCHEDULE, serves=False)
    flying = raw.result.totals[:2]
    flying["unserved"] -= 1
    flying["inflight"], flying["inflight_entity"] = 1, entities
    flying["inflight_begin"] = raw.deadline + begin
    flying["inflight_complete"] = raw.deadline + complete
    assert (message in failed(raw)["window"]) if message else not failed(raw)


def test_a_full_sample_buffer_rejects_the_run():
    raw = raw_run("a", SCHEDULE)
    full = replace(raw, result=replace(raw.result, samples_dropped=1))
    assert "buffer was full" in failed(full)["conservation"]


@pytest.mark.parametrize(
    ("ticks", "late", "holds"),
    [(200, 249 * US, True), (3, 250 * US, False), (2, 5 * MS - 1, True), (1, 5 * MS, False)],
)
def test_source_lateness_is_held_to_both_bounds(ticks, late, holds):
    raw = raw_run("a", SCHEDULE, late=0)
    raw.releases["written"][:ticks] += late
    assert list(failed(raw)) == ([] if holds else ["source_lateness"])


@pytest.mark.parametrize("edge", ["enable", "cutoff"])
@pytest.mark.parametrize(("after", "holds"), [(2 * MS, True), (2 * MS + 1, False)])
def test_both_counter_edges_are_held_to_the_tolerance(edge, after, holds):
    raw = raw_run("a", SCHEDULE)
    due = raw.edges[edge].intended
    raw.edges[edge] = Edge(due, due, due + after)
    assert list(failed(raw)) == ([] if holds else ["cutoff"])


@pytest.mark.parametrize(
    ("instructions", "began", "message"),
    [
        (Counter(5, "user", 100, 100), True, None),
        (Counter(0, "user", 0, 0), False, None),
        (Counter(5, "user", 100, 60), True, "ran for 60 of the 100 ns"),
        (Counter(0, "user", 100, 0), False, "ran for 0 of the 100 ns"),
        (Counter(0, "user", 100, 100), True, "read 0 although work began"),
        (Counter(5, "user+kernel", 100, 100), True, "counted in user+kernel, not user"),
        (Counter(None, "user", errno="EACCES", reason="no"), True, "missing (EACCES)"),
    ],
)
def test_a_multiplexed_unscheduled_or_missing_counter_is_a_problem(instructions, began, message):
    others = {"cycles": Counter(5, "user", 9, 9), "task_clock": Counter(5, "user+kernel", 9, 9)}
    problems = counter_problems(others | {"instructions": instructions}, "hardware", began)
    assert [message in problem for problem in problems] == [True] * bool(message)


def pair(**options):
    schedules = {"B": SCHEDULE.until(100 * MS), "2B": SCHEDULE}
    return judge_pair({s: (d, raw_run("a", d, **options)) for s, d in schedules.items()}, RULES)


def test_a_marginal_cancels_the_fixed_cost_and_withholds_what_is_unknown():
    found = marginal(*map(Passed, pair(cpu=1234).values()), "none")
    assert found["marginal_cpu_ns_per_admitted"].value == 1234
    assert found["marginal_insns_per_admitted"].value is None
    assert found["marginal_insns_per_admitted"].reason == "there is no such counter"
    idle = marginal(*map(Passed, pair(serves=False).values()), "none")
    assert idle["marginal_cpu_ns_per_admitted"].reason == "2B admitted no more than B"


def test_a_rejected_run_cannot_reach_a_marginal_or_a_frontier():
    runs = pair(late=6 * MS)
    block = Block(serial=0, host="h", workload="w", number=0, rows=("a",), cells=(Cell("a", runs),))
    with pytest.raises(ValueError, match="did not pass"):
        Passed(runs["B"])
    with pytest.raises(ValueError, match="not accepted"):
        AcceptedBlock(block, "none")
