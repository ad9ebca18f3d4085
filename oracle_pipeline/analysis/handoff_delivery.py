"""Whether the agent that takes over delivers what was promised."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from oracle_pipeline.analysis.figures.known_figures import KnownFigures, briefings_of
from oracle_pipeline.analysis.turns import Turn, is_handoff
from oracle_pipeline.analysis.utterance import Utterance
from oracle_pipeline.catalog.model import Agent, Catalog
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.model.conversation import Conversation, ToolCall
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.text.tool_names import sense_of


def receiver_of(turn: Turn, turns: Sequence[Turn], catalog: Catalog) -> Agent | None:
    """The agent that the hand-off names, or failing that, another that is recorded as speaking next."""
    named = catalog.agent_with_id(turn.handoff.handoff_to) if turn.handoff else None
    following = turns[turn.number].speaker if turn.number < len(turns) else None
    is_another = following is not None and (turn.speaker is None or following.slug != turn.speaker.slug)
    speaking = catalog.agents.get(following.slug) if following and is_another else None
    # With no catalog to join them, a hand-off and a message may give one agent two names.
    return speaking or named if named and not named.tools_known else named or speaking


class Deliveries:
    """Searches a conversation once for each kind of promise, however often it is made."""

    def __init__(self, conversation: Conversation, catalog: Catalog, turns: Sequence[Turn]) -> None:
        self._conversation, self._catalog, self._turns = conversation, catalog, turns
        self._found: dict[object, list[int]] = {}

    def first_after(self, turn: Turn, finding: Finding) -> int | None:
        """The first later turn on which the receiver's calls or briefing-backed figures carry the promise."""
        agent = receiver_of(turn, self._turns, self._catalog)
        following = self._turns[turn.number].speaker if turn.number < len(self._turns) else None
        receiver = agent.slug if agent else following.slug if following else None
        kind = (receiver, finding.about, finding.topics, finding.able)
        if kind not in self._found:
            self._found[kind] = list(self._search(receiver, finding))
        numbers = self._found[kind]
        at = bisect_right(numbers, turn.number)
        return numbers[at] if at < len(numbers) else None

    def _search(self, receiver: str | None, finding: Finding) -> Iterator[int]:
        catalog = self._catalog
        briefings = briefings_of(self._conversation)
        for turn in self._turns[1:]:
            if (turn.speaker.slug if turn.speaker else None) == receiver:
                calls = _calls_around(turn, self._turns, self._conversation, catalog)
                is_called = any(_carries(call, finding, catalog) for call in calls)
                if is_called or any(_quotes(turn, finding, briefing, catalog) for briefing in briefings):
                    yield turn.number


def _calls_around(
    turn: Turn, turns: Sequence[Turn], conversation: Conversation, catalog: Catalog
) -> list[ToolCall]:
    """The speaker's calls since the last turn, and those that no later turn of its own will show."""
    previous = turns[turn.number - 2]
    between = conversation.messages[previous.position + 1 : turn.position]
    calls = [call for call in between if isinstance(call, ToolCall) and not call.by_caller]
    if previous.handoff is not None:
        calls = calls[len(previous.follow_up) :]
    is_last = turn.number == len(turns) or turn.handoff is not None
    return [call for call in (*calls, *(turn.follow_up if is_last else ())) if not is_handoff(call, catalog)]


def _carries(call: ToolCall, finding: Finding, catalog: Catalog) -> bool:
    tool = catalog.tools.get(call.name)
    if call.interrupted:
        return False
    if catalog.inferred and (tool is None or finding.about == "lookup"):
        # The receiver's tools and their topics are guesses, so any call of the right kind may be the one.
        sense = sense_of(call.name)
        return not sense.inert and (sense.kind == "lookup") == (finding.about == "lookup")
    if tool is None:
        return False
    on_topic = finding.about == "lookup" and not set(tool.topics).isdisjoint(finding.topics)
    return on_topic or call.name in (finding.able or ())


def _quotes(turn: Turn, finding: Finding, briefing: KnownFigures, catalog: Catalog) -> bool:
    if finding.about != "lookup" or not briefing.size:
        return False
    said = Utterance(turn.speech)
    for figure in said.figures:
        is_amount = figure.kind == "money" or (figure.kind == "number" and figure.cents[0] >= 10_000)
        if (is_amount or figure.kind == "time") and briefing.holds(figure):
            sentence = said.sentence(said.span_at(figure.start))
            topics = topics_in(sentence + (" price cost" if is_amount else " hours time"), catalog)
            if not set(topics).isdisjoint(finding.topics):
                return True
    return False
