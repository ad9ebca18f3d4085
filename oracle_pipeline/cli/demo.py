"""`oracle demo`"""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from oracle_pipeline.cli.options import Home, note
from oracle_pipeline.settings import Settings, export, without_services

DEFAULT_FOLDER = ".oracle-demo"
# Every command accepts it, but the demo brings its own catalog.
IgnoredConfig = Annotated[Path | None, typer.Option("--config", hidden=True)]


def command(home: Home = None, config: IgnoredConfig = None) -> None:
    """Run the whole pipeline on an invented fleet. Needs no account, and never posts outside.

    It works in ./.oracle-demo, or in demo/ under the home if one is set, and starts afresh each time.
    """
    from oracle_pipeline.demo.story import Story
    from oracle_pipeline.demo.summary import summarize
    from oracle_pipeline.demo.workspace import Workspace

    environment = Settings.from_env().environment
    given = home or environment.get("ORACLE_HOME")
    workspace = Workspace((Path(given, "demo") if given else Path(DEFAULT_FOLDER)).expanduser().absolute())
    kept = without_services(environment).keys() - {"ORACLE_FIRST_DAY"}  # it too is the user's own
    ignored = sorted(environment.keys() - kept)
    settings = export({"ORACLE_HOME": str(workspace.home), "ORACLE_CONFIG": str(workspace.config)}, ignored)
    outcome = Story(workspace, settings, note).play()
    print(summarize(outcome, workspace, _program(ignored)))


def _program(ignored: list[str]) -> list[str]:
    """How to run this command again, without the settings that would send the demo's data to a real team."""
    unset = ["env", *(part for name in ignored for part in ("-u", name))] if ignored else []
    script = Path(sys.argv[0])
    if script.stem != "oracle":
        return [*unset, sys.executable, "-m", "oracle_pipeline"]
    on_path = shutil.which("oracle")
    return [*unset, "oracle" if on_path and script.samefile(on_path) else sys.argv[0]]
