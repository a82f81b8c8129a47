"""Tables of 64-bit words. The same layouts serve on the wire, in memory and in receipts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .transition import WORDS, Intent, Step

Table = NDArray[np.void]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def layout(*columns: str) -> np.dtype[np.void]:
    return np.dtype([(column, "<i8") for column in columns])


def table(dtype: np.dtype[np.void], rows: int, **columns: Any) -> Table:
    """A table of `rows` rows, zero wherever no column is given."""
    made = np.zeros(rows, dtype)
    for name, values in columns.items():
        made[name] = values
    return made


WORD_COLUMNS = tuple(f"word{j}" for j in range(WORDS))
STATE_COLUMNS = ("generation", "residency", "transition", "digest", *WORD_COLUMNS)
COUNT_COLUMNS = ("admitted", "not_possessed", "stale_generation", "moves")

# The schedule.
LOCUS = layout("script_start", "script_length", "intents")
TICK = layout("at", "end")
INTENT = layout("locus", *Intent._fields)
STEP = layout(*Step._fields)

# The source's record.
RELEASE = layout("release", "written")

# The row's result.
TOTALS = layout(
    *STATE_COLUMNS,
    *COUNT_COLUMNS,
    *("unserved", "largest_gap", "last_progress"),
    *("inflight", "inflight_entity", "inflight_begin", "inflight_complete"),
)
RECEIVED = layout("received")
SAMPLE = layout("outcome", "t_begin", "t_complete")
CLOSED_SAMPLE = layout("locus", "number", "t_ready", "t_begin", "t_complete")
