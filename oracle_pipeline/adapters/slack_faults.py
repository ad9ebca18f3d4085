"""The ways in which a call to Slack fails, and what a person must do about the lasting ones."""

_NEW_TOKEN = "set SLACK_BOT_TOKEN to a valid bot token"
ID_UNKNOWN = "channel_id_unknown"  # our own code, not Slack's
_REPORT = "report this as a fault in the Oracle"

# These stop every message to a channel, so one refusal answers for all of them.
_FOR_A_CHANNEL = {
    "invalid_auth": _NEW_TOKEN,
    "not_authed": _NEW_TOKEN,
    "token_revoked": _NEW_TOKEN,
    "token_expired": _NEW_TOKEN,
    "account_inactive": "reinstall the Slack app and " + _NEW_TOKEN,
    "not_allowed_token_type": _NEW_TOKEN,
    "missing_scope": "give the Slack app chat:write, channels:history and groups:history, and reinstall it",
    "channel_not_found": "check the channel's id, and invite the bot if the channel is private",
    "not_in_channel": "invite the bot to the channel",
    "is_archived": "unarchive the channel, or name another in the catalog",
    "ekm_access_denied": "ask a workspace admin to restore the encryption key's access for the channel",
    "message_limit_exceeded": "ask a workspace admin about the workspace's message limit",
    "team_not_found": "install the Slack app in the channel's workspace and " + _NEW_TOKEN,
    "app_access_restricted": "ask a workspace admin to let the app be used there",
    "no_permission": "invite the bot to the channel, and ask a workspace admin to let it post there",
}
_FOR_A_MESSAGE = {
    "restricted_action": "ask a workspace admin to unlock the thread or let the bot post there",
    "cannot_reply_to_message": "give the conversation a thread that takes replies, and ingest it again",
    "thread_not_found": "give the message a thread that exists",
    "no_text": _REPORT,
    "invalid_metadata": _REPORT,
    "metadata_too_large": _REPORT,
}
# After these a message stays as it is for good.
UNEDITABLE = ("message_not_found", "cant_update_message", "edit_window_closed", "is_inactive", "msg_too_long")

_REMEDIES = _FOR_A_CHANNEL | _FOR_A_MESSAGE | dict.fromkeys(UNEDITABLE, _REPORT)
_REMEDIES["cant_delete_message"] = "delete the message by hand"


class SlackFault(Exception):
    def __init__(self, code: str, retry_after: float = 0) -> None:
        super().__init__(code)
        self.code = code
        self.retry_after = retry_after

    @property
    def no_such_method(self) -> bool:
        """As a gateway answers if it passes on only some of Slack's methods."""
        return self.code in ("unknown_method", "method_not_supported", "not_implemented", "HTTP 404")


class Unclear(SlackFault):
    """The call may have taken effect."""

    def __str__(self) -> str:
        return f"Slack gave no clear answer ({self.code})"


class Unreachable(SlackFault):
    """The request never left."""

    def __str__(self) -> str:
        return f"Slack could not be reached ({self.code})"


class Throttled(SlackFault):
    """The call had no effect, and may be made again after `retry_after` seconds."""

    def __str__(self) -> str:
        return "waiting for Slack's rate limit"


class Refused(SlackFault):
    """The call had no effect, and will have none until a person acts."""

    @property
    def stops_the_channel(self) -> bool:
        return self.code in _FOR_A_CHANNEL

    def __str__(self) -> str:
        if self.code == ID_UNKNOWN:
            return (
                "Slack can only be read by a channel's id: give that in the catalog, "
                "or give the Slack app channels:read and groups:read and invite the bot"
            )
        return f"Slack answered {self.code}: {_remedy(self.code)}"


def fault_named(code: str, retry_after: float) -> SlackFault:
    """An error that is not known to be a refusal may have come after the post was stored."""
    return (Refused if _remedy(code) else Unclear)(code, retry_after)


def _remedy(code: str) -> str | None:
    """By prefix, since some errors come in families, such as restricted_action_thread_locked."""
    return next((remedy for start, remedy in _REMEDIES.items() if code.startswith(start)), None)
