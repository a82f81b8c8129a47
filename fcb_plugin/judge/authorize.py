"""GO or HOLD for an official campaign, from ledgers made with these exact sources and builds."""

import shlex
from collections.abc import Collection, Iterator, Sequence

from ..model.plan import Plan
from ..model.provenance import Finding, Host
from .ledger import NO_ROW, Entry, Ledger

ITEMS = (
    "(1) controls and mutants",
    "(2) late demand",
    "(3) B-only gates",
    "(4) cutoff",
    "(5) plan gates",
    "(6) linear metrics",
    "(7) guards and sources",
)


def official_volume(plan: Plan, carriers: int) -> int:
    return round(max(workload.volume(2 * plan.window, carriers) for workload in plan.workloads))


def _held(ledgers: Sequence[Ledger], host: Host, suite: str, row: str) -> list[Entry]:
    """The entries of the newest whole pass, unless something has failed since."""
    build = host.rows[row].identity if row in host.rows else None
    for ledger in reversed(ledgers):
        entries = ledger.of(suite, row)
        if (ledger.source.sha256, ledger.fingerprint) != (host.source.sha256, host.fingerprint):
            continue
        if any(entry.build not in (None, build) for entry in entries):
            continue
        outcomes = {entry.outcome for entry in entries}
        if "failed" in outcomes:
            break
        if outcomes == {"passed"} and ledger.ran_whole(suite, row):
            return entries
    return []


def authorize(
    plan: Plan,
    host: Host,
    ledgers: Sequence[Ledger],
    mutated_rows: Collection[str],
    whitespace: str,
    options: Sequence[str] = (),
) -> Iterator[Finding]:
    """`ledgers` are oldest first. `whitespace` is what `git show --check` complained of."""
    controls = {row: _held(ledgers, host, "controls", row) for row in (NO_ROW, *host.rows)}

    def command(suite: str) -> str:
        return shlex.join(["fcb", suite, "--fcb-rows", ",".join(host.rows), *options])

    def lacking(item: int, problem: str, suite: str = "controls") -> Finding:
        return Finding(ITEMS[item - 1], problem, f"run `{command(suite)}`")

    def named(rows: list[str]) -> str:
        return ", ".join(row or "the harness" for row in rows)

    def notes(row: str, key: str) -> list[int]:
        return [int(entry.notes[key]) for entry in controls[row] if key in entry.notes]

    def shown(row: str, check: str) -> bool:
        return any(entry.check == check for entry in controls[row])

    if rows := [row for row, entries in controls.items() if not entries]:
        yield lacking(1, f"no whole pass of the controls, with these sources, on {named(rows)}")
    mutated = [NO_ROW, *(row for row in host.rows if row in mutated_rows)]
    if rows := [row for row in mutated if not _held(ledgers, host, "mutants", row)]:
        problem = f"no whole pass of the mutants, with these sources, on {named(rows)}"
        yield lacking(1, problem, "mutants")
    if rows := [row for row in host.rows if not shown(row, "c7_start")]:
        yield lacking(2, f"late demand has not been shown to give zero work on {named(rows)}")
    if not shown(NO_ROW, "gates"):
        yield lacking(3, "a violation in B alone has not been shown to reject the pair")
    edge = plan.tolerances.edge
    if rows := [row for row in host.rows if max(notes(row, "cutoff_ns"), default=edge + 1) > edge]:
        yield lacking(4, f"no cutoff within {edge / 1000:,.0f} us is recorded for {named(rows)}")
    if missing := sorted({"replay", "conservation"} - set(plan.gates)):
        yield Finding(ITEMS[4], f"the plan lacks {', '.join(missing)}", "start a new campaign")
    volume = official_volume(plan, len(host.placement.carriers))
    if max(notes(NO_ROW, "linear_to"), default=-1) < volume:
        yield lacking(6, f"metric derivation has not been shown linear up to {volume:,} records")
    if not _held(ledgers, host, "guards", NO_ROW):
        yield lacking(7, "no whole pass of the guards with these sources", "guards")
    if host.source.clean is False:
        yield Finding(ITEMS[6], "the tree is not clean at a commit", "see `git status`, and commit")
    if whitespace:
        yield Finding(ITEMS[6], f"`git show --check` says: {whitespace}", "fix that, and commit")
