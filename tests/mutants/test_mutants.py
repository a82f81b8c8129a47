"""Each control fails under its mutant, for the stated reason, while the unmutated twin passes."""

import os

import pytest

from fcb_plugin.api import RowFaultError
from fcb_plugin.rows.mutants import HARNESS, catalogue

from .mutate import call, control, mutate_harness, mutated_row

SHARED = [mutant for mutant in catalogue() if not mutant.in_every_row]
IN_EVERY_ROW = [mutant for mutant in catalogue() if mutant.in_every_row]


def cases(mutants):
    return [
        pytest.param(mutant, name, id=f"{mutant.name}-{position}")
        for mutant in mutants
        for position, name in enumerate(mutant.caught_by)
    ]


def assert_caught(fcb, monkeypatch, mutant, name, row, edit):
    test = control(name)
    call(test, fcb=fcb, fcb_row=row, **mutant.arguments)

    if HARNESS in mutant.edits:
        mutate_harness(edit, monkeypatch)
    else:
        row = mutated_row(row, edit)
    with pytest.raises((AssertionError, RowFaultError), match=mutant.caught_by[name]) as caught:
        call(test, fcb=fcb, fcb_row=row, **mutant.arguments)
    label = f"{mutant.name} [{row.name}]" if mutant.in_every_row else mutant.name
    check = name.split("_")[0].split("::")[0].upper().replace("CLASS", "S")
    fcb.note(mutant=label, caught_by=check, reason=" ".join(str(caught.value).split())[:200])


@pytest.mark.parametrize(("mutant", "name"), cases(SHARED))
def test_the_control_catches_its_mutant(fcb, monkeypatch, mutant, name):
    if mutant.needs == "perf" and fcb.counters == "none":
        pytest.skip("this mutant edits the perf group, and perf is refused here")
    if mutant.needs == "two CPUs" and len(os.sched_getaffinity(0)) < 2:
        pytest.skip("this mutant needs a second CPU to escape to")
    [(target, edit)] = mutant.edits.items()
    row = fcb.row(mutant.row if target == HARNESS else target)
    assert_caught(fcb, monkeypatch, mutant, name, row, edit)


@pytest.mark.parametrize(("mutant", "name"), cases(IN_EVERY_ROW))
def test_the_control_catches_the_mutant_of_each_row(fcb, monkeypatch, fcb_row, mutant, name):
    assert_caught(fcb, monkeypatch, mutant, name, fcb_row, mutant.edit_of(fcb_row.name))
