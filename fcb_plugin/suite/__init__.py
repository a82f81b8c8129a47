"""The plugin for FCB's own pytest items: the battery, the controls, the mutants and the guards."""

import re
import signal
from collections.abc import Generator

import pytest

from ..context import context
from ..host import lock
from ..paths import SHIPPED_TESTS
from .campaign import Campaign
from .cells import Cells
from .checks import Checks, Entries

MARKERS = {
    "controls": "shows that a row and the harness measure what they claim to",
    "mutants": "shows that a control can fail",
    "guards": "keeps the retained evidence and the tree honest",
    "smoke": "a short development comparison",
    "tierA": "the battery; needs --host-dedicated or --fcb-rehearse",
}
TIER_A_USAGE = """the battery needs one of two options:
  --host-dedicated  the official campaign: this host does nothing else, and must pass
                    preflight and authorization
  --fcb-rehearse    the same cells on any host, stamped development"""


def pytest_configure(config: pytest.Config) -> None:
    for name, text in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {text}")
    if config.getoption("--fcb-suite"):
        config.args = list(map(str, SHIPPED_TESTS))
    if config.getoption("help") or config.getoption("markers"):
        return
    plan = context(config).settings.plan
    asked = re.findall(r"(?<!not )\b(?:tierA|smoke)\b", config.getoption("markexpr"))
    if asked == ["tierA"] and plan.kind != "battery":
        raise pytest.UsageError(TIER_A_USAGE)
    if asked == ["smoke"] and plan.kind != "smoke":
        raise pytest.UsageError("the smoke takes neither --host-dedicated nor --fcb-rehearse")

    plugins: list[object] = [Entries(config)]
    if hasattr(config, "workerinput"):
        plugins.append(Cells(config))
    else:
        campaign = Campaign(config)
        plugins += [campaign, Cells(config, campaign.keeper), Checks(config)]
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        config.add_cleanup(lambda: _restore_sigterm(before))
    for plugin in plugins:
        config.pluginmanager.register(plugin)


def _restore_sigterm(handler: "signal._HANDLER") -> None:
    signal.signal(signal.SIGTERM, handler)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_protocol() -> Generator[None, object, object]:
    """No item works while another process is timing."""
    with lock.shared():
        return (yield)
