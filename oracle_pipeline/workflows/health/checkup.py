"""What a health check finds, and how a list of them is run so that one failure does not stop the rest."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import Settings
from oracle_pipeline.workflows.health.failures import name_failure

Level = Literal["ok", "unknown", "warn", "fail"]


@dataclass(frozen=True, slots=True)
class Reading:
    level: Level
    summary: str
    items: tuple[str, ...] = ()
    age_hours: float | None = None


# By name, each with the names of the earlier checks that it cannot do without.
Checks = Mapping[str, tuple[Callable[[], Reading], tuple[str, ...]]]


def run_checks(checks: Checks, settings: Settings) -> Iterator[tuple[str, Reading]]:
    failed: set[str] = set()
    for name, (check, needs) in checks.items():
        lacking = next((need for need in needs if need in failed), None)
        reading = (
            Reading("unknown", f"not checked without the {lacking}") if lacking else _run(check, settings)
        )
        if reading.level == "fail":
            failed.add(name)
        yield name, reading


def _run(check: Callable[[], Reading], settings: Settings) -> Reading:
    try:
        return check()
    except OracleError as error:
        return Reading("fail", str(error))
    except Exception as error:  # Dagster's instance, for one, can fail in many ways
        unexpected = f"the check itself failed with {type(error).__name__}"
        return Reading("fail", name_failure(error, settings) or unexpected)
