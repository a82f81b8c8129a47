"""The `fcb` fixture."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from .campaign.keeper import Keeper
from .campaign.slots import slots
from .campaign.station import Runner, Station
from .campaign.survey import counter_level
from .context import context
from .errors import HostError, RowFaultError, RowUnavailableError
from .host import lock
from .host.topology import place, read_cpus
from .judge.audit import audit
from .measure.disturb import Disturbance
from .measure.run import measure
from .model.fields import parse_fields
from .model.generate import generate
from .model.plan import DEVELOPMENT, Plan, Rules
from .model.provenance import Placement
from .model.schedule import Schedule
from .receipts.checks import ItemReceipt, RunEntry
from .results import Results, Run
from .rows.build import build, why_unavailable
from .rows.catalogue import Row
from .settings import Settings, load_workload, select_rows
from .toml import blaming

RECEIPT_PROPERTY = "fcb_receipt"
LAB = pytest.StashKey["Lab"]()


class Lab:
    """Builds and runs rows for one test. Every run is audited and goes into the test's receipt."""

    def __init__(self, settings: Settings, receipt: ItemReceipt) -> None:
        self.settings, self.receipt = settings, receipt
        #: The runs that this test has made, and the campaigns that hold some of them.
        self.runs = 0
        self.campaigns: list[Path] = []

    def row(self, name: str | None = None) -> Row:
        """The row of that name, or else the first that is selected and installed, built.

        Skips the test if it is not installed, unless --fcb-rows asked for it.
        """
        plan, catalogue = self.settings.plan, self.settings.catalogue
        if name is None:
            name = next((n for n in plan.rows if not why_unavailable(catalogue[n])), plan.rows[0])
        row = catalogue[select_rows([name], catalogue)[0]]
        if reason := why_unavailable(row):
            if plan.rows_required and name in plan.rows:
                raise RowUnavailableError(f"row {name} was asked for, and is absent: {reason}")
            pytest.skip(f"{name}: {reason}")
        build(row)
        return row

    def placement(self, carriers: int | None = None) -> Placement:
        """The session's CPUs, or that many of the host's. Skips the test if it has too few."""
        cpus = read_cpus()
        usual = place(cpus, self.settings.plan.cpus)
        if carriers is None:
            return usual
        if carriers > len(cpus):
            pytest.skip(f"needs {carriers} CPUs, and this process may use {len(cpus)}")
        return place(cpus, tuple(sorted([*dict.fromkeys([*usual.carriers, *cpus])][:carriers])))

    @property
    def counters(self) -> str:
        """`hardware`, `software` or `none`."""
        return counter_level(self.settings.plan, self.placement().carriers)

    def schedule(self, workload: str | Path, window: str = "500ms") -> Schedule:
        """The seeded schedule of a built-in workload or a TOML file."""
        loaded, carriers = load_workload(workload), len(self.placement().carriers)
        with blaming(workload):
            length = parse_fields(Plan, {"window": window})["window"]
            loaded.check_load(length, carriers)
        return generate(loaded, length, carriers, self.settings.plan.seed)

    def run(
        self,
        row: Row,
        schedule: Schedule,
        *disturbances: Disturbance,
        carriers: int | None = None,
    ) -> Run:
        """One run. Raises RowFaultError if the row crashes, hangs or breaks the protocol."""
        if reason := row.manifest.cannot_hold(len(schedule.loci)):
            raise RowUnavailableError(reason)
        built, rules = build(row), Rules(self.settings.plan.tolerances, self.counters)
        placement = self.placement(carriers)
        self.runs += 1
        try:
            raw = measure(built, schedule, placement, rules.counters, disturbances)
        except RowFaultError as error:
            self.receipt.record.faults.append(str(error))
            raise
        found = audit(schedule, raw, rules)
        self.receipt.add(RunEntry(built.record, rules, found), schedule, raw)
        return Run(schedule, raw, found)

    def compare(
        self, rows: Sequence[str], workload: str | Path, *, window: str = "500ms", repeats: int = 5
    ) -> Results:
        """A small development campaign. Fails on a row's fault, or with too few accepted blocks."""
        given = self.settings.plan
        with blaming("compare"):
            fields = parse_fields(Plan, {"rows": list(rows), "window": window, "repeats": repeats})
        fields["rows"] = tuple(dict.fromkeys(self.row(name).name for name in fields["rows"]))
        plan = msgspec.structs.replace(
            given,
            kind="test",
            official=False,
            rows_required=True,
            workloads=(load_workload(workload),),
            tolerances=DEVELOPMENT if given.official else given.tolerances,
            **fields,
        )
        results = self.campaign(plan)
        blocks = results.summary.blocks
        for verdict, error in (("row fault", RowFaultError), ("host rejection", HostError)):
            problems = [text for b in blocks if b.verdict == verdict for text in b.problems]
            if problems and not results.summary.complete:
                raise error("\n".join([f"too few accepted blocks in {results.folder}:", *problems]))
        return results

    def campaign(self, plan: Plan, runner: Runner = measure) -> Results:
        """Any plan, through the code that runs the battery. Not part of the public API."""
        keeper = Keeper(plan, self.settings.receipts)
        station = Station(replace(self.settings, plan=plan), keeper, runner=runner)
        self.campaigns.append(keeper.store.folder)
        try:
            for slot in slots(plan):
                station.run(slot)
        finally:
            self.runs += sum(len(c.runs) for b in keeper.store.blocks.values() for c in b.cells)
            summary = keeper.finish()
        return Results(summary, keeper.store.folder)

    def note(self, **facts: int | str) -> None:
        """Keeps facts in the test's receipt."""
        self.receipt.record.notes |= facts


@contextmanager
def open_lab(item: pytest.Item) -> Iterator[Lab]:
    known = context(item.config)
    lab = item.stash[LAB] = Lab(known.settings, ItemReceipt(known.checks, item.nodeid))
    item.user_properties.append((RECEIPT_PROPERTY, str(lab.receipt.path)))
    item.add_report_section("setup", "fcb receipt", str(lab.receipt.path))
    with lock.shared():
        yield lab
    item.user_properties += [("fcb_campaign", str(folder)) for folder in lab.campaigns]
    lab.receipt.save()
