"""Turns a TOML table into a struct whose fields are `Annotated[type, parser]`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar, get_type_hints

import msgspec

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)


class FieldError(ValueError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field, self.problem = field, problem


@contextmanager
def within(field: str) -> Iterator[None]:
    """Prefix any complaint with the field that it is about."""
    try:
        yield
    except FieldError as error:
        joint = "" if error.field.startswith("[") else "."
        raise FieldError(f"{field}{joint}{error.field}", error.problem) from None
    except ValueError as error:
        raise FieldError(field, str(error)) from None


def suggest(wrong: str, known: Iterable[str]) -> str:
    known = list(known)
    close = get_close_matches(wrong, known, n=1)
    return (f"did you mean {close[0]}? " if close else "") + f"Known: {', '.join(known)}"


@cache
def _parsers(kind: type) -> dict[str, Callable[[Any], Any]]:
    hints = get_type_hints(kind, include_extras=True)
    return {key: h.__metadata__[0] for key, h in hints.items() if hasattr(h, "__metadata__")}


def parse_fields(kind: type[msgspec.Struct], given: Any) -> dict[str, Any]:
    """The given keys, each parsed. Fields with no parser are not for users to set."""
    if not isinstance(given, dict):
        raise ValueError(f"got {given!r}; write a table of keys and values")
    parsers, values = _parsers(kind), {}
    for key, value in given.items():
        with within(key):
            if key not in parsers:
                raise ValueError(f"unknown key; {suggest(key, parsers)}")
            values[key] = parsers[key](value)
    return values


def struct_of(kind: type[S]) -> Callable[[Any], S]:
    def parse(given: Any) -> S:
        values = parse_fields(kind, given)
        for field in msgspec.structs.fields(kind):
            if field.required and field.name not in values:
                raise FieldError(field.name, "missing; add it")
        return kind(**values)

    return parse


def list_of(parser: Callable[[Any], T], most: int = 64) -> Callable[[Any], tuple[T, ...]]:
    """A lone value stands for a list of one, so `[open]` means the same as `[[open]]`."""

    def parse(given: Any) -> tuple[T, ...]:
        items = given if isinstance(given, list) else [given]
        if len(items) > most:
            raise ValueError(f"has {len(items):,} entries; use at most {most:,}")
        parsed = []
        for position, item in enumerate(items):
            with within(f"[{position}]"):
                parsed.append(parser(item))
        return tuple(parsed)

    return parse
