"""Passes each change in a fix on to its replies and the fix channel.

The change is in the ledger first and marked as announced last, so a crash between the two loses no news.
"""

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.days import Clock
from oracle_pipeline.privacy.guard import check_published
from oracle_pipeline.storage.ledger.causes import causes_diagnosed_since, tally_causes
from oracle_pipeline.storage.ledger.claims import mark_waiting
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.storage.ledger.fixes import Fix, find_fixes, update_fix
from oracle_pipeline.storage.ledger.turns import mark_replies_stale
from oracle_pipeline.workflows.delivery.courier import Courier, Message
from oracle_pipeline.workflows.fixes.claims.naming import speaker_of, stem_of
from oracle_pipeline.workflows.fixes.followup.behaviour import symptom_of
from oracle_pipeline.workflows.fixes.followup.verdict import Rates

_NOTES = {
    "waiting": "Waiting: a fix for {cause}. The day's cap on new pull requests is reached.",
    "proposed": "Ready for review, for {cause}: {title}. {where}{detail}",
    "unwritten": "Needs an author, for {cause}: {title}. {where}{detail}",
    "written": "Ready for review: a person has added the fix for {cause}. {where}{detail}",
    "not_held": "NOT HELD: the fix for {cause} is open and nothing stops a merge. {where}{detail}",
    "failed": "Could not draft a fix for {cause}.{detail} To try again: oracle mark again {sig}",
    "declined": "Declined: the fix for {cause}. To ask for another: oracle mark again {sig}. {where}",
    "merged": "Merged: the fix for {cause}. Later conversations will show whether it worked. {where}",
    "verified": "Verified: the fix for {cause} worked: {rates}. {where}",
    "regressed": "Regressed: {cause} is back after its fix was merged: {rates}. {where}",
}
_CORRECTIONS = {
    "merged": "It is not proven either way yet",
    "verified": "It worked",
    "regressed": "It did not work, and the cause is regressed",
}


def unannounced(ledger: Ledger) -> list[Fix]:
    # A new claim's first state is in the reply that won it.
    return [fix for fix in find_fixes(ledger) if fix.news_key != (fix.announced or "queued")]


def announce(ledger: Ledger, clock: Clock, catalog: Catalog, courier: Courier) -> None:
    mark_waiting(ledger, clock.today(), catalog.fixes.max_per_day)
    with ledger.lock("fix-news"):
        for fix in unannounced(ledger):
            for cause_sig in _causes_that_link(ledger, fix):
                mark_replies_stale(ledger, cause_sig)
            if fix.news in _NOTES:
                key = f"fix-{stem_of(fix.claim_key)}-{fix.news_key}"
                courier.send(Message(key, _note(ledger, fix), channel=catalog.fix_channel))
            update_fix(ledger, fix, announced=fix.news_key)


def _causes_that_link(ledger: Ledger, fix: Fix) -> set[str]:
    """Turns link it from other causes too, once its file is renamed or its merge has changed their row."""
    later = causes_diagnosed_since(ledger, fix.claimed_at).items()
    return {fix.cause_sig, *(sig for sig, tally in later if symptom_of(tally.example.bundle) == fix.symptom)}


def _note(ledger: Ledger, fix: Fix) -> str:
    tally = tally_causes(ledger, [fix.cause_sig]).get(fix.cause_sig)
    cause = f"cause {fix.cause_sig}"
    if tally and not check_published(speaker := speaker_of(tally.example.bundle) or "an unknown agent"):
        cause = f"a {tally.example.bucket} in {speaker} ({cause})"
    # A failure can repeat a path that a drafter chose, or a service's own words.
    publishable = fix.detail and not check_published(fix.detail)
    return _wording(fix).format(
        cause=cause,
        title=fix.title or "a pull request that was already open",
        sig=fix.cause_sig,
        where=fix.url or f"Branch: {fix.branch}",
        detail=f" ({fix.detail})" if publishable else "",
        rates=Rates.of(fix),
    )


def _wording(fix: Fix) -> str:
    said, _, corrections = (fix.announced or "").partition("-")
    if said in ("verified", "regressed") and int(corrections or 0) < fix.corrections:
        now = _CORRECTIONS[fix.news]
        return f"Correction: the fix for {{cause}} was reported as {said}. {now}: {{rates}}. {{where}}"
    return _NOTES["unwritten" if fix.news == "proposed" and fix.is_unwritten else fix.news]
