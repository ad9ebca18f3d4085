"""Each file in cases/ is named for the row that it must reach, and has a snapshot beside it.

To add a case, add its file and run the tests with ORACLE_TEST_UPDATE=1, then read the snapshot.
"""

import json
import os
import re

import pytest

from oracle_pipeline.checks.rubric import DEDUCTIONS
from oracle_pipeline.diagnosis.table import ROWS
from tests.support.cases import CASES, bundle_of, load_case, text_of

NAMES = sorted(path.stem for path in CASES.glob("*.yaml"))
# The cases' caller, and words that only a tool's input or result or a judge's remark holds.
PRIVATE = re.compile("wren|okafor|studio\\?|marzipan|quokka|zeppelin|after 10s", re.IGNORECASE)


def snapshot_of(bundle):
    decision = " | ".join(
        str(bundle[key]) for key in ("row", "bucket", "fixLayer", "fixTarget", "pr", "causeSig")
    )
    tried = ", ".join(step["row"] for step in bundle["evidence"]["tried"])
    return f"{decision}\ntried: {tried}\n\n{text_of(bundle)}\n"


@pytest.mark.parametrize("name", NAMES)
def test_a_case_reaches_its_row_and_reads_as_its_snapshot(name):
    bundle = bundle_of(load_case(name))
    assert bundle["row"] == name.partition("-")[0], bundle["evidence"]["tried"]
    snapshot = CASES / f"{name}.txt"
    if os.environ.get("ORACLE_TEST_UPDATE"):
        snapshot.write_text(snapshot_of(bundle))
    assert snapshot_of(bundle) == snapshot.read_text()


def test_every_row_has_a_case():
    assert {name.partition("-")[0] for name in NAMES} == {row.id for row in ROWS}


@pytest.mark.parametrize("name", NAMES)
def test_what_holds_for_every_case(name):
    bundle = bundle_of(load_case(name))
    text = text_of(bundle)
    lines = text.splitlines()
    assert not PRIVATE.search(json.dumps(bundle) + text)
    assert bool(bundle["undetermined"]) == (bundle["bucket"] == "could not determine")
    assert bundle["pr"] == (bundle["fixLayer"] != "none")
    assert lines[0].startswith(
        tuple(f"*Cause: {bundle['bucket']}* - {it}" for it in ("turn ", "the whole call"))
    )
    assert lines[-2].startswith("Fix: ")
    assert lines[-1].startswith("Receipts: ")
    assert "does not matter" not in text
    assert ("What would settle it: " in text) == bool(bundle["undetermined"])
    assert not re.search("|".join([*DEDUCTIONS, r"bucket|\brow\b|fixLayer|followedBy|None|null"]), text)
    assert text_of(json.loads(json.dumps(bundle))) == text
