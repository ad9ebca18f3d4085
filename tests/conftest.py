import gc
import os

import pytest

from oracle_pipeline.collector import collect_seldom
from oracle_pipeline.settings import without_services
from tests.support.project import PUBLIC_DATA
from tests.support.quick_databases import copy_new_ledgers, quicken_databases

OFFLINE = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "NO_PROXY": "127.0.0.1,localhost",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


def pytest_configure():
    """No test, nor any process that it starts, sees the developer's own accounts or settings."""
    kept = {
        name: value
        for name, value in without_services(os.environ).items()
        if name.startswith("ORACLE_TEST_") or not name.startswith(("ORACLE_", "AWS_", "DAGSTER_"))
    }
    os.environ.clear()
    os.environ.update(kept | OFFLINE)


def pytest_sessionstart():
    collect_seldom()
    quicken_databases()
    copy_new_ledgers()


def pytest_collection_finish():
    gc.freeze()


def pytest_runtest_setup(item):
    if item.get_closest_marker("public_data") and not PUBLIC_DATA.is_dir():
        stop = pytest.fail if os.environ.get("ORACLE_TEST_REQUIRE_DATA") == "1" else pytest.skip
        stop("the public data sets are absent: set ORACLE_TEST_DATA")


@pytest.fixture(autouse=True)
def _restore_environment():
    before = dict(os.environ)
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def no_collections():
    """For tests of how time grows: one full collection of a test worker takes longer than what they time."""
    gc.disable()
    yield
    gc.enable()
