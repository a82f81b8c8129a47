"""What a campaign records as it goes: runs within cells within blocks."""

from typing import Literal

import msgspec

from ..model.figure import Metrics
from ..model.plan import SIDES, Plan, Rules
from ..model.provenance import Finding
from ..model.run import RawRun
from ..model.schedule import Schedule
from .audit import Audit, audit
from .metrics import derive

#: The version of every file in a receipt.
FORMAT = 1

Verdict = Literal["accepted", "row fault", "host rejection", "unfinished"]


class Header(msgspec.Struct, frozen=True):
    """plan.json, written before the first run."""

    format: int
    campaign: str
    plan: Plan


class Judged(msgspec.Struct, frozen=True):
    """One run. A row that crashed leaves a fault and no audit; a failed audit leaves no metrics."""

    audit: Audit | None
    metrics: Metrics | None = None
    fault: str | None = None

    def problems(self, blaming: Literal["host", "row"]) -> list[str]:
        if self.audit is None:
            return [self.fault or "it left no result"] if blaming == "row" else []
        return self.audit.problems(blaming)


def judge_pair(runs: dict[str, tuple[Schedule, RawRun]], rules: Rules) -> dict[str, Judged]:
    """B and 2B go through the same audit."""
    judged = {}
    for side, (schedule, raw) in runs.items():
        found = audit(schedule, raw, rules)
        judged[side] = Judged(found, derive(schedule, raw) if found.passed else None)
    return judged


class Cell(msgspec.Struct, frozen=True):
    row: str
    #: In the order in which they ran.
    runs: dict[str, Judged]

    def problems(self, blaming: Literal["host", "row"]) -> list[str]:
        return [
            f"{self.row}, {side}: {problem}"
            for side, run in self.runs.items()
            for problem in run.problems(blaming)
        ]


class Block(msgspec.Struct, frozen=True, kw_only=True):
    """block.json, rewritten as each cell ends."""

    #: Counts every block begun in the campaign, so one that is run again keeps both records.
    serial: int
    host: str
    workload: str
    number: int
    #: In the order in which they run.
    rows: tuple[str, ...]
    cells: tuple[Cell, ...] = ()
    #: What the check of the host found when the block ended.
    disturbances: tuple[Finding, ...] = ()
    #: The SHA-256 of each schedule and raw run in the block's folder.
    files: dict[str, str] = {}

    @property
    def folder(self) -> str:
        return f"blocks/{self.serial:04}"

    def problems(self, blaming: Literal["host", "row"]) -> list[str]:
        found = [problem for cell in self.cells for problem in cell.problems(blaming)]
        if blaming == "host":
            found += [f"{finding.check}: {finding.problem}" for finding in self.disturbances]
        return found

    @property
    def verdict(self) -> Verdict:
        if self.problems("row"):
            return "row fault"
        if self.problems("host"):
            return "host rejection"
        done = tuple(cell.row for cell in self.cells if sorted(cell.runs) == sorted(SIDES))
        return "accepted" if done == self.rows else "unfinished"


def schedule_file(side: str) -> str:
    return f"{side}.schedule"


def run_file(position: int, side: str) -> str:
    """By the cell's position in its block, since a row's name need not suit a file system."""
    return f"{position}.{side}.run"
