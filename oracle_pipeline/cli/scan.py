import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oracle_pipeline.cli.options import (
    REFUSED_INPUT,
    AsJson,
    Config,
    FormatName,
    Home,
    PropertyId,
    SpeechOnly,
    ToolsFile,
    input_defaults,
    load_settings,
    note,
)
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.writing.plain import printable

if TYPE_CHECKING:
    from oracle_pipeline.workflows.scan.scanner import Output, Scanner

PROGRESS_SECONDS = 3


def command(
    paths: Annotated[
        list[Path], typer.Argument(help="Files or folders of conversations, grade rows and scores.")
    ],
    as_json: AsJson = False,
    tools: ToolsFile = None,
    property_id: PropertyId = None,
    format_name: FormatName = None,
    speech_only: SpeechOnly = False,
    report: Annotated[
        Path | None, typer.Option("--report", help="Also write an HTML report to this file.")
    ] = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Grade and explain files, without storing or posting anything."""
    from oracle_pipeline.adapters.catalog_source import read_working_tree
    from oracle_pipeline.privacy.pseudonyms import Pseudonyms
    from oracle_pipeline.workflows.scan.inputs import Inputs
    from oracle_pipeline.workflows.scan.scanner import Scanner
    from oracle_pipeline.workflows.scan.workers import outputs_of

    if report and any(os.path.realpath(report) == os.path.realpath(path) for path in paths):
        raise OracleError(f"{report}: the report would overwrite an input")
    settings = load_settings(home, config)
    catalog = read_working_tree(settings)
    defaults = input_defaults(catalog, tools, property_id, format_name, speech_only)
    inputs = Inputs(paths, defaults)
    ids = Pseudonyms(settings.id_key)
    rows, scores = inputs.verdicts(ids)
    scanner = Scanner(defaults, rows, as_json, for_report=report is not None, ids=ids, scores=scores)
    whole = _print_outputs(outputs_of(inputs, scanner), keep_going=report is not None)
    if not as_json and (whole.summary.conversations or not whole.refusals):
        _print("\n".join([*whole.notes.what_was_read(), whole.summary.text(), ""]).encode())
    elif as_json and sys.stderr.isatty():
        for line in whole.notes.what_was_read():
            note(line)
    for warning in whole.notes.warnings():
        note(warning)
    _note_unused_rows(scanner, whole.had_rows)
    if shared := whole.shared_ids():
        note(
            f"note: different records share an id ({len(shared):,} in all, such as {printable(shared[0])}). "
            "Each is counted as a conversation, and takes every grade row of that id"
        )
    if report:
        from oracle_pipeline.workflows.reports.scan_report import write_scan_report

        write_scan_report(whole.calls, whole.summary, len(whole.refusals), catalog, settings.calendar, report)
        note(f"Wrote {report}")
    raise typer.Exit(REFUSED_INPUT if whole.refusals else 0)


def _print_outputs(outputs: Iterable["Output"], keep_going: bool) -> "Output":
    """Returns their sum. Stops early when nobody reads any more, unless a report still needs the rest."""
    from oracle_pipeline.workflows.input_notes import RefusalLines
    from oracle_pipeline.workflows.scan.scanner import Output

    whole, refusals = Output(), RefusalLines()
    noted_at = time.monotonic()
    for output in outputs:
        is_read = _print(output.printed)
        for refusal in refusals.first_few(output.refusals):
            note(refusal)
        whole.merge(output)
        if not (is_read or keep_going):
            break
        if time.monotonic() - noted_at >= PROGRESS_SECONDS:
            note(f"So far {whole.summary.headline()}")
            noted_at = time.monotonic()
    for line in refusals.the_rest():
        note(line)
    return whole


def _print(data: bytes | bytearray) -> bool:
    """False when the reader has gone, as `head` does."""
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(
            os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno()
        )  # or Python complains again as it exits
        if not isinstance(error, BrokenPipeError):
            raise OracleError(f"the output cannot be written: {error.strerror}") from None
        return False
    return True


def _note_unused_rows(scanner: "Scanner", matched: set[str]) -> None:
    catalog = scanner.defaults.catalog
    if catalog and catalog.grader == "external":
        if not scanner.rows:
            note("note: the catalog says `grader: external`, and these files hold no grade rows")
    elif catalog and catalog.grader == "both":
        return
    elif any(row.kind == "checks" for conversation in matched for row in scanner.rows[conversation]):
        note(
            "note: the checks rows were not used; set `grader: external` in the catalog to grade by them, "
            "or `grader: both` to keep the built-in checks too"
        )
