"""A campaign in the terminal."""

from ..judge.summary import Standing, Summary
from ..model.measures import MEASURES
from . import sentences
from .quantities import interval, quantity
from .text import table, wrap

_MOST_REJECTIONS = 10


def scorecard(summary: Summary) -> str:
    lines = [f"Evidence: {summary.evidence.upper()}, {summary.label}"]
    lines += [wrap(reason, "  - ") for reason in summary.reasons]
    lines += [wrap(f"Host {sentences.host_line(host)}.") for host in summary.hosts.values()]
    lines += [wrap(sentences.plan_line(summary.plan))]
    lines += [wrap(f"Row {absence}") for absence in sentences.absences(summary)]
    for standing in summary.standings:
        lines += ["", *_standing(summary, standing)]
    if caveats := sentences.caveats(summary):
        lines += ["", *map(wrap, caveats)]
    if rejected := [block for block in summary.blocks if block.verdict != "accepted"]:
        lines += ["", f"{sentences.counted(len(rejected), 'block')} not accepted:"]
    for block in rejected[:_MOST_REJECTIONS]:
        why = "".join(f": {problem.splitlines()[0]}" for problem in block.problems[:1])
        lines.append(wrap(f"{block.workload} block {block.block}, {block.verdict}{why}", "  "))
    return "\n".join(lines)


def _standing(summary: Summary, standing: Standing) -> list[str]:
    description = summary.plan.workload(standing.workload).description
    heading = f"{sentences.title(summary, standing)}: {description}".strip()
    if not standing.accepted_blocks:
        return [wrap(f"{heading} No block was accepted.")]
    names = sentences.columns(summary, standing)
    # A title breaks before its last word, which keeps the columns narrow.
    titles = [MEASURES[name].title.replace("/", " per ").rpartition(" ") for name in names]
    grid = [["", *(title[0] for title in titles)], ["row", *(title[2] for title in titles)]]
    for row, estimates in standing.rows.items():
        grid.append([row, *(quantity(estimates[n].median, MEASURES[n].unit) for n in names)])
        if any(intervals := [interval(estimates[n], MEASURES[n].unit) for n in names]):
            grid.append(["", *intervals])
    return [
        wrap(f"{heading} {sentences.blocks_line(standing)}"),
        table(grid),
        *(wrap(note, "* ") for note in sentences.notes(standing, names)),
    ]
