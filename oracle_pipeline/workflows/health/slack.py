"""Whether the Slack token and the catalog's channels will do. It only reads, and never posts."""

from oracle_pipeline.adapters.slack import Slack
from oracle_pipeline.adapters.slack_faults import Refused, SlackFault, Throttled
from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.workflows.delivery.channel_ids import id_of_channel
from oracle_pipeline.workflows.delivery.pacing import Pacer
from oracle_pipeline.workflows.delivery.threads import shared_channels
from oracle_pipeline.workflows.health.checkup import Reading

HISTORY_SCOPES = ("channels:history", "groups:history")


def token_works(settings: Settings, pacer: Pacer) -> Reading:
    if not settings.slack_token:
        return Reading("ok", f"SLACK_BOT_TOKEN is not set: messages go to {settings.home / 'outbox'}")
    try:
        scopes = Slack(settings.slack_token, settings.slack_url, pacer).scopes()
    except SlackFault as fault:
        return Reading(
            "unknown" if isinstance(fault, Throttled) or fault.no_such_method else "fail", str(fault)
        )
    if scopes is None:
        return Reading("unknown", "Slack accepts the token, but did not list its scopes")
    missing = [] if "chat:write" in scopes else ["chat:write"]
    if scopes.isdisjoint(HISTORY_SCOPES):
        missing.append(" or ".join(HISTORY_SCOPES))
    if missing:
        return Reading(
            "fail", f"it lacks {', and '.join(missing)}: add the scope and reinstall the Slack app"
        )
    return Reading("ok", "accepted, with the scopes to post and to read back")


def channels_work(settings: Settings, ledger: Ledger, pacer: Pacer, catalog: Catalog) -> Reading:
    if not settings.slack_token:
        return Reading("ok", "not used without a token")
    channels = _channels(catalog)
    refusals, unchecked = _probe(ledger, Slack(settings.slack_token, settings.slack_url, pacer), channels)
    notes = (*refusals, *unchecked, *_without_channel(catalog))
    if refusals:
        return Reading("fail", f"{len(refusals)} of {len(channels)} cannot be read", notes)
    if unchecked:
        return Reading("unknown", "not all could be checked", notes)
    return Reading("warn" if notes else "ok", f"{len(channels)} can be read", notes)


def _probe(ledger: Ledger, slack: Slack, channels: dict[str, str]) -> tuple[list[str], list[str]]:
    """Slack's documents disagree on whether a bot may read a channel's threads, so that is tried too."""
    refusals = []
    for done, (channel, use) in enumerate(channels.items()):
        try:
            channel_id = id_of_channel(ledger, slack, channel)
            if ts := slack.newest_ts(channel_id):
                slack.root_of(channel_id, ts)
        except Refused as refusal:
            refusals.append(f"{channel} ({use}): {refusal}")
        except SlackFault as fault:
            return refusals, [f"{len(channels) - done} not checked, from {channel} on: {fault}"]
    return refusals, []


def _channels(catalog: Catalog) -> dict[str, str]:
    """What each is used for, by channel."""
    uses = [
        *shared_channels(catalog).items(),
        *((site.ticker, site.channel) for site in catalog.properties.values() if not site.test),
    ]
    return {channel: use for use, channel in uses if channel}


def _without_channel(catalog: Catalog) -> list[str]:
    notes = (
        [] if catalog.nightly_channel else ["there is no nightly_channel, so the nightly goes to the outbox"]
    )
    return notes + [
        f"{site.ticker} has no channel, so its conversations that have no thread go to the outbox"
        for site in catalog.properties.values()
        if not (site.test or site.channel or catalog.default_channel)
    ]
