"""`oracle nightly`"""

from datetime import date
from textwrap import dedent
from typing import TYPE_CHECKING, Annotated

import typer

from oracle_pipeline.cli.options import Config, Home, note, open_runner, open_runtime
from oracle_pipeline.model.days import Clock
from oracle_pipeline.model.errors import OracleError

if TYPE_CHECKING:
    from oracle_pipeline.runtime import Runtime


def command(
    day: Annotated[
        str | None,
        typer.Option(
            metavar="YYYY-MM-DD", help="The day on which the window starts. Default: the last closed."
        ),
    ] = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Build, print and post a day's line per property. A second run edits the post."""
    from oracle_pipeline.workflows.reports.schedule import last_closed_day

    with open_runtime(home, config) as runtime:
        clock = runtime.clock
        chosen = last_closed_day(clock.calendar, clock.now()) if day is None else parse_day("--day", day)
        _require_partition(clock, chosen)
        with open_runner(home, config) as runner:
            metadata = runner.nightly(chosen).asset_materializations_for_node("nightly_summary")[0].metadata
        print(dedent(str(metadata["text"].value)), flush=True)
        if day is None and not metadata["turns"].value:
            note(f"No turn was measured on {chosen}. For the day that is still open: --day {clock.today()}")
        _finish_post(runtime, chosen)


def parse_day(option: str, text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise OracleError(f"{option}: {text!r} is not a date, such as 2026-01-31") from None


def _require_partition(clock: Clock, day: date) -> None:
    if day > clock.today():
        raise OracleError(f"--day: {day} has not begun; the day that is open now is {clock.today()}")
    if day < clock.calendar.first_day:
        raise OracleError(f"--day: {day} is before ORACLE_FIRST_DAY, which is {clock.calendar.first_day}")


def _finish_post(runtime: "Runtime", day: date) -> None:
    from oracle_pipeline.workflows.reports.nightly_post import post_receipt

    if day == runtime.clock.today():
        note(f"{day} is still open, so these are its figures so far. It is posted once it has closed.")
        return
    runtime.courier.flush(patient=True)
    receipt = post_receipt(runtime.courier, day)
    if receipt.state == "posted":
        where = "Slack" if runtime.courier.via(runtime.catalog.nightly_channel) == "slack" else "the outbox"
        note(f"The nightly for {day} is in {where}.")
        return
    why = receipt.detail or "it will be tried again"
    note(f"The nightly for {day} is not posted yet ({receipt.state}): {why}")
    raise typer.Exit(1)
