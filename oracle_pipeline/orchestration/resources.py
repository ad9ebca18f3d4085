"""The resources. Assets, ops and sensors ask for the runtime as `oracle: dg.ResourceParam[Runtime]`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import dagster as dg

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.objects import s3_client
from oracle_pipeline.workflows.ingest.inputs import IngestRequest

S3_RETRIES = 2


class Service(dg.ConfigurableResource):  # type: ignore[type-arg]
    """Each field stands for a variable, and holds an EnvVar, so that Dagster keeps its name and no value."""

    variables: ClassVar[dict[str, str]]  # by field

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """An EnvVar that is not set would fail every run, and each service is optional."""
        given = {field: name for field, name in cls.variables.items() if settings.environment.get(name)}
        return cls(**{field: dg.EnvVar(name) for field, name in given.items()})

    def environment(self) -> dict[str, str]:
        return {name: value for field, name in self.variables.items() if (value := getattr(self, field))}


class Database(Service):
    """The ledger. With no URL it is a SQLite file in the home."""

    variables: ClassVar = {"url": "ORACLE_DATABASE_URL"}
    url: str | None = None


class Slack(Service):
    """Where replies and the nightly are posted. With no token they go to the outbox."""

    variables: ClassVar = {"token": "SLACK_BOT_TOKEN", "url": "ORACLE_SLACK_URL"}
    token: str | None = None
    url: str | None = None


class GitHub(Service):
    """Where the catalog is read and fixes are held. With no token a fix is a local branch."""

    variables: ClassVar = {"token": "GITHUB_TOKEN", "url": "ORACLE_GITHUB_URL", "repository": "ORACLE_REPO"}
    token: str | None = None
    url: str | None = None
    repository: str | None = None


class Sources(Service):
    """The services that are polled for input. Each is off until it has a key or a table."""

    variables: ClassVar = {
        "elevenlabs_key": "ELEVENLABS_API_KEY",
        "vapi_key": "VAPI_API_KEY",
        "retell_key": "RETELL_API_KEY",
        "langfuse_public_key": "LANGFUSE_PUBLIC_KEY",
        "langfuse_secret_key": "LANGFUSE_SECRET_KEY",
        "dynamodb_table": "ORACLE_DYNAMODB_TABLE",
    }
    elevenlabs_key: str | None = None
    vapi_key: str | None = None
    retell_key: str | None = None
    langfuse_public_key: str | None = None
    langfuse_secret_key: str | None = None
    dynamodb_table: str | None = None


class Oracle(dg.ConfigurableResource):  # type: ignore[type-arg]
    """The store, the ledger, the catalog and the services, for one run or tick."""

    database: Database
    slack: Slack
    github: GitHub
    sources: Sources
    s3: dg.ResourceDependency[Any] = None  # type: ignore[assignment]  # an S3Resource, where S3 is used

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Runtime]:
        variables = dict(Settings.from_env().environment)
        for service in (self.database, self.slack, self.github, self.sources):
            variables |= service.environment()
        with Runtime(
            Settings.from_env(variables), s3=self.s3.get_client if self.s3 else s3_client
        ) as runtime:
            yield runtime


@dg.resource(description="What to ingest: by default, whatever is new in the watched folder and sources.")
def ingest_request_resource() -> IngestRequest:
    return IngestRequest()


def resources_for(settings: Settings) -> dict[str, Any]:
    kinds: dict[str, type[Service]] = {
        "database": Database,
        "slack": Slack,
        "github": GitHub,
        "sources": Sources,
    }
    services: dict[str, Any] = {name: kind.from_settings(settings) for name, kind in kinds.items()}
    if any(place.startswith("s3://") for place in (settings.store or "", settings.watched)):
        from dagster_aws.s3 import S3Resource  # every run would wait half a second for it

        services["s3"] = S3Resource(max_attempts=S3_RETRIES)
    return {**services, "oracle": Oracle(**services), "ingest_request": ingest_request_resource}
