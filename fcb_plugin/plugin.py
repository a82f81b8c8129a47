"""The pytest plugin. It loads in every project, so it imports the rest only when a test asks."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

from .errors import FcbError
from .options import OPTIONS, ROW_DIRS_INI

if TYPE_CHECKING:
    from .api import Lab, Row


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fcb", "FCB, the scheduler comparison")
    for name, (value, text) in OPTIONS.items():
        if value is None:
            group.addoption(name, action="store_true", help=text)
        else:
            action = "append" if name == "--fcb-row-dir" else "store"
            group.addoption(name, action=action, metavar=value, help=text)
    group.addoption("--fcb-suite", action="store_true", help="set by the fcb command")
    parser.addini(ROW_DIRS_INI, "folders that hold FCB rows", type="paths", default=[])


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--fcb-suite"):
        config.pluginmanager.import_plugin("fcb_plugin.suite")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marks = metafunc.definition.iter_markers("parametrize")
    if "fcb_row" in metafunc.fixturenames and not any("fcb_row" in m.args[0] for m in marks):
        from .context import context

        metafunc.parametrize("fcb_row", context(metafunc.config).settings.plan.rows, indirect=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    call: pytest.CallInfo[None],
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """FCB's errors explain themselves, and a traceback would bury the explanation."""
    report = yield
    if report.failed and call.excinfo and isinstance(call.excinfo.value, FcbError):
        report.longrepr = str(call.excinfo.value)
    return report


@pytest.fixture
def fcb(request: pytest.FixtureRequest) -> Iterator[Lab]:
    """Builds and runs rows, audits every run, and keeps the receipt. See `fcb_plugin.api.Lab`."""
    from .lab import open_lab

    with open_lab(request.node) as lab:
        yield lab


@pytest.fixture
def fcb_row(request: pytest.FixtureRequest, fcb: Lab) -> Row:
    """Each selected row in turn, built. One that is not installed is skipped with the remedy."""
    return fcb.row(request.param)
