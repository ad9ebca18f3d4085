"""The job behind `oracle run`, the UI's launchpad and the push door."""

import dagster as dg

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.workflows.explain.flag import flag_turn, push_turn
from oracle_pipeline.workflows.explain.publish import publish_turns

FLAG = {
    "conversation": dg.Field(str, description="The conversation's id."),
    # Any, so that `turn: 2` works in the launchpad without quotes.
    "turn": dg.Field(
        dg.Any, default_value="", description="The turn's number or key. Empty: the call's worst."
    ),
    "again": dg.Field(bool, default_value=False, description="Decide again, under the catalog as it is now."),
    "payload": dg.Field(str, default_value="", description="Set by the push door; leave it empty."),
}


@dg.op(config_schema=FLAG, description="Starts the turn. The low_grades sensor then has it explained.")
def start_turn(context: dg.OpExecutionContext, oracle: dg.ResourceParam[Runtime]) -> dict[str, str]:
    config = context.op_config
    if config["payload"]:
        turn_id, outcome = push_turn(oracle.store, oracle.clock, oracle.catalog, config["payload"])
    else:
        turn_id, outcome = flag_turn(
            oracle.store,
            oracle.clock,
            oracle.catalog,
            config["conversation"],
            None if config["turn"] in (None, "") else str(config["turn"]),
            config["again"],
        )
    publish_turns(oracle.store)
    answer = {"id": turn_id, "outcome": outcome}
    context.log.info(f"{turn_id}: {outcome}")
    context.add_output_metadata(answer)
    return answer


@dg.job(description="Explains one turn, or a call, on request.")
def flagged_turn() -> None:
    start_turn()
