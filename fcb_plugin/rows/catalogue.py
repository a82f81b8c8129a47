"""Finds rows. The built-in ones come by the same route as a user's: a folder with a row.toml."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ..errors import InputError
from ..identity import source_files
from ..model.fields import list_of, struct_of, suggest, within
from ..model.manifest import Manifest, Variant
from ..paths import ROOT
from ..toml import blaming, read_toml

MAX_SOURCE_BYTES = 256 << 20


@dataclass(frozen=True, eq=False)
class Row:
    """A runtime under test, not yet built."""

    manifest: Manifest
    folder: Path
    #: Files to build in place of those on disk. This is how a mutant differs from its twin.
    overlay: tuple[tuple[Path, bytes], ...] = ()

    @property
    def name(self) -> str:
        return self.manifest.name

    def __repr__(self) -> str:
        return f"Row({self.name!r})"

    def with_file(self, path: Path, content: bytes) -> Self:
        return replace(self, overlay=(*self.overlay, (path, content)))

    def sources(self) -> tuple[dict[str, bytes], Path]:
        """Its files, and its own folder, relative to the folder that holds them all."""
        shared = [(self.folder / name).resolve() for name in self.manifest.shared_sources]
        top = os.path.commonpath([self.folder, *shared])
        overlay, files, size = dict(self.overlay), {}, 0
        with blaming(self.folder / "row.toml"):
            for place in (self.folder, *shared):
                if not place.exists():
                    raise ValueError(f"shared_sources: {place} does not exist; correct the path")
                for path in source_files(place, "receipts") if place.is_dir() else [place]:
                    if (size := size + path.stat().st_size) > MAX_SOURCE_BYTES:
                        raise ValueError("over 256 MiB of sources; keep only the row's own here")
                    files[str(path.relative_to(top))] = overlay.get(path) or path.read_bytes()
        return files, self.folder.relative_to(top)


def _manifests(place: Path) -> list[Path]:
    if place.is_file():
        return [place]
    found = [*place.glob("row.toml")] or sorted(place.glob("*/row.toml"))
    if not found:
        raise InputError(f"{place}: no row.toml here; `fcb new-row NAME` makes a row")
    return found


def discover(row_dirs: Iterable[Path] = ()) -> dict[str, Row]:
    places = (ROOT / "native", *row_dirs)
    files = dict.fromkeys(file.resolve() for place in places for file in _manifests(place))
    rows: dict[str, Row] = {}
    variants: list[tuple[Path, Variant]] = []

    def add(row: Row) -> None:
        if row.name in rows:
            raise ValueError(f"name: {rows[row.name].folder} already has {row.name!r}; rename one")
        rows[row.name] = row

    for file in files:
        given = read_toml(file)
        with blaming(file):
            with within("variants"):
                listed = list_of(struct_of(Variant))(given.pop("variants", []))
            variants += [(file, variant) for variant in listed]
            if given or not listed:
                add(Row(struct_of(Manifest)(given), file.parent))
    for file, variant in variants:
        with blaming(file), within("variants"):
            if variant.of not in rows:
                raise ValueError(f"of: no row {variant.of!r}; {suggest(variant.of, rows)}")
            base = rows[variant.of]
            add(Row(base.manifest.varied(variant), base.folder))
    return rows
