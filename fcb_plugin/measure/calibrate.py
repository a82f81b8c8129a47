"""The host's speed and timer jitter, for its reference."""

from hashlib import blake2s
from statistics import median_low
from time import monotonic_ns

from ..host import facts
from ..host.preflight import Reference
from ..model.provenance import Placement
from ..model.units import MS
from . import source


def calibrate(placement: Placement) -> Reference:
    data = bytes(1 << 20)
    with source.pinned(placement.carriers[0]):
        stamps = source.perform([(0, lambda: blake2s(data))] * 100, spin=0)
    with source.undisturbed(placement.source):
        start = monotonic_ns()
        dues = range(start + MS, start + 200 * MS, MS)
        woken = source.perform([(due, int) for due in dues], spin=0)[:, 0]
    return Reference(
        fingerprint=facts.fingerprint(),
        settings=facts.settings(placement.carriers[0]),
        compute_time=int((stamps[:, 1] - stamps[:, 0]).min()),
        timer_jitter=median_low((woken - dues).tolist()),
    )
