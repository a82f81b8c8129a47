"""However pytest ends, no process of a row is left, and no other process is touched."""

import os
import signal

import pytest

from fcb_plugin.paths import ROOT

from .support import PYTEST, alive, finished, pids_in, small_plan, started, wait_for, write_row

#: Ignores every signal that it can, and leaves an orphan in a session of its own.
STUBBORN = """
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
if os.fork() == 0:
    os.setsid()
    if os.fork():
        os._exit(0)
with open({pids!r}, 'a') as file:
    file.write(f'{{os.getpid()}} ')
time.sleep(999)
"""
ENDINGS = {
    "SIGINT": signal.SIGINT,
    "SIGTERM": signal.SIGTERM,
    "SIGKILL": signal.SIGKILL,
    "timeout by signal": "signal",
    "timeout by thread": "thread",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_process_survives(tmp_path, ending):
    pids, scratch, how = tmp_path / "pids", tmp_path / "scratch", ENDINGS[ending]
    scratch.mkdir()
    row = write_row(tmp_path, "stubborn", "10min", arm=STUBBORN.format(pids=str(pids)))
    options = [f"--fcb-row-dir={row}", *small_plan(tmp_path, rows=["stubborn"])]
    if isinstance(how, str):
        options += ["--timeout=6", f"--timeout-method={how}", "-x"]
    command = [PYTEST, "-m", "smoke", "-pno:cacheprovider", *options]

    with (
        started("sleep", "999", cwd=tmp_path) as bystander,
        started(*command, cwd=ROOT, env={"TMPDIR": scratch}) as process,
    ):
        wait_for(lambda: len(pids_in(pids)) == 2 or process.poll() is not None, "the row to fork")
        if not isinstance(how, str):
            os.killpg(process.pid, how)
        output = finished(process)

        assert process.returncode != 0
        assert len(pids_in(pids)) == 2, output
        assert isinstance(how, int) or "Timeout" in output
        wait_for(lambda: not any(map(alive, pids_in(pids))), "the row's processes to end")
        wait_for(lambda: not list(scratch.glob("fcb-*")), "the scratch folder to go")
        assert bystander.poll() is None
