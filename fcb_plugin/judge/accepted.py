"""The only door to a marginal or a frontier: types that cannot hold a rejected run."""

from dataclasses import dataclass
from functools import cached_property

from ..model.figure import Figure, Metrics, quotient
from ..model.measures import MEASURES
from .records import Block, Judged


class Passed:
    """A run whose audit passed."""

    def __init__(self, run: Judged) -> None:
        if run.audit is None or not run.audit.passed or run.metrics is None:
            raise ValueError("this run did not pass its audit")
        self.metrics: Metrics = run.metrics


def cpu_counter(level: str) -> str:
    return "process_cpu" if level == "none" else "task_clock"


def marginal(b: Passed, two_b: Passed, level: str) -> dict[str, Figure]:
    """(2B - B) of each counter, over (2B - B) admitted."""
    more = two_b.metrics.counts["admitted"] - b.metrics.counts["admitted"]
    counters = {"cpu": cpu_counter(level), "switches": "context_switches"}
    figures = {}
    for name, measure in MEASURES.items():
        if measure.marginal is None:
            continue
        short, long = (run.metrics.counters[counters.get(name, name)] for run in (b, two_b))
        if short.value is None or long.value is None:
            figure = Figure(None, short.reason or long.reason)
        else:
            figure = quotient(long.value - short.value, more, "2B admitted no more than B")
        figures[measure.marginal] = figure
    return figures


@dataclass(frozen=True)
class AcceptedBlock:
    block: Block
    level: str

    def __post_init__(self) -> None:
        if self.block.verdict != "accepted":
            raise ValueError(f"block {self.block.serial} was not accepted")

    @cached_property
    def marginals(self) -> dict[str, dict[str, Figure]]:
        return {
            cell.row: marginal(Passed(cell.runs["B"]), Passed(cell.runs["2B"]), self.level)
            for cell in self.block.cells
        }

    def figure(self, row: str, name: str) -> Figure:
        """A marginal, or else the figure of the 2B run."""
        if key := MEASURES[name].marginal:
            return self.marginals[row][key]
        cell = self.block.cells[self.block.rows.index(row)]
        return Passed(cell.runs["2B"]).metrics.figures[name]
