"""oracle doctor"""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from oracle_pipeline.cli.options import Config, Home, open_runtime

if TYPE_CHECKING:
    from oracle_pipeline.runtime import Runtime

UNHEALTHY = 1  # exit code


def command(
    repair: Annotated[
        bool, typer.Option("--repair", help="First rebuild the tables' damaged and missing files.")
    ] = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Check the setup, and that work is getting done.

    Exits 1 if a check fails, or if no nightly has been posted in the last 30 hours.
    """
    from oracle_pipeline.orchestration.instance import daemon_runs
    from oracle_pipeline.workflows.delivery.pacing import Pacer
    from oracle_pipeline.workflows.health import agreement, liveness, setup, slack, tables
    from oracle_pipeline.workflows.health.checkup import Checks, run_checks
    from oracle_pipeline.workflows.health.refused_input import input_read

    alarming = []
    with open_runtime(home, config) as runtime:
        settings, clock = runtime.settings, runtime.clock
        if repair:
            _repair(runtime)
        # Each check opens what it uses, so that a part that cannot be opened fails that check alone.
        checks: Checks = {
            "catalog": (lambda: setup.catalog_reads(runtime.pinned, settings.github_token), ()),
            "store": (lambda: setup.store_works(runtime.store.objects), ()),
            "ledger": (lambda: setup.ledger_works(runtime.ledger), ()),
            "disk": (lambda: setup.disk_works(settings), ()),
            "tables": (lambda: tables.tables_whole(runtime.store, clock), ("store", "ledger")),
            "input": (lambda: input_read(runtime.store.tables, clock.today()), ("store", "tables")),
            "agents": (
                lambda: agreement.agents_agree(runtime.pinned, runtime.store),
                ("catalog", "store", "ledger"),
            ),
            "daemon": (lambda: daemon_runs(settings), ()),
            "slack token": (lambda: slack.token_works(settings, Pacer(runtime.ledger, clock)), ("ledger",)),
            "channels": (
                lambda: slack.channels_work(
                    settings, runtime.ledger, Pacer(runtime.ledger, clock), runtime.catalog
                ),
                ("catalog", "ledger", "slack token"),
            ),
            "messages": (lambda: liveness.messages_delivered(runtime.ledger, clock.now()), ("ledger",)),
            "turns": (lambda: liveness.turns_finished(runtime.ledger, clock.now()), ("ledger",)),
            "nightly": (lambda: liveness.nightly_posted(runtime.ledger, clock.now()), ("ledger",)),
            "explanations": (lambda: liveness.turn_explained(runtime.ledger, clock.now()), ("ledger",)),
        }
        for name, reading in run_checks(checks, settings):
            print(f"{reading.level:<9}{name:<14}{reading.summary}", flush=True)
            for item in reading.items:
                print(f"{'':<11}{item}")
            # A nightly that has never been posted must not pass for a healthy one.
            if reading.level == "fail" or (name == "nightly" and reading.level != "ok"):
                alarming.append(name)
    if alarming:
        print(f"Needs attention: {', '.join(alarming)}")
        raise typer.Exit(UNHEALTHY)


def _repair(runtime: "Runtime") -> None:
    from oracle_pipeline.workflows.health.tables import repair_tables
    from oracle_pipeline.workflows.reports.nightly import run_nightly

    store, clock = runtime.store, runtime.clock
    nightly = partial(run_nightly, store, clock, runtime.catalog, runtime.courier, backfill=True)
    print("\n".join(repair_tables(store, clock, runtime.pinned.catalog, nightly)) or "Nothing to repair.")
