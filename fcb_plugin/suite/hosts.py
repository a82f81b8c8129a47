"""xdist's workers, local or over ssh. xdist starts them and sends them their items."""

import dataclasses
from collections.abc import Generator
from typing import Any

import execnet
import pytest
from xdist.workermanage import parse_tx_spec_config

from .. import identity
from ..campaign.keeper import LOCAL, Keeper
from ..campaign.remote import KEEPER_LOCK, serve
from ..context import WORKER_INPUT, context

_INTRODUCTION = """
from fcb_plugin import identity, paths
source = identity.source()
channel.send((source.version, source.sha256, str(paths.ROOT)))
"""


def _host_names(specs: list[execnet.XSpec]) -> list[str]:
    """As given to ssh, without the user's name, and numbered where one is given twice."""
    bare = [str(spec.ssh).split()[-1].rpartition("@")[2] for spec in specs]
    return [
        name if bare.count(name) == 1 and name != LOCAL else f"{name}-{bare[: n + 1].count(name)}"
        for n, name in enumerate(bare)
    ]


class Workers:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        given = parse_tx_spec_config(config) if config.getoption("tx") else []
        specs = [execnet.XSpec(spec) for spec in given]
        self._remote = any(not spec.popen for spec in specs)
        if self._remote and not all(spec.ssh for spec in specs):
            raise pytest.UsageError(
                "--tx: give every host as ssh=HOST; a socket has no authentication"
            )
        self.hosts = _host_names(specs) if self._remote else [LOCAL]
        self._names: dict[str, str] = {}
        if self._remote:
            if config.getoption("dist") == "no" and not config.getoption("collectonly"):
                raise pytest.UsageError("--tx ssh=HOST needs --dist each")
            # Every host walks the whole plan, and passes by what a like host has taken.
            config.option.dist, config.option.maxworkerrestart = "each", "0"
        elif specs and config.getoption("dist") != "no":
            # The cells are all in one file, so they stay in order on one worker.
            config.option.dist = "loadfile"

    def attach(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._config.pluginmanager.register(self)

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self) -> Generator[None, None, None]:
        try:
            return (yield)
        except (execnet.HostNotFound, EOFError, OSError):
            if not self._remote:
                raise
            host = self.hosts[min(len(self._names), len(self.hosts) - 1)]
            remedy = "check that ssh reaches it without a password, and that it has that Python"
            raise pytest.UsageError(f"host {host}: cannot start a worker; {remedy}") from None

    def pytest_xdist_setupnodes(self) -> None:
        if self._remote:
            # xdist would rsync its own pytest to each host. They have theirs.
            session: Any = self._config.pluginmanager.get_plugin("dsession")
            session.nodemanager.roots = []

    def pytest_xdist_newgateway(self, gateway: execnet.Gateway) -> None:
        if not self._remote:
            return
        host = self._names[gateway.id] = self.hosts[len(self._names)]
        ours = identity.source()
        try:
            version, sha256, root = gateway.remote_exec(_INTRODUCTION).receive()
        except execnet.RemoteError as error:
            cause = str(error).strip().rpartition("\n")[2]
            remedy = "install FCB there, or name its Python with --python"
            raise pytest.UsageError(f"host {host}: {cause}; {remedy}") from None
        if (version, sha256) != (ours.version, ours.sha256):
            raise pytest.UsageError(
                f"host {host} has FCB {version} with source hash {sha256[:12]}, and this is "
                f"{ours.version} with {ours.sha256[:12]}; install the same build on both"
            )
        # Our arguments name our files. The host needs none: the plan travels in workerinput.
        config = self._config
        marker = "tierA" if self._keeper.plan.kind == "battery" else "smoke"
        args = ["--fcb-suite", f"--rootdir={root}", "--config-file=/dev/null", "--noconftest"]
        args += ["-pno:cacheprovider", f"-m{marker}", f"-k={config.getoption('keyword')}"]
        config.invocation_params = dataclasses.replace(config.invocation_params, args=(*args,))

    def pytest_configure_node(self, node: Any) -> None:
        channel = node.gateway.newchannel()
        serve(channel, self._keeper)
        given = context(self._config).for_worker(self._names.get(node.gateway.id))
        node.workerinput[WORKER_INPUT] = given | {"channel": channel}

    def pytest_testnodedown(self, node: Any) -> None:
        if self._remote:
            with KEEPER_LOCK:
                self._keeper.leave(self._names[node.gateway.id])
