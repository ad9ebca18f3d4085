from collections import Counter
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from oracle_pipeline.cli.options import Config, Home, note, open_runner, open_runtime
from oracle_pipeline.writing.plain import counted

if TYPE_CHECKING:
    from oracle_pipeline.storage.ledger.database import Ledger
    from oracle_pipeline.storage.ledger.turns import StartedTurn


def command(
    any_age: Annotated[
        bool, typer.Option("--any-age", help="Also explain conversations that began over 72 hours ago.")
    ] = False,
    home: Home = None,
    config: Config = None,
) -> None:
    """Do once all that the sensors would do now: explain, post, propose fixes, update links."""
    with open_runner(home, config) as runner, open_runtime() as runtime:
        done = runner.catch_up(any_age)
        for refusal in done.ingested.refusals:
            note(str(refusal))
        for turn in done.turns:
            show_turn(turn)
        outcomes = Counter(turn.outcome or "not yet confirmed" for turn in done.turns)
        tally = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.most_common())
        print(f"{counted(len(done.turns), 'turn')}: {tally}." if done.turns else "No new turn to explain.")
        if done.turns and not runtime.settings.slack_token:
            print(f"With no Slack token, messages are in {runtime.settings.home / 'outbox'}")
        _show_left_over(runtime.ledger, runtime.clock.now())


def show_turn(turn: "StartedTurn") -> None:
    print(f"{turn.partition_key}  {turn.outcome or 'not yet confirmed'}")
    print("".join(f"{part}\n" for part in (turn.detail, turn.text) if part))


def _show_left_over(ledger: "Ledger", now: datetime) -> None:
    from oracle_pipeline.storage.ledger.turns import count_too_old, count_untried
    from oracle_pipeline.workflows.health.liveness import messages_delivered

    if (delivery := messages_delivered(ledger, now)).level != "ok" and delivery.items:
        print(f"Messages: {delivery.summary}. See: oracle doctor")
    if early := count_untried(ledger):
        print(f"Waiting a few minutes for a conversation or its grade rows: {counted(early, 'turn')}.")
    if old := count_too_old(ledger):
        print(
            f"Left out as over 72 hours old: {counted(old, 'low turn')}. To explain: oracle explain --any-age"
        )
