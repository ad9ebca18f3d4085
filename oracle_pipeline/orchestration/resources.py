"""The resources. Assets, ops and sensors ask for the runtime as `oracle: dg.ResourceParam[Runtime]`."""

from collections.abc import Iterator

import dagster as dg

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.workflows.ingest.inputs import IngestRequest


@dg.resource(description="The store, ledger, catalog and services that the environment names.")
def oracle_resource() -> Iterator[Runtime]:
    with Runtime(Settings.from_env()) as runtime:
        yield runtime


@dg.resource(description="What to ingest: by default, whatever is new in the watched folder and sources.")
def ingest_request_resource() -> IngestRequest:
    return IngestRequest()


RESOURCES = {"oracle": oracle_resource, "ingest_request": ingest_request_resource}
