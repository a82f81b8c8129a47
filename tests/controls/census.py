"""The class-S census, from the vectors and the scalar model. Run it to print a fresh one."""

import json
from collections import Counter
from functools import reduce

from fcb_plugin.api import Schedule
from fcb_plugin.model.tables import STATE_COLUMNS
from fcb_plugin.model.transition import start, step

from .vectors import VECTORS


def prefixes(sequences):
    """Each prefix gets a Locus of its own, so a row's final states show every step it took."""
    return [sequence[:length] for sequence in sequences for length in range(1, len(sequence) + 1)]


def schedule_of(histories):
    return Schedule.of((0, n, intent) for n, history in enumerate(histories) for intent in history)


def final_state(locus, history):
    state = reduce(lambda state, intent: step(state, intent)[1], history, start(locus))
    values = (state.generation, state.residency, state.transition, state.digest, *state.words)
    return dict(zip(STATE_COLUMNS, values, strict=True))


def census():
    vectors, locus = [], 0
    for name, (shows, steps) in VECTORS.items():
        state, witnesses = start(0), []
        for length, (intent, stated) in enumerate(steps, 1):
            outcome, state = step(state, intent)
            assert outcome == stated, f"{name}: the model gives {outcome.name} for {intent}"
            digest = final_state(locus, [each for each, _ in steps[:length]])["digest"]
            witnesses.append(f"Locus {locus}: {outcome.name.lower()}, digest {digest:#010x}")
            locus += 1
        vectors.append({"name": name, "property": shows, "witnesses": witnesses})
    totals = {
        "vectors": len(vectors),
        "witnesses": sum(len(vector["witnesses"]) for vector in vectors),
        "by_property": Counter(v["property"] for v in vectors for _ in v["witnesses"]),
    }
    return json.dumps({"totals": totals, "vectors": vectors}, indent=2) + "\n"


if __name__ == "__main__":
    print(census(), end="")
