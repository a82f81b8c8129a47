"""Where a measurement came from: the harness, the row builds and the host."""

from hashlib import sha256

import msgspec

from .manifest import Manifest


class Source(msgspec.Struct, frozen=True):
    version: str
    sha256: str
    #: Both are None in an installed package.
    commit: str | None = None
    clean: bool | None = None


class RowBuild(msgspec.Struct, frozen=True):
    manifest: Manifest
    toolchain: tuple[str, ...]
    source_sha256: str
    built_sha256: str

    @property
    def identity(self) -> str:
        """Equal for the same sources, flags and toolchain, even if rebuilds are not bit-exact."""
        parts = msgspec.json.encode((self.manifest, self.toolchain, self.source_sha256))
        return sha256(parts).hexdigest()


class Fingerprint(msgspec.Struct, frozen=True):
    """What makes two hosts, or one host on two days, the same machine to a measurement."""

    cpu_model: str | None
    architecture: str
    online_cpus: int
    physical_cores: int | None
    memory_gib: int
    kernel: str


class Placement(msgspec.Struct, frozen=True):
    carriers: tuple[int, ...]
    source: int

    @property
    def shared(self) -> bool:
        return self.source in self.carriers


class Finding(msgspec.Struct, frozen=True):
    check: str
    problem: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.check}: {self.problem}\n    remedy: {self.remedy}"


class Clearance(msgspec.Struct, frozen=True):
    """What stands between a host and an official campaign. Nothing, if both are empty."""

    preflight: tuple[Finding, ...]
    authorization: tuple[Finding, ...]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.preflight + self.authorization


class Host(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    source: Source
    fingerprint: Fingerprint
    #: Governor, turbo and the like. Null where the host does not say.
    settings: dict[str, str | None]
    placement: Placement
    realtime_source: bool
    counters: str
    rows: dict[str, RowBuild]
    absent_rows: dict[str, str]
    clearance: Clearance | None = None

    @property
    def conditions(self) -> dict[str, object]:
        """What must match before two sets of blocks are compared."""
        return {
            **msgspec.structs.asdict(self.fingerprint),
            **self.settings,
            "carriers": len(self.placement.carriers),
            "source shares a carrier": self.placement.shared,
            "real-time source": self.realtime_source,
            "counter domain": self.counters,
        }

    @property
    def setup(self) -> dict[str, object]:
        """What must match before blocks are pooled."""
        builds = {f"build of {name}": row.identity[:12] for name, row in self.rows.items()}
        return self.conditions | builds | {"FCB source": self.source.sha256[:12]}

    @property
    def group(self) -> str:
        return sha256(msgspec.json.encode(self.setup, order="sorted")).hexdigest()[:8]


def differences(old: dict[str, object], new: dict[str, object]) -> list[str]:
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    return [f"{key} was {old.get(key)} and is {new.get(key)}" for key in changed]
