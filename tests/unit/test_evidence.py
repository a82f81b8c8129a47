"""GO or HOLD, and what a campaign may be called."""

import pytest

from fcb_plugin.api import MS, SECOND
from fcb_plugin.judge.authorize import authorize
from fcb_plugin.judge.evidence import classify
from fcb_plugin.judge.ledger import NO_ROW, Entry, Ledger
from fcb_plugin.model.plan import DEVELOPMENT, Tolerances
from fcb_plugin.model.provenance import Clearance, Finding, Placement, Source
from fcb_plugin.report.verdicts import verdict

from .invented import FINGERPRINT, TIER_A, host, replace, workload
from .support import flat

HOST = host(rows=["go"])


def entry(suite, row, check, **notes):
    build = HOST.rows[row].identity if row else None
    passed = {"outcome": "passed", "message": "", "runs": 2, "build": build}
    return Entry(suite=suite, check=check, name=check, row=row, notes=notes, **passed)


ENTRIES = {
    "late": entry("controls", "go", "c7_start"),
    "cutoff": entry("controls", "go", "c6_counters", cutoff_ns=MS),
    "gates": entry("controls", NO_ROW, "gates"),
    "linear": entry("controls", NO_ROW, "c8_metrics", linear_to=10**6),
    "own mutant": entry("mutants", "go", "mutants", mutant="m [go]", caught_by="C7"),
    "shared mutant": entry("mutants", NO_ROW, "mutants", mutant="n", caught_by="C8"),
    "guard": entry("guards", NO_ROW, "guards"),
}
TOTALS = {
    "controls": {"go": 2, NO_ROW: 2},
    "mutants": {"go": 1, NO_ROW: 1},
    "guards": {NO_ROW: 1},
}


def ledger(name=None, **changes):
    """A whole pass, with one entry changed, or with no changes, left out."""
    entries = [replace(e, **changes) if n == name else e for n, e in ENTRIES.items()]
    kept = [e for n, e in zip(ENTRIES, entries, strict=True) if changes or n != name]
    return Ledger(
        format=1, source=HOST.source, fingerprint=FINGERPRINT, totals=TOTALS, entries=kept
    )


def lacking(ledgers, plan=TIER_A, on=HOST, whitespace=""):
    return {int(found.check[1]) for found in authorize(plan, on, ledgers, ["go"], whitespace)}


def test_a_whole_pass_with_these_sources_is_a_go():
    assert lacking([ledger()]) == set()
    assert lacking([ledger("late", outcome="failed"), ledger(), ledger("late")]) == set()


def test_a_hold_gives_the_command_for_each_item():
    remedies = {found.remedy for found in authorize(TIER_A, HOST, [], ["go"], "")}
    assert remedies == {f"run `fcb {suite} --fcb-rows go`" for suite in TOTALS}


@pytest.mark.parametrize(
    ("ledgers", "items"),
    [
        ([], {1, 2, 3, 4, 6, 7}),
        ([replace(ledger(), source=Source("1", "other"))], {1, 2, 3, 4, 6, 7}),
        ([replace(ledger(), fingerprint=replace(FINGERPRINT, kernel="7"))], {1, 2, 3, 4, 6, 7}),
        ([ledger("late", build="another build")], {1, 2, 4}),
        ([ledger("late", outcome="skipped")], {1, 2, 4}),
        ([ledger("late")], {1, 2, 4}),
        ([ledger(), ledger("late", outcome="failed")], {1, 2, 4}),
        ([ledger("own mutant", outcome="failed")], {1}),
        ([ledger("shared mutant")], {1}),
        ([ledger("late", check="c1")], {2}),
        ([ledger("gates", check="c1")], {3}),
        ([ledger("cutoff", notes={"cutoff_ns": 3 * MS})], {4}),
        ([ledger("linear", notes={"linear_to": 1000})], {6}),
        ([ledger("guard", outcome="failed")], {7}),
    ],
)
def test_missing_stale_or_failed_evidence_holds(ledgers, items):
    assert lacking(ledgers) == items


def test_the_plan_and_the_tree_can_hold_too():
    assert lacking([ledger()], plan=replace(TIER_A, gates=("window",))) == {5}
    assert lacking([ledger()], on=replace(HOST, source=Source("1", "abc", "c", False))) == {7}
    assert lacking([ledger()], whitespace="a.py:1: trailing whitespace") == {7}


@pytest.mark.parametrize(
    ("given", "closing"),
    [
        (ledger(), "CONTROLS HELD: 4 items, 8 runs on go"),
        (ledger("late"), "PARTIAL controls (a partial selection), and nothing broke: 3 items"),
        (ledger("late", outcome="skipped"), "PARTIAL controls (1 item skipped)"),
        (ledger("late", outcome="failed", message="why"), "c7_start: why CONTROLS BROKE: 1 of 4"),
    ],
)
def test_the_closing_line_says_how_much_held(given, closing):
    assert closing in flat(verdict(given, "controls"))


def test_only_the_full_plan_is_tier_a():
    assert classify(TIER_A, [host()], complete=True) == ("official", "Tier A", [])
    tighter = replace(TIER_A, repeats=10, tolerances=Tolerances(edge=MS))
    assert classify(tighter, [host()], complete=True)[1] == "Tier A"


@pytest.mark.parametrize(
    ("change", "departure"),
    [
        ({"rows": TIER_A.rows[:4]}, "rows"),
        ({"workloads": (workload("solo"), *TIER_A.workloads[1:])}, "workloads"),
        ({"window": SECOND}, "window"),
        ({"repeats": 4}, "repeats"),
        ({"counters": "software"}, "hardware counters"),
        ({"tolerances": DEVELOPMENT}, "tolerances"),
        ({"margin": 0.5}, "margins"),
    ],
)
def test_any_other_official_plan_is_custom(change, departure):
    evidence, label, [reason] = classify(replace(TIER_A, **change), [host()], complete=True)
    assert (evidence, label) == ("official", "custom plan")
    assert departure in reason


@pytest.mark.parametrize(
    ("plan", "on", "complete"),
    [
        (replace(TIER_A, official=False), host(), True),
        (TIER_A, host(clearance=None), True),
        (TIER_A, host(clearance=Clearance((Finding("load", "busy", "wait"),), ())), True),
        (TIER_A, host(counters="none"), True),
        (TIER_A, host(placement=Placement((1,), 1)), True),
        (TIER_A, host(), False),
    ],
)
def test_anything_less_is_development(plan, on, complete):
    evidence, label, reasons = classify(plan, [host("fit"), on], complete)
    assert (evidence, label, len(reasons)) == ("development", "non-evidentiary", 1)
