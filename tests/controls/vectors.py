"""The class-S vectors: for each, the property it shows, and its intents with their outcomes."""

from fcb_plugin.model.transition import MASK, Intent, Outcome

OK, NOT_POSSESSED, STALE = Outcome.ADMITTED, Outcome.NOT_POSSESSED, Outcome.STALE_GENERATION

VECTORS = {
    "only the holder is served": (
        "possession dispatch",
        [(Intent(holder=holder), NOT_POSSESSED) for holder in (1, 2, 3, 4)] + [(Intent(), OK)],
    ),
    "possession is checked before the generation": (
        "possession dispatch",
        [(Intent(1, 1), NOT_POSSESSED), (Intent(0, 1), STALE), (Intent(0, 0), OK)],
    ),
    "a move retires the old handle": (
        "generation and transition evolution",
        [
            (Intent(move=1), OK),
            (Intent(), NOT_POSSESSED),
            (Intent(1, 0), STALE),
            (Intent(1, 1), OK),
        ],
    ),
    "residency wraps and the generation does not": (
        "generation and transition evolution",
        [(Intent(n % 4, n, n, move=1), OK) for n in range(4)]
        + [(Intent(0, 0), STALE), (Intent(0, 4), OK)],
    ),
    "each word is written, then read again": (
        "copy-in and copy-out",
        [(Intent(arg=n), OK) for n in range(17)],
    ),
    "a refused move or LONG changes nothing": (
        "refusal that keeps the original",
        [
            (Intent(arg=5), OK),
            (Intent(2, 0, 7, 300, 1), NOT_POSSESSED),
            (Intent(0, MASK, 7, 300, 1), STALE),
            (Intent(arg=6), OK),
        ],
    ),
    "the digest folds the generation before its move": (
        "the digest",
        [(Intent(0, 0, 1, 1, 1), OK), (Intent(1, 1, 1, 1, 1), OK), (Intent(2, 2, 1), OK)],
    ),
    "arithmetic wraps at 32 bits": (
        "the digest",
        [(Intent(arg=arg, rounds=n), OK) for arg in (MASK, 1 << 31, 7) for n in (1, 2, 1000)],
    ),
}
