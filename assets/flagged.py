"""The job behind `oracle run`, the UI's launchpad and the push door."""

import dagster as dg

from oracle_pipeline.model.conversation import call_key
from oracle_pipeline.model.payload import turn_id
from oracle_pipeline.orchestration.published import outcomes_written
from oracle_pipeline.orchestration.reporting import NotDone
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.workflows.explain.flag import UnknownTurn, flag_turn, push_turn
from oracle_pipeline.workflows.explain.partition_keys import REFUSALS
from oracle_pipeline.workflows.explain.publish import publish_turns

FLAG = {
    "conversation": dg.Field(str, description="The conversation's id."),
    # Any, so that `turn: 2` works in the launchpad without quotes.
    "turn": dg.Field(
        dg.Any, default_value="", description="The turn's number or key. Empty: the call's worst."
    ),
    "again": dg.Field(bool, default_value=False, description="Decide again, under the catalog as it is now."),
    # With no default, so that the launchpad does not offer it.
    "payload": dg.Field(str, is_required=False, description="Only for the push door."),
}


@dg.op(config_schema=FLAG, description="Starts the turn. The low_grades sensor then has it explained.")
def start_turn(context: dg.OpExecutionContext, oracle: dg.ResourceParam[Runtime]) -> dict[str, str]:
    config = context.op_config
    if payload := config.get("payload"):
        started, outcome = push_turn(oracle.store, oracle.clock, oracle.catalog, payload)
        if not started:
            raise NotDone(
                f"{outcome}: the payload is not as docs/push.md has it", id=started, outcome=outcome
            )
    else:
        turn = None if config["turn"] in (None, "") else str(config["turn"])
        started, outcome = _flag(oracle, config["conversation"], turn, config["again"])
    publish_turns(oracle.store)
    context.log_event(outcomes_written(oracle.ledger))
    answer = {"id": started, "outcome": outcome}
    # A grader pushes its tests too, and turning those down is the door's work.
    if outcome in REFUSALS and not payload:
        raise NotDone(f"{started} is not explained: {REFUSALS[outcome]}", **answer)
    context.log.info(f"{started}: {outcome}")
    context.add_output_metadata(answer)
    return answer


def _flag(oracle: Runtime, conversation: str, turn: str | None, again: bool) -> tuple[str, str]:
    try:
        return flag_turn(oracle.store, oracle.clock, oracle.catalog, conversation, turn, again)
    except UnknownTurn as unknown:
        stored = oracle.store.ids.of(conversation)
        named = turn_id(stored, oracle.store.ids.of_turn(turn) if turn else call_key(stored))
        raise NotDone(str(unknown), id=named, outcome=unknown.outcome) from None


@dg.job(description="Explains one turn, or a call, on request.")
def flagged_turn() -> None:
    start_turn()
