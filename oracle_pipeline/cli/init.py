from pathlib import Path
from typing import Annotated

import typer

from oracle_pipeline.cli.options import (
    REFUSED_INPUT,
    Config,
    Home,
    PropertyId,
    ToolsFile,
    input_defaults,
    load_settings,
    note,
)
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import DEFAULT_CONFIG
from oracle_pipeline.writing.plain import counted


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="An app's source, an ElevenLabs agent folder, or conversation files or folders."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a catalog that is already there.")] = False,
    tools: ToolsFile = None,
    property_id: PropertyId = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Draft oracle.yaml, with a comment on each guess."""
    from oracle_pipeline.workflows.init.catalog_text import catalog_text, named_agents
    from oracle_pipeline.workflows.init.inputs import draft_from, is_agent_folder

    target = load_settings(home, config).config or Path(DEFAULT_CONFIG)
    _refuse_to_replace([target], force)
    paths = paths or ([Path()] if is_agent_folder(Path()) else [])
    draft, refusals = draft_from(paths, input_defaults(None, tools, property_id), target)
    for refusal in refusals:
        note(str(refusal))
    if refusals and not (draft.agents or draft.properties or draft.checks_rows):
        raise OracleError(f"nothing could be read, so {target} was not written")
    files = {target.parent / name: text for name, text in draft.files.items()} | {target: catalog_text(draft)}
    _refuse_to_replace(list(files), force)
    for path, text in files.items():
        _write(path, text)
    found = f"{counted(len(named_agents(draft)), 'agent')} and {counted(len(draft.tools), 'tool')}"
    print(f"Wrote {', '.join(map(str, files))}, with {found}.")
    print("Next: check the lines marked `guess`, try them with `oracle scan PATH`, then commit.")
    raise typer.Exit(REFUSED_INPUT if refusals else 0)


def _refuse_to_replace(paths: list[Path], force: bool) -> None:
    if not force and (taken := next((path for path in paths if path.exists()), None)):
        raise OracleError(
            f"{taken} is already there; replace it with --force, or draft elsewhere with --config"
        )


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise OracleError(f"{path}: cannot be written: {error.strerror}") from None
