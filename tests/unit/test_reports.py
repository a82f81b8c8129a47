"""The scorecard, the HTML report and the exports, against known answers."""

import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest

from fcb_plugin.api import MS, US
from fcb_plugin.cli.main import main
from fcb_plugin.model.figure import Distribution
from fcb_plugin.paths import ROOT
from fcb_plugin.receipts.store import load_summary
from fcb_plugin.report.axes import fitted, percentile_axis
from fcb_plugin.report.charts import curve
from fcb_plugin.report.export import FORMATS
from fcb_plugin.report.html import render, styles
from fcb_plugin.report.quantities import quantity
from fcb_plugin.report.scorecard import scorecard

from .invented import campaign, steady, workload
from .support import FCB, flat, run

PRESENTATIONS = {"terminal": scorecard, "html": render, **FORMATS}
HOSTILE = ["<script>alert(1)</script>", "=1+1", "a|b *c* [d](e)", '" onload="x']


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rows = {"quick": steady(100, cpu=1500), "slow": steady(800, cpu=40 * US)}
    return campaign(tmp_path_factory.mktemp("receipts"), rows)


@pytest.fixture(scope="module")
def summary(folder):
    return load_summary(folder)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(attrs)

    def handle_data(self, data):
        self.text.append(data.strip())


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (0, "ns", "0 ns"),
        (55.26, "ns", "55.3 ns"),
        (999.6, "ns", "1.00 µs"),
        (-1500, "ns", "-1.50 µs"),
        (2_345_678, "ns", "2.35 ms"),
        (4e9, "ns", "4.00 s"),
        (14_700_000, "/s", "14.7M/s"),
        (0.0123, "share", "1.23%"),
        (3 << 20, "bytes", "3.00 MiB"),
        (None, "ns", "n/a"),
    ],
)
def test_quantities(value, unit, text):
    assert quantity(value, unit) == text


def test_the_scorecard_shows_the_known_figures(summary):
    text = flat(scorecard(summary))
    assert text.startswith("Evidence: DEVELOPMENT, non-evidentiary")
    assert "Medians of 5 accepted blocks, with 93.75% intervals" in text
    assert "quick 102 µs 102 µs 0% 1.50 µs 100..104 100..104 0..0 1.50..1.50" in text
    assert "slow 802 µs 802 µs 0% 40.0 µs" in text
    assert "quick is alone on the frontier" in text


def test_a_real_scorecard_fits_80_columns():
    text = scorecard(load_summary(ROOT / "receipts/smoke"))
    assert max(map(len, text.splitlines())) <= 80
    assert "\x1b" not in text


def test_the_scorecard_prints_in_an_ascii_locale(folder):
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": 0, "PYTHONUTF8": 0}
    assert "102 µs" in run(FCB, "report", folder, cwd=folder, env=locale)


def test_the_report_opens_with_the_evidence_and_stands_alone(folder, capsys):
    written = (folder / "report.html").read_text()
    (folder / "report.html").unlink()
    assert main(["report", str(folder)]) == 0
    assert str(folder / "report.html") in capsys.readouterr().out
    assert (folder / "report.html").read_text() == written

    page = Page(written)
    text = " ".join(page.text)
    parts = ["Evidence: development", "quick is alone", "102 µs", "Latency by percentile"]
    parts += ["Latency over time", "Frontier:", "Unserved tail", "zero for every row"]
    parts += ["there is no such counter"]
    parts += ["Audits", "Rejected blocks", "Source lateness", "Tolerances", "PYTHONHASHSEED=0"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert not page.tags & {"script", "link", "img", "iframe"}
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))


def test_a_latency_chart_says_what_was_left_unserved(tmp_path, summary):
    rows = {"serves": steady(100), "drops": steady(1, serves=False)}
    page = render(load_summary(campaign(tmp_path, rows, repeats=2)))
    assert page.count("in no latency here: drops 100%.") == 3
    assert "Left unserved" not in render(summary)


def test_a_row_keeps_one_colour(summary):
    series = re.findall(r"<g><title>(\w+)</title>(.*?)</g>", render(summary), re.DOTALL)
    used = {(row, colour) for row, marks in series for colour in re.findall(r"#\w{6}", marks)}
    assert used == {(row, styles(summary)[row].colour) for row in ("quick", "slow")}
    assert len({colour for _, colour in used}) == 2


def test_points_fall_where_the_axes_say():
    latency = fitted("latency", [2 * US, 900 * US], "ns")
    assert [label for _, label in latency.ticks] == ["1 µs", "10 µs", "100 µs", "1 ms"]
    assert latency.place(10 * US) == pytest.approx(1 / 3)
    ranks = Distribution(1000, {"0": 1, "50": 2, "99": 3, "99.99": 4, "100": 4})
    assert curve([ranks]) == [(1, 1), (2, 2), (100, 3), (1000, 4)]
    assert percentile_axis(1000).ticks[2] == (100, "99%")


def test_csv_and_json_hold_the_known_figures(folder, tmp_path):
    for kind in ("csv", "json"):
        assert main(["export", str(folder), "--format", kind, "-o", str(tmp_path / kind)]) == 0
    table = list(csv.DictReader(io.StringIO((tmp_path / "csv").read_text())))
    for records in (table, json.loads((tmp_path / "json").read_text())["figures"]):
        found = {record["metric"]: record for record in records if record["row"] == "quick"}
        numbers = [float(found["p99"][key]) for key in ("median", "low", "high", "coverage")]
        assert (numbers, found["p99"]["unit"]) == ([102_000, 100_000, 104_000, 0.9375], "ns")
        assert found["cycles"]["median"] in ("", None)
        assert found["cycles"]["reason"] == "there is no such counter"


def test_markdown_and_go_hold_the_known_figures(summary):
    assert "| quick | 102 µs (100..104) | 102 µs (100..104) |" in FORMATS["markdown"](summary)
    lines = re.findall(r"BenchmarkFCB/workload=even/row=quick-1 1 (.*)", FORMATS["go"](summary))
    assert len(lines) == 5
    assert lines[0].startswith("1000.0 admitted/s 100000.0 p50-ns 100000.0 p99-ns")


@pytest.mark.parametrize("kind", PRESENTATIONS)
def test_the_evidence_class_travels(summary, kind):
    assert re.search(
        r"development\W+(label\W+)?non-evidentiary", PRESENTATIONS[kind](summary), re.I
    )


@pytest.mark.parametrize(
    "behaviour", [{"serves": False, "cpu": 0}, {"late": 60 * MS}, {"latency": 10, "cpu": 1}]
)
@pytest.mark.parametrize("repeats", [1, 3])
def test_no_nan_or_infinity_however_little_happened(tmp_path, behaviour, repeats):
    sparse = workload(open={"loci": 1, "rate": "100/s", "arrivals": "even"})
    rows = dict.fromkeys("ab", lambda _: behaviour)
    folder = campaign(tmp_path, rows, workloads=(sparse,), window=10 * MS, repeats=repeats)
    for present in PRESENTATIONS.values():
        assert not re.search(r"\b(nan|inf|infinity)\b", present(load_summary(folder)), re.I)


def test_names_stay_text(tmp_path):
    rows = dict.fromkeys(HOSTILE, steady(100))
    summary = load_summary(campaign(tmp_path, rows, workloads=(workload("@<i>w"),), repeats=2))

    page = Page(render(summary))
    assert not page.tags & {"script", "i"}
    assert "onload" not in {name for name, _ in page.attributes}
    assert set(page.text) >= {*HOSTILE, "@<i>w"}
    cells = {cell for line in csv.reader(io.StringIO(FORMATS["csv"](summary))) for cell in line}
    assert cells >= {"'=1+1", "'@<i>w", HOSTILE[3]}
    markdown = FORMATS["markdown"](summary)
    assert r"| a\|b \*c\* \[d\](e) |" in markdown
    assert not re.search(r"(?<!\\)<", markdown)
    names = {line.split()[0] for line in FORMATS["go"](summary).splitlines() if "row=" in line}
    assert [name.count("/") for name in names] == [2] * len(HOSTILE)
