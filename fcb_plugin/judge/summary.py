"""summary.json: all that follows from a campaign's plan, hosts and blocks."""

from collections.abc import Sequence
from hashlib import sha256

import msgspec

from ..model.figure import Figure, Metrics
from ..model.measures import MEASURES
from ..model.plan import SIDES, Plan
from ..model.provenance import Host
from ..model.workload import Workload
from .accepted import AcceptedBlock
from .audit import Audit
from .estimate import Estimate, estimate, ratio
from .evidence import Class, classify
from .frontier import Frontier, frontiers
from .records import FORMAT, Block, Cell, Header, Verdict


class CellSummary(msgspec.Struct, frozen=True, kw_only=True):
    row: str
    workload: str
    block: int
    host: str
    #: Whether its whole block was. If not, it has audits and nothing else.
    accepted: bool
    audits: dict[str, Audit | None]
    marginal: dict[str, Figure] | None
    metrics: dict[str, Metrics | None] | None


class BlockSummary(msgspec.Struct, frozen=True, kw_only=True):
    folder: str
    workload: str
    block: int
    host: str
    verdict: Verdict
    problems: list[str]


class Standing(msgspec.Struct, frozen=True, kw_only=True):
    """One workload on one group of like hosts."""

    workload: str
    hosts: tuple[str, ...]
    accepted_blocks: int
    rejected_blocks: int
    rows: dict[str, dict[str, Estimate]]
    #: Each row over the first, on the frontier's axes.
    ratios: dict[str, dict[str, Estimate]]
    frontiers: list[Frontier]
    absent_rows: dict[str, str]


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    format: int
    campaign: str
    evidence: Class
    label: str
    reasons: list[str]
    complete: bool
    plan: Plan
    hosts: dict[str, Host]
    standings: list[Standing]
    blocks: list[BlockSummary]
    cells: list[CellSummary]
    #: The SHA-256 of every other file of the receipt.
    files: dict[str, str]
    #: The SHA-256 of the rest of this summary.
    seal: str = ""

    def sealed(self) -> "Summary":
        blank = msgspec.json.encode(msgspec.structs.replace(self, seal=""))
        return msgspec.structs.replace(self, seal=sha256(blank).hexdigest())

    @property
    def stamp(self) -> str:
        return f"{self.evidence} ({self.label})"

    def runs(self, standing: Standing, row: str) -> list[Metrics]:
        """The accepted 2B runs behind one row of a standing."""
        return [
            metrics
            for cell in self.cells
            if (cell.row, cell.workload) == (row, standing.workload) and cell.host in standing.hosts
            if cell.metrics and (metrics := cell.metrics["2B"])
        ]


def absent_rows(host: Host, workload: Workload) -> dict[str, str]:
    """The rows that cannot run this workload on this host, with the reasons."""
    limits = {name: row.manifest.cannot_hold(workload.loci) for name, row in host.rows.items()}
    return host.absent_rows | {name: reason for name, reason in limits.items() if reason}


def summarise(
    header: Header, hosts: dict[str, Host], blocks: Sequence[Block], files: dict[str, str]
) -> Summary:
    plan = header.plan
    hosts = dict(sorted(hosts.items()))
    groups: dict[str, list[Host]] = {}
    for host in hosts.values():
        groups.setdefault(host.group, []).append(host)
    verdicts = {block.serial: block.verdict for block in blocks}
    accepted = {
        block.serial: AcceptedBlock(block, hosts[block.host].counters)
        for block in blocks
        if verdicts[block.serial] == "accepted"
    }
    standings = []
    for workload in plan.workloads:
        for group in groups.values():
            names = {host.name for host in group}
            own = [b.serial for b in blocks if b.workload == workload.name and b.host in names]
            good = [accepted[serial] for serial in own if serial in accepted]
            rejected = sum(verdicts[serial] != "unfinished" for serial in own) - len(good)
            standings.append(_standing(plan, workload, group, good, rejected))
    complete = bool(hosts) and all(each.accepted_blocks >= plan.repeats for each in standings)
    evidence, label, reasons = classify(plan, list(hosts.values()), complete)
    return Summary(
        format=FORMAT,
        campaign=header.campaign,
        evidence=evidence,
        label=label,
        reasons=reasons,
        complete=complete,
        plan=plan,
        hosts=hosts,
        standings=standings,
        blocks=[_block(block) for block in blocks],
        cells=[
            _cell(block, cell, accepted.get(block.serial))
            for block in blocks
            if verdicts[block.serial] != "unfinished"
            for cell in block.cells
        ],
        files=dict(sorted(files.items())),
    ).sealed()


def _block(block: Block) -> BlockSummary:
    return BlockSummary(
        folder=block.folder,
        workload=block.workload,
        block=block.number,
        host=block.host,
        verdict=block.verdict,
        problems=block.problems("row") + block.problems("host"),
    )


def _cell(block: Block, cell: Cell, accepted: AcceptedBlock | None) -> CellSummary:
    return CellSummary(
        row=cell.row,
        workload=block.workload,
        block=block.number,
        host=block.host,
        accepted=accepted is not None,
        audits={side: cell.runs[side].audit if side in cell.runs else None for side in SIDES},
        marginal=accepted.marginals[cell.row] if accepted else None,
        metrics={side: cell.runs[side].metrics for side in SIDES} if accepted else None,
    )


def _standing(
    plan: Plan, workload: Workload, hosts: list[Host], blocks: list[AcceptedBlock], rejected: int
) -> Standing:
    host = hosts[0]
    absent = absent_rows(host, workload)
    rows = {
        row: {name: estimate([block.figure(row, name) for block in blocks]) for name in MEASURES}
        for row in plan.rows
        if row not in absent
    }
    in_kernel = [row for row in rows if host.rows[row].manifest.scheduler == "kernel"]
    found = frontiers(workload, rows, in_kernel, host.counters, plan)
    names = list(rows)
    return Standing(
        workload=workload.name,
        hosts=tuple(host.name for host in hosts),
        accepted_blocks=len(blocks),
        rejected_blocks=rejected,
        rows=rows,
        ratios={
            row: {axis: ratio(rows[row][axis], rows[names[0]][axis]) for axis in found[0].axes}
            for row in names[1:]
        },
        frontiers=found,
        absent_rows=absent,
    )
