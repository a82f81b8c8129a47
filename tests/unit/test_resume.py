"""An interrupted campaign keeps its finished blocks and carries on."""

import errno
import os
import resource
import signal

import pytest

from fcb_plugin.campaign.keeper import Keeper
from fcb_plugin.errors import ReceiptError, RefusedError
from fcb_plugin.model.provenance import Placement
from fcb_plugin.receipts import files
from fcb_plugin.receipts.verify import verify

from .invented import FINGERPRINT, TIER_A, host, replace
from .support import (
    FCB,
    campaign_in,
    finished,
    flat,
    run,
    small_plan,
    started,
    summary_in,
    wait_for,
    write_row,
)

#: Counts the row's runs in a file, and stays in the third, which is the second block's first.
THIRD_RUN = """
with open({count!r}, 'a') as file:
    file.write('.')
if os.path.getsize({count!r}) == 3:
    {act}
"""


def arrange(folder, act):
    row = write_row(folder, "mine", end=THIRD_RUN.format(count=str(folder / "count"), act=act))
    battery = [FCB, "battery", f"--fcb-row-dir={row}"]
    return battery, ["--fcb-rehearse", *small_plan(folder, rows=["mine"], repeats=3)]


def assert_resumes(folder, battery):
    campaign = campaign_in(folder)
    first = {path: path.read_bytes() for path in (campaign / "blocks/0000").iterdir()}

    output = run(*battery, "--fcb-resume", campaign, cwd=folder)

    assert "block 3 of 3 done" in output
    assert all(path.read_bytes() == data for path, data in first.items())
    blocks = [(block.block, block.verdict) for block in summary_in(folder).blocks]
    assert blocks == [(0, "accepted"), (1, "unfinished"), (1, "accepted"), (2, "accepted")]
    assert verify(campaign).problems == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_costs_only_the_block_in_hand(tmp_path, number):
    battery, plan = arrange(tmp_path, "time.sleep(999)")
    count = tmp_path / "count"
    with started(*battery, *plan, cwd=tmp_path) as process:
        wait_for(lambda: count.exists() and count.read_text() == "...", "the second block")
        os.killpg(process.pid, number)
        output = finished(process)

    assert number == signal.SIGKILL or "carry on: fcb battery --fcb-resume" in output
    assert_resumes(tmp_path, battery)


def test_a_disk_that_fills_costs_only_the_block_in_hand(tmp_path):
    """The row lowers the file size limit of the harness, its warden's parent, so writes fail."""
    harness = "int(open(f'/proc/{os.getppid()}/stat').read().split()[3])"
    fill = f"__import__('resource').prlimit({harness}, {resource.RLIMIT_FSIZE}, (99, 99))"
    battery, plan = arrange(tmp_path, fill)

    output = run(*battery, *plan, "--capture=no", cwd=tmp_path, status=1)

    assert "free some space" in output
    assert "carry on: fcb battery --fcb-resume" in output
    assert_resumes(tmp_path, battery)


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    files.write(tmp_path / "block.json", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ReceiptError, match=r"block\.json: No space left on device; free some"):
        files.write(tmp_path / "block.json", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_changed_plan_or_build_is_refused(tmp_path):
    row = write_row(tmp_path, "mine")
    smoke = [FCB, "smoke", f"--fcb-row-dir={row}"]
    run(*smoke, *small_plan(tmp_path, rows=["mine"]), cwd=tmp_path)
    resume = [*smoke, "--fcb-resume", campaign_in(tmp_path)]

    assert "the plan has changed (seed)" in run(*resume, "--fcb-seed=2", cwd=tmp_path, status=4)
    write_row(tmp_path, "mine", start="pass")
    assert "cannot resume: build of mine was" in flat(run(*resume, cwd=tmp_path, status=1))
    assert verify(campaign_in(tmp_path)).problems == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fingerprint": replace(FINGERPRINT, kernel="7")}, "kernel was 6.1 and is 7"),
        ({"placement": Placement((4, 5), 3)}, "the CPUs were"),
        ({"counters": "software"}, "counter domain was hardware and is software"),
    ],
)
def test_a_changed_host_is_refused(tmp_path, change, message):
    first = Keeper(TIER_A, tmp_path)
    first.join(host())
    first.ready()
    with pytest.raises(RefusedError, match="being run by another process"):
        Keeper(TIER_A, tmp_path, resume=first.store.folder)
    first.finish()

    second = Keeper(TIER_A, tmp_path, resume=first.store.folder)
    second.join(host(**change))
    with pytest.raises(RefusedError, match=message):
        second.ready()
