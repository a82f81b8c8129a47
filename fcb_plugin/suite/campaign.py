"""The session's campaign, in the controlling process: its keeper, its progress and its ending."""

import shlex
import time

import pytest

from ..campaign.keeper import Keeper
from ..campaign.remote import KEEPER_LOCK
from ..context import context
from ..errors import FcbError
from ..host import lock
from ..judge.summary import Summary
from ..receipts.store import REPORT
from ..report.scorecard import scorecard
from .hosts import Workers


class Campaign:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        settings = context(config).settings
        workers = Workers(config)
        try:
            self.keeper = Keeper(settings.plan, settings.receipts, settings.resume, workers.hosts)
        except FcbError as error:
            raise pytest.UsageError(str(error)) from None
        workers.attach(self.keeper)
        self._started: tuple[float, int] | None = None
        self._shown = -1
        self._ending: Summary | FcbError | None = None

    def pytest_runtest_logreport(self) -> None:
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if not (self.keeper.begun and self.keeper.plan.kind == "battery" and terminal):
            return
        with KEEPER_LOCK:
            ended, owed = self.keeper.progress()
        if ended == self._shown:
            return
        self._shown = ended
        if self._started is None:
            self._started = time.monotonic(), ended
            terminal.write_line(f"\ncampaign: {self.keeper.store.folder}")
        since, first = self._started
        plan = self.keeper.plan
        each = 3 * plan.window * len(plan.rows) / 1e9
        if ended > first:
            each = (time.monotonic() - since) / (ended - first)
        minutes, seconds = divmod(round(owed * each), 60)
        terminal.write_line(f" block {ended} of {ended + owed} done, {minutes}:{seconds:02} left")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self.keeper.begun:
            return
        try:
            with lock.shared(), KEEPER_LOCK:
                self._ending = self.keeper.finish()
        except FcbError as error:
            self._ending = error
        if not (isinstance(self._ending, Summary) and self._ending.complete):
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._ending is None:
            return
        folder = self.keeper.store.folder
        terminalreporter.section("FCB scorecard")
        if isinstance(self._ending, Summary):
            lines = [scorecard(self._ending), "", f"report:  {folder / REPORT}"]
        else:
            lines = [str(self._ending)]
        lines.append(f"receipt: {folder}")
        if not isinstance(self._ending, Summary) or self.keeper.progress()[1]:
            command = "battery" if self.keeper.plan.kind == "battery" else "smoke"
            lines.append(f"carry on: fcb {command} --fcb-resume {shlex.quote(str(folder))}")
        terminalreporter.write_line("\n".join(lines))
