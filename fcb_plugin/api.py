"""The public names, for tests that use the `fcb` and `fcb_row` fixtures. See docs/api.md."""

from .errors import FcbError, RowFaultError
from .judge.audit import Audit
from .judge.estimate import Estimate
from .lab import Lab
from .measure.disturb import freeze, stall, thaw
from .model.figure import Figure, Metrics
from .model.schedule import Schedule
from .model.transition import Intent, Step
from .model.units import MS, SECOND, US
from .results import Results, Run
from .rows.catalogue import Row

__all__ = [
    "MS",
    "SECOND",
    "US",
    "Audit",
    "Estimate",
    "FcbError",
    "Figure",
    "Intent",
    "Lab",
    "Metrics",
    "Results",
    "Row",
    "RowFaultError",
    "Run",
    "Schedule",
    "Step",
    "freeze",
    "stall",
    "thaw",
]
