"""Where things are and how to reach them. The one place that reads the environment."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from types import MappingProxyType
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from oracle_pipeline.model.days import Calendar
from oracle_pipeline.model.errors import OracleError

DEFAULT_CONFIG = "oracle.yaml"
KEEP_RUNS_DAYS = 30

# Field by variable, for the settings that are plain text.
_TEXT = {
    "ORACLE_REF": "ref",
    "ORACLE_REPO": "repo",
    "ORACLE_STORE": "store",
    "ORACLE_DATABASE_URL": "database_url",
    "ORACLE_WATCH": "watch",
    "SLACK_BOT_TOKEN": "slack_token",
    "ORACLE_SLACK_URL": "slack_url",
    "GITHUB_TOKEN": "github_token",
    "ORACLE_GITHUB_URL": "github_url",
    "ORACLE_DAGSTER_URL": "dagster_url",
    "ORACLE_ID_KEY": "id_key",
    "ELEVENLABS_API_KEY": "elevenlabs_key",
    "ORACLE_ELEVENLABS_URL": "elevenlabs_url",
    "ORACLE_ELEVENLABS_AGENTS": "elevenlabs_agents",
    "VAPI_API_KEY": "vapi_key",
    "ORACLE_VAPI_URL": "vapi_url",
    "ORACLE_VAPI_ASSISTANTS": "vapi_assistants",
    "RETELL_API_KEY": "retell_key",
    "ORACLE_RETELL_URL": "retell_url",
    "ORACLE_RETELL_AGENTS": "retell_agents",
    "LANGFUSE_PUBLIC_KEY": "langfuse_public_key",
    "LANGFUSE_SECRET_KEY": "langfuse_key",
    # The last that is set wins. Langfuse's own two keep a self-hosted server's keys from going to its cloud.
    "LANGFUSE_HOST": "langfuse_url",
    "LANGFUSE_BASE_URL": "langfuse_url",
    "ORACLE_LANGFUSE_URL": "langfuse_url",
    "ORACLE_LANGFUSE_ENVIRONMENTS": "langfuse_environments",
    "ORACLE_DYNAMODB_TABLE": "dynamodb_table",
    "ORACLE_DYNAMODB_INDEX": "dynamodb_index",
    "ORACLE_DYNAMODB_PARTITION": "dynamodb_partition",
    "ORACLE_DYNAMODB_ATTRIBUTES": "dynamodb_attributes",
}


@dataclass(frozen=True)
class Settings:
    home: Path
    config: Path | None = None  # None: ./oracle.yaml if there is one, else an inferred catalog
    ref: str = "HEAD"
    repo: str | None = field(default=None, repr=False)
    store: str | None = None
    database_url: str | None = field(default=None, repr=False)
    watch: str | None = None
    slack_token: str | None = field(default=None, repr=False)
    slack_url: str = "https://slack.com/api/"
    github_token: str | None = field(default=None, repr=False)
    github_url: str = "https://api.github.com"
    dagster_url: str | None = None
    id_key: str | None = field(default=None, repr=False)  # for what has no ledger to read it from
    elevenlabs_key: str | None = field(default=None, repr=False)
    elevenlabs_url: str = "https://api.elevenlabs.io"
    elevenlabs_agents: str | None = None
    vapi_key: str | None = field(default=None, repr=False)
    vapi_url: str = "https://api.vapi.ai"
    vapi_assistants: str | None = None
    retell_key: str | None = field(default=None, repr=False)
    retell_url: str = "https://api.retellai.com"
    retell_agents: str | None = None
    langfuse_public_key: str | None = field(default=None, repr=False)
    langfuse_key: str | None = field(default=None, repr=False)
    langfuse_url: str = "https://cloud.langfuse.com"
    langfuse_environments: str | None = None
    dynamodb_table: str | None = None
    dynamodb_index: str = "byGradedAt"
    dynamodb_partition: str = "feed=grades"
    dynamodb_attributes: str | None = None
    keep_runs_days: int | None = KEEP_RUNS_DAYS  # None: for ever
    calendar: Calendar = field(default_factory=Calendar)
    # The process's variables as they were then: for child processes, and for those that the catalog names.
    environment: Mapping[str, str] = field(
        default_factory=lambda: MappingProxyType(dict(os.environ)), repr=False, compare=False
    )

    @classmethod
    def from_env(cls, env: Mapping[str, str] = os.environ) -> "Settings":
        config = env.get("ORACLE_CONFIG")
        texts: dict[str, Any] = {name: env[variable] for variable, name in _TEXT.items() if env.get(variable)}
        return cls(
            home=Path(env.get("ORACLE_HOME") or ".oracle").expanduser().absolute(),
            config=Path(config).expanduser() if config else None,
            keep_runs_days=_keep_runs_days(env),
            calendar=_calendar(env),
            **texts,
        )

    @property
    def watched(self) -> str:
        """The folder or S3 prefix in which new input is looked for."""
        return self.watch or str(self.home / "inbox")

    @property
    def dagster_home(self) -> Path:
        return Path(self.environment.get("DAGSTER_HOME") or self.home / "dagster")


def export(variables: Mapping[str, str], unset: Iterable[str] = ()) -> Settings:
    """Changes the environment, which is how jobs and child processes get their settings."""
    for name in unset:
        del os.environ[name]
    os.environ.update(variables)
    return Settings.from_env()


def dagster_url() -> str:
    """For the push door, which a mistake in some other setting must not shut."""
    return os.environ.get("ORACLE_DAGSTER_URL", "").strip()


def id_key() -> str | None:
    """For the push door too."""
    return os.environ.get("ORACLE_ID_KEY")


def without_services(env: Mapping[str, str]) -> dict[str, str]:
    """The environment less every setting that could reach a team's own systems."""
    return {name: value for name, value in env.items() if name not in _TEXT and name != "DAGSTER_HOME"}


def _keep_runs_days(env: Mapping[str, str]) -> int | None:
    days = env.get("ORACLE_KEEP_RUNS_DAYS", "").strip() or str(KEEP_RUNS_DAYS)
    if days.lower() == "forever":
        return None
    if not (days.isdecimal() and 1 <= int(days) <= 36_500):
        raise OracleError(f"ORACLE_KEEP_RUNS_DAYS: {days!r} is not a number of days from 1, or `forever`")
    return int(days)


def _calendar(env: Mapping[str, str]) -> Calendar:
    default = Calendar()
    zone = env.get("ORACLE_TIMEZONE") or default.timezone
    hour = env.get("ORACLE_DAY_STARTS") or str(default.start_hour)
    first = env.get("ORACLE_FIRST_DAY") or default.first_day.isoformat()
    try:
        ZoneInfo(zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise OracleError(f"ORACLE_TIMEZONE: {zone!r} is not a time zone, such as Europe/Paris") from None
    if not (hour.isdecimal() and int(hour) < 24):
        raise OracleError(f"ORACLE_DAY_STARTS: {hour!r} is not an hour from 0 to 23")
    try:
        return Calendar(zone, int(hour), date.fromisoformat(first))
    except ValueError:
        raise OracleError(f"ORACLE_FIRST_DAY: {first!r} is not a date, such as 2024-01-31") from None
