"""The one owner of a campaign's receipt. It says which blocks are still owed, and stores them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import msgspec
from filelock import FileLock, Timeout

from ..errors import RefusedError
from ..judge.records import FORMAT, Block, Header
from ..judge.summary import Summary
from ..model.plan import Plan
from ..model.provenance import Host, differences
from ..receipts import files
from ..receipts.codec import to_json
from ..receipts.store import REPORT, SUMMARY, Store
from ..report.html import render

LOCAL = "local"


class Tally(msgspec.Struct, frozen=True):
    accepted: int
    needed: int
    #: Whether a like host is still at work. The last to finish gives the verdict.
    pending: bool
    rejections: list[str]


class Keeping(Protocol):
    """What a station may ask of the keeper, in its own process or over xdist's connection."""

    def join(self, host: Host) -> None: ...
    def ready(self) -> str | None: ...
    def claim(
        self, host: str, workload: str, number: int, rows: tuple[str, ...]
    ) -> Block | None: ...
    def record(self, block: Block, contents: dict[str, bytes]) -> None: ...
    def tally(self, host: str, workload: str) -> Tally: ...


class Keeper:
    def __init__(
        self,
        plan: Plan,
        receipts: Path,
        resume: Path | None = None,
        hosts: Iterable[str] = (LOCAL,),
    ) -> None:
        name = files.fresh_name(plan.kind)
        self.plan = plan
        self.store = Store(resume or receipts / name, Header(FORMAT, name, plan))
        self._lock = FileLock(self.store.folder / ".lock", thread_local=False)
        if resume:
            self._take_lock()
            self.store = Store.open(resume)
        self.begun = False
        self._awaited = set(hosts)
        self._joined: dict[str, Host] = {}
        self._refusals: list[str] = []
        #: The block that each host took last, and the workloads that each is done with.
        self._running: dict[str, Block] = {}
        self._tallied: dict[str, set[str]] = {}

    def _take_lock(self) -> None:
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise RefusedError(f"{self.store.folder} is being run by another process") from None

    def join(self, host: Host) -> None:
        self._awaited.discard(host.name)
        self._refusals += self._objections(host)
        self._joined[host.name] = host
        self._tallied[host.name] = set()

    def _objections(self, host: Host) -> list[str]:
        where = "" if host.name == LOCAL else f" on {host.name}"
        found = []
        if host.clearance and host.clearance.findings:
            listed = "\n".join(f"  {finding}" for finding in host.clearance.findings)
            found.append(f"The official campaign is refused{where}. No cell was run.\n{listed}")
        for other in self._joined.values():
            found += [
                f"row {name} has different sources on {host.name} and {other.name}; copy it over"
                for name, row in host.rows.items()
                if other.rows.get(name, row).source_sha256 != row.source_sha256
            ]
        known = self.store.hosts
        if earlier := [known[host.name]] if host.name in known else list(known.values()):
            changes = min((differences(old.setup, host.setup) for old in earlier), key=len)
            if host.name in known and known[host.name].placement != host.placement:
                changes.append(f"the CPUs were {known[host.name].placement}")
            if changes:
                problem = f"cannot resume{where}: {'; '.join(changes)}"
                found.append(f"{problem}. Put that back, or start a new campaign")
        return found

    def leave(self, host: str) -> None:
        """The host has finished or is lost. A block that it left unfinished is owed again."""
        self._awaited.discard(host)
        self._running.pop(host, None)
        self._tallied.pop(host, None)

    def ready(self) -> str | None:
        """The campaign's folder, once every host has joined and none is refused."""
        if self._awaited:
            return None
        if self._refusals:
            raise RefusedError("\n".join(self._refusals))
        if not self.begun:
            self.store.hosts = self._joined | self.store.hosts
            self.store.begin()
            self._take_lock()
            self.begun = True
        return str(self.store.folder)

    def _peers(self, host: str) -> set[str]:
        groups = {name: each.group for name, each in self.store.hosts.items()}
        return {name for name, group in groups.items() if group == groups[host]}

    def _settled(self, peers: set[str], workload: str) -> list[Block]:
        blocks = self.store.blocks.values()
        own = (block for block in blocks if block.workload == workload and block.host in peers)
        return [block for block in own if block.verdict != "unfinished"]

    def claim(self, host: str, workload: str, number: int, rows: tuple[str, ...]) -> Block | None:
        """A new, empty block, if that one is owed and no like host has it."""
        self._running.pop(host, None)
        peers = self._peers(host)
        settled = self._settled(peers, workload)
        running = [b for b in self._running.values() if b.workload == workload and b.host in peers]
        taken = {block.number for block in (*settled, *running)}
        spares_used = sum(each >= self.plan.repeats for each in taken)
        replaceable = sum(block.verdict == "host rejection" for block in settled)
        if number in taken or (number >= self.plan.repeats and spares_used >= replaceable):
            return None
        serial = max(self.store.blocks, default=-1) + 1
        block = Block(serial=serial, host=host, workload=workload, number=number, rows=rows)
        self._running[host] = block
        self.store.put_block(block, {})
        return block

    def record(self, block: Block, contents: dict[str, bytes]) -> None:
        stored = self.store.blocks[block.serial].files
        self.store.put_block(msgspec.structs.replace(block, files=stored), contents)

    def tally(self, host: str, workload: str) -> Tally:
        self._tallied[host].add(workload)
        peers = self._peers(host)
        settled = self._settled(peers, workload)
        return Tally(
            accepted=sum(block.verdict == "accepted" for block in settled),
            needed=self.plan.repeats,
            pending=any(workload not in done for n, done in self._tallied.items() if n in peers),
            rejections=[
                f"block {block.number}: {problem}"
                for block in settled
                for problem in (block.problems("row") + block.problems("host"))[:1]
            ],
        )

    def progress(self) -> tuple[int, int]:
        """Blocks that have ended, and blocks still owed."""
        verdicts = [block.verdict for block in self.store.blocks.values()]
        groups = len({host.group for host in self.store.hosts.values()})
        planned = groups * len(self.plan.workloads) * self.plan.repeats
        ended = len(verdicts) - verdicts.count("unfinished")
        return ended, planned - ended + verdicts.count("host rejection")

    def finish(self) -> Summary:
        """Writes the summary and the report, whether or not the campaign is complete."""
        try:
            summary = self.store.summary()
            files.write(self.store.folder / SUMMARY, to_json(summary))
            files.write(self.store.folder / REPORT, render(summary).encode())
        finally:
            self._lock.release()
        return summary
