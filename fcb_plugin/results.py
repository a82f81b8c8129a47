"""What the `fcb` fixture gives back to a test."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .errors import InputError
from .judge.audit import Audit
from .judge.estimate import Estimate
from .judge.frontier import earned_lead
from .judge.metrics import derive
from .judge.summary import Summary
from .model.fields import suggest
from .model.figure import Metrics
from .model.run import RawRun
from .model.schedule import Schedule


@dataclass(frozen=True, repr=False)
class Run:
    """One audited run."""

    schedule: Schedule
    raw: RawRun
    audit: Audit

    def __repr__(self) -> str:
        return f"Run({self.raw.row!r})"

    def require(self, *gates: str) -> None:
        """Fails the test unless these gates hold, and then unless all that blame the row do."""
        __tracebackhide__ = True
        named = [f"{gate}: {text}" for gate in gates for text in self.audit.gates[gate].problems]
        if problems := named or self.audit.problems("row"):
            listed = "\n  ".join(problems)
            raise AssertionError(f"row {self.raw.row} failed its audit:\n  {listed}")

    def total(self, column: str) -> int:
        """A column of the row's result, summed over its Loci."""
        return int(self.raw.result.totals[column].sum())

    @cached_property
    def metrics(self) -> Metrics:
        """Only of a run that the row got right. The host's gates are for the test to weigh."""
        self.require()
        return derive(self.schedule, self.raw)


@dataclass(frozen=True, repr=False)
class Results:
    """Several rows on one workload, from accepted blocks alone."""

    summary: Summary
    #: The campaign's receipt.
    folder: Path

    def estimate(self, row: str, metric: str) -> Estimate:
        rows = self.summary.standings[0].rows
        if row not in rows:
            raise InputError(f"no row {row} in this comparison; {suggest(row, rows)}")
        if metric not in rows[row]:
            raise InputError(f"no metric {metric}; {suggest(metric, rows[row])}")
        return rows[row][metric]

    def median(self, row: str, metric: str) -> float:
        """Times are nanoseconds. Fails the test, with the reason, if the figure is withheld."""
        found = self.estimate(row, metric)
        if found.median is None:
            raise AssertionError(f"{metric} of {row} is withheld: {found.reason}")
        return found.median

    def better(self, row: str, than: str, metric: str) -> bool:
        """Whether every block agrees that `row` is better, and by more than the plan's margin."""
        for name in (row, than):
            self.median(name, metric)
        rows = self.summary.standings[0].rows
        return earned_lead(rows[row], rows[than], metric, self.summary.plan) > 0
