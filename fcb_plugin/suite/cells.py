"""Turns the plan into pytest items, in whichever process runs them."""

from collections.abc import Callable, Generator
from typing import cast

import pytest

from ..campaign.keeper import Keeping
from ..campaign.remote import RemoteKeeper
from ..campaign.slots import Slot, slots
from ..campaign.station import Outcome, Station
from ..context import WORKER_INPUT, context
from ..errors import FcbError, RowUnavailableError
from ..lab import RECEIPT_PROPERTY


class Cells:
    def __init__(self, config: pytest.Config, keeper: Keeping | None = None) -> None:
        self._context = context(config)
        self._keeper = keeper or cast(
            Keeping, RemoteKeeper(vars(config)["workerinput"][WORKER_INPUT]["channel"])
        )
        self._station: Station | None = None

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        plan = self._context.settings.plan
        mark = pytest.mark.tierA if plan.kind == "battery" else pytest.mark.smoke

        def block(number: int) -> str:
            return f"block{number}" if number < plan.repeats else f"spare{number - plan.repeats}"

        if "fcb_slot" in metafunc.fixturenames:
            cells = [
                pytest.param(slot, id=f"{slot.workload}-{block(slot.block)}-{slot.row}", marks=mark)
                for slot in slots(plan)
            ]
            metafunc.parametrize("fcb_slot", cells)
        if "fcb_workload" in metafunc.fixturenames:
            names = [pytest.param(workload.name, marks=mark) for workload in plan.workloads]
            metafunc.parametrize("fcb_workload", names)

    @pytest.fixture
    def fcb_station(self, request: pytest.FixtureRequest) -> Station:
        """This host's part in the session's campaign."""
        if self._station is None:
            self._station = Station(self._context.settings, self._keeper, self._context.host)
        request.node.user_properties.append((RECEIPT_PROPERTY, self._station.folder))
        return self._station

    @pytest.fixture
    def fcb_cell(
        self, request: pytest.FixtureRequest, fcb_station: Station, fcb_slot: Slot
    ) -> Callable[[], Outcome]:
        """Runs this item's cell, if the campaign still needs it."""

        def run() -> Outcome:
            try:
                outcome = fcb_station.run(fcb_slot)
            except RowUnavailableError as error:
                pytest.skip(str(error))
            properties = request.node.user_properties
            properties.remove((RECEIPT_PROPERTY, fcb_station.folder))
            properties.append((RECEIPT_PROPERTY, outcome.receipt))
            return outcome

        return run

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Function, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """A refusal, a failed build or a full disk would only fail every later cell as well."""
        in_campaign = "fcb_station" in getattr(item, "fixturenames", ())
        if in_campaign and call.excinfo and isinstance(call.excinfo.value, FcbError):
            item.session.shouldfail = "the campaign cannot go on"
        return (yield)
