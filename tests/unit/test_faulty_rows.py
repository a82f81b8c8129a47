"""A row that misbehaves gives a failure that says how, and leaves nothing behind."""

import tracemalloc

import pytest

from fcb_plugin.api import MS, US, Intent, RowFaultError, Schedule
from fcb_plugin.rows.catalogue import discover

from ..controls.support import history
from .support import FCB, alive, pids_in, run, small_plan, summary_in, write_row

SCHEDULE = Schedule.of(history(0, 10, MS), window=20 * MS)
RESULT = "os.environ['FCB_RESULT']"
RUNNING, CLEAN = "was still running", "exited with status 0"

#: name: (hook, what it does there, the phase, the complaint, how it ended)
FAULTS = {
    "exits": ("start", "os._exit(3)", "start", "did not say READY", "exited with status 3"),
    "crashes": ("end", "os.abort()", "cleanup", "did not say DONE", "was ended by signal 6"),
    "hangs": ("end", "time.sleep(999)", "cleanup", "did not say DONE within", RUNNING),
    "chatters": ("start", "print('hello', flush=True)", "start", "got b'hello'", RUNNING),
    "newer": ("start", "print('READY 2', flush=True)", "start", "expected `READY 1`", RUNNING),
    "floods-stdout": ("end", "while 1: os.write(1, b'x' * 9999)", "cleanup", "got b'xxx", RUNNING),
    "short": ("result", f"os.truncate({RESULT}, 99)", "result", "is short: 99 bytes", CLEAN),
    "huge": ("result", f"os.truncate({RESULT}, 1 << 40)", "result", "the result is long", CLEAN),
    "no-result": ("result", f"os.unlink({RESULT})", "result", "without writing", CLEAN),
    "absurd-count": (
        "result",
        f"os.pwrite(os.open({RESULT}, os.O_WRONLY), struct.pack('<q', 1 << 60), 24)",
        "result",
        "with 1,152,921,504,606,846,976 closed-loop samples",
        CLEAN,
    ),
}


def row_with(folder, timeout="60s", **hooks):
    return discover([write_row(folder, "odd", timeout, **hooks)])["odd"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_names_the_row_phase_status_and_stderr(fcb, tmp_path, fault):
    hook, code, phase, complaint, ending = FAULTS[fault]
    pids = tmp_path / "pids"
    first = f"open({str(pids)!r}, 'w').write(str(os.getpid())); os.write(2, b'last words')\n"
    row = row_with(tmp_path, "4s" if fault == "hangs" else "60s", **{hook: first + code})

    with pytest.raises(RowFaultError) as caught:
        fcb.run(row, SCHEDULE)

    for part in (f"row odd failed in phase {phase}:", complaint, f"It {ending}", "last words"):
        assert part in str(caught.value)
    assert [alive(pid) for pid in pids_in(pids)] == [False]


def test_a_flood_of_stderr_costs_no_memory(fcb, tmp_path):
    row = row_with(tmp_path, start="for _ in range(300): os.write(2, bytes(1 << 20))")
    tracemalloc.start()
    try:
        fcb.run(row, SCHEDULE).require()
        assert tracemalloc.get_traced_memory()[1] < 30 << 20
    finally:
        tracemalloc.stop()


def test_a_flood_of_stderr_in_the_window_is_a_fault(fcb, tmp_path):
    row = row_with(tmp_path, arm="while 1: os.write(2, b'noise\\n' * 99999)")
    with pytest.raises(RowFaultError, match="phase window: it flooded its stderr"):
        fcb.run(row, Schedule.of(history(0, 10, MS), window=1000 * MS))


def test_a_row_that_stops_reading_does_not_stall_the_source(fcb, tmp_path):
    """More ticks than the pipe can hold. A source that blocked would never end the window."""
    ticks = Schedule.of(((n * US, 0, Intent()) for n in range(60_000)), window=60 * MS)
    with pytest.raises(RowFaultError, match="phase window: it stopped reading its input"):
        fcb.run(row_with(tmp_path, arm="time.sleep(999)"), ticks)


def test_peak_memory_is_the_rows_own(fcb, tmp_path):
    ballast = b"x" * (200 << 20)
    large = fcb.run(row_with(tmp_path, start="b'x' * (200 << 20)"), SCHEDULE)
    small = fcb.run(fcb.row("asyncio"), SCHEDULE)
    assert small.raw.peak_memory < len(ballast) / 3 < len(ballast) < large.raw.peak_memory


def test_a_row_sees_none_of_the_users_tuning_nor_the_sources_policy(fcb, tmp_path, monkeypatch):
    monkeypatch.setenv("GOGC", "off")
    check = "assert 'GOGC' not in os.environ and os.sched_getscheduler(0) == os.SCHED_OTHER"
    fcb.run(row_with(tmp_path, arm=check), SCHEDULE).require()


def test_a_fault_fails_the_campaign_and_uses_no_spare(tmp_path):
    folder = write_row(tmp_path, "odd", end="os._exit(9)")
    options = small_plan(tmp_path, rows=["asyncio", "odd"])

    output = run(FCB, "smoke", f"--fcb-row-dir={folder}", *options, cwd=tmp_path, status=1)

    assert "row odd failed in phase cleanup" in output
    assert "crowd: 0 of 1 blocks were accepted" in output
    assert [block.verdict for block in summary_in(tmp_path).blocks] == ["row fault"]
