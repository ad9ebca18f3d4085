"""oracle doctor"""

import typer

from oracle_pipeline.cli.options import Config, Home, open_runtime

UNHEALTHY = 1  # exit code


def command(home: Home = None, config: Config = None) -> None:
    """Check the setup, and that work is getting done.

    Exits 1 if a check fails, or if no nightly has been posted in the last 30 hours.
    """
    from oracle_pipeline.workflows.health.checkup import check_everything, is_alarming

    alarming = []
    with open_runtime(home, config) as runtime:
        for name, reading in check_everything(runtime):
            print(f"{reading.level:<9}{name:<14}{reading.summary}", flush=True)
            for item in reading.items:
                print(f"{'':<11}{item}")
            if is_alarming(name, reading):
                alarming.append(name)
    if alarming:
        print(f"Needs attention: {', '.join(alarming)}")
        raise typer.Exit(UNHEALTHY)
