"""A comparison of two campaigns in the terminal."""

from collections import Counter
from itertools import groupby

from ..judge.change import ALPHA
from ..judge.comparison import Comparison, Line
from ..judge.summary import Summary
from ..model.measures import MEASURES
from .quantities import percent, quantity
from .sentences import counted, listed
from .text import table, wrap


def shift(line: Line, size: float) -> str:
    if line.change.relative:
        return f"{size:+.1%}"
    return "+" * (size > 0) + quantity(size, MEASURES[line.measure].unit)


def _cells(line: Line) -> list[str]:
    change, unit = line.change, MEASURES[line.measure].unit
    values = f"{quantity(line.old, unit)} > {quantity(line.new, unit)}"
    ends = "..".join(shift(line, end) for end in change.interval or ())
    return [f"  {line.measure}", values, shift(line, change.size), ends]


def changes(old: Summary, new: Summary, comparison: Comparison) -> str:
    lines = [wrap(f"{side}: {s.campaign}, {s.stamp}") for side, s in (("old", old), ("new", new))]
    for (workload, hosts, row), group in groupby(comparison.lines, lambda line: line[:3]):
        own = list(group)
        where = f" on {listed(hosts)}" if len(old.hosts) > 1 else ""
        lines += ["", wrap(f"{workload}{where}, {row}")]
        for line, text in zip(own, table(list(map(_cells, own)), gap=1).splitlines(), strict=False):
            verdict = line.change.verdict
            lines.append(
                f"{text}  {verdict}" if len(text + verdict) < 79 else f"{text}\n    {verdict}"
            )
    verdicts = Counter(line.change.verdict for line in comparison.lines)
    tally = "; ".join(f"{verdict}: {number}" for verdict, number in verdicts.items())
    notes = [
        f"{counted(len(comparison.lines), 'comparison')}. {tally}.",
        f"Together the intervals have at least {percent(1 - ALPHA)} coverage. "
        f"A change within {percent(new.plan.margin)} does not count.",
        *(
            f"Not compared: {note}."
            for note in (*comparison.notes, *(w for _, w in comparison.lost))
        ),
    ]
    if verdicts["too few blocks"]:
        needed = comparison.blocks_needed
        notes.append(
            f"Too few blocks to tell: this many comparisons take {needed} in each campaign "
            f"(--fcb-repeats {needed}). Or compare fewer figures, with "
            "--metrics, --rows and --workloads."
        )
    return "\n".join([*lines, "", *map(wrap, notes)])
