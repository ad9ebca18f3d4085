"""Whether the catalog, the store, the ledger and the daemon work."""

import uuid

import sqlalchemy as sa

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.signals import signals
from oracle_pipeline.workflows.health.reading import Reading


def catalog_reads(runtime: Runtime) -> Reading:
    pinned = runtime.pinned
    catalog = pinned.catalog
    if catalog is None:
        return Reading("ok", "none, so one is inferred for each conversation; `oracle init` drafts one")
    place = f"at {catalog.commit[:7]}" if catalog.commit else "outside git, so no fix is proposed"
    summary = f"{catalog.file} {place}; agents: {len(catalog.agents)}, properties: {len(catalog.properties)}"
    warnings = pinned.warnings
    if catalog.github and not runtime.settings.github_token:
        warnings += (f"it names {catalog.github} on GitHub, but GITHUB_TOKEN is not set",)
    return Reading("warn" if warnings else "ok", summary, warnings)


def store_works(runtime: Runtime) -> Reading:
    objects, key = runtime.store.objects, f".doctor-{uuid.uuid4().hex}"
    objects.put(key, b"probe")
    read_back = objects.get(key)
    objects.delete(key)
    if read_back != b"probe":
        return Reading("fail", f"{objects.address('')} did not give back what was written")
    return Reading("ok", f"{objects.address('')} can be written and read")


def ledger_works(runtime: Runtime) -> Reading:
    with runtime.ledger.begin() as connection:
        connection.execute(
            signals.delete().where(sa.false())
        )  # changes nothing, but needs the right to write
        return Reading("ok", f"{connection.dialect.name}, up to date and writable")


def daemon_runs(runtime: Runtime) -> Reading:
    """Only a warning: a team may run `oracle explain` and `oracle nightly` from cron instead."""
    from oracle_pipeline.orchestration.instance import open_instance

    with open_instance(runtime.settings) as instance:
        statuses = list(instance.get_daemon_statuses().values())
    if not any(status.last_heartbeat for status in statuses):
        return Reading("unknown", "no heartbeat on record; `oracle ui` starts it")
    silent = sorted(status.daemon_type for status in statuses if status.required and not status.healthy)
    if silent:
        return Reading(
            "warn", f"not running or unhealthy: {', '.join(silent).lower()}; `oracle ui` starts it"
        )
    return Reading("ok", "running")
