"""The `fcb` command as a user runs it, and rows that misbehave on cue."""

import os
import subprocess
import sysconfig
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from hypothesis import HealthCheck, settings

from fcb_plugin.paths import ROOT
from fcb_plugin.receipts.store import load_summary

SCRIPTS = Path(sysconfig.get_path("scripts"))
FCB, PYTEST = str(SCRIPTS / "fcb"), str(SCRIPTS / "pytest")
PATIENCE = 300
#: The end of a plan file that no busy host can fail.
LENIENT = '[tolerances]\nsource_p99 = "60s"\nsource_max = "60s"\nedge = "60s"'

quick = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

#: The line of the worked example before which each hook runs.
HOOKS = {
    "start": 'print("READY", VERSION, flush=True)',
    "arm": "run.t0, run.deadline = a, b",
    "end": "await entities",
    "result": 'print("DONE", flush=True)',
}


def write_row(parent, name, timeout="60s", **hooks):
    """A copy of the asyncio row that runs some Python at the named points."""
    folder = parent / name
    folder.mkdir(parents=True, exist_ok=True)
    for path in (ROOT / "native/asyncio").glob("*.*"):
        text = path.read_text().replace('name = "asyncio"', f'name = "{name}"')
        text = text.replace('when = "fallback"', f'timeout = "{timeout}"')
        for hook, code in hooks.items():
            program = f"import os, signal, struct, time\n{code}"
            text = text.replace(HOOKS[hook], f"exec({program!r}); {HOOKS[hook]}")
        (folder / path.name).write_text(text)
    return folder


def small_plan(folder, **fields):
    """Options for a short campaign, whose tolerances no busy host can exceed."""
    given = {"rows": ["asyncio"], "workloads": ["crowd"], "window": "30ms", "repeats": 1} | fields
    lines = [f"{key} = {value!r}" for key, value in given.items()]
    (folder / "plan.toml").write_text("\n".join([*lines, LENIENT]))
    return [f"--fcb-plan={folder / 'plan.toml'}", f"--fcb-receipts={folder / 'receipts'}"]


def _popen(command, cwd, env=None, **options):
    ours = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    return subprocess.Popen(
        list(map(str, command)),
        cwd=cwd,
        env=ours | {name: str(value) for name, value in (env or {}).items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


@contextmanager
def started(*command, cwd, **options):
    with _popen(command, cwd, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def finished(process, status=None):
    """Its output, once it has ended with that status."""
    output = process.communicate(timeout=PATIENCE)[0]
    assert status in (None, process.returncode), f"exit status {process.returncode}\n{output}"
    return output


def run(*command, cwd, status=0, **options):
    with started(*command, cwd=cwd, **options) as process:
        return finished(process, status)


def flat(text):
    return " ".join(text.split())


def wait_for(condition, what):
    until = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < until, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


def alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def pids_in(file):
    return [int(word) for word in file.read_text().split()] if file.exists() else []


def campaign_in(folder):
    [plan] = folder.glob("receipts/**/plan.json")
    return plan.parent


def summary_in(folder):
    return load_summary(campaign_in(folder))
