"""Prepares a host for a plan: places the CPUs, builds the rows, and clears it if need be."""

import msgspec

from .. import identity
from ..errors import HostError, ReceiptError, RowUnavailableError
from ..host import facts, lock
from ..host.preflight import Facts, Reference, preflight
from ..host.topology import place, read_cpus
from ..judge import host_gates
from ..judge.authorize import authorize
from ..judge.summary import absent_rows
from ..measure import counters, source
from ..measure.calibrate import calibrate
from ..measure.run import measure
from ..model.generate import generate
from ..model.plan import Plan
from ..model.provenance import Clearance, Finding, Host
from ..paths import default_receipts, reference_file
from ..receipts import files
from ..receipts.checks import ledgers
from ..rows.build import Built, build
from ..rows.mutants import mutated_rows
from ..settings import Settings, check_loads

#: Long enough for /proc's hundredths of a second to resolve the preflight's limits.
IDLE_SAMPLE = 1.0


def counter_level(plan: Plan, carriers: tuple[int, ...]) -> str:
    """What the plan requires, or else the best that the host has."""
    if plan.counters is None:
        return counters.best_level(carriers)
    # An official plan reports this among its other findings.
    if not plan.official and (problems := counters.level_problems(carriers, plan.counters)):
        raise HostError(f"--fcb-counters {plan.counters}: {problems[0]}")
    return plan.counters


def survey(settings: Settings, name: str) -> tuple[Host, dict[str, Built]]:
    plan = settings.plan
    placement = place(read_cpus(), plan.cpus)
    check_loads(plan, len(placement.carriers))
    built, absent = {}, {}
    for row in plan.rows:
        try:
            built[row] = build(settings.catalogue[row])
        except RowUnavailableError as error:
            absent[row] = str(error)
    with source.undisturbed(placement.source) as realtime:
        pass
    host = Host(
        name=name,
        source=identity.source(),
        fingerprint=facts.fingerprint(),
        settings=facts.settings(placement.carriers[0]),
        placement=placement,
        realtime_source=realtime,
        counters=counter_level(plan, placement.carriers),
        rows={row: each.record for row, each in built.items()},
        absent_rows=absent,
    )
    if plan.rows_required and not plan.official and (missing := _missing(plan, host)):
        listed = "\n".join(f"  {row}: {reason}" for row, reason in missing.items())
        raise RowUnavailableError(f"a row that is asked for by name must run:\n{listed}")
    return host, built


def _missing(plan: Plan, host: Host) -> dict[str, str]:
    return {row: why for each in plan.workloads for row, why in absent_rows(host, each).items()}


def _trial(plan: Plan, host: Host, built: dict[str, Built], level: str) -> list[str]:
    """The most Loci, on the row with the most kernel threads, since the cutoff visits each."""
    workload = max(plan.workloads, key=lambda each: (bool(each.open), each.loci))
    able = [row for name, row in built.items() if name not in absent_rows(host, workload)]
    if not able:
        return []
    row = max(able, key=lambda each: each.record.manifest.scheduler == "kernel")
    schedule = generate(workload, plan.window, len(host.placement.carriers), plan.seed)
    raw = measure(row, schedule, host.placement, level)
    problems = [
        *host_gates.source_lateness(schedule, raw, plan.tolerances),
        *host_gates.cutoff(plan.window, raw, plan.tolerances),
    ]
    return [f"{row.name} on {workload.name}: {problem}" for problem in problems]


def run_preflight(settings: Settings, host: Host, built: dict[str, Built]) -> list[Finding]:
    carriers = host.placement.carriers
    try:
        reference = files.load(reference_file(), Reference)
    except ReceiptError:
        reference = None
    with lock.exclusive():
        problems = counters.level_problems(carriers, host.counters)
        level = counters.best_level(carriers) if problems else host.counters
        found = Facts(
            activity=facts.Watch().activity(IDLE_SAMPLE),
            reference=reference,
            now=calibrate(host.placement),
            cpus=read_cpus(),
            placement=host.placement,
            places=facts.places(settings.receipts),
            quota=facts.cpu_quota(),
            counters=host.counters,
            counter_problems=problems,
            trial_problems=_trial(settings.plan, host, built, level),
            absent_rows=_missing(settings.plan, host),
        )
    return preflight(found)


def run_authorization(settings: Settings, host: Host) -> list[Finding]:
    whitespace = ""
    if (
        identity.in_checkout()
        and (shown := identity.git("show", "--check", "--format=")).returncode
    ):
        whitespace = (shown.stdout + shown.stderr).strip().partition("\n")[0]
    options = [f"--fcb-row-dir={folder}" for folder in settings.row_dirs]
    if settings.receipts != default_receipts():
        options.append(f"--fcb-receipts={settings.receipts}")
    found = list(ledgers(settings.receipts))
    return list(authorize(settings.plan, host, found, mutated_rows(), whitespace, options))


def cleared(settings: Settings, host: Host, built: dict[str, Built]) -> Host:
    findings = run_preflight(settings, host, built), run_authorization(settings, host)
    return msgspec.structs.replace(host, clearance=Clearance(*map(tuple, findings)))
