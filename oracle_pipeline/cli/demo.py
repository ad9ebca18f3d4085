"""`oracle demo`"""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from oracle_pipeline.cli.options import Home, note
from oracle_pipeline.settings import Settings, without_services

DEFAULT_FOLDER = ".oracle-demo"
# Not services, but they too belong to the user's own installation.
_ALSO_IGNORED = ("DAGSTER_HOME", "ORACLE_FIRST_DAY")
# Every command accepts it, but the demo brings its own catalog.
IgnoredConfig = Annotated[Path | None, typer.Option("--config", hidden=True)]


def command(home: Home = None, config: IgnoredConfig = None) -> None:
    """Run the whole pipeline on an invented fleet. Needs no account, and never posts outside.

    It works in ./.oracle-demo, or in demo/ under the home if one is set, and starts afresh each time.
    """
    from oracle_pipeline.demo.story import Story
    from oracle_pipeline.demo.summary import tell
    from oracle_pipeline.demo.workspace import Workspace

    given = home or os.environ.get("ORACLE_HOME")
    workspace = Workspace((Path(given, "demo") if given else Path(DEFAULT_FOLDER)).expanduser().absolute())
    kept = {name: value for name, value in without_services(os.environ).items() if name not in _ALSO_IGNORED}
    ignored = sorted(os.environ.keys() - kept.keys())
    for name in ignored:
        del os.environ[name]
    os.environ.update(ORACLE_HOME=str(workspace.home), ORACLE_CONFIG=str(workspace.config))
    outcome = Story(workspace, Settings.from_env(), note).play()
    print(tell(outcome, workspace, _program(ignored)))


def _program(ignored: list[str]) -> list[str]:
    """How to run this command again, without the settings that would send the demo's data to a real team."""
    unset = ["env", *(part for name in ignored for part in ("-u", name))] if ignored else []
    script = Path(sys.argv[0])
    if script.stem != "oracle":
        return [*unset, sys.executable, "-m", "oracle_pipeline"]
    on_path = shutil.which("oracle")
    return [*unset, "oracle" if on_path and script.samefile(on_path) else sys.argv[0]]
