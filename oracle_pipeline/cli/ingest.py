from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from oracle_pipeline.cli.options import (
    REFUSED_INPUT,
    Config,
    FormatName,
    Home,
    PropertyId,
    SpeechOnly,
    ToolsFile,
    note,
    open_runner,
)
from oracle_pipeline.model.grade_row import LOW_GRADE
from oracle_pipeline.writing.plain import counted


class GradedAt(StrEnum):
    now = "now"
    started = "started"


def command(
    paths: Annotated[list[Path], typer.Argument(help="Files or folders of conversations and grade rows.")],
    graded_at: Annotated[
        GradedAt, typer.Option(help="Date new grades now, or by their conversation, to import history.")
    ] = GradedAt.now,
    tools: ToolsFile = None,
    property_id: PropertyId = None,
    format_name: FormatName = None,
    speech_only: SpeechOnly = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Store conversations and grade rows, and grade what is new."""
    from oracle_pipeline.adapters.files.reading import read_tools
    from oracle_pipeline.formats.registry import format_named
    from oracle_pipeline.workflows.input_notes import RefusalLines

    tool_list = read_tools(tools) if tools else None
    format_name = format_named(format_name)
    with open_runner(home, config) as runner:
        done = runner.ingest(
            paths, tool_list, property_id, graded_at == GradedAt.started, format_name, speech_only
        )
    refusals = RefusalLines()
    for line in (*refusals.first_few(done.refusals), *refusals.the_rest(), *done.notes.warnings()):
        note(line)
    passed_over = {
        "unchanged": done.unchanged,
        "shorter than the stored copy": done.stale,
        "forgotten": done.forgotten,
        "refused": len(done.refusals),
    }
    aside = ", ".join(f"{number:,} {word}" for word, number in passed_over.items() if number)
    stored = f"Stored {counted(done.conversations, 'conversation')} and {counted(done.rows, 'grade row')}"
    print(f"{stored} ({aside})." if aside else f"{stored}.")
    if done.graded_turns:
        print(f"{counted(done.graded_turns, 'turn')} graded, {done.low_turns:,} below {LOW_GRADE}.")
    if done.low_turns:
        print("Next: oracle explain")
    raise typer.Exit(REFUSED_INPUT if done.refusals else 0)
