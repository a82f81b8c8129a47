"""Re-derives a campaign from its raw runs. Needs no toolchain and runs no row."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ..errors import ReceiptError
from ..judge.records import Block, Cell, judge_pair, run_file, schedule_file
from ..judge.summary import Summary, absent_rows
from ..model.plan import SIDES, Plan, Rules
from ..model.provenance import Host
from ..model.run import RawRun
from ..model.schedule import Schedule
from ..rows.wire import encode_schedule
from . import files
from .codec import to_json, unpack
from .store import SUMMARY, Store

_MOST_FIGURES = 8


class Verification(NamedTuple):
    problems: list[str]
    files: int
    runs: int


def verify(folder: Path) -> Verification:
    problems: list[str] = []
    stored = store = None
    try:
        stored = files.load(folder / SUMMARY, Summary)
    except ReceiptError as error:
        problems.append(str(error))
    try:
        store = Store.open(folder)
    except ReceiptError as error:
        problems.append(str(error))
    # The blocks' own lists still find damage when the summary is gone.
    listed = (store.hashes if store else {}) | (stored.files if stored else {})
    damaged = dict(damaged_files(folder, listed))
    problems += damaged.values()
    if store is None:
        return Verification(list(dict.fromkeys(problems)), len(listed), 0)

    runs = 0
    for serial, block in store.blocks.items():
        if any(f"{block.folder}/{name}" in damaged for name in block.files):
            continue
        try:
            again = _rederive(folder, block, store.header.plan, store.hosts[block.host])
        except ReceiptError as error:
            problems.append(str(error))
            continue
        problems += _mismatches(folder / block.folder / "block.json", block, again)
        runs += sum(run.audit is not None for cell in again.cells for run in cell.runs.values())
        store.blocks[serial] = again
    if stored and not problems:
        derived = store.summary()
        problems += _mismatches(folder / SUMMARY, stored, derived)
        if not problems and to_json(derived) != files.read(folder / SUMMARY):
            problems.append(f"{folder / SUMMARY}: altered, though its figures still follow")
    return Verification(problems, len(listed), runs)


def damaged_files(folder: Path, hashes: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for name, expected in hashes.items():
        try:
            if not (folder / name).resolve().is_relative_to(folder.resolve()):
                yield name, f"{name}: lies outside the campaign"
            elif sha256(files.read(folder / name)).hexdigest() != expected:
                yield name, f"{folder / name}: altered or truncated (its SHA-256 has changed)"
        except (ReceiptError, ValueError) as error:
            yield name, str(error)


def _rederive(folder: Path, block: Block, plan: Plan, host: Host) -> Block:
    place = folder / block.folder

    def require(holds: bool, name: str, claim: str) -> None:
        if not holds:
            raise ReceiptError(f"{place / name}: {claim}")

    def load(name: str, kind: Any) -> Any:
        return unpack(files.read(place / name), kind, place / name)

    known = block.workload in (workload.name for workload in plan.workloads)
    require(known, "block.json", "its workload is not in the plan")
    due = set(plan.rows) - set(absent_rows(host, plan.workload(block.workload)))
    require(set(block.rows) == due <= set(host.rows), "block.json", "its rows are not the plan's")
    if not block.cells:
        return block
    schedules: dict[str, Schedule] = {side: load(schedule_file(side), Schedule) for side in SIDES}
    windows = [schedule.window for schedule in schedules.values()]
    require(windows == [plan.window, 2 * plan.window], "B.schedule", "not the plan's windows")
    carriers = host.placement.carriers
    wire = {s: sha256(encode_schedule(schedules[s], len(carriers))).hexdigest() for s in SIDES}
    prefix = encode_schedule(schedules["2B"].until(plan.window), len(carriers))
    require(sha256(prefix).hexdigest() == wire["B"], "B.schedule", "2B does not extend it")

    cells = []
    for position, cell in enumerate(block.cells):
        runs = {}
        for side in (s for s in SIDES if s in cell.runs and cell.runs[s].audit):
            name = run_file(position, side)
            raw: RawRun = load(name, RawRun)
            given = (raw.row, raw.carriers, raw.schedule_sha256) == (cell.row, carriers, wire[side])
            require(given and raw.fits(schedules[side]), name, "not a run of this cell's schedule")
            runs[side] = schedules[side], raw
        judged = judge_pair(runs, Rules(plan.tolerances, host.counters))
        cells.append(Cell(cell.row, cell.runs | judged))
    return msgspec.structs.replace(block, cells=tuple(cells))


def _mismatches(file: Path, stored: object, derived: object) -> list[str]:
    if stored == derived:
        return []
    found = list(_walk("", msgspec.to_builtins(stored), msgspec.to_builtins(derived)))
    return [f"{file}: {mismatch}" for mismatch in found[:_MOST_FIGURES]]


def _walk(path: str, stored: Any, derived: Any) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(derived, dict):
        for key in stored | derived:
            yield from _walk(f"{path}.{key}", stored.get(key), derived.get(key))
    elif isinstance(stored, list | tuple) and isinstance(derived, list | tuple):
        if len(stored) != len(derived):
            yield f"{path[1:]} has {len(stored)} entries, but {len(derived)} follow"
        for index, pair in enumerate(zip(stored, derived, strict=False)):
            yield from _walk(f"{path}[{index}]", *pair)
    elif stored != derived:
        yield f"{path[1:]} is {str(stored)[:80]}, but {str(derived)[:80]} follows from the raw runs"
