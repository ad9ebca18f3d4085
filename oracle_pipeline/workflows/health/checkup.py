"""Every check, in the order shown. One that cannot be made does not stop the rest."""

from collections.abc import Callable, Iterator

import sqlalchemy as sa

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.workflows.health import liveness, setup, slack
from oracle_pipeline.workflows.health.reading import Reading

Check = Callable[[Runtime], Reading]

# Each with the earlier checks that it cannot do without.
CHECKS: dict[str, tuple[Check, tuple[str, ...]]] = {
    "catalog": (setup.catalog_reads, ()),
    "store": (setup.store_works, ()),
    "ledger": (setup.ledger_works, ()),
    "daemon": (setup.daemon_runs, ()),
    "slack token": (slack.token_works, ("ledger",)),
    "channels": (slack.channels_work, ("catalog", "ledger", "slack token")),
    "messages": (liveness.messages_delivered, ("ledger",)),
    "turns": (liveness.turns_finished, ("ledger",)),
    "nightly": (liveness.nightly_posted, ("ledger",)),
    "explanations": (liveness.turn_explained, ("ledger",)),
}


def check_everything(runtime: Runtime) -> Iterator[tuple[str, Reading]]:
    failed: set[str] = set()
    for name, (check, needs) in CHECKS.items():
        lacking = next((need for need in needs if need in failed), None)
        reading = (
            Reading("unknown", f"not checked without the {lacking}") if lacking else _make(check, runtime)
        )
        if reading.level == "fail":
            failed.add(name)
        yield name, reading


def is_alarming(name: str, reading: Reading) -> bool:
    """A nightly that has never been posted must not pass for a healthy one."""
    return reading.level == "fail" or (name == "nightly" and reading.level != "ok")


def _make(check: Check, runtime: Runtime) -> Reading:
    try:
        return check(runtime)
    except (OracleError, OSError) as error:
        return Reading("fail", str(error))
    except sa.exc.DBAPIError as error:
        return Reading("fail", str(error.orig).strip().partition("\n")[0])
    except Exception as error:  # Dagster's instance, for one, can fail in many ways
        return Reading("fail", f"the check itself failed with {type(error).__name__}")
