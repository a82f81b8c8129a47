"""Receipts of runs outside a campaign: a folder for each pytest item, and the session's ledger."""

import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from ..errors import ReceiptError
from ..judge.audit import Audit, audit
from ..judge.ledger import Ledger
from ..judge.records import FORMAT
from ..model.plan import Rules
from ..model.provenance import RowBuild
from ..model.run import RawRun
from ..model.schedule import Schedule
from . import files
from .codec import pack, to_json, unpack
from .verify import Verification, damaged_files

LEDGER, ITEM = "checks.json", "receipt.json"


class RunEntry(msgspec.Struct, frozen=True):
    build: RowBuild
    rules: Rules
    audit: Audit


class Item(msgspec.Struct):
    format: int
    item: str
    runs: list[RunEntry] = []
    faults: list[str] = []
    notes: dict[str, int | str] = {}
    files: dict[str, str] = {}


class ItemReceipt:
    def __init__(self, session: Path, nodeid: str) -> None:
        slug = re.sub(r"[^\w.-]+", "-", nodeid.rpartition("/")[2], flags=re.ASCII)[:100].strip("-")
        self.folder = session / f"{slug}-{sha256(nodeid.encode()).hexdigest()[:6]}"
        self.path = self.folder / ITEM
        self.record = Item(FORMAT, nodeid)

    def add(self, entry: RunEntry, schedule: Schedule, raw: RawRun) -> None:
        for suffix, content in (("schedule", schedule), ("run", raw)):
            name = f"{len(self.record.runs)}.{suffix}"
            self.record.files[name] = files.write(self.folder / name, pack(content))
        self.record.runs.append(entry)

    def save(self) -> None:
        files.write(self.path, to_json(self.record))


def ledgers(receipts: Path) -> Iterator[Ledger]:
    """Oldest first. One that cannot be read authorizes nothing."""
    for path in sorted(receipts.glob(f"*/{LEDGER}")):
        with suppress(ReceiptError):
            yield files.load(path, Ledger)


def verify_items(paths: list[Path]) -> Verification:
    problems: list[str] = []
    listed = runs = 0
    for path in paths:
        try:
            item = files.load(path, Item)
            listed += len(item.files)
            if damaged := dict(damaged_files(path.parent, item.files)):
                problems += damaged.values()
                continue
            for number, entry in enumerate(item.runs):
                first, second = (path.with_name(f"{number}.{end}") for end in ("schedule", "run"))
                schedule = unpack(files.read(first), Schedule, first)
                raw = unpack(files.read(second), RawRun, second)
                if not raw.fits(schedule) or audit(schedule, raw, entry.rules) != entry.audit:
                    problems.append(f"{path}: the audit of run {number} does not follow")
                runs += 1
        except ReceiptError as error:
            problems.append(str(error))
    return Verification(problems, listed, runs)
