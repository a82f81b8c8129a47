"""The closing lines of the controls, the mutants and the guards."""

from ..judge.ledger import NO_ROW, Entry, Ledger
from .sentences import counted
from .text import table, wrap

_HELD = {"controls": "CONTROLS HELD", "mutants": "ALL MUTANTS CAUGHT", "guards": "ALL GUARDS PASS"}


def verdict(ledger: Ledger, suite: str) -> str:
    entries = ledger.of(suite)
    passed = [entry for entry in entries if entry.outcome == "passed"]
    lines = [_matrix(passed)] if suite == "mutants" and passed else []
    if failed := [entry for entry in entries if entry.outcome == "failed"]:
        for entry in failed:
            reason = " ".join(entry.message.split("\n")[:2])
            lines.append(wrap(f"{entry.check} {entry.name}: {reason}"[:400], "broke: "))
        return "\n".join([*lines, f"{suite.upper()} BROKE: {len(failed)} of {len(entries)} items"])

    rows = list(dict.fromkeys(entry.row for entry in passed if entry.row != NO_ROW))
    skipped = [entry for entry in entries if entry.outcome == "skipped"]
    absent = {entry.row: entry.message for entry in skipped if entry.row not in (NO_ROW, *rows)}
    others = [entry for entry in skipped if entry.row not in absent]
    lines += [wrap(message, "absent, not covered: ") for message in absent.values()]
    lines += [wrap(why, "skipped: ") for why in dict.fromkeys(entry.message for entry in others)]
    totals = ledger.totals.get(suite, {})
    whole = totals and all(ledger.ran_whole(suite, row) for row in totals)
    counts = counted(len(passed), "item")
    if runs := sum(entry.runs for entry in passed):
        counts += f", {counted(runs, 'run')}"
    if rows:
        counts += f" on {', '.join(rows)}"
    if absent:
        counts += f"; skipped {', '.join(absent)}"
    if whole and not others and (rows or not absent):
        return "\n".join([*lines, wrap(f"{_HELD[suite]}: {counts}")])
    why = f"{counted(len(skipped), 'item')} skipped" if whole else "a partial selection"
    return "\n".join([*lines, wrap(f"PARTIAL {suite} ({why}), and nothing broke: {counts}")])


def _matrix(caught: list[Entry]) -> str:
    """Each mutant against the checks that caught it."""
    found: dict[str, set[str]] = {}
    for entry in caught:
        found.setdefault(str(entry.notes["mutant"]), set()).add(str(entry.notes["caught_by"]))
    checks = sorted({check for each in found.values() for check in each})
    marks = [[name, *("x" if c in by else "." for c in checks)] for name, by in found.items()]
    return table([["mutant", *checks], *marks], gap=1)
