"""Runs a campaign's cells on one host, and hands each to the keeper as it ends."""

import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from ..errors import RefusedError, RowFaultError, RowUnavailableError
from ..host import facts, lock
from ..host.preflight import disturbances
from ..host.topology import read_cpus
from ..judge.records import Block, Cell, Judged, judge_pair, run_file, schedule_file
from ..judge.summary import absent_rows
from ..measure.run import measure
from ..model.generate import generate
from ..model.plan import SIDES, Rules
from ..model.provenance import Finding, Placement, differences
from ..model.run import RawRun
from ..model.schedule import Schedule
from ..receipts.codec import pack
from ..rows.build import Built
from ..settings import Settings
from .keeper import LOCAL, Keeping, Tally
from .slots import Slot, row_order, shuffled
from .survey import IDLE_SAMPLE, cleared, survey

Runner = Callable[[Built, Schedule, Placement, str], RawRun]

_BETWEEN_BLOCKS = 0.4


class Outcome(NamedTuple):
    """Both lists are empty for a sound cell, and for one that was not needed."""

    receipt: str
    row_problems: list[str]
    host_problems: list[str]


class Station:
    def __init__(
        self, settings: Settings, keeper: Keeping, name: str = LOCAL, runner: Runner = measure
    ) -> None:
        self.plan, self._keeper, self._runner = settings.plan, keeper, runner
        self.host, self._built = survey(settings, name)
        if self.plan.official:
            self.host = cleared(settings, self.host, self._built)
        keeper.join(self.host)
        with lock.released():
            while (folder := keeper.ready()) is None:
                time.sleep(0.05)
        self.folder = folder
        self._place: tuple[str, int] | None = None
        self._block: Block | None = None
        self._schedules: dict[str, Schedule] = {}
        self._watch: facts.Watch | None = None

    def tally(self, workload: str) -> Tally:
        return self._keeper.tally(self.host.name, workload)

    def run(self, slot: Slot) -> Outcome:
        """Raises RowUnavailableError for a row that is absent from a block that does run."""
        if self._place != (slot.workload, slot.block):
            self._open(slot.workload, slot.block)
        if (block := self._block) is None:
            return Outcome(self.folder, [], [])
        if reason := absent_rows(self.host, self.plan.workload(slot.workload)).get(slot.row):
            raise RowUnavailableError(f"{slot.row}: {reason}")
        receipt = f"{self.folder}/{block.folder}/block.json"
        if rejected := block.problems("host"):
            return Outcome(receipt, [], rejected)
        with lock.exclusive():
            cell, contents = self._run_cell(slot, len(block.cells))
            if not block.cells:
                contents |= {schedule_file(side): pack(self._schedules[side]) for side in SIDES}
            block = msgspec.structs.replace(block, cells=(*block.cells, cell))
            if self._watch and (len(block.cells) == len(block.rows) or cell.problems("host")):
                found = self._check_host(self._watch, _BETWEEN_BLOCKS)
                block = msgspec.structs.replace(block, disturbances=tuple(found))
            self._keeper.record(block, contents)
        self._block = block
        return Outcome(receipt, cell.problems("row"), block.problems("host"))

    def _open(self, name: str, number: int) -> None:
        disturbed = self._block is not None and self._block.disturbances
        self._place, self._block = (name, number), None
        if disturbed and (found := self._check_host(facts.Watch(), IDLE_SAMPLE)):
            listed = "\n".join(f"  {finding}" for finding in found)
            raise RefusedError(f"The host is no longer fit, so the campaign stops.\n{listed}")
        workload = self.plan.workload(name)
        absent = absent_rows(self.host, workload)
        rows = tuple(row for row in row_order(self.plan, name, number) if row not in absent)
        self._block = self._keeper.claim(self.host.name, name, number, rows) if rows else None
        if self._block is None:
            return
        carriers = len(self.host.placement.carriers)
        whole = generate(workload, 2 * self.plan.window, carriers, self.plan.seed, number)
        self._schedules = {"B": whole.until(self.plan.window), "2B": whole}
        self._watch = facts.Watch() if self.plan.official else None

    def _run_cell(self, slot: Slot, position: int) -> tuple[Cell, dict[str, bytes]]:
        host, runs, faults = self.host, {}, {}
        for side in shuffled(SIDES, self.plan.seed, *slot):
            schedule = self._schedules[side]
            try:
                raw = self._runner(self._built[slot.row], schedule, host.placement, host.counters)
            except RowFaultError as error:
                faults[side] = Judged(None, fault=str(error))
                break
            runs[side] = schedule, raw
        judged = judge_pair(runs, Rules(self.plan.tolerances, host.counters))
        contents = {run_file(position, side): pack(raw) for side, (_, raw) in runs.items()}
        return Cell(slot.row, judged | faults), contents

    def _check_host(self, watch: facts.Watch, idle_for: float) -> list[Finding]:
        host = self.host
        now = facts.settings(host.placement.carriers[0])
        changes = differences(dict(host.settings), dict(now))
        found = [Finding("drift", change, "put the setting back") for change in changes]
        with lock.exclusive():
            return found + disturbances(watch.activity(idle_for), read_cpus(), host.placement)
