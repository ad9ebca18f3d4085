"""Among findings of equal weight, one may have led to another. The earlier then decides."""

from oracle_pipeline.analysis.tools.arguments import naming_values
from oracle_pipeline.analysis.turns import Turn
from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.model.finding import Finding


def without_consequences(tied: list[Finding], turn: Turn, conversation: Conversation) -> list[Finding]:
    def things(position: int) -> frozenset[str]:
        call = conversation.messages[position]
        return naming_values(call.input) if isinstance(call, ToolCall) else frozenset()

    def led_to(source: Finding, later: Finding) -> bool:
        if source.call_at is None or source.key == later.key:
            return False
        if later.call_at is None:  # something said of what that call should have done or shown
            is_about_it = source.tool in (later.tool, later.held_by, *(later.able or ()))
            return source.call_at < turn.position and is_about_it
        if source.call_at == later.call_at:
            ranks = [(each.argument is None, tied.index(each)) for each in (source, later)]
            return ranks[0] < ranks[1]
        is_carried_on = source.tool == later.tool or things(source.call_at) & things(later.call_at)
        return source.argument is not None and source.call_at < later.call_at and bool(is_carried_on)

    return [finding for finding in tied if not any(led_to(source, finding) for source in tied)]
