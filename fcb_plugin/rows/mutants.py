"""The catalogue of mutants, tests/mutants/mutants.toml."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from ..paths import ROOT

HARNESS = "harness"


class Edit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    old: str
    new: str

    @property
    def path(self) -> Path:
        return ROOT / self.file

    def applied(self) -> str:
        source = self.path.read_text()
        if (count := source.count(self.old)) != 1:
            raise ValueError(
                f"the mutant does not apply: {self.old!r} is in {self.file} {count} times"
            )
        return source.replace(self.old, self.new)


class Mutant(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    #: For each control that must catch it (`module::test`), a pattern for the reason.
    caught_by: dict[str, str]
    #: Under `harness`, or under the rows that share the file, with commas between them.
    edits: dict[str, Edit]
    #: For a control that takes parameters.
    arguments: dict[str, Any] = {}
    #: The row on which a mutant of the harness shows, if not on every one.
    row: str | None = None
    needs: Literal["perf", "two CPUs"] | None = None

    @property
    def in_every_row(self) -> bool:
        return len(self.edits) > 1

    @property
    def rows(self) -> set[str]:
        return {row for rows in self.edits for row in rows.split(",")}

    def edit_of(self, row: str) -> Edit:
        return next(edit for rows, edit in self.edits.items() if row in rows.split(","))


@cache
def catalogue() -> list[Mutant]:
    text = (ROOT / "tests/mutants/mutants.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, list[Mutant]])["mutant"]


def mutated_rows() -> set[str]:
    """The rows that have mutants of their own."""
    return {row for mutant in catalogue() if mutant.in_every_row for row in mutant.rows}
