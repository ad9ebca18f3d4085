"""The Slack thread that a conversation or a grade row points to."""

import re

from oracle_pipeline.formats.times import slack_ts_of
from oracle_pipeline.formats.values import Fields, Invalid, first_of, fold_fields, id_of
from oracle_pipeline.model.conversation import Anchor

_SLACK_CHANNEL = re.compile(r"#\S+|[CDG](?=[A-Z]*[0-9])[A-Z0-9]+|[CDG][A-Z]{8,}")


def anchor_of(fields: Fields) -> Anchor:
    """From `slack: {channel, rootTs}`, or from the same fields laid flat. Names are already folded."""
    nested = first_of(fields, "slack", "anchor")
    if nested is not None and not isinstance(nested, dict):
        raise Invalid("slack must be an object with channel and rootTs")
    if nested:
        inner = fold_fields(nested)
        channel, root = inner.get("channel"), first_of(inner, "rootts", "threadts", "ts")
    else:
        root = first_of(fields, "slackrootts", "rootts")
        channel = first_of(fields, "slackchannel")
        # Unless it looks like one of Slack's, a plain `channel` is voice or text.
        if channel is None and _SLACK_CHANNEL.fullmatch(str(fields.get("channel"))):
            channel = fields.get("channel")
    return Anchor(id_of(channel, "the Slack channel"), slack_ts_of(root))
