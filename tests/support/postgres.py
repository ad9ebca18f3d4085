"""A real, throwaway Postgres on loopback. `postgres_url` gives a test an empty database of its own."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.daemon import free_port


def _binaries():
    """Debian keeps the server's programs off PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    found = next(iter(installed), None) or shutil.which("initdb")
    return Path(found).resolve().parent if found else None


def _unavailable(reason):
    if os.environ.get("ORACLE_TEST_REQUIRE_POSTGRES") == "1":
        pytest.fail(f"{reason}, and ORACLE_TEST_REQUIRE_POSTGRES=1")
    pytest.skip(reason)


@contextmanager
def running_postgres():
    """The server's address, without a database."""
    binaries = _binaries()
    if binaries is None:
        _unavailable("Postgres is not installed (no initdb on PATH or in /usr/lib/postgresql)")
    if find_spec("psycopg2") is None:
        _unavailable("the Postgres driver is not installed: pip install '.[postgres]'")
    # Postgres refuses to run as root, and another user cannot enter pytest's own folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="oracle-postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *args):
            command = [binaries / program, "-D", f"{folder}/data", *args]
            done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        port = free_port()
        options = f"-p {port} -h 127.0.0.1 -k '' -c fsync=off -c max_connections=200"
        run("initdb", "--username=oracle", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", options)
        try:
            yield f"postgresql://oracle@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as server:
        yield server


def create_database(server):
    import psycopg2

    name = f"test_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(f"{server}/postgres")) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"


@pytest.fixture
def postgres_url(postgres_server):
    return create_database(postgres_server)
