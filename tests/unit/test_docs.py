"""The docs' examples run as written, and their lists are whole."""

import os
import re

import msgspec
import pytest

from fcb_plugin.cli.main import COMMANDS
from fcb_plugin.model.manifest import Manifest
from fcb_plugin.model.measures import MEASURES
from fcb_plugin.model.workload import OpenGroup, Workload
from fcb_plugin.options import OPTIONS
from fcb_plugin.paths import ROOT
from fcb_plugin.rows.mutants import catalogue

from .support import LENIENT, SCRIPTS, run

PAGES = {path.name: path.read_text() for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}


@pytest.mark.parametrize(
    ("page", "needs", "shows"),
    [
        ("rows.md", "go", "CONTROLS HELD"),
        ("workloads.md", "asyncio", "api: Requests with a slow 1%"),
        ("api.md", "go", "3 passed"),
    ],
)
def test_the_examples_run(fcb, tmp_path, page, needs, shows):
    """A block whose first line is `# name` is saved under that name. An `sh` block is run."""
    fcb.row(needs)
    (here := tmp_path / "my project").mkdir()
    env = {"PATH": f"{SCRIPTS}:{os.environ['PATH']}"}
    # The examples keep the default tolerances, which a busy host may exceed.
    (tmp_path / "plan.toml").write_text(LENIENT)
    output = ""
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", PAGES[page]):
        if language == "sh":
            script = re.sub(
                r"(?m)^(fcb smoke|pytest) ", rf"\1 --fcb-plan={tmp_path}/plan.toml ", block
            )
            output += run("sh", "-ec", script, cwd=here, env=env)
        elif named := re.match(r"# (\S+)\n", block):
            (here / named[1]).parent.mkdir(exist_ok=True)
            (here / named[1]).write_text(block)
    assert shows in output


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("controls.md", [mutant.name for mutant in catalogue()]),
        ("metrics.md", MEASURES),
        ("rows.md", [field.name for field in msgspec.structs.fields(Manifest)]),
        (
            "workloads.md",
            [f.name for s in (Workload, OpenGroup) for f in msgspec.structs.fields(s)],
        ),
    ],
)
def test_a_reference_page_leaves_nothing_out(page, names):
    assert [name for name in names if not re.search(rf"`\[*{name}]*`", PAGES[page])] == []


def test_every_command_and_option_is_documented():
    text = "".join(PAGES.values())
    assert [name for name in (*OPTIONS, *(f"fcb {c}" for c in COMMANDS)) if name not in text] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for path, anchor in re.findall(r"]\((?!https:)([^)#]+)#?([^)]*)\)", PAGES[page]):
        headings = re.findall(r"(?m)^#+ (.*)", (folder / path).read_text())
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)]
