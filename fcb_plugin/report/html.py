"""report.html: one file that needs no network and runs no script."""

from collections.abc import Iterator
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import jinja2

from ..judge.summary import Summary
from ..model.measures import MEASURES
from ..model.plan import GATES, TIER_A_ROWS
from ..model.run import COUNTER_EDGES
from . import quantities, sentences
from .charts import charts

#: Okabe and Ito's colour-blind-safe palette, without its yellow, which fades on white.
_COLOURS = ("#000000", "#56b4e9", "#cc79a7", "#009e73", "#d55e00", "#e69f00", "#0072b2")
_DASHES = ("none", "7 3", "2 3")
_SHAPES = ("circle", "square", "triangle", "diamond", "wedge")


class Style(NamedTuple):
    colour: str
    dash: str
    shape: str


def styles(summary: Summary) -> dict[str, Style]:
    """Tier A's rows have the same look in every report."""
    names = dict.fromkeys([*TIER_A_ROWS, *summary.plan.rows])
    dashes = (dash for dash in cycle(_DASHES) for _ in _COLOURS)
    looks = map(Style, cycle(_COLOURS), dashes, cycle(_SHAPES))
    return dict(zip(names, looks, strict=False))


def _gate_counts(summary: Summary) -> Iterator[tuple[str, int, int]]:
    audits = [audit for cell in summary.cells for audit in cell.audits.values() if audit]
    for gate in GATES:
        passed = sum(audit.gates[gate].passed for audit in audits)
        yield gate, passed, len(audits) - passed


def _worst_timing(summary: Summary) -> Iterator[tuple[str, list[int | None]]]:
    """The worst source p50, p99 and maximum, and counter edge, among the accepted runs."""
    for standing in summary.standings:
        runs = [
            metrics
            for cell in summary.cells
            if cell.workload == standing.workload and cell.host in standing.hosts
            for metrics in (cell.metrics or {}).values()
            if metrics
        ]
        late = [run.tick_lateness.percentiles for run in runs if run.tick_lateness.percentiles]
        worst = [max((each[rank] for each in late), default=None) for rank in ("50", "99", "100")]
        edge = max((run.edge_error[name] for run in runs for name in COUNTER_EDGES), default=None)
        yield sentences.title(summary, standing), [*worst, edge]


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"say": sentences, "show": quantities, "measures": MEASURES}
    return environment


def render(summary: Summary) -> str:
    return (
        templates()
        .get_template("report.html")
        .render(
            summary=summary,
            styles=styles(summary),
            charts=charts,
            gates=_gate_counts(summary),
            timing=_worst_timing(summary),
        )
    )
