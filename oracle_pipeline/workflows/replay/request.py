"""A replay that a person asks for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from oracle_pipeline.catalog.model import FixSettings
from oracle_pipeline.model.conversation import Conversation, ToolSpec
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.ledger.causes import latest_turns
from oracle_pipeline.storage.ledger.fixes import Fix
from oracle_pipeline.storage.store import Store
from oracle_pipeline.workflows.fixes.claims.lineage import rounds_of_cause
from oracle_pipeline.workflows.fixes.draft import Base
from oracle_pipeline.workflows.fixes.followup.causes import list_causes
from oracle_pipeline.workflows.fixes.pull_request.hosts import Hosts
from oracle_pipeline.workflows.fixes.pull_request.proof import replay_lines
from oracle_pipeline.workflows.real_calls import stored_calls
from oracle_pipeline.workflows.replay.outcome import Outcome
from oracle_pipeline.workflows.replay.refs import refs_around, versions_at
from oracle_pipeline.workflows.replay.run import Replayer, require_consent
from oracle_pipeline.workflows.reports.ranking import cause_named


@dataclass(frozen=True, slots=True)
class Request:
    cause: str | None
    refs: tuple[str, str] | None  # None: those around the cause's fix
    calls: Iterable[Conversation] | None  # to sample from; None: the store's
    tools: Sequence[ToolSpec]
    settings: FixSettings


def replay(store: Store, hosts: Hosts, request: Request, progress: Callable[[str], None]) -> Outcome | None:
    """None where no agent changed. The counts for an open fix are added to its pull request."""
    require_consent(request.settings)
    base = Base.of(hosts.pinned())
    if base is None:
        raise OracleError("replay reads two commits, and the catalog is not committed in a git repository")
    cause = None if request.cause is None else cause_named(list_causes(store.ledger), request.cause)
    fix = _fix_of(store, cause.sig) if cause and not request.refs else None
    old, new = refs_around(base, fix) if fix else request.refs or ("", "")
    versions = versions_at(base, old, new)
    replayer = Replayer(versions, request.settings, hosts.settings.environment, request.tools, progress)
    if cause is None:
        stored = (
            (call.conversation for call in stored_calls(store, base.catalog)) if not request.calls else ()
        )
        return replayer.of_change(request.calls or stored) if versions.changed else None
    bundles = [turn.bundle for turn in reversed(latest_turns(store.ledger, cause.sig, cause.turns))]
    outcome = replayer.of_cause(store, bundles, request.calls)
    if fix and fix.state in ("proposed", "not_held"):
        lines = [f"Replay of commit {new[:7]}.", *replay_lines(outcome, request.settings.model_name)]
        try:
            hosts.of(fix.repository).comment(fix, "\n\n".join(lines))
            progress(f"The counts were added to {fix.url or 'the outbox, beside the text of its branch'}")
        except OracleError as error:
            progress(f"warning: the counts were not added to the pull request: {error}")
    return outcome


def _fix_of(store: Store, cause_sig: str) -> Fix:
    proposed = [fix for fix in rounds_of_cause(store.ledger, cause_sig) if fix.proposed_at]
    if not proposed:
        raise OracleError(
            f"cause {cause_sig} has no proposed fix; name two refs: oracle replay CAUSE OLD NEW"
        )
    return proposed[-1]
