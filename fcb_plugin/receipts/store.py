"""A campaign on disk. See docs/receipts.md."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from ..errors import ReceiptError
from ..judge.records import Block, Header
from ..judge.summary import Summary, summarise
from ..model.provenance import Host
from . import files
from .codec import from_json, to_json

T = TypeVar("T")

PLAN, HOSTS, SUMMARY, REPORT = "plan.json", "hosts.json", "summary.json", "report.html"


def locate(given: Path, receipts: Path) -> Path:
    """A campaign's folder, from its path, a file in it, or its name among `receipts`."""
    for folder in (given, given.parent if given.is_file() else receipts / given):
        if any((folder / name).exists() for name in (PLAN, SUMMARY)):
            return folder.absolute()
    inside = sorted(path.parent for path in given.glob(f"*/{PLAN}"))
    hint = f"the newest in it is {inside[-1]}" if inside else "give the path that its run printed"
    raise ReceiptError(f"{given}: not a campaign (it has no {PLAN}); {hint}")


def load_summary(folder: Path) -> Summary:
    if not (folder / SUMMARY).exists():
        remedy = f"finish the campaign with `fcb battery --fcb-resume {folder}`"
        raise ReceiptError(f"{folder / SUMMARY}: missing; {remedy}")
    summary = files.load(folder / SUMMARY, Summary)
    if summary.seal != summary.sealed().seal:
        raise ReceiptError(f"{folder / SUMMARY}: altered; `fcb verify` names the figure")
    return summary


class Store:
    """The plan, hosts and blocks of one campaign, kept in step with its folder."""

    def __init__(self, folder: Path, header: Header) -> None:
        self.folder, self.header = folder, header
        self.hosts: dict[str, Host] = {}
        self.blocks: dict[int, Block] = {}
        self._hashes: dict[str, str] = {}

    @classmethod
    def open(cls, folder: Path) -> Self:
        hashes = {}

        def load(path: Path, kind: type[T]) -> T:
            data = files.read(path)
            hashes[str(path.relative_to(folder))] = sha256(data).hexdigest()
            return from_json(data, kind, path)

        store = cls(folder, load(folder / PLAN, Header))
        store.hosts = load(folder / HOSTS, dict[str, Host])
        for path in sorted(folder.glob("blocks/*/block.json")):
            block = load(path, Block)
            if block.host not in store.hosts or folder / block.folder != path.parent:
                raise ReceiptError(f"{path}: belongs to no host or block of this campaign")
            store.blocks[block.serial] = block
        store._hashes = hashes
        return store

    def _put(self, name: str, record: object) -> None:
        self._hashes[name] = files.write(self.folder / name, to_json(record))

    def begin(self) -> None:
        """Before the first run, and again on resuming, when any summary is about to go stale."""
        self._put(HOSTS, self.hosts)
        self._put(PLAN, self.header)
        for stale in (SUMMARY, REPORT):
            (self.folder / stale).unlink(missing_ok=True)

    def put_block(self, block: Block, contents: Mapping[str, bytes]) -> None:
        """The record goes last, so it never names a file that is not there."""
        folder = self.folder / block.folder
        hashes = {name: files.write(folder / name, data) for name, data in contents.items()}
        block = msgspec.structs.replace(block, files=block.files | hashes)
        self._put(f"{block.folder}/block.json", block)
        self.blocks[block.serial] = block

    @property
    def hashes(self) -> dict[str, str]:
        return self._hashes | {
            f"{block.folder}/{name}": digest
            for block in self.blocks.values()
            for name, digest in block.files.items()
        }

    def summary(self) -> Summary:
        blocks = [self.blocks[serial] for serial in sorted(self.blocks)]
        return summarise(self.header, self.hosts, blocks, self.hashes)
