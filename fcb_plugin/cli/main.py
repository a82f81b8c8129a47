"""The `fcb` command: parses, then imports only what the chosen command needs."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import cast

from .. import __version__
from ..errors import FcbError
from ..options import OPTIONS

#: command: (module, help)
COMMANDS = {
    "smoke": ("suites", "a short development comparison"),
    "controls": ("suites", "show that each row and the harness measure what they claim to"),
    "mutants": ("suites", "show that each control can fail"),
    "guards": ("suites", "check the retained evidence"),
    "battery": ("suites", "a full campaign, with --host-dedicated or --fcb-rehearse"),
    "reference": ("host", "record this host's fingerprint, speed and timer jitter"),
    "preflight": ("host", "say whether this host is fit for an official campaign"),
    "authorize": ("host", "GO or HOLD for an official campaign"),
    "rows": ("host", "list the rows, with each toolchain or why it is unavailable"),
    "new-row": ("scaffold", "create a folder with a working row"),
    "verify": ("readers", "re-derive every audit and figure of a campaign"),
    "report": ("readers", "print a campaign's scorecard and write its report.html"),
    "compare": ("readers", "say what changed between two campaigns"),
    "export": ("readers", "print a campaign's figures for another tool"),
}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="fcb", description="Compare schedulers, with receipts.")
    top.add_argument("--version", action="version", version=f"fcb {__version__}")
    subparsers = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands = {}
    for name, (module, text) in COMMANDS.items():
        epilog = "Any other argument goes to pytest." if module == "suites" else None
        command = commands[name] = subparsers.add_parser(
            name, help=text, description=text, epilog=epilog, allow_abbrev=False
        )
        for option, (value, text) in OPTIONS.items() if module in ("suites", "host") else ():
            if value is None:
                command.add_argument(option, action="append_const", const=None, help=text)
            else:
                command.add_argument(option, action="append", metavar=value, help=text)
        if module == "host":
            command.add_argument("--json", action="store_true", help="print JSON")
    add = commands["battery"].add_argument
    add("--hosts", metavar="A,B", help="run on these hosts, over ssh")
    add("--python", default="python3", help="the hosts' Python that has FCB (default: python3)")
    add("--ssh-config", metavar="FILE", help="in place of ~/.ssh/config")
    commands["new-row"].add_argument("name", help="of the row, and of its folder")
    for name in ("verify", "report", "export"):
        commands[name].add_argument("campaign", help="its folder")
    add = commands["export"].add_argument
    add("--format", choices=("csv", "json", "markdown", "go"), default="csv", help="default: csv")
    add("-o", "--output", metavar="FILE", help="in place of standard output")
    add = commands["compare"].add_argument
    add("old", help="the earlier campaign")
    add("new", help="the later campaign")
    add(
        "--fail-on",
        action="append",
        default=[],
        metavar="METRIC=N%",
        help="exit 1 if it worsens by more",
    )
    add(
        "--metrics",
        default="",
        metavar="A,B",
        help="default: those of --fail-on, or the frontier's",
    )
    add("--rows", default="", metavar="A,B", help="default: all")
    add("--workloads", default="", metavar="A,B", help="default: all")
    return top


def main(argv: Sequence[str] | None = None) -> int:
    top = parser()
    arguments, arguments_for_pytest = top.parse_known_args(argv)
    module = COMMANDS[arguments.command][0]
    if arguments_for_pytest and module != "suites":
        top.error(f"unrecognized arguments: {' '.join(arguments_for_pytest)}")
    arguments.pytest = arguments_for_pytest
    # FCB does no linear algebra, and numpy's pool would take a thread for every CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status: int = import_module(f"{__package__}.{module}").run(arguments)
        sys.stdout.flush()
    except FcbError as error:
        print(f"fcb {arguments.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
