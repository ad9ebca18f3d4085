import os
import signal
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from oracle_pipeline.cli.options import Config, Home, note, open_runner, open_runtime
from oracle_pipeline.model.errors import OracleError

LOOPBACK = "127.0.0.1"


def command(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The UI's port on 127.0.0.1.")] = 3000,
    home: Home = None,
    config: Config = None,
) -> None:
    """Run Dagster's UI and daemon on loopback, with the sensors and the schedule on."""
    _require_free(port)
    with open_runner(home, config), open_runtime() as runtime:  # this checks the catalog
        settings = runtime.settings
    from oracle_pipeline.orchestration.instance import WORKSPACE, open_instance, prepare_home

    open_instance(settings).dispose()  # creates it and the ledger, before several processes try to
    if "://" not in settings.watched:
        Path(settings.watched).mkdir(parents=True, exist_ok=True)
    note(f"Dagster: http://{LOOPBACK}:{port}\nWatching: {settings.watched}\nStop with Ctrl-C.")
    environment = {
        **settings.environment,
        "DAGSTER_HOME": str(prepare_home(settings)),
        "ORACLE_HOME": str(settings.home),
        "PYTHONSAFEPATH": "1",  # or a `cmd.py` or `assets/` in the user's folder would be imported for ours
        "PYTHONWARNINGS": "ignore:Function `dev_command` is superseded",
    }
    # A shell starts background jobs with these ignored, and Dagster would inherit that and never stop.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_DFL)
    arguments = ["dev", "--host", LOOPBACK, "--port", str(port), "--workspace", str(WORKSPACE)]
    os.execve(
        sys.executable, [sys.executable, "-m", "dagster", *arguments, "--log-level", "warning"], environment
    )


def _require_free(port: int) -> None:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        raise OracleError(
            f"port {port} cannot be used ({os.strerror(error.errno or 0)}); try --port"
        ) from None
