"""FCB installed outside the checkout, and used from an empty folder."""

import sysconfig
import venv

import pytest

from fcb_plugin import identity
from fcb_plugin.paths import ROOT

from .support import flat, run, small_plan, summary_in

pytestmark = pytest.mark.skipif(not identity.in_checkout(), reason="needs a git checkout")


@pytest.fixture(scope="module", params=["wheel", "git URL"])
def installed(request, tmp_path_factory):
    """The bin folder of a new environment. It borrows this one's libraries, so needs no network."""
    pytest.importorskip("hatchling")
    top = tmp_path_factory.mktemp("an installation")
    venv.create(top / "env", symlinks=True)
    [site] = top.glob("env/lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    pip = [top / "env/bin/python", "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    if request.param == "wheel":
        run(*pip, "wheel", *offline, ROOT, cwd=top)
        [source] = top.glob("*.whl")
    else:
        git = ["git", f"--git-dir={top}/repository", f"--work-tree={ROOT}"]
        author = ["-c", "user.name=test", "-c", "user.email=test@invalid"]
        for command in (
            ["init"],
            ["add", "--all"],
            [*author, "commit", "--no-gpg-sign", "-m", "."],
        ):
            run(*git, *command, cwd=ROOT)
        source = f"git+{(top / 'repository').as_uri()}"
    run(*pip, "install", *offline, "--ignore-installed", source, cwd=top)
    return top / "env/bin"


def test_the_package_is_the_checkout(installed, tmp_path):
    code = (
        "from fcb_plugin import identity, paths; print(paths.INSTALLED, identity.source().sha256)"
    )
    output = run(installed / "python", "-c", code, cwd=tmp_path)
    assert output.split() == ["True", identity.source().sha256]


def test_the_commands_work_in_an_empty_folder_with_no_toolchain(installed, tmp_path):
    (here := tmp_path / "my project").mkdir()
    bare = {"cwd": here, "env": {"PATH": installed}}
    fcb = installed / "fcb"
    plan = small_plan(tmp_path, rows=[])[0]

    output = flat(run(fcb, "smoke", plan, **bare))
    assert "Row go is absent" in output
    assert "Warning" not in output
    assert [cell.row for cell in summary_in(here).cells] == ["asyncio"]
    assert "a rehearsal" in run(fcb, "battery", "--fcb-rehearse", plan, **bare)
    assert "ALL GUARDS PASS" in run(fcb, "guards", **bare)

    run(fcb, "new-row", "my row", **bare)
    own = ["--fcb-row-dir", "my row", "--fcb-rows", "my row"]
    output = flat(run(fcb, "controls", *own, "-k", "not gates and not c8", **bare))
    assert "nothing broke" in output
    assert "runs on my row" in output
    assert sorted(path.name for path in here.iterdir()) == ["my row", "receipts"]
