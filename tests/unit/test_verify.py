"""`fcb verify` names whatever was done to a receipt. No reader meets damage with a traceback."""

import json
import shutil
from contextlib import suppress
from hashlib import sha256

import msgspec
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from fcb_plugin.api import MS, Schedule, Step
from fcb_plugin.cli.main import main
from fcb_plugin.errors import ProtocolError, ReceiptError
from fcb_plugin.judge.audit import audit
from fcb_plugin.judge.metrics import derive
from fcb_plugin.model.plan import DEVELOPMENT, Rules
from fcb_plugin.model.run import RawRun
from fcb_plugin.receipts.codec import pack, unpack
from fcb_plugin.receipts.verify import verify
from fcb_plugin.rows.wire import decode_result

from ..controls.support import history
from .invented import campaign, replace, steady
from .support import FCB, quick, run

RUN, BLOCK = "blocks/0001/0.2B.run", "blocks/0001/block.json"
WORDS = st.sampled_from([0, 1, -1, 2, 7, 2**31, 2**62, 2**63 - 1, -(2**63)])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return campaign(tmp_path_factory.mktemp("receipts"), {"a": steady(100)}, repeats=2)


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def problems(folder, capsys):
    assert main(["verify", str(folder)]) == 1
    return capsys.readouterr().out


def forge(folder, name, data):
    """Replaces a file, and every hash of it, as someone who meant to would."""
    old, new = (sha256(each).hexdigest() for each in ((folder / name).read_bytes(), data))
    (folder / name).write_bytes(data)
    for holder in (BLOCK, "summary.json"):
        if holder != name and old in (text := (folder / holder).read_text()):
            forge(folder, holder, text.replace(old, new).encode())


def test_a_moved_campaign_verifies_with_no_toolchain(folder):
    output = run(FCB, "verify", folder, cwd=folder.parent, env={"PATH": "/nonexistent"})
    assert (
        output == "VERIFIED: 12 files, 4 runs re-derived; evidence: development (non-evidentiary)\n"
    )


@pytest.mark.parametrize("damage", ["altered", "truncated", "missing"])
@pytest.mark.parametrize(
    "name", [RUN, BLOCK, "blocks/0000/B.schedule", "plan.json", "hosts.json", "summary.json"]
)
def test_a_damaged_file_is_named(folder, capsys, name, damage):
    data = (folder / name).read_bytes()
    (folder / name).write_bytes(data[:-9] if damage == "truncated" else data[:-1] + b" ")
    if damage == "missing":
        (folder / name).unlink()
    assert str(folder / name) in problems(folder, capsys)


def test_an_edited_figure_is_named_and_no_report_is_made_of_it(folder, capsys):
    summary = json.loads((folder / "summary.json").read_text())
    summary["standings"][0]["rows"]["a"]["p99"]["median"] = 5.0
    (folder / "summary.json").write_text(json.dumps(summary))

    assert "standings[0].rows.a.p99.median is 5.0, but 100500.0 follows" in problems(folder, capsys)
    assert main(["report", str(folder)]) == main(["export", str(folder)]) == 2


def test_a_promoted_evidence_class_does_not_follow(folder, capsys):
    text = (folder / "summary.json").read_text()
    (folder / "summary.json").write_text(text.replace('"development"', '"official"'))
    assert "evidence is official, but development follows" in problems(folder, capsys)


@pytest.mark.parametrize(
    ("table", "column", "named"),
    [("samples", "t_complete", "metrics.figures.max"), ("totals", "digest", "gates.replay.passed")],
)
def test_a_forged_run_with_matching_hashes_does_not_follow(folder, capsys, table, column, named):
    raw = unpack((folder / RUN).read_bytes(), RawRun, RUN)
    getattr(raw.result, table)[column][0] += 5000
    forge(folder, RUN, pack(raw))
    assert f"cells[0].runs.2B.{'audit.' * (table == 'totals')}{named}" in problems(folder, capsys)


def test_a_run_from_another_block_is_refused(folder, capsys):
    forge(folder, RUN, (folder / "blocks/0000/0.2B.run").read_bytes())
    assert "not a run of this cell's schedule" in problems(folder, capsys)


def test_a_later_format_asks_for_an_upgrade(folder, capsys):
    forge(folder, "plan.json", b'{"format": 2}')
    assert "format 2, and this FCB reads 1; upgrade FCB" in problems(folder, capsys)


def test_a_receipt_names_no_user_and_no_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "a-secret-value")
    text = "".join(p.read_text() for p in campaign(tmp_path, {"a": steady(9)}).rglob("*.json"))
    assert "a-secret-value" not in text
    assert str(tmp_path) not in text


def test_the_receipt_of_a_single_test_verifies(fcb, capsys):
    fcb.run(fcb.row("asyncio"), Schedule.of(history(0, 5)))
    fcb.receipt.save()
    assert main(["verify", str(fcb.receipt.path)]) == 0
    assert "1 run re-derived" in capsys.readouterr().out


def mutated(data, tree):
    """`tree` with one of its values dropped or replaced."""
    if isinstance(tree, dict | list) and tree and data.draw(st.integers(0, 9)):
        key = data.draw(st.sampled_from(list(tree if isinstance(tree, dict) else range(len(tree)))))
        if data.draw(st.integers(0, 9)):
            tree[key] = mutated(data, tree[key])
        else:
            del tree[key]
        return tree
    if isinstance(tree, bytes) and tree:
        at = data.draw(st.integers(0, len(tree) - 1))
        return tree[:at] + data.draw(st.binary(max_size=2)) + tree[at + 1 :]
    same_kind = {int: WORDS, str: st.sampled_from(["", "x", "..", "\0"])}.get(type(tree))
    return data.draw(same_kind if same_kind is not None else st.sampled_from([None, [], {}, 1.5]))


@pytest.mark.parametrize(
    "name", [RUN, BLOCK, "blocks/0001/2B.schedule", "plan.json", "hosts.json", "summary.json"]
)
@quick
@given(data=st.data())
def test_fuzzed_receipts_give_problems_or_typed_errors(original, folder, name, data):
    shutil.copytree(original, folder, dirs_exist_ok=True)
    stored = (folder / name).read_bytes()
    if name.endswith(".json"):
        forged = json.dumps(mutated(data, json.loads(stored))).encode()
    else:
        tree = mutated(data, msgspec.msgpack.decode(zstandard.decompress(stored)))
        forged = zstandard.compress(msgspec.msgpack.encode(tree))
    forge(folder, name, forged)

    assert verify(folder).problems
    assert main(["export", str(folder)]) in (0, 2)


@quick
@given(st.binary(max_size=64))
def test_rubbish_is_no_run(data):
    for packed in (data, zstandard.compress(data)):
        with pytest.raises(ReceiptError, match="damaged"):
            unpack(packed, RawRun, "file")


def test_a_fuzzed_result_is_refused_or_audited(fcb):
    schedule = Schedule.of(history(1, 6, MS), closed={0: [Step()]}, window=30 * MS)
    raw = fcb.run(fcb.row("asyncio"), schedule).raw
    result = raw.result
    header = [1, result.entities, len(result.closed_samples), 0]
    parts = (result.totals, result.ticks, result.samples, result.closed_samples)
    sound = b"".join([b"FCBRESLT", *(n.to_bytes(8, "little") for n in header), *map(bytes, parts)])
    assert decode_result(sound, schedule).totals.tolist() == result.totals.tolist()

    @quick
    @given(
        st.dictionaries(st.integers(0, 80), WORDS, max_size=4), st.sampled_from([0] * 5 + [1, 8])
    )
    def never_a_traceback(edits, cut):
        data = bytearray(sound)
        for place, word in edits.items():
            data[8 * place : 8 * place + 8] = word.to_bytes(8, "little", signed=True)
        with suppress(ProtocolError):
            fuzzed = replace(raw, result=decode_result(bytes(data[: len(data) - cut]), schedule))
            if not audit(schedule, fuzzed, Rules(DEVELOPMENT, "none")).problems("row"):
                derive(schedule, fuzzed)

    never_a_traceback()
