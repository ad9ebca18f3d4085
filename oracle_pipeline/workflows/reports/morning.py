"""Gathers what the morning message says."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from oracle_pipeline.runtime import Runtime
from oracle_pipeline.storage.ledger.decisions import decisions
from oracle_pipeline.workflows.fixes.followup.causes import Cause, list_causes
from oracle_pipeline.workflows.reports.explained import explained_turns
from oracle_pipeline.workflows.reports.ranking import RankedCause, awaits_review, fix_note, rank
from oracle_pipeline.workflows.reports.review_first import causes_of_day, review_first
from oracle_pipeline.writing.cause_title import cause_title
from oracle_pipeline.writing.morning import CauseNews, Morning
from oracle_pipeline.writing.nightly import PropertyDay


def gather_morning(runtime: Runtime, day: date, properties: Sequence[PropertyDay]) -> Morning:
    causes, now = list_causes(runtime.ledger), runtime.clock.now()
    ranked = causes_of_day(runtime, causes, day)
    changed = [cause for cause in causes if _changed_on(runtime, day, cause)]
    first = review_first(causes, ranked)
    return Morning(
        properties,
        [_news(one, now) for one in ranked],
        regressed=_news_of(runtime, [cause for cause in changed if cause.status == "regressed"]),
        verified=_news_of(runtime, [cause for cause in changed if cause.status == "verified"]),
        review_first=next(iter(_news_of(runtime, [first] if first else [])), None),
    )


def _changed_on(runtime: Runtime, day: date, cause: Cause) -> bool:
    """The latest post also carries what has changed since its day ended."""
    if cause.status_since is None:
        return False
    changed = runtime.clock.calendar.day_of(cause.status_since)
    return changed == day or changed == runtime.clock.today() == day + timedelta(days=1)


def _news_of(runtime: Runtime, causes: Sequence[Cause]) -> list[CauseNews]:
    turns = explained_turns(runtime.ledger, decisions.c.cause_sig.in_([cause.sig for cause in causes]))
    return [_news(one, runtime.clock.now()) for one in rank(runtime.ledger, causes, turns)]


def _news(ranked: RankedCause, now: datetime) -> CauseNews:
    cause = ranked.cause
    place = (cause.url or cause.branch) if awaits_review(cause) else None
    return CauseNews(
        title=cause_title(ranked.example),
        bucket=ranked.buckets[0],
        turns=len(ranked.turns),
        points_lost=ranked.points_lost,
        fix=": ".join(filter(None, [fix_note(cause, now), place])) or None,
        new=ranked.turns[-1].started_at <= cause.first_seen,
        muted=cause.status == "muted",
    )
