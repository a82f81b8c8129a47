"""`fcb reference`, `preflight`, `authorize` and `rows`."""

from argparse import Namespace

import msgspec
import pytest

from ..campaign.keeper import LOCAL
from ..campaign.survey import IDLE_SAMPLE, run_authorization, run_preflight, survey
from ..context import context
from ..errors import RowUnavailableError
from ..host import facts, lock
from ..host.preflight import disturbances
from ..host.topology import place, read_cpus
from ..measure.calibrate import calibrate
from ..model.provenance import Finding
from ..paths import reference_file
from ..receipts import files
from ..receipts.codec import to_json
from ..report.quantities import quantity
from ..report.text import wrap
from ..rows.build import toolchain
from ..settings import Settings, select_rows
from .suites import pytest_arguments

#: The exit status, what --json prints, and the lines for people.
Answer = tuple[int, object, list[str]]


class _Reader:
    """pytest reads the options and the ini file, so they mean here what they mean to a run."""

    settings: Settings | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> int:
        self.settings = context(config).settings
        return 0


def run(arguments: Namespace) -> int:
    reader, given = _Reader(), pytest_arguments(arguments)
    if arguments.command in ("preflight", "authorize") and not arguments.fcb_rehearse:
        given.append("--host-dedicated")
    pytest.main([*given, "--assert=plain", "--capture=no"], plugins=[reader])
    if reader.settings is None:
        return 2
    command = {
        "reference": _reference,
        "preflight": _preflight,
        "authorize": _authorize,
        "rows": _rows,
    }
    with lock.shared():
        status, document, lines = command[arguments.command](reader.settings)
    print(msgspec.json.format(to_json(document)).decode() if arguments.json else "\n".join(lines))
    return status


def _answer(findings: list[Finding], good: str, bad: str, **more: object) -> Answer:
    verdict = bad if findings else good
    document = {"verdict": verdict, "findings": findings, **more}
    return int(bool(findings)), document, [*(f"  {finding}" for finding in findings), verdict]


def _reference(settings: Settings) -> Answer:
    cpus = read_cpus()
    placement = place(cpus, settings.plan.cpus)
    with lock.exclusive():
        if busy := disturbances(facts.Watch().activity(IDLE_SAMPLE), cpus, placement):
            return _answer(busy, "RECORDED", "REFUSED")
        reference = calibrate(placement)
    files.write(reference_file(), to_json(reference))
    status, document, lines = _answer([], "RECORDED", "REFUSED", reference=reference)
    measured = (
        f"{reference.fingerprint.cpu_model}: fixed computation "
        f"{quantity(reference.compute_time, 'ns')}, "
        f"timer jitter {quantity(reference.timer_jitter, 'ns')}"
    )
    return status, document, [measured, f"reference: {reference_file()}", *lines]


def _preflight(settings: Settings) -> Answer:
    host, built = survey(settings, LOCAL)
    findings = run_preflight(settings, host, built)
    return _answer(findings, "PASS", "REFUSED", host=host.conditions, placement=host.placement)


def _authorize(settings: Settings) -> Answer:
    host, _ = survey(settings, LOCAL)
    findings = run_authorization(settings, host)
    return _answer(findings, "GO", "HOLD", source=host.source, rows=list(host.rows))


def _rows(settings: Settings) -> Answer:
    listing, lines = [], []
    for name in select_rows(["all"], settings.catalogue):
        row = settings.catalogue[name]
        try:
            versions, reason = toolchain(row), None
        except RowUnavailableError as error:
            versions, reason = (), str(error)
        when = row.manifest.when
        listing.append({"name": name, "when": when, "toolchain": versions, "unavailable": reason})
        lines.append(name if when == "always" else f"{name} (opt-in: name it in --fcb-rows)")
        details = [f"unavailable: {reason}"] if reason else versions
        lines += [wrap(detail, "    ") for detail in details]
    return 0, listing, lines
