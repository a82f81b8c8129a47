"""`fcb verify`, `report`, `compare` and `export`: from receipts alone."""

import re
from argparse import Namespace
from pathlib import Path

from ..errors import InputError
from ..host import lock
from ..judge.comparison import compare
from ..model.fields import suggest
from ..model.measures import MEASURES
from ..paths import default_receipts
from ..receipts import files
from ..receipts.checks import ITEM, verify_items
from ..receipts.store import REPORT, load_summary, locate
from ..receipts.verify import verify
from ..report.changes import changes, shift
from ..report.export import FORMATS
from ..report.html import render
from ..report.quantities import percent
from ..report.scorecard import scorecard
from ..report.sentences import counted

#: A gate that could not have failed must not pass.
CANNOT_TELL = 3


def run(arguments: Namespace) -> int:
    commands = {"verify": _verify, "report": _report, "compare": _compare, "export": _export}
    with lock.shared():
        return commands[arguments.command](arguments)


def _campaign(given: str) -> Path:
    return locate(Path(given), default_receipts())


def _verify(arguments: Namespace) -> int:
    given = Path(arguments.campaign)
    items = [given] if given.name == ITEM else sorted([*given.glob(ITEM), *given.glob(f"*/{ITEM}")])
    found = verify_items(items) if items else verify(_campaign(arguments.campaign))
    if found.problems:
        print(*found.problems, f"NOT VERIFIED: {counted(len(found.problems), 'problem')}", sep="\n")
        return 1
    stamp = "" if items else f"; evidence: {load_summary(_campaign(arguments.campaign)).stamp}"
    print(
        f"VERIFIED: {counted(found.files, 'file')}, {counted(found.runs, 'run')} re-derived{stamp}"
    )
    return 0


def _report(arguments: Namespace) -> int:
    summary = load_summary(folder := _campaign(arguments.campaign))
    files.write(folder / REPORT, render(summary).encode())
    print(f"{scorecard(summary)}\n\nreport: {folder / REPORT}")
    return 0


def _export(arguments: Namespace) -> int:
    text = FORMATS[arguments.format](load_summary(_campaign(arguments.campaign)))
    if arguments.output is None:
        print(text, end="")
        return 0
    try:
        Path(arguments.output).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {arguments.output}: {error.strerror}") from None
    return 0


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _limits(given: list[str]) -> dict[str, float]:
    limits = {}
    for text in _names(",".join(given)):
        if not (match := re.fullmatch(r"(\w+)\s*[=:]\s*(\d+(?:\.\d+)?)\s*%?", text)):
            raise InputError(f"--fail-on: {text!r} is not a metric and a percentage, like p99=10%")
        limits[match[1]] = float(match[2]) / 100
    return limits


def _compare(arguments: Namespace) -> int:
    limits = _limits(arguments.fail_on)
    metrics = dict.fromkeys([*_names(arguments.metrics), *limits])
    comparable = [name for name, measure in MEASURES.items() if measure.direction]
    for name in metrics:
        if name not in comparable:
            raise InputError(f"no metric {name}; {suggest(name, comparable)}")
    old, new = (load_summary(_campaign(given)) for given in (arguments.old, arguments.new))
    for name, limit in limits.items():
        if name != "unserved_share" and limit < new.plan.margin:
            raise InputError(
                f"--fail-on {name}: a change within the plan's margin, {percent(new.plan.margin)}, "
                "is a tie; raise the limit, or declare a smaller margin in a --fcb-plan"
            )
    found = compare(old, new, metrics, _names(arguments.rows), _names(arguments.workloads))
    print(changes(old, new, found))
    if not limits:
        return 0
    gated = [line for line in found.lines if line.measure in limits]
    if failures := [line for line in gated if line.exceeds(limits[line.measure])]:
        for line in failures:
            size = shift(line, line.change.size)
            print(f"REGRESSION: {line.workload}, {line.row}, {line.measure} {size}")
        return 1
    blind = limits.keys() - {line.measure for line in gated} | {name for name, _ in found.lost}
    blind |= {line.measure for line in gated if line.change.verdict == "too few blocks"}
    if blind := blind & limits.keys():
        print(f"CANNOT TELL: the gate could not have caught a change in {', '.join(sorted(blind))}")
        return CANNOT_TELL
    print("NO REGRESSION")
    return 0
