"""The order in which a plan's cells run."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from ..model.plan import Plan


class Slot(NamedTuple):
    workload: str
    #: From `plan.repeats` on, a spare.
    block: int
    row: str


def shuffled(names: Iterable[str], *keys: object) -> tuple[str, ...]:
    """By hash, so that the order is the same on every host and leaving one out moves no other."""
    return tuple(sorted(names, key=lambda name: sha256(repr((*keys, name)).encode()).digest()))


def row_order(plan: Plan, workload: str, block: int) -> tuple[str, ...]:
    return shuffled(plan.rows, plan.seed, workload, block)


def slots(plan: Plan) -> Iterator[Slot]:
    """Each repeat visits every workload, so a slow drift of the host falls on all alike."""
    for block in range(plan.repeats + plan.spares):
        for workload in plan.workloads:
            for row in row_order(plan, workload.name, block):
                yield Slot(workload.name, block, row)
