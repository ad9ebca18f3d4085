"""Model-written calls in many trades, whose agents word the same true or false thing in several ways."""

from pathlib import Path

import pytest

from tests.support.written_calls import judged

SCRIPTS = sorted(Path(__file__).with_name("whole_calls").glob("*.txt"))


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.stem)
def test_only_the_marked_messages_have_a_finding(path):
    surprises = []
    for name, wanted, graded in judged(path):
        keys = {finding.key for finding in graded.findings}
        if wanted not in keys if wanted else keys:
            surprises.append(f"{name}: {sorted(keys)}, for: {graded.turn.speech.text}")
    assert surprises == []
