"""python -m benchmarks [NAME...]"""

import argparse
import tempfile
from pathlib import Path

from fcb_plugin.errors import FcbError
from fcb_plugin.host import facts, lock

from . import commands, derivation, edges, sensitivity
from .bench import Bench

BENCHMARKS = {
    "cutoff": edges.cutoff,
    "source": edges.source_lateness,
    "floor": edges.floor,
    "metrics": derivation.metrics,
    "replay": derivation.replaying,
    "headroom": sensitivity.headroom,
    "twins": sensitivity.twins,
    "planted": sensitivity.planted,
    "alarms": sensitivity.false_alarms,
    "startup": commands.startup,
    "suites": commands.suites,
    "readers": commands.readers,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--campaign", type=Path, help="a full rehearsal, for `readers` to enlarge")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark {', '.join(unknown)}")
    print("Tooling evidence: these are FCB's own costs, and no result about any runtime.")
    print(facts.fingerprint())
    for name in arguments.names or BENCHMARKS:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory(prefix="fcb-bench-") as scratch, lock.exclusive():
            try:
                for line in BENCHMARKS[name](Bench(Path(scratch), arguments.campaign)):
                    print(line, flush=True)
            except FcbError as error:
                print(f"  not measured: {error}")


main()
