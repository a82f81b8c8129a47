"""The one audit of one raw run."""

from typing import Literal

import msgspec

from ..model.plan import GATES, Rules
from ..model.run import RawRun
from ..model.schedule import Schedule
from . import host_gates, row_gates

#: A gate keeps this many of its problems: the first are enough to act on.
MOST_PROBLEMS = 4


class Gate(msgspec.Struct, frozen=True, omit_defaults=True):
    passed: bool
    blames: Literal["host", "row"]
    problems: tuple[str, ...] = ()


class Audit(msgspec.Struct, frozen=True):
    passed: bool
    gates: dict[str, Gate]

    def problems(self, blaming: str | None = None) -> list[str]:
        return [
            f"{name}: {problem}"
            for name, gate in self.gates.items()
            if blaming in (None, gate.blames)
            for problem in gate.problems
        ]


def audit(schedule: Schedule, raw: RawRun, rules: Rules) -> Audit:
    """A drained run has no counters and no cutoff, so it has four gates."""
    of_row = {
        "window": row_gates.window(schedule, raw),
        "replay": row_gates.replayed(schedule, raw),
        "conservation": row_gates.conservation(schedule, raw),
    }
    of_host = {"source_lateness": host_gates.source_lateness(schedule, raw, rules.tolerances)}
    if schedule.window is not None:
        of_host["counters"] = host_gates.counters(raw, rules.counters)
        of_host["cutoff"] = host_gates.cutoff(schedule.window, raw, rules.tolerances)
    found = {name: tuple(problems)[:MOST_PROBLEMS] for name, problems in (of_row | of_host).items()}
    gates = {
        name: Gate(not found[name], "row" if name in of_row else "host", found[name])
        for name in GATES
        if name in found
    }
    return Audit(all(gate.passed for gate in gates.values()), gates)
