"""Class S: the row's transition is the model's. These are ordinary drained runs."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from fcb_plugin.model.transition import MASK, Intent

from .census import final_state, prefixes, schedule_of
from .vectors import VECTORS


def assert_follows_the_scalar_model(run, histories):
    totals = run.raw.result.totals
    for locus, history in enumerate(histories):
        for column, expected in final_state(locus, history).items():
            assert totals[column][locus] == expected, (
                f"class S: Locus {locus}, after its intent {len(history) - 1}, {history[-1]}: "
                f"expected {column} {expected:#010x}, got {totals[column][locus]:#010x}"
            )
    run.require()


@pytest.mark.parametrize("carriers", [1, 2])
def test_the_vectors(fcb, fcb_row, carriers):
    histories = prefixes([[intent for intent, _ in steps] for _, steps in VECTORS.values()])
    run = fcb.run(fcb_row, schedule_of(histories), carriers=carriers)

    assert_follows_the_scalar_model(run, histories)
    stated = prefixes([[outcome for _, outcome in steps] for _, steps in VECTORS.values()])
    assert run.raw.result.samples["outcome"].tolist() == [each for o in stated for each in o]


@st.composite
def sequences(draw):
    """Mostly right handles, since a random one would nearly always be refused."""
    slip = st.sampled_from([0, 0, 0, 0, 1, -1])
    parts = st.tuples(slip, slip, st.integers(0, MASK), st.integers(1, 40), st.integers(0, 1))
    generation, intents = 0, []
    for holder, stale, arg, rounds, move in draw(st.lists(parts, min_size=4, max_size=20)):
        intents.append(
            Intent((generation + holder) % 4, generation + stale & MASK, arg, rounds, move)
        )
        generation += move and not holder and not stale
    return intents


def test_generated_sequences(fcb, fcb_row):
    """They share one run, and need no shrinking: the shortest failing prefix is reported."""
    drawn = []

    @settings(
        max_examples=40,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(sequences())
    def draw(sequence):
        drawn.append(sequence)

    draw()
    histories = prefixes(drawn)
    assert_follows_the_scalar_model(fcb.run(fcb_row, schedule_of(histories)), histories)
