"""The plugin in other people's projects, and the suite's own pytest behaviour."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fcb_plugin.paths import ROOT
from fcb_plugin.receipts.verify import verify

from .support import FCB, PYTEST, campaign_in, run, small_plan, write_row

SUITE = [PYTEST, "-pno:cacheprovider", "-q"]

UNRELATED = """
import sys

def test_nothing_of_fcb_is_loaded():
    ours = {name for name in sys.modules if name.startswith(("fcb_plugin.", "numpy", "msgspec"))}
    assert ours == {"fcb_plugin.plugin", "fcb_plugin.errors", "fcb_plugin.options"}
"""
USERS_TESTS = """
import pytest
from fcb_plugin.api import FcbError

def test_each_row(fcb, fcb_row):
    assert fcb.run(fcb_row, fcb.schedule("steady", "300ms")).metrics.counts["admitted"]

def test_a_comparison(fcb):
    results = fcb.compare(["asyncio", "sleepy"], "crowd", window="100ms", repeats=2)
    assert results.better("asyncio", "sleepy", "unserved_share")
    assert not results.better("sleepy", "asyncio", "unserved_share")
    with pytest.raises(AssertionError, match="p99 of sleepy is withheld"):
        results.median("sleepy", "p99")
    with pytest.raises(FcbError, match="did you mean p99"):
        results.median("asyncio", "p98")
"""


def receipts_in(junit):
    cases = ElementTree.parse(junit).iter("testcase")
    return [Path(case.find(".//property[@name='fcb_receipt']").get("value")) for case in cases]


def test_an_unrelated_project_hears_and_loads_nothing(tmp_path):
    (tmp_path / "test_it.py").write_text(UNRELATED)
    env = {"HOME": tmp_path, "XDG_CACHE_HOME": tmp_path, "PYTHONDONTWRITEBYTECODE": "1"}

    output = run(*SUITE, "-pno:hypothesispytest", cwd=tmp_path, env=env)

    assert "fcb" not in output.lower()
    assert [path.name for path in tmp_path.iterdir()] == ["test_it.py"]


def test_a_users_own_tests_get_rows_from_the_ini_file_and_leave_receipts(tmp_path):
    write_row(tmp_path / "rows", "sleepy", arm="time.sleep(0.4)")
    (tmp_path / "pytest.ini").write_text("[pytest]\nfcb_row_dirs = rows\n")
    (tmp_path / "test_mine.py").write_text(USERS_TESTS)

    output = run(*SUITE, *small_plan(tmp_path), "--junitxml=junit.xml", cwd=tmp_path)

    assert "2 passed" in output
    items = [json.loads(path.read_text()) for path in receipts_in(tmp_path / "junit.xml")]
    assert items[0]["item"] == "test_mine.py::test_each_row[asyncio]"
    assert "sleepy" in run(FCB, "rows", cwd=tmp_path)


@pytest.mark.parametrize("workers", [0, 2])
def test_each_cell_is_an_item_with_its_receipt(tmp_path, workers):
    options = [*small_plan(tmp_path, repeats=2, spares=1), f"--junitxml={tmp_path}/junit.xml"]

    output = run(*SUITE, "-m", "smoke", f"-n{workers}", *options, cwd=ROOT)

    folder = campaign_in(tmp_path)
    blocks = [folder / f"blocks/000{n}/block.json" for n in range(2)]
    assert receipts_in(tmp_path / "junit.xml") == [*blocks, folder, folder]
    assert "DEVELOPMENT, non-evidentiary" in output
    assert f"report:  {folder}/report.html\nreceipt: {folder}\n" in output
    assert verify(folder).problems == []


def test_a_host_rejection_is_an_xfail_and_too_few_blocks_a_failure(tmp_path):
    options = small_plan(tmp_path, spares=1)
    plan = tmp_path / "plan.toml"
    plan.write_text(plan.read_text().replace('edge = "60s"', 'edge = "1ns"'))

    output = run(FCB, "smoke", *options, cwd=tmp_path, status=1)

    assert "1 failed" in output
    assert "2 xfailed" in output
    assert "crowd: 0 of 1 blocks were accepted" in output


@pytest.mark.parametrize("command", [[*SUITE, "-m", "tierA"], [FCB, "battery"]])
def test_the_battery_needs_to_be_told_which_kind(command):
    output = run(*command, cwd=ROOT, status=pytest.ExitCode.USAGE_ERROR)
    assert "--host-dedicated  the official" in output
    assert "--fcb-rehearse    the same cells" in output


def test_a_rehearsal_collects_one_item_for_each_cell_and_bare_pytest_none():
    def collected(*options):
        return run(*SUITE, "--collect-only", "tests/battery", *options, cwd=ROOT)

    battery = collected("-m", "tierA", "--fcb-rehearse", "--fcb-rows=linux,go")
    assert (battery.count("-block"), battery.count("-spare")) == (8 * 5 * 2, 8 * 3 * 2)
    assert "no tests collected" in run(
        *SUITE, "--collect-only", "tests/battery", "-m", "not smoke", cwd=ROOT, status=5
    )
