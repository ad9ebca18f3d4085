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
    """Store conversations, grade rows and scores, and grade what is new."""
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
    kinds = [counted(done.conversations, "conversation"), counted(done.rows, "grade row")]
    kinds += [counted(done.scores, "score")] if done.scores else []
    stored = f"Stored {', '.join(kinds[:-1])} and {kinds[-1]}"
    print(f"{stored} ({aside})." if aside else f"{stored}.")
    if done.graded_turns:
        print(f"{counted(done.graded_turns, 'turn')} graded, {done.low_turns:,} below {LOW_GRADE}.")
    if done.failed_scores:
        print(f"{counted(done.failed_scores, 'score')} failed.")
    if done.waiting_scores:
        print(f"Waiting for a call that is not stored yet: {counted(done.waiting_scores, 'score')}.")
    if done.low_turns or done.failed_scores:
        print("Next: oracle explain")
    raise typer.Exit(REFUSED_INPUT if done.refusals else 0)
