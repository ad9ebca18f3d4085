"""Lists the names that users' programs rely on, one to a line.

released/surface.txt is what it prints when run with a Python in which commit 827e8c6 is installed.
"""

import inspect

import typer

from oracle_pipeline import read_table
from oracle_pipeline.cli.app import build_app
from oracle_pipeline.definitions import defs
from oracle_pipeline.door import on_low_turn
from oracle_pipeline.settings import Settings

TEXT_SETTINGS = """
    ORACLE_HOME ORACLE_CONFIG ORACLE_REF ORACLE_REPO ORACLE_STORE ORACLE_DATABASE_URL ORACLE_WATCH
    SLACK_BOT_TOKEN ORACLE_SLACK_URL GITHUB_TOKEN ORACLE_GITHUB_URL ORACLE_DAGSTER_URL
    ELEVENLABS_API_KEY ORACLE_ELEVENLABS_URL ORACLE_ELEVENLABS_AGENTS
    ORACLE_DYNAMODB_TABLE ORACLE_DYNAMODB_INDEX ORACLE_DYNAMODB_PARTITION ORACLE_DYNAMODB_ATTRIBUTES
"""
SETTINGS = dict.fromkeys(TEXT_SETTINGS.split(), "other") | {
    "ORACLE_TIMEZONE": "Europe/Paris",
    "ORACLE_DAY_STARTS": "5",
    "ORACLE_FIRST_DAY": "2024-01-31",
}


def public_surface():
    app = typer.main.get_command(build_app())
    for name, command in {"oracle": app, **app.commands}.items():
        yield f"command {name}"
        for parameter in command.params:
            yield from _parameter(f"command {name}", parameter)
    for name, value in SETTINGS.items():
        if Settings.from_env({name: value}) != Settings.from_env({}):
            yield f"setting {name}"
    repository = defs.get_repository_def()
    yield from (f"asset {key.to_user_string()}" for key in repository.asset_graph.get_all_asset_keys())
    yield from (f"check {key.to_user_string()}" for key in repository.asset_graph.asset_check_keys)
    yield from (f"sensor {sensor.name}" for sensor in repository.sensor_defs)
    yield from (f"schedule {one.name} {one.job_name}" for one in repository.schedule_defs)
    for job in repository.get_all_jobs():
        if not job.name.startswith("__"):
            yield f"job {job.name}"
            yield from _job_config(job)
    for function in (read_table, on_low_turn):
        for position, name in enumerate(inspect.signature(function).parameters):
            yield f"python {function.__name__} {position} {name}"


def _parameter(command, parameter):
    for name in (*parameter.opts, *parameter.secondary_opts):
        yield f"{command} {name}"
        if not parameter.required:
            yield f"{command} {name} may be left out"
        yield from (f"{command} {name}={choice}" for choice in getattr(parameter.type, "choices", ()))


def _job_config(job):
    for node in job.graph.nodes:
        config = node.definition.config_schema.config_type
        for name, field in getattr(config, "fields", {}).items():
            yield f"job {job.name} config {node.name}.{name}"
            if not field.is_required:
                yield f"job {job.name} config {node.name}.{name} may be left out"


if __name__ == "__main__":
    print("\n".join(sorted(public_surface())))
