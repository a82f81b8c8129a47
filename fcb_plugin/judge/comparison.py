"""Two campaigns, figure by figure."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import msgspec

from ..errors import InputError
from ..model.fields import suggest
from ..model.provenance import differences
from .change import Change, blocks_needed, change
from .estimate import Estimate
from .summary import Standing, Summary


class Line(NamedTuple):
    workload: str
    hosts: tuple[str, ...]
    row: str
    measure: str
    old: float
    new: float
    change: Change

    def exceeds(self, limit: float) -> bool:
        """A worsening by more than `limit`: of the old value, or for a share, of the whole."""
        whole = self.change.relative or self.measure == "unserved_share"
        bound = limit if whole else limit * abs(self.old)
        return self.change.verdict == "worse" and abs(self.change.size) > bound


class Comparison(NamedTuple):
    lines: list[Line]
    #: What was left out, and why.
    notes: list[str]
    #: What a gate cannot vouch for: (measure, why), where the old campaign has it and the new not.
    lost: list[tuple[str, str]]

    @property
    def blocks_needed(self) -> int:
        return blocks_needed(len(self.lines))


def _paired(
    old: Summary, new: Summary, only: Collection[str]
) -> Iterator[tuple[Standing, Standing]]:
    names = [{w.name for w in s.plan.workloads if not only or w.name in only} for s in (old, new)]
    if odd := (names[0] ^ names[1]) | (set(only) - names[0]):
        raise InputError(
            f"the campaigns differ in workload: {', '.join(sorted(odd))} not in both; "
            "name the shared ones with --workloads"
        )
    found = differences({"window (ns)": old.plan.window}, {"window (ns)": new.plan.window})
    for name in sorted(names[0]):
        a, b = (
            msgspec.to_builtins(s.plan.workload(name)) | {"description": ""} for s in (old, new)
        )
        found += [f"in {name}, {difference}" for difference in differences(a, b)]
    if found:
        raise InputError(f"the campaigns differ in workload: {'; '.join(found)}")
    for first, second in ((new, old), (old, new)):
        pairs = []
        for standing in (s for s in first.standings if s.workload in names[0]):
            conditions = first.hosts[standing.hosts[0]].conditions
            unlike, match = min(
                (
                    (differences(second.hosts[other.hosts[0]].conditions, conditions), other)
                    for other in second.standings
                    if other.workload == standing.workload
                ),
                key=lambda pair: (len(pair[0]), pair[1].hosts != standing.hosts),
            )
            if unlike:
                raise InputError(f"the campaigns differ in host or counters: {'; '.join(unlike)}")
            pairs.append((standing, match))
    yield from pairs


def compare(
    old: Summary,
    new: Summary,
    measures: Collection[str] = (),
    rows: Collection[str] = (),
    workloads: Collection[str] = (),
) -> Comparison:
    """With no `measures`, each workload's frontier axes. Raises InputError for unlike campaigns."""
    found: list[tuple[Standing, str, str, Estimate, Estimate]] = []
    notes, lost = [], []
    known = dict.fromkeys([*old.plan.rows, *new.plan.rows])
    if unknown := [row for row in rows if row not in known]:
        raise InputError(f"no row {unknown[0]} in either campaign; {suggest(unknown[0], known)}")
    for before, after in _paired(old, new, workloads):
        axes = dict.fromkeys(axis for frontier in before.frontiers for axis in frontier.axes)
        for row in (r for r in before.rows | after.rows if not rows or r in rows):
            if row not in before.rows:
                notes.append(f"{before.workload}, {row}: only in the new campaign")
                continue
            later: Mapping[str, Estimate] = after.rows.get(row, {})
            for name in measures or axes:
                a, b = before.rows[row][name], later.get(name)
                if a.known and b and b.known:
                    found.append((before, row, name, a, b))
                elif a.known or not a.points:
                    why = (b.reason or a.reason) if b else "not in the new campaign"
                    lost.append((name, f"{before.workload}, {row}, {name}: {why}"))
    if not found:
        raise InputError("the campaigns have no such figure in common; check the rows and metrics")
    lines = []
    for standing, row, name, a, b in found:
        shift = change(a.known, b.known, name, len(found), new.plan)
        assert a.median is not None
        assert b.median is not None
        lines.append(Line(standing.workload, standing.hosts, row, name, a.median, b.median, shift))
    return Comparison(lines, notes, lost)
