"""From a low grade to a posted explanation, with a partition per turn."""

import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import dagster as dg

from oracle_pipeline.model.bundle import Bundle
from oracle_pipeline.orchestration.checks import PRIVACY, SCHEMA, Materialized, check_result, check_specs
from oracle_pipeline.orchestration.partitions import TURNS
from oracle_pipeline.orchestration.turn_runs import TURNS_JOB, TURNS_PER_RANGE
from oracle_pipeline.privacy.details import details_in
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.decisions import Decision
from oracle_pipeline.workflows.explain.attempts import Step
from oracle_pipeline.workflows.explain.publish import publish_turns
from oracle_pipeline.workflows.explain.replies import Reply
from oracle_pipeline.workflows.explain.steps import gather_evidence, keep_decisions
from oracle_pipeline.workflows.fixes.followup.causes import publish_causes

T = TypeVar("T")

IN_RANGES = dg.BackfillPolicy.multi_run(TURNS_PER_RANGE)


@dg.asset(
    partitions_def=TURNS,
    backfill_policy=IN_RANGES,
    # Which day a turn belongs to is in the data, so no mapping of keys could say it.
    deps=[dg.AssetDep("turn_grades", partition_mapping=dg.SpecificPartitionsPartitionMapping([]))],
    check_specs=check_specs("evidence_bundle"),
    group_name="explanations",
)
def evidence_bundle(context: dg.AssetExecutionContext, oracle: dg.ResourceParam[Runtime]) -> Materialized:
    """The facts about one low turn: findings, speaker, tools, prompt rule, replay and provenance."""
    step = gather_evidence(oracle.store, oracle.clock, oracle.pinned, context.partition_keys)
    bundles = step.done.values()
    checks = [
        check_result(SCHEMA, ("keys differ" for one in bundles if list(one) != list(Bundle.__annotations__))),
        check_result(
            PRIVACY, (kind for one in bundles for quote in one["quotes"] for kind in details_in(quote))
        ),
    ]
    return _report(context, step, _bundle_metadata, checks)


@dg.asset(partitions_def=TURNS, backfill_policy=IN_RANGES, deps=[evidence_bundle], group_name="explanations")
def bucket_decision(context: dg.AssetExecutionContext, oracle: dg.ResourceParam[Runtime]) -> Materialized:
    """The cause that the decision table gives one turn. A backfill adds a decision beside the first."""
    step = keep_decisions(oracle.ledger, oracle.clock, context.partition_keys)
    publish_turns(oracle.store)
    return _report(context, step, _decision_metadata)


@dg.asset(
    partitions_def=TURNS,
    backfill_policy=IN_RANGES,
    deps=[bucket_decision],
    check_specs=[dg.AssetCheckSpec(PRIVACY, asset="explanation", description="Every text passed the guard.")],
    group_name="explanations",
    kinds={"slack"},
)
def explanation(context: dg.AssetExecutionContext, oracle: dg.ResourceParam[Runtime]) -> Materialized:
    """One reply in the conversation's thread. A backfill edits it if need be, and never posts again."""
    step = oracle.replier.post_explanations(context.partition_keys)
    publish_turns(oracle.store)
    publish_causes(oracle.store)
    failures = (failure for reply in step.done.values() for failure in reply.guard_failures)
    return _report(context, step, _reply_metadata, [check_result(PRIVACY, failures)])


explain_turns = dg.define_asset_job(
    TURNS_JOB,
    [evidence_bundle, bucket_decision, explanation],
    description="Explains one turn, or a range of them.",
    run_tags={"oracle/turns": "yes"},
)


@dg.op
def edit_replies(context: dg.OpExecutionContext, oracle: dg.ResourceParam[Runtime]) -> None:
    step = oracle.replier.update_outdated()
    publish_turns(oracle.store)
    for key, detail in step.failed.items():
        context.log.error(f"{key}: {detail}")
    context.add_output_metadata({"replies": len(step.done), "failed": len(step.failed)})


@dg.job(
    name="update_replies", description="Edits replies whose fix has moved on, and settles late deliveries."
)
def update_replies_job() -> None:
    edit_replies()


def _report(
    context: dg.AssetExecutionContext,
    step: Step[T],
    metadata_of: Callable[[T], dict[str, Any]],
    checks: Iterable[dg.AssetCheckResult] = (),
) -> Materialized:
    """One exception would fail a whole range, so a turn's failure is reported beside the others' results."""
    for key, result in step.done.items():
        context.add_asset_metadata(metadata_of(result), partition_key=key)
    for key, detail in step.failed.items():
        context.log.error(f"{key}: {detail}")
        context.add_asset_metadata({"failed": detail}, partition_key=key)
    return dg.MaterializeResult(check_results=list(checks))


def _bundle_metadata(bundle: Bundle) -> dict[str, Any]:
    return {"grade": bundle["grade"], "bundle": dg.MetadataValue.json(json.loads(json.dumps(bundle)))}


def _decision_metadata(decision: Decision) -> dict[str, Any]:
    return {"cause": decision.bucket, "row": decision.row, "signature": decision.cause_sig}


def _reply_metadata(reply: Reply) -> dict[str, Any]:
    # The lines are kept apart, and nothing in a quote can become a link or an image.
    markdown = reply.text.replace("\n", "  \n").replace("](", "]\\(")
    return {"outcome": reply.outcome or "not yet confirmed", "explanation": dg.MetadataValue.md(markdown)}
