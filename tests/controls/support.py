"""Demand that several controls use."""

from fcb_plugin.api import MS, Intent, Schedule, Step

#: Ten steps with LONG work and a move, whose answers are known.
SCRIPT = [Step(arg, rounds=50 if arg == 4 else 1, move=int(arg == 9)) for arg in range(10)]

_time_per_round = {}


def history(locus, count, spacing=0, rounds=1, move_every=7):
    """`count` admissible intents for one Locus, each different from its neighbours."""
    generation = 0
    for n in range(count):
        move = int(n % move_every == move_every - 1)
        yield n * spacing, locus, Intent(generation % 4, generation, n % 13 + 1, rounds, move)
        generation += move


def rounds_lasting(fcb, row, duration):
    """Enough rounds to keep this row busy for `duration` or more, from its fastest LONG."""
    if row.name not in _time_per_round:
        run = fcb.run(row, Schedule.of(history(0, 8, rounds=20_000)))
        _time_per_round[row.name] = run.metrics.figures["time_per_round"].value
    return round(duration / _time_per_round[row.name])


def overload():
    """Several times what any row can serve in 60 ms, on one carrier or a few."""
    demand = (event for locus in range(8) for event in history(locus, 5000, MS // 100, 10_000))
    return Schedule.of([(at // MS * MS, *rest) for at, *rest in demand], window=60 * MS)
