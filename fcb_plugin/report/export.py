"""A campaign's figures for other tools. The evidence class travels in every format."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

import msgspec

from ..judge.summary import Summary
from ..model.measures import MEASURES
from . import sentences
from .quantities import interval, quantity

_UNITS = {"/s": "admitted/s", "share": "fraction"}


def _records(summary: Summary) -> Iterator[dict[str, Any]]:
    for standing in summary.standings:
        for row, estimates in standing.rows.items():
            for name, estimate in estimates.items():
                low, high = estimate.interval or (None, None)
                yield {
                    "evidence": summary.evidence,
                    "label": summary.label,
                    "campaign": summary.campaign,
                    "hosts": " ".join(standing.hosts),
                    "counters": summary.hosts[standing.hosts[0]].counters,
                    "workload": standing.workload,
                    "row": row,
                    "metric": name,
                    "unit": _UNITS.get(unit := MEASURES[name].unit, unit),
                    "median": estimate.median,
                    "low": low,
                    "high": high,
                    "coverage": estimate.coverage,
                    "blocks": standing.accepted_blocks,
                    "reason": estimate.reason,
                    "points": estimate.points,
                }


def as_json(summary: Summary) -> str:
    document = {
        "evidence": summary.evidence,
        "label": summary.label,
        "reasons": summary.reasons,
        "campaign": summary.campaign,
        "tolerances": summary.plan.tolerances,
        "absent": sentences.absences(summary),
        "figures": list(_records(summary)),
    }
    return msgspec.json.format(msgspec.json.encode(document)).decode() + "\n"


def as_csv(summary: Summary) -> str:
    def inert(value: Any) -> Any:
        """A spreadsheet would run text that starts like a formula."""
        return f"'{value}" if isinstance(value, str) and value.startswith((*"=+-@",)) else value

    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for number, record in enumerate(_records(summary)):
        del record["points"]
        if not number:
            writer.writerow(record)
        writer.writerow(map(inert, record.values()))
    return out.getvalue()


def _plain(text: str) -> str:
    """Stays text in Markdown: no markup, no HTML, no link, and no way out of a table's cell."""
    escaped = re.sub(r"([\\`*_{}\[\]<>#|!~&$@]|:(?=/)|(?<=www)\.)", r"\\\1", " ".join(text.split()))
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)](?= ))", r"\1\\\2", escaped)


def as_markdown(summary: Summary) -> str:
    facts = [
        *summary.reasons,
        *map(sentences.host_line, summary.hosts.values()),
        sentences.plan_line(summary.plan),
        *sentences.absences(summary),
        *sentences.caveats(summary),
    ]
    lines = [f"# FCB {_plain(summary.campaign)}", "", f"**Evidence: {summary.stamp}**", ""]
    lines += [f"- {_plain(fact)}" for fact in facts]
    for standing in summary.standings:
        names = sentences.columns(summary, standing)
        grid = [["row", *(MEASURES[name].title for name in names)], ["---", *["---:"] * len(names)]]
        for row, estimates in standing.rows.items():
            grid.append([_plain(row)])
            for name in names:
                estimate, unit = estimates[name], MEASURES[name].unit
                spread = interval(estimate, unit)
                grid[-1].append(quantity(estimate.median, unit) + (spread and f" ({spread})"))
        lines += ["", f"## {_plain(sentences.title(summary, standing))}", ""]
        lines += [sentences.blocks_line(standing), "", *(f"| {' | '.join(r)} |" for r in grid), ""]
        lines += [f"- {_plain(note)}" for note in sentences.notes(standing, names)]
    return "\n".join(lines) + "\n"


def as_go_benchmarks(summary: Summary) -> str:
    """A line for each accepted block. The campaign's name is no key, so benchstat pairs files."""
    units = {
        name: "admitted/s" if m.unit == "/s" else f"{name}-{_UNITS.get(m.unit, m.unit)}"
        for name, m in MEASURES.items()
    }
    lines = [f"# FCB {summary.campaign}", f"evidence: {summary.stamp}"]
    for name, measure in MEASURES.items():
        if measure.direction:
            lines.append(
                f"Unit {units[name]} better={'higher' if measure.direction > 0 else 'lower'}"
            )
    for standing in summary.standings:
        host = summary.hosts[standing.hosts[0]]
        lines += [f"cpu: {host.fingerprint.cpu_model}", f"counters: {host.counters}"]
        lines += [f"hosts: {' '.join(standing.hosts)}"] * (len(summary.hosts) > 1)
        for row, estimates in standing.rows.items():
            # A name may hold neither a space nor a slash, and a final -N is the count of CPUs.
            keys = f"workload={quote(standing.workload, safe='')}/row={quote(row, safe='')}"
            for block in range(standing.accepted_blocks):
                values = (f"{e.known[block]!r} {units[n]}" for n, e in estimates.items() if e.known)
                lines.append(
                    f"BenchmarkFCB/{keys}-{len(host.placement.carriers)} 1 {' '.join(values)}"
                )
    return "\n".join(lines) + "\n"


FORMATS: dict[str, Callable[[Summary], str]] = {
    "csv": as_csv,
    "json": as_json,
    "markdown": as_markdown,
    "go": as_go_benchmarks,
}
