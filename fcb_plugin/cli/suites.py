"""`fcb smoke`, `controls`, `mutants`, `guards` and `battery`: pytest, on FCB's own items."""

import os
from argparse import Namespace

import pytest

from ..errors import InputError
from ..options import OPTIONS
from ..paths import ROOT, build_cache

#: The user's pytest configuration supplies `fcb_row_dirs`, and must not reshape our items.
_NEUTRAL = {
    "addopts": "",
    "filterwarnings": "",
    "norecursedirs": ".* __pycache__",
    "python_files": "test_*.py",
    "python_functions": "test_",
    "timeout": "0",
}


def pytest_arguments(arguments: Namespace) -> list[str]:
    """Each as --name=value, or pytest would take a path for a place to look for tests."""
    given = [
        name if value is None else f"{name}={value}"
        for name in OPTIONS
        for value in getattr(arguments, name[2:].replace("-", "_")) or ()
    ]
    overrides = [f"--override-ini={name}={value}" for name, value in _NEUTRAL.items()]
    return [f"--rootdir={ROOT}", "--noconftest", "-pno:cacheprovider", *overrides, *given]


def _remote_workers(arguments: Namespace) -> list[str]:
    """A host may carry xdist's own keys, as in `a//python=/opt/fcb/bin/python`."""
    found = ["--dist=each"]
    for host in arguments.hosts.split(","):
        target, *pairs = host.strip().split("//")
        if not target:
            raise InputError(f"--hosts: {arguments.hosts!r} has an empty name; write it like a,b")
        keys = {"python": arguments.python, "chdir": ".", "ssh_config": arguments.ssh_config}
        keys |= dict(pair.partition("=")[::2] for pair in pairs)
        spec = "".join(f"//{key}={value}" for key, value in keys.items() if value)
        # Without the keep-alive, a host that drops off the network would be waited for forever.
        found.append(f"--tx=ssh=-oServerAliveInterval=20 {target}{spec}")
    return found


def run(arguments: Namespace) -> int:
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(build_cache() / "hypothesis"))
    battery = arguments.command == "battery"
    selection = ["--fcb-suite", "-m", "tierA" if battery else arguments.command, "-q"]
    if battery and arguments.hosts is not None:
        selection += _remote_workers(arguments)
    return pytest.main([*pytest_arguments(arguments), *selection, *arguments.pytest])
