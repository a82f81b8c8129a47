"""The charts of one standing, as geometry. The template turns them into SVG."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median

from ..judge.frontier import Frontier
from ..judge.summary import Standing, Summary
from ..model.figure import Distribution, Metrics
from ..model.measures import LATENCIES, MEASURES
from .axes import Axis, fitted, lanes, percentile_axis
from .sentences import left_unserved

Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    row: str
    points: list[Point]
    #: line, thread (a thin line), dots, or ring (a frontier member's median).
    mark: str


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    series: list[Series] = field(default_factory=list)
    #: None for a chart that has only its caption, which then says why.
    axes: tuple[Axis, Axis] | None = None
    #: Whether each row has a lane of its own, with its name on it.
    laned: bool = False


def _along(series: list[Series], coordinate: int) -> list[float]:
    return [point[coordinate] for each in series for point in each.points]


def charts(summary: Summary, standing: Standing) -> Iterator[Chart]:
    workload = summary.plan.workload(standing.workload)
    runs = {row: summary.runs(standing, row) for row in standing.rows}
    unserved = left_unserved(standing, summary.plan)
    yield _percentiles(runs, bool(workload.open), unserved)
    yield _timeline(runs, 2 * summary.plan.window, bool(workload.open), unserved)
    drawn = [each for each in standing.frontiers if each.members] or standing.frontiers[:1]
    yield from (_frontier(standing, frontier, unserved) for frontier in drawn)
    waits = ["unserved_tail"] * bool(workload.open)
    for name in waits + ["largest_gap", "closed_tail"] * bool(workload.closed):
        yield _strip(standing, name)


def curve(populations: list[Distribution]) -> list[Point]:
    """The median across blocks at each rank that the smallest block has the samples for."""
    known = [each.percentiles for each in populations if each.percentiles]
    if not known or len(known) < len(populations):
        return []
    count = min(each.count for each in populations)
    places = {rank: 100 / (100 - float(rank)) for rank in known[0] if rank != "100"}
    places = {rank: x for rank, x in places.items() if x < count} | {"100": count}
    return [(x, median(each[rank] for each in known)) for rank, x in places.items()]


def _percentiles(runs: dict[str, list[Metrics]], is_open: bool, unserved: str) -> Chart:
    title = "Latency by percentile"
    curves = {
        row: curve([(m.open if is_open else m.closed)["ready_to_progress"] for m in metrics])
        for row, metrics in runs.items()
    }
    series = [Series(row, points, "line") for row, points in curves.items() if points]
    caption = (
        "Open loop, from the nominal instant to completion, over admitted intents."
        if is_open
        else "Closed loop, between completions. Sampled, so no axis of the frontier."
    )
    if missing := [row for row, points in curves.items() if not points]:
        caption += f" Withheld for {', '.join(missing)}: a block had no such sample."
    if not series:
        return Chart(title, caption)
    axes = (
        percentile_axis(round(max(_along(series, 0)))),
        fitted("latency", _along(series, 1), "ns"),
    )
    caption += f" Each point is the median across blocks.{unserved}"
    return Chart(title, caption, series, axes)


def _timeline(runs: dict[str, list[Metrics]], window: int, is_open: bool, unserved: str) -> Chart:
    title = "Latency over time"
    series = [
        Series(row, list(run.timeline), "thread")
        for row, metrics in runs.items()
        for run in metrics
        if run.timeline
    ]
    what = "admitted open-loop intents" if is_open else "closed-loop samples"
    if not series:
        return Chart(title, f"Withheld: there are no {what}.")
    across = fitted("time since t0", [window * 0.999], "ns", log=False)
    caption = f"p99 of the {what} due in each slice of 2B; a line for each block.{unserved}"
    return Chart(title, caption, series, (across, fitted("p99 latency", _along(series, 1), "ns")))


def _frontier(standing: Standing, frontier: Frontier, unserved: str) -> Chart:
    axes = frontier.axes
    across = next((a for a in ("cpu", "instructions", "throughput") if a in axes), axes[-1])
    up = next((axis for axis in axes if axis != across), across)
    series = []
    for row, estimates in standing.rows.items():
        x, y = estimates[across].known, estimates[up].known
        if x and y and row not in frontier.left_out:
            series.append(Series(row, list(zip(x, y, strict=True)), "dots"))
            if row in (frontier.members or ()):
                series.append(Series(row, [(median(x), median(y))], "ring"))
    title = f"Frontier: {MEASURES[up].title} against {MEASURES[across].title}"
    if not series:
        return Chart(title, "Withheld: no row has both figures. The table gives the reasons.")
    caption = "A point for each block. A ring marks the median of a row on the frontier"
    others = [MEASURES[axis].title for axis in axes if axis not in (across, up)]
    caption += f", which also weighs {' and '.join(others)}." if others else "."
    caption += unserved if up in LATENCIES else ""
    x_axis, y_axis = (
        fitted(MEASURES[name].title, _along(series, coordinate), MEASURES[name].unit)
        for coordinate, name in enumerate((across, up))
    )
    return Chart(title, caption, series, (x_axis, y_axis))


def _strip(standing: Standing, name: str) -> Chart:
    measure = MEASURES[name]
    series = [
        Series(row, [(value, lane) for value in estimates[name].known], "dots")
        for lane, (row, estimates) in enumerate(standing.rows.items())
    ]
    caption = {
        "unserved_tail": "The longest open-loop wait still running at the deadline.",
        "largest_gap": "The longest that a closed Locus went between two completions.",
        "closed_tail": "The longest that a closed Locus had been waiting at the deadline.",
    }[name]
    title, values = measure.title.capitalize(), _along(series, 0)
    if all(each.points for each in series) and not any(values):
        return Chart(title, f"{caption} It was zero for every row, in every block.")
    axes = fitted(measure.title, values, measure.unit), lanes(len(series))
    return Chart(title, f"{caption} A point for each block.", series, axes, laned=True)
