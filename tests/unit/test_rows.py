"""Manifests, the build cache, absent rows, and rows that users bring."""

import json
import re
import shutil

import pytest

from fcb_plugin.errors import BuildError, InputError, RowUnavailableError
from fcb_plugin.paths import ROOT
from fcb_plugin.rows.build import build
from fcb_plugin.rows.catalogue import discover

from .support import FCB, campaign_in, flat, run, small_plan, summary_in, write_row

MANIFEST = 'name = "mine"\nsubject = "s"\nentity = "e"\nscheduler = "user"\nrun = "{build}/row"\n'
MANY = '[[open]]\nloci = 100_000\nrate = "50k/s"\n'


def mine(folder, more=""):
    folder.mkdir(exist_ok=True)
    (folder / "row.toml").write_text(MANIFEST + more)
    return discover([folder])["mine"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MANIFEST + 'biuld = "make"', "biuld: unknown key; did you mean build?"),
        (MANIFEST.replace('"user"', '"mine"'), "scheduler: got 'mine'; use one of user, kernel"),
        (MANIFEST.replace('"mine"', '"go"'), "already has 'go'; rename one"),
        (MANIFEST + '[[flags]]\nargs = "-x"', "flags[0].reason: missing; add it"),
        ('[[variants]]\nname = "x"\nof = "goo"', "of: no row 'goo'; did you mean go?"),
    ],
)
def test_a_bad_manifest_is_refused_with_file_field_and_remedy(tmp_path, text, message):
    (tmp_path / "row.toml").write_text(text)
    with pytest.raises(InputError, match=f"row.toml: .*{re.escape(message)}"):
        discover([tmp_path])


def test_a_build_is_kept_until_its_source_commands_or_toolchain_change(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    log, source = tmp_path / "log", tmp_path / "mine"

    def builds(flag="", version=1, more=""):
        commands = f'build = "echo >> \'{log}\'; touch made {flag}"\nversion = "echo {version}"\n'
        assert build(mine(source, commands + more)).folder.is_relative_to(tmp_path / "cache")
        return len(log.read_text())

    assert [builds(), builds(), builds("-a"), builds(version=2), builds()] == [1, 1, 2, 3, 3]
    (source / "main.c").write_text("edited")
    assert builds() == 4
    assert not (source / "made").exists()


def test_a_failed_build_is_an_error_and_a_missing_toolchain_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for _ in range(2):
        with pytest.raises(BuildError, match=r"(?s)row mine failed to build.*status 2.*line 7"):
            build(mine(tmp_path / "a", 'build = "echo line $((3 + 4)); exit 2"'))
    with pytest.raises(RowUnavailableError, match=r"no-such-cc.*Get it here"):
        build(mine(tmp_path / "b", 'version = "no-such-cc -V"\ninstall = "Get it here."'))


def test_a_variant_shares_its_rows_build_and_adds_its_flags(tmp_path):
    flag = 'flags = [{ env = { TUNING = 400 }, args = "-n {carriers}", reason = "r" }]'
    (tmp_path / "row.toml").write_text(f'[[variants]]\nname = "tuned"\nof = "asyncio"\n{flag}')
    base, tuned = (build(discover([tmp_path])[name]) for name in ("asyncio", "tuned"))

    argv, env = tuned.command((2, 3))
    assert (argv[-2:], env["TUNING"]) == (["-n", "2"], "400")
    assert base.folder == tuned.folder
    assert base.record.identity != tuned.record.identity


def test_an_absent_seastar_is_skipped_unless_it_is_named(tmp_path):
    hidden = {"env": {"PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": ""}, "cwd": tmp_path}
    options = small_plan(tmp_path, rows=[])

    rows = {row["name"]: row for row in json.loads(run(FCB, "rows", "--json", **hidden))}
    assert "PKG_CONFIG_PATH" in rows["seastar"]["unavailable"]
    assert rows["asyncio"]["toolchain"][0].startswith("Python 3")

    assert "Row seastar is absent" in run(FCB, "smoke", *options, **hidden)
    assert "seastar is absent" in (campaign_in(tmp_path) / "report.html").read_text()
    controls = [FCB, "controls", "-k", "c4", options[1]]
    assert "skipped seastar" in flat(run(*controls, **hidden))
    for command in ([FCB, "smoke", *options], controls):
        assert "PKG_CONFIG_PATH" in run(*command, "--fcb-rows=seastar", status=1, **hidden)


def test_a_wrong_row_is_told_the_rule_the_locus_and_both_values(tmp_path):
    folder = write_row(tmp_path, "wrong")
    source = (folder / "locus.py").read_text()
    (folder / "locus.py").write_text(source.replace("(holder + move) % 4", "(holder + move) % 5"))

    options = [f"--fcb-row-dir={folder}", "--fcb-rows=wrong", "-k", "test_the_vectors"]
    output = flat(run(FCB, "controls", *options, cwd=tmp_path, status=1))

    assert re.search(
        r"Locus \d+, after its intent 3, .* expected residency 0x0+, got 0x0+4", output
    )
    assert "CONTROLS BROKE" in output


def test_new_row_overwrites_nothing(tmp_path):
    shutil.copytree(ROOT / "native/go", tmp_path / "taken")
    assert "File exists; choose another" in run(FCB, "new-row", "taken", cwd=tmp_path, status=2)
    assert "is taken by FCB" in run(FCB, "new-row", "go", cwd=tmp_path, status=2)
    assert 'name = "go"' in (tmp_path / "taken/row.toml").read_text()


def test_a_hundred_thousand_loci_run_or_are_declined(fcb, fcb_row, tmp_path):
    (tmp_path / "many.toml").write_text(MANY)
    schedule = fcb.schedule(tmp_path / "many.toml", "200ms")
    if fcb_row.name == "linux":
        with pytest.raises(RowUnavailableError, match="holds at most 16,000 Loci"):
            fcb.run(fcb_row, schedule)
    else:
        assert fcb.run(fcb_row, schedule).metrics.counts["released"] > 5000


def test_a_campaign_says_which_row_cannot_hold_its_workload(fcb, tmp_path):
    fcb.row("computedriven-policy"), fcb.row("linux")
    (tmp_path / "many.toml").write_text(MANY)
    options = small_plan(tmp_path, workloads=["many.toml"], rows=["linux", "computedriven-policy"])

    assert "holds at most 16,000 Loci" in run(FCB, "smoke", *options, cwd=tmp_path, status=1)
    options = small_plan(tmp_path, workloads=["many.toml"], rows=[])
    assert "Row linux is absent: row linux holds" in run(FCB, "smoke", *options, cwd=tmp_path)
    assert summary_in(tmp_path).complete
