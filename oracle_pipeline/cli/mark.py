"""`oracle mark`"""

from typing import Annotated, Literal

import typer

from oracle_pipeline.cli.options import Config, Home, open_runtime
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.writing.plain import printable

Action = Literal["right", "wrong", "missed", "mute", "unmute", "again", "deployed"]

_ON_A_CAUSE: dict[Action, tuple[Literal["mute", "unmute", "ask_again"], str]] = {
    "mute": ("mute", "is muted: its turns are still counted, but get no reply"),
    "unmute": ("unmute", "is not muted: its new turns get replies"),
    "again": ("ask_again", "will get a new fix, from the sensor or the next `oracle explain`"),
}


def command(
    action: Annotated[
        Action, typer.Argument(help="right, wrong or missed for a turn; the others for a cause.")
    ],
    cause: Annotated[str | None, typer.Argument(help="A cause's signature, or the start of it.")] = None,
    conversation: Annotated[str | None, typer.Option(help="The conversation's id.")] = None,
    turn: Annotated[str | None, typer.Option(help="The turn's number or key.")] = None,
    should_be: Annotated[
        str | None,
        typer.Option(help='With wrong or missed: the right kind of cause, such as "missing tool".'),
    ] = None,
    note: Annotated[
        str | None, typer.Option(help="With missed: what went wrong. Only `oracle show` prints it.")
    ] = None,
    at: Annotated[
        str | None, typer.Option(help="With deployed: when, such as 2026-01-31T18:04:00Z. Default: now.")
    ] = None,
    home: Home = None,
    config: Config = None,
) -> None:
    """Judge a turn's cause, record a missed fault, mute a cause, ask again for a fix, or say it is live.

    \b
    oracle mark right --conversation ID [--turn N]
    oracle mark wrong --conversation ID --turn N --should-be "missing tool"
    oracle mark missed --conversation ID [--turn N] [--note TEXT]
    oracle mark mute|unmute|again CAUSE
    oracle mark deployed [CAUSE] [--at TIME]
    """
    from oracle_pipeline.workflows.reports.marking import mark_cause, mark_missed, mark_turn

    if should_be is not None and action not in ("wrong", "missed"):
        raise OracleError("--should-be goes only with `mark wrong` or `mark missed`")
    if note is not None and action != "missed":
        raise OracleError("--note goes only with `mark missed`")
    if at is not None and action != "deployed":
        raise OracleError("--at goes only with `mark deployed`")
    if action == "deployed":
        if conversation or turn:
            raise OracleError("mark deployed is for a whole cause, or for every merged fix")
        _deployed(cause, at, home, config)
        return
    if action == "missed":
        if cause or not conversation:
            raise OracleError(
                "mark missed is for one call: give --conversation ID, and --turn N if you know it"
            )
        with open_runtime(home, config) as runtime:
            marked = mark_missed(runtime.store, runtime.clock.now(), conversation, turn, should_be, note)
        print(printable(f"Marked missed: {marked}."))
        return
    if action in ("right", "wrong"):
        if cause or not conversation:
            raise OracleError(f"mark {action} is for one turn: give --conversation ID and --turn N")
        with open_runtime(home, config) as runtime:
            now = runtime.clock.now()
            decision = mark_turn(runtime.store, now, conversation, turn, action == "right", should_be)
        print(printable(f"Marked {action}: {decision.turn_key} as {decision.bucket} (row {decision.row})."))
        return
    kind, done = _ON_A_CAUSE[action]
    if not cause or conversation or turn:
        raise OracleError(f"mark {action} is for a whole cause: give its signature, from `oracle causes`")
    with open_runtime(home, config) as runtime:
        signature = mark_cause(runtime.store, runtime.claims, runtime.clock.now(), cause, kind)
    print(f"Cause {signature} {done}.")


def _deployed(cause: str | None, at: str | None, home: Home, config: Config) -> None:
    from oracle_pipeline.formats.times import time_of
    from oracle_pipeline.formats.values import Invalid
    from oracle_pipeline.workflows.reports.marking import mark_deployment

    try:
        moment = time_of(at, "--at")
    except Invalid as error:
        raise OracleError(str(error)) from None
    with open_runtime(home, config) as runtime:
        signatures = mark_deployment(runtime.fix_follower, cause, moment)
    for signature in signatures:
        print(f"The fix for cause {signature} is marked as live: its proof counts from then.")
    if not signatures:
        print("No merged fix is waiting to go live. To mark one that has a verdict, name its cause.")
