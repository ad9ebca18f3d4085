"""The false-alarm limits and the two known faults, on the public data."""

import pytest

from benchmarks import accuracy
from tests.support.project import PUBLIC_DATA, needs_public_data

pytestmark = needs_public_data


@pytest.fixture(scope="module")
def sets():
    return accuracy.load(PUBLIC_DATA)


def test_false_alarms_stay_within_their_limits_and_the_known_faults_are_caught(sets):
    rows = dict([*accuracy.false_alarm_rows(sets, PUBLIC_DATA), *accuracy.known_fault_rows(sets)])
    assert [result.split()[-1] for result in rows.values()] == ["met"] * 4, rows


def test_every_low_tau_turn_has_been_read(sets):
    assert "not read" not in dict(accuracy.sample_rows(sets)).values()
