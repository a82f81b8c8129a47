"""The host's CPUs, and which of them carry the row and the source."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..model.provenance import Placement
from ..model.units import cpu_list

SYS = Path("/sys")
#: More carriers than this are for the user to ask for: load, memory and receipts grow with them.
DEFAULT_CARRIERS = 4


class Cpu(NamedTuple):
    #: The CPUs of its core, itself included.
    siblings: tuple[int, ...]
    #: Equal for cores of one kind.
    kind: str


def read_text(path: Path) -> str | None:
    try:
        return path.read_text().strip()
    except OSError:
        return None


def _hybrid_pmus(sys: Path) -> dict[int, Path]:
    """Each CPU's PMU, on a host that has more than one."""
    lists = {file.parent: read_text(file) for file in sys.glob("devices/cpu_*/cpus")}
    return {cpu: pmu for pmu, cpus in lists.items() if cpus for cpu in cpu_list(cpus)}


def pmu_type(carriers: tuple[int, ...], sys: Path = SYS) -> int:
    """0 where there is one PMU. Carriers of another class than the first fail the counters gate."""
    pmu = _hybrid_pmus(sys).get(carriers[0])
    return int((pmu / "type").read_text()) if pmu else 0


def read_cpus(sys: Path = SYS) -> dict[int, Cpu]:
    """The CPUs that this process may use."""
    pmus, cpus = _hybrid_pmus(sys), {}
    for number in sorted(os.sched_getaffinity(0)):
        folder = sys / f"devices/system/cpu/cpu{number}"
        siblings = cpu_list(read_text(folder / "topology/thread_siblings_list") or number)
        kind = pmus[number].name if number in pmus else read_text(folder / "cpu_capacity")
        cpus[number] = Cpu(siblings, kind or "")
    return cpus


def place(
    cpus: Mapping[int, Cpu], asked: tuple[int, ...] | None = None, most: int = DEFAULT_CARRIERS
) -> Placement:
    """Carriers on cores of their own and of one kind. The source shares only if it must."""
    if asked and (outside := sorted(set(asked) - set(cpus))):
        raise InputError(f"--fcb-cpus: CPUs {outside} are not available; choose from {list(cpus)}")
    if not asked:
        cores = sorted({cpu.siblings: n for n, cpu in reversed(list(cpus.items()))}.values())
        # The first core takes most of a host's interrupts, so it is the last to be used.
        others = cores[1:] or [max(cpus)]
        asked = tuple([n for n in others if cpus[n].kind == cpus[others[0]].kind][:most])
    busy = {sibling for number in asked for sibling in cpus[number].siblings}
    return Placement(asked, max(cpus, key=lambda n: (n not in busy, n not in asked, n > 0, -n)))
