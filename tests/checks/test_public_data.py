"""The false-alarm limits and the known faults, on the public data."""

import pytest

from benchmarks import accuracy_alarms, accuracy_precision
from benchmarks.accuracy_sets import Sets
from tests.support.project import PUBLIC_DATA, needs_public_data

pytestmark = needs_public_data


@pytest.fixture(scope="module")
def sets():
    return Sets(PUBLIC_DATA, with_held_out=False)


def test_false_alarms_stay_within_their_limits_and_the_known_fault_is_caught(sets):
    rows = dict(accuracy_alarms.rows(sets))
    assert [result.split()[-1] for result in rows.values()] == ["met"] * 3, rows


def test_the_turns_known_to_be_real_faults_stay_low(sets):
    rows = dict(accuracy_precision.rows(sets))
    kept = [result.split()[-1] for label, result in rows.items() if label.startswith("Real sample")]
    assert kept == ["met"], rows
