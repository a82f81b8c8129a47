"""What a row.toml says. See docs/rows.md."""

import shlex
from typing import Annotated, Any, Self

import msgspec

from . import units
from .fields import list_of, struct_of
from .workload import MAX_LOCI

Text = Annotated[str, units.text]
Texts = Annotated[tuple[str, ...], list_of(units.text)]


def _words(value: Any) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(units.text(value)))
    except ValueError as error:
        raise ValueError(f"{error}; write the command as one string, as in a shell") from None


def _variables(value: Any) -> dict[str, str]:
    if isinstance(value, dict) and all(
        name.isidentifier() and type(v) in (str, int) and "\0" not in str(v)
        for name, v in value.items()
    ):
        return {name: str(v) for name, v in value.items()}
    raise ValueError(f'got {value!r}; write it like {{ GOGC = "400" }}')


class Flag(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    args: Annotated[tuple[str, ...], _words] = ()
    env: Annotated[dict[str, str], _variables] = {}
    reason: Text

    def __str__(self) -> str:
        return " ".join([*(f"{name}={value}" for name, value in self.env.items()), *self.args])


Flags = Annotated[tuple[Flag, ...], list_of(struct_of(Flag))]


class Variant(msgspec.Struct, frozen=True, kw_only=True):
    """Another row's build, run with further flags."""

    name: Annotated[str, units.label]
    of: Annotated[str, units.label]
    flags: Flags = ()


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    name: Annotated[str, units.label]
    subject: Text
    entity: Text
    scheduler: Annotated[str, units.one_of("user", "kernel")]
    when: Annotated[str, units.one_of("always", "named", "fallback")] = "always"
    shared_sources: Texts = ()
    version: Texts = ()
    install: Text = "Install the row's toolchain."
    build: Texts = ()
    run: Annotated[tuple[str, ...], _words]
    flags: Flags = ()
    max_loci: Annotated[int, units.whole(1, MAX_LOCI)] = MAX_LOCI
    timeout: Annotated[int, units.duration("100ms", "10min")] = 30 * units.SECOND

    def varied(self, variant: Variant) -> Self:
        flags = self.flags + variant.flags
        return msgspec.structs.replace(self, name=variant.name, flags=flags, when="always")

    def cannot_hold(self, loci: int) -> str | None:
        if loci <= self.max_loci:
            return None
        return f"row {self.name} holds at most {self.max_loci:,} Loci (its max_loci), not {loci:,}"
