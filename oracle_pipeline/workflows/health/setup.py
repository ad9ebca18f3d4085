"""Whether the catalog, the store and the ledger work."""

import uuid

from oracle_pipeline.adapters.catalog_source import Pinned
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.signals import prove_writable
from oracle_pipeline.storage.objects import Objects
from oracle_pipeline.workflows.health.checkup import Reading


def catalog_reads(pinned: Pinned, github_token: str | None) -> Reading:
    catalog = pinned.catalog
    if catalog is None:
        return Reading("ok", "none, so one is inferred for each conversation; `oracle init` drafts one")
    place = f"at {catalog.commit[:7]}" if catalog.commit else "outside git, so no fix is proposed"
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
