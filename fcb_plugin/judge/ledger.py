"""What a session of controls, mutants and guards showed."""

from typing import Literal

import msgspec

from ..model.provenance import Fingerprint, Source

SUITES = ("controls", "mutants", "guards")
#: Stands for the row of an item that checks the harness itself.
NO_ROW = ""


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    suite: str
    #: The test's module, without `test_`.
    check: str
    name: str
    row: str
    outcome: Literal["passed", "failed", "skipped"]
    message: str
    runs: int
    #: The identity of the unmutated build of its row.
    build: str | None
    notes: dict[str, int | str]


class Ledger(msgspec.Struct, frozen=True, kw_only=True):
    """checks.json."""

    format: int
    source: Source
    fingerprint: Fingerprint
    #: How many items each suite has for each row. Absent where a suite was only partly collected.
    totals: dict[str, dict[str, int]]
    entries: list[Entry]

    def of(self, suite: str, row: str | None = None) -> list[Entry]:
        return [e for e in self.entries if e.suite == suite and row in (None, e.row)]

    def ran_whole(self, suite: str, row: str) -> bool:
        return len(self.of(suite, row)) == self.totals.get(suite, {}).get(row)
