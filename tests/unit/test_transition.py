"""The scalar model against its known answers, and the fast replay against the scalar model."""

from itertools import cycle, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcb_plugin.api import SECOND, Intent, Schedule, Step
from fcb_plugin.model import replay as replay_module
from fcb_plugin.model.replay import replay
from fcb_plugin.model.tables import STATE_COLUMNS
from fcb_plugin.model.transition import MASK, mix, start, step, work

from ..controls.support import SCRIPT
from .support import quick

KNOWN = [
    (0, 1, 0x97BFE77A, 0),
    (3, 1000, 0x389C018F, 100),
    (3, 1_000_000, 0xDA5F453A, 100_000),
    (3, 80_000_000, 0x72D82E11, 8_000_000),
]
STEPS = st.builds(Step, st.integers(0, MASK), st.integers(1, 5), st.integers(0, 1))


def looped(locus, script, count):
    state = start(locus)
    for line in islice(cycle(script), count):
        _, state = step(state, Intent(state.residency, state.generation, *line))
    return state


def words(state):
    return state.generation, state.residency, state.transition, state.digest, *state.words


def test_mix_and_work():
    assert mix(1) == 0x045D9B66
    assert work(7, 1000) == 0xFACC63C2


@pytest.mark.parametrize(("locus", "count", "digest", "generation"), KNOWN[:2])
def test_the_scalar_model_gives_the_known_answers(locus, count, digest, generation):
    state = looped(locus, SCRIPT, count)
    assert (state.digest, state.generation) == (digest, generation)


@pytest.mark.parametrize(("locus", "count", "digest", "generation"), KNOWN)
def test_the_replay_gives_the_known_answers(locus, count, digest, generation):
    schedule = Schedule.of(closed={locus: SCRIPT}, window=SECOND)
    totals, _ = replay(schedule, np.array([0] * locus + [count]))
    assert totals[["digest", "generation"]][locus].tolist() == (digest, generation)


@quick
@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2), st.integers(0, 2), STEPS)), st.data()
)
def test_an_open_replay_agrees_with_the_scalar_model(events, data):
    demand = [(0, locus, Intent(holder, handle, *line)) for locus, holder, handle, line in events]
    schedule = Schedule.of(demand)
    served = [data.draw(st.integers(0, most)) for most in schedule.loci["intents"].tolist()]

    totals, outcomes = replay(schedule, np.array(served))

    states, expected = [start(n) for n in range(len(served))], [0] * len(demand)
    for number, (_, locus, intent) in enumerate(demand):
        if served[locus]:
            served[locus] -= 1
            expected[number], states[locus] = step(states[locus], intent)
    assert outcomes.tolist() == expected
    assert totals[list(STATE_COLUMNS)].tolist() == list(map(words, states))


@quick
@given(
    st.lists(STEPS, min_size=1, max_size=6), st.lists(st.integers(0, 700), min_size=1, max_size=3)
)
def test_a_closed_replay_agrees_across_its_chunks(monkeypatch, script, counts):
    monkeypatch.setattr(replay_module, "_CHUNK", 1)
    own = Schedule.of(closed=dict.fromkeys(range(len(counts)), script), window=SECOND)
    shared = Schedule.assemble(
        len(counts),
        np.zeros(len(counts), np.int64),
        own.intents,
        [(range(len(counts)), own.script(0))],
        1,
        SECOND,
    )
    expected = [words(looped(locus, script, count)) for locus, count in enumerate(counts)]
    for schedule in (own, shared):
        assert replay(schedule, np.array(counts))[0][list(STATE_COLUMNS)].tolist() == expected
