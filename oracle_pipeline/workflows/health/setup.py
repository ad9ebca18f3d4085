"""Whether the catalog, the store and the ledger work."""

import shutil
import uuid

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.signals import prove_writable
from oracle_pipeline.storage.objects import Objects
from oracle_pipeline.workflows.health.checkup import Level, Reading
from oracle_pipeline.workflows.health.failures import NEARLY_FULL, damaged_databases

LITTLE_ROOM = 500 << 20  # bytes


def catalog_reads(pinned: Pinned, github_token: str | None) -> Reading:
    catalog = pinned.catalog
    if catalog is None:
        return Reading("ok", "none, so one is inferred for each conversation; `oracle init` drafts one")
    place = f"at {catalog.commit[:7]}" if catalog.commit else "not committed to git, so no fix is proposed"
    summary = f"{catalog.file} {place}; agents: {len(catalog.agents)}, properties: {len(catalog.properties)}"
    warnings = pinned.warnings
    if catalog.github and not github_token:
        warnings += (f"it names {catalog.github} on GitHub, but GITHUB_TOKEN is not set",)
    return Reading("warn" if warnings else "ok", summary, warnings)


def store_works(objects: Objects) -> Reading:
    key = f".doctor-{uuid.uuid4().hex}"
    objects.put(key, b"probe")
    read_back = objects.get(key)
    objects.delete(key)
    if read_back != b"probe":
        return Reading("fail", f"{objects.address('')} did not give back what was written")
    return Reading("ok", f"{objects.address('')} can be written and read")


def ledger_works(ledger: Ledger) -> Reading:
    return Reading("ok", f"{prove_writable(ledger)}, up to date and writable")


def disk_works(settings: Settings) -> Reading:
    if damaged := damaged_databases(settings):
        return Reading("fail", "a database is damaged", tuple(damaged))
    free = shutil.disk_usage(settings.home).free
    level: Level = "fail" if free < NEARLY_FULL else "warn" if free < LITTLE_ROOM else "ok"
    return Reading(level, f"{free >> 20:,} MB free at {settings.home}")
