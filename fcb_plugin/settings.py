"""From options and files to a plan."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from .errors import InputError, RefusedError
from .host.topology import place, read_cpus
from .judge.records import Header
from .model.fields import parse_fields, struct_of, suggest
from .model.plan import DEVELOPMENT, OFFICIAL, TIER_A_ROWS, TIER_A_WORKLOADS, Kind, Plan
from .model.units import MS
from .model.workload import Workload
from .paths import PACKAGE, default_receipts
from .receipts import files
from .receipts.store import PLAN, locate
from .rows.build import why_unavailable
from .rows.catalogue import Row, discover
from .toml import blaming, read_toml

SMOKE = {"workloads": ("solo", "mixed", "hogs"), "window": 100 * MS, "repeats": 2}


@dataclass(frozen=True)
class Settings:
    plan: Plan
    #: Every known row, selected or not.
    catalogue: dict[str, Row]
    row_dirs: tuple[Path, ...]
    receipts: Path
    resume: Path | None = None


def load_workload(name: str | Path, folder: Path = Path()) -> Workload:
    """A built-in workload, or a TOML file."""
    if name in TIER_A_WORKLOADS:
        path = PACKAGE / "workloads" / f"{name}.toml"
    elif not (path := folder / Path(name).expanduser()).suffix and not path.exists():
        raise InputError(f"no workload {name}; {suggest(str(name), TIER_A_WORKLOADS)}, or a file")
    given = read_toml(path)
    with blaming(path):
        return struct_of(Workload)({"name": path.stem} | given)


def select_rows(names: Sequence[str], catalogue: Mapping[str, Row]) -> tuple[str, ...]:
    """Tier A's rows come first, in their usual order."""
    known = list(dict.fromkeys([*TIER_A_ROWS, *catalogue]))
    if list(names) == ["all"]:
        return tuple(known)
    for name in names:
        if name not in catalogue:
            raise InputError(f"no row {name}; {suggest(name, known)}. Add one with --fcb-row-dir")
    if names:
        return tuple(dict.fromkeys(names))
    usual = [name for name in known if catalogue[name].manifest.when == "always"]
    if all(why_unavailable(catalogue[name]) for name in usual):
        usual += [name for name in known if catalogue[name].manifest.when == "fallback"]
    return tuple(usual)


def _from_option(field: str, text: str) -> Any:
    """As it would stand in a plan file."""
    if field in ("rows", "workloads"):
        return [name.strip() for name in text.split(",") if name.strip()] or [text]
    if field in ("repeats", "seed") and re.fullmatch(r"\d{1,18}", text):
        return int(text)
    return f"{text}s" if field == "window" and text[-1:].isdigit() else text


def _asked(options: Mapping[str, Any], base: Plan) -> dict[str, Any]:
    """The plan's fields that the plan file and the options set."""
    asked: dict[str, Any] = {}
    folder = Path()
    if options["--fcb-plan"]:
        given = read_toml(path := Path(options["--fcb-plan"]).expanduser())
        with blaming(path):
            asked = parse_fields(Plan, given)
        if "tolerances" in asked:
            declared = {key: getattr(asked["tolerances"], key) for key in given["tolerances"]}
            asked["tolerances"] = msgspec.structs.replace(base.tolerances, **declared)
        folder = path.parent
    for field in ("rows", "workloads", "repeats", "window", "counters", "cpus", "seed"):
        if (text := options[option := f"--fcb-{field}"]) is not None:
            with blaming(option):
                asked |= parse_fields(Plan, {field: _from_option(field, text)})
            folder = Path() if field == "workloads" else folder
    if "workloads" in asked:
        names = tuple(dict.fromkeys(asked["workloads"]))
        asked["workloads"] = workloads = tuple(load_workload(name, folder) for name in names)
        if len({workload.name for workload in workloads}) < len(workloads):
            raise InputError(f"{', '.join(names)}: name: two are the same; give each its own")
        asked["sources"] = [name if name in TIER_A_WORKLOADS else folder / name for name in names]
    return asked


def _usual_plan(kind: Kind, official: bool, rows: tuple[str, ...]) -> Plan:
    fields: dict[str, Any] = dict(SMOKE) if kind == "smoke" else {"workloads": TIER_A_WORKLOADS}
    fields["workloads"] = tuple(map(load_workload, fields["workloads"]))
    return Plan(
        kind=kind,
        official=official,
        rows=rows,
        counters="hardware" if official else None,
        tolerances=OFFICIAL if official else DEVELOPMENT,
        **fields,
    )


def check_loads(plan: Plan, carriers: int, sources: Sequence[str | Path] = ()) -> None:
    for source, workload in zip(
        sources or [w.name for w in plan.workloads], plan.workloads, strict=True
    ):
        with blaming(source):
            workload.check_load(plan.window, carriers)


def resolve(options: Mapping[str, Any], ini_row_dirs: Sequence[Path] = ()) -> Settings:
    """`options` has a value, or None, for each name in OPTIONS."""
    given_dirs = (*ini_row_dirs, *(options["--fcb-row-dir"] or ()))
    row_dirs = tuple(Path(folder).expanduser().absolute() for folder in given_dirs)
    catalogue = discover(row_dirs)
    receipts = Path(options["--fcb-receipts"] or default_receipts()).expanduser().absolute()
    official, rehearse = bool(options["--host-dedicated"]), bool(options["--fcb-rehearse"])
    if official and rehearse:
        raise InputError("--host-dedicated and --fcb-rehearse exclude each other; give one")

    resume = options["--fcb-resume"] and locate(Path(options["--fcb-resume"]), receipts)
    if resume:
        base = files.load(resume / PLAN, Header).plan
        receipts = receipts if options["--fcb-receipts"] else resume.parent
    else:
        base = _usual_plan("battery" if official or rehearse else "smoke", official, TIER_A_ROWS)
    asked = _asked(options, base)
    sources = asked.pop("sources", ())
    if "rows" in asked or not resume:
        asked["rows_required"] = base.rows_required if resume else bool(asked.get("rows"))
        asked["rows"] = select_rows(asked.get("rows", ()), catalogue)
    if official or rehearse:
        asked |= {"kind": "battery", "official": official}
    with blaming(options["--fcb-plan"] or "the plan"):
        plan = msgspec.structs.replace(base, **asked)
    if resume and (changed := [key for key in asked if getattr(plan, key) != getattr(base, key)]):
        raise RefusedError(
            f"cannot resume {resume}: the plan has changed ({', '.join(changed)}); "
            "leave those options out, or start a new campaign"
        )
    select_rows(plan.rows, catalogue)
    # With other hosts, the CPUs may be theirs. Each host checks its own load again.
    check_loads(plan, len(plan.cpus or place(read_cpus()).carriers), sources)
    return Settings(plan, catalogue, row_dirs, receipts, resume or None)
