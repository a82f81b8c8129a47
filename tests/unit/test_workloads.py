"""From the files and options that users write to plans and schedules."""

import numpy as np
import pytest

from fcb_plugin.errors import InputError
from fcb_plugin.model import units
from fcb_plugin.model.generate import generate
from fcb_plugin.model.plan import DEVELOPMENT, OFFICIAL, TIER_A_WORKLOADS
from fcb_plugin.model.replay import replay
from fcb_plugin.model.units import MS, SECOND, US
from fcb_plugin.options import OPTIONS
from fcb_plugin.rows.wire import encode_schedule
from fcb_plugin.settings import load_workload, resolve

from .invented import workload

OPEN = '[[open]]\nloci = 8\nrate = "1k/s"\n'


def plan_from(**given):
    options = {f"--{key.replace('_', '-')}": value for key, value in given.items()}
    return resolve(dict.fromkeys(OPTIONS) | {"--fcb-rows": "asyncio"} | options).plan


@pytest.mark.parametrize(
    ("parser", "text", "value"),
    [
        (units.duration("0ms", "60s"), "250us", 250 * US),
        (units.duration("0ms", "60s"), "250 µs", 250 * US),
        (units.duration("0ms", "60s"), "1.5ms", 1500 * US),
        (units.duration("0ms", "60s"), "1 min", 60 * SECOND),
        (units.rate, "10k/s", 10_000),
        (units.rate, "2 / ms", 2000),
        (units.rate, "1_500/s", 1500),
        (units.share, "2.5 %", 0.025),
        (units.cpu_list, "0, 2-4", (0, 2, 3, 4)),
    ],
)
def test_units_are_read_as_people_type_them(parser, text, value):
    assert parser(text) == value


@pytest.mark.parametrize(
    ("text", "field", "remedy"),
    [
        (OPEN + "rte = 1", "open[0].rte", "did you mean rate?"),
        ('[[open]]\nrate = "1k/s"', "open[0].loci", "missing; add it"),
        ("[[open]]\nloci = 8\nrate = 1000", "open[0].rate", '"10k/s"'),
        ('[[open]]\nloci = 8\nrate = "1,000/s"', "open[0].rate", '"10k/s"'),
        ('tick = "1kg"\n' + OPEN, "tick", "ns, us, ms, s or min"),
        ('tick = "1ns"\n' + OPEN, "tick", "use 100us to 1s"),
        (OPEN + "long = 0.5", "open[0].long", '"2.5%"'),
        (OPEN + 'long = "150%"', "open[0].long", "0% to 100%"),
        (OPEN + 'burst_every = "1.5ms"', "open[0].burst_every", "a multiple of tick"),
        (OPEN + 'not_possessed = "60%"\nstale_generation = "60%"', "stale_generation", "lower"),
        ('[[open]]\nloci = 2_000_000\nrate = "1k/s"', "open[0].loci", "1 to 1,000,000"),
        ('[[open]]\nloci = 8\nrate = "900M/s"', "open.rate", "the limit is 10,000,000"),
        ('[[open]]\nloci = 8\nrate = "1/min"', "open.rate", "less than one intent"),
        ("sample_every = 1000\n[[closed]]\nloci = 1", "sample_every", "ending in 1, 3, 7 or 9"),
        ('axes = ["p99"]\n[[closed]]\nloci = 1', "axes", "remove it"),
        ('axes = ["cost"]\n[[closed]]\nloci = 1\n' + OPEN, "axes", "remove cost"),
        ('description = "nothing"', "open", "add an [[open]] or [[closed]]"),
        ("tick = 1ms", "not valid TOML", "need straight quotes"),
        ('#\ntick =\xa0"1ms"\n', r"""'tick =\xa0"1ms"'""", "use plain spaces"),
        ('["at line 9"]\n["at line 9"]\n', "not valid TOML", "at line 2"),
        ("#" * 2**20 + "\n", "larger than 1 MiB", "the right file"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_workload_is_refused_with_file_field_and_remedy(tmp_path, text, field, remedy):
    (file := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError) as refusal:
        plan_from(fcb_workloads=str(file))
    for part in (str(file), field, remedy):
        assert part in str(refusal.value)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "w.toml").write_text(OPEN)
    clean = load_workload(tmp_path / "w.toml")
    (tmp_path / "w.toml").write_text(OPEN, encoding="utf-8-sig", newline="\r\n")
    assert load_workload(tmp_path / "w.toml") == clean
    (tmp_path / "w.toml").write_text(OPEN, encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        load_workload(tmp_path / "w.toml")


def test_options_override_a_plan_file_whose_workloads_lie_beside_it(tmp_path):
    (tmp_path / "mine.toml").write_text(OPEN)
    text = 'workloads = ["mine.toml", "solo"]\nrepeats = 9\nseed = 4\n[tolerances]\nedge = "7ms"'
    (tmp_path / "plan.toml").write_text(text)

    plan = plan_from(fcb_plan=str(tmp_path / "plan.toml"), fcb_repeats="3", fcb_window="0.5")

    assert [each.name for each in plan.workloads] == ["mine", "solo"]
    assert (plan.repeats, plan.seed, plan.window) == (3, 4, 500 * MS)
    assert (plan.tolerances.edge, plan.tolerances.source_max) == (7 * MS, DEVELOPMENT.source_max)


def test_only_a_dedicated_host_gets_the_official_defaults():
    official, rehearsal = plan_from(host_dedicated=True), plan_from(fcb_rehearse=True)
    assert (official.tolerances, official.counters) == (OFFICIAL, "hardware")
    assert (rehearsal.tolerances, rehearsal.official) == (DEVELOPMENT, False)
    assert (rehearsal.window, rehearsal.repeats, len(rehearsal.workloads)) == (2 * SECOND, 5, 8)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"fcb_rows": "og"}, "no row og"),
        ({"fcb_workloads": "stedy"}, "did you mean steady?"),
        ({"fcb_repeats": "0"}, "--fcb-repeats: repeats: got 0"),
        ({"fcb_window": "301"}, "use 10ms to 300s"),
        ({"fcb_counters": "all"}, "hardware, software, none"),
        ({"fcb_cpus": "3-1"}, "not a list of CPUs"),
        ({"fcb_plan": "missing.toml"}, "missing.toml: No such file"),
        ({"host_dedicated": True, "fcb_rehearse": True}, "exclude each other"),
    ],
)
def test_a_bad_option_is_refused(given, message):
    with pytest.raises(InputError) as refusal:
        plan_from(**given)
    assert message in str(refusal.value)


@pytest.mark.parametrize("name", TIER_A_WORKLOADS)
def test_a_schedule_follows_from_its_seed_and_2b_extends_b(name):
    def wire(seed, block):
        return encode_schedule(generate(load_workload(name), 200 * MS, 2, seed, block), 2)

    assert wire(1, 0) == wire(1, 0)
    assert len({wire(1, 0), wire(2, 0), wire(1, 1)}) == 3
    whole = generate(load_workload(name), 200 * MS, 2, 1)
    half = whole.until(100 * MS)
    assert half.ticks["at"].max() < half.window == 100 * MS
    assert len(half.intents) == (whole.per_intent(whole.ticks["at"]) < 100 * MS).sum()
    assert np.array_equal(half.intents, whole.intents[: len(half.intents)])


def test_the_declared_shares_come_true():
    schedule = generate(load_workload("churn"), 4 * SECOND, 2, 1)
    totals, _ = replay(schedule, schedule.loci["intents"])
    count = len(schedule.intents)

    assert count == pytest.approx(10_000 * 2 * 4, rel=0.02)
    assert totals["not_possessed"].sum() / count == pytest.approx(0.03, rel=0.1)
    assert totals["stale_generation"].sum() / count == pytest.approx(0.03, rel=0.1)
    assert totals["moves"].sum() / totals["admitted"].sum() == pytest.approx(0.1, rel=0.05)
    assert schedule.loci["intents"][0] > 100 * schedule.loci["intents"][-1]


def test_bursts_and_even_arrivals_fall_where_they_should():
    bursts = generate(load_workload("burst"), 200 * MS, 1, 1)
    assert bursts.ticks["at"].tolist() == [0, 50 * MS, 100 * MS, 150 * MS]
    assert generate(workload(), 10 * MS, 3, 1).ticks["end"].tolist() == list(range(3, 31, 3))


def test_long_work_draws_on_a_small_pool():
    intents = generate(load_workload("overload"), SECOND, 1, 1).intents
    assert 1 < len(np.unique(intents["arg"])) <= 64
