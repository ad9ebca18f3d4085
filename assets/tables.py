"""The analysts' tables of turns. The runs that change a turn keep them up to date."""

import dagster as dg

from oracle_pipeline.orchestration.checks import Materialized
from oracle_pipeline.orchestration.published import decisions_written, outcomes_written
from oracle_pipeline.orchestration.reporting import columns_of
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.schemas import DECISIONS, OUTCOMES
from oracle_pipeline.workflows.explain.publish import publish_again

_BY_HAND = "Runs keep it up to date. Materializing it writes it again from the ledger."


@dg.asset(
    deps=["bucket_decision"],
    description=f"{DECISIONS.description} {_BY_HAND}",
    metadata=columns_of(DECISIONS),
    group_name="tables",
    kinds={"parquet"},
)
def decisions(oracle: dg.ResourceParam[Runtime]) -> Materialized:
    publish_again(oracle.store)
    return dg.MaterializeResult(metadata=decisions_written(oracle.ledger).metadata)


@dg.asset(
    deps=["explanation"],
    description=f"{OUTCOMES.description} {_BY_HAND}",
    metadata=columns_of(OUTCOMES),
    group_name="tables",
    kinds={"parquet"},
)
def outcomes(oracle: dg.ResourceParam[Runtime]) -> Materialized:
    publish_again(oracle.store)
    return dg.MaterializeResult(metadata=outcomes_written(oracle.ledger).metadata)
