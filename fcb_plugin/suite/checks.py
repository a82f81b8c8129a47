"""Follows the controls, mutants and guards into a ledger, and prints their verdicts."""

from collections import Counter
from collections.abc import Generator

import msgspec
import pytest

from .. import identity
from ..context import context
from ..errors import FcbError
from ..host.facts import fingerprint
from ..judge.ledger import NO_ROW, SUITES, Entry, Ledger
from ..judge.records import FORMAT
from ..lab import LAB
from ..paths import ROOT
from ..receipts import files
from ..receipts.checks import LEDGER
from ..receipts.codec import to_json
from ..report.verdicts import verdict
from ..rows.build import build
from ..rows.mutants import mutated_rows


def _suite(item: pytest.Item) -> str | None:
    folder = item.path.parent
    return folder.name if folder.name in SUITES and folder.parent == ROOT / "tests" else None


def _row(item: pytest.Item) -> str:
    callspec = getattr(item, "callspec", None)
    return (callspec and callspec.params.get("fcb_row")) or NO_ROW


class Entries:
    """Where items run: puts each one's entry on its report, which xdist carries home."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._totals: dict[str, dict[str, int]] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Before any is deselected, so the totals are those of a whole suite."""
        config = self._config
        # A user's row has no mutants.
        mutated = {NO_ROW, *mutated_rows()}
        items[:] = [item for item in items if _suite(item) != "mutants" or _row(item) in mutated]
        narrowed = any("::" in arg for arg in config.args) or config.getoption("lf", False)
        for suite in SUITES:
            own = [item for item in items if _suite(item) == suite]
            for item in own:
                item.add_marker(suite)
            modules = set((ROOT / "tests" / suite).glob("test_*.py"))
            if not narrowed and {item.path for item in own} == modules:
                self._totals[suite] = dict(Counter(map(_row, own)))
        # The guards check what the other tests left behind.
        items.sort(key=lambda item: _suite(item) == "guards")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        suite = _suite(item)
        if suite and (report.when == "call" or not report.passed):
            lab, row = item.stash.get(LAB, None), _row(item)
            built = row and lab and report.when == "call" and build(lab.settings.catalogue[row])
            entry = Entry(
                suite=suite,
                check=item.path.stem.removeprefix("test_"),
                name=item.name,
                row=row,
                outcome=report.outcome,
                message=str(call.excinfo.value) if call.excinfo else "",
                runs=lab.runs if lab else 0,
                build=built.record.identity if built else None,
                notes=lab.receipt.record.notes if lab else {},
            )
            vars(report)["fcb"] = msgspec.json.encode((entry, self._totals)).decode()
        return report


class Checks:
    """In the controlling process."""

    def __init__(self, config: pytest.Config) -> None:
        self._context = context(config)
        self._entries: dict[str, Entry] = {}
        self._totals: dict[str, dict[str, int]] = {}
        # Hashed now: a source that is edited during the session is not the one that ran.
        self._source = identity.source()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if packed := vars(report).get("fcb"):
            kind = tuple[Entry, dict[str, dict[str, int]]]
            self._entries[report.nodeid], self._totals = msgspec.json.decode(packed, type=kind)

    def _ledger(self) -> Ledger:
        return Ledger(
            format=FORMAT,
            source=self._source,
            fingerprint=fingerprint(),
            totals=self._totals,
            entries=list(self._entries.values()),
        )

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._receipt = f"receipt: {self._context.checks}"
        try:
            if self._entries:
                files.write(self._context.checks / LEDGER, to_json(self._ledger()))
        except FcbError as error:
            self._receipt = str(error)
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not self._entries:
            return
        ledger = self._ledger()
        terminalreporter.section("FCB checks")
        terminalreporter.write_line(self._receipt)
        for suite in SUITES:
            if ledger.of(suite):
                terminalreporter.write_line("\n" + verdict(ledger, suite))
