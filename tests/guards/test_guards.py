"""The retained evidence still follows from the code, and the tree is in order."""

import inspect
from importlib import import_module

import pytest

from fcb_plugin.identity import git, in_checkout
from fcb_plugin.model.plan import TIER_A_ROWS
from fcb_plugin.paths import ROOT
from fcb_plugin.receipts.store import load_summary
from fcb_plugin.receipts.verify import verify
from fcb_plugin.rows.catalogue import discover
from fcb_plugin.rows.mutants import catalogue

from ..controls.census import census

pytestmark = pytest.mark.usefixtures("fcb")

CENSUS, SMOKE = ROOT / "receipts/class-s-census.json", ROOT / "receipts/smoke"


def retained():
    return {path: path.read_bytes() for path in (CENSUS, *SMOKE.rglob("*")) if path.is_file()}


AT_COLLECTION = retained()


def test_the_class_s_census_is_rederived():
    remedy = "if the vectors changed, rewrite it with `python -m tests.controls.census`"
    assert CENSUS.read_text() == census(), remedy


def test_the_retained_smoke_rederives_byte_for_byte():
    found, summary = verify(SMOKE), load_summary(SMOKE)

    assert found.problems == []
    assert found.runs == 2 * len(summary.cells)
    assert {cell.row for cell in summary.cells if cell.accepted} == set(TIER_A_ROWS)


def test_every_control_has_a_mutant():
    controls = {
        f"{path.stem.removeprefix('test_')}::{name}"
        for path in (ROOT / "tests/controls").glob("test_*.py")
        for name, value in vars(import_module(f"..controls.{path.stem}", __package__)).items()
        if name.startswith("test_") and inspect.isfunction(value)
    }
    assert controls == {name for mutant in catalogue() for name in mutant.caught_by}


def test_every_built_in_row_has_its_own_mutants():
    rows = {mutant.name: mutant.rows for mutant in catalogue() if mutant.in_every_row}
    assert rows == dict.fromkeys(("previous-completion", "skip-copy-out"), frozenset(discover()))


def test_the_tests_left_the_retained_receipts_untouched():
    """The guards run last."""
    assert retained() == AT_COLLECTION


if in_checkout():

    def test_the_last_commit_has_no_whitespace_error():
        shown = git("show", "--check", "--format=")
        assert shown.returncode == 0, shown.stdout + shown.stderr
