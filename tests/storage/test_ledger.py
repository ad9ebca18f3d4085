import importlib
import pkgutil

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage import ledger as ledger_package
from oracle_pipeline.storage.ledger.base import metadata
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.schema import VERSION_TABLE
from tests.support.fleet import Fleet, flagged_call
from tests.support.postgres import postgres_server, postgres_url
from tests.support.project import git

__all__ = ["postgres_server", "postgres_url"]


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    on_disk = f"sqlite:///{tmp_path / 'ledger.db'}"
    return on_disk if request.param == "sqlite" else request.getfixturevalue("postgres_url")


def test_the_migrations_give_the_declared_tables(url):
    for module in pkgutil.iter_modules(ledger_package.__path__, f"{ledger_package.__name__}."):
        importlib.import_module(module.name)  # which declares its tables
    with Ledger(url).read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


def test_a_ledger_from_a_newer_release_is_refused(url):
    with Ledger(url).begin() as connection:
        connection.execute(sa.text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(OracleError, match="newer release"):
        Ledger(url)


def test_git_never_sees_a_home_inside_the_repository(tmp_path):
    fleet = Fleet(tmp_path)
    fleet.ingest(flagged_call())
    fleet.explain()
    git(fleet.settings.home, "init")
    assert git(fleet.settings.home, "status", "--porcelain") == ""
