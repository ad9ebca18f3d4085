"""What an explanation and a fix call the agents, the topics and the tools of a cause."""

from dataclasses import dataclass

from oracle_pipeline.catalog.infer import INFERRED_AGENT
from oracle_pipeline.checks.kit.tool_phrases import Deed
from oracle_pipeline.model.bundle import NOTHING_DECIDED, Bundle
from oracle_pipeline.model.conversation import call_key
from oracle_pipeline.privacy.guard import check_explanation
from oracle_pipeline.privacy.safe_names import joined, named, tool_name, tool_names, topic_name


class Terms:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.evidence = evidence = bundle["evidence"]
        self.finding = evidence["deciding"] or NOTHING_DECIDED
        self.check = self.finding["check"]
        # An inferred or drafted catalog's first agent has a name that nobody chose.
        slug = evidence["speaker"]["slug"]
        slug = "" if slug == INFERRED_AGENT else named(slug or "", "")
        self.speaker = slug or "the agent"
        self.voice = named(evidence["agentName"] or "", self.speaker)  # as the caller knows it
        receiver = evidence["handoff"]["receiver"] or ""
        self.receiver = "the first agent" if receiver == INFERRED_AGENT else named(receiver, "another agent")
        self.prompt = f"the {slug} prompt" if slug else "the prompt"
        if evidence["prompt"]["source"] == "system_message":
            self.prompt = "the system message"
        self.tool = tool_name(self.finding["tool"])
        self.was_dropped = evidence["handoff"]["delivered"] is False  # by the agent that took over
        self.medium = "call" if bundle["channel"] in ("voice", None) else "conversation"

    @property
    def is_call(self) -> bool:
        """About the conversation as a whole."""
        return self.bundle["turnKey"] == call_key(self.bundle["conversationId"])

    @property
    def is_vague(self) -> bool:
        """A promise such as "let me check on that", which any lookup might keep."""
        return self.finding["about"] == "lookup" and not self.finding["topics"]

    @property
    def kind_of_tool(self) -> str:
        """A tool that books tours is no help in finding out when they are."""
        return "lookup tool" if self.finding["about"] in ("money", "time", "lookup") else "tool"

    @property
    def figure(self) -> str:
        """In brackets, to follow a noun; empty where it cannot be shown."""
        words = self.finding["figure"]
        return f" ({words})" if words and not check_explanation(words, ()) else ""

    def topics(self, conjunction: str = "and") -> str:
        return joined(map(topic_name, self.finding["topics"]), conjunction) or "it"

    def backing(self, *outcomes: str) -> list[str]:
        return [call["name"] for call in self.evidence["tools"]["backing"] if call["outcome"] in outcomes]

    def own_tools(self, conjunction: str = "and") -> str:
        return tool_names(self.evidence["catalog"]["fulfillingForSpeaker"], conjunction)

    @property
    def who_decides(self) -> str:
        prompt = self.evidence["prompt"]
        if prompt["file"] is None:
            return "It is in no file known here, so change it where the agent is set up."
        if prompt["ticker"]:
            return f"Only {named(prompt['ticker'], 'one property')} uses it, and a person decides."
        return "All properties share it, so a person decides."

    @property
    def handed_off(self) -> bool:
        return bool(self.evidence["handoff"]["receiver"]) or self.bundle["row"] == "6c"

    def what_was_said(self) -> str | None:
        then = f" and then handed the {self.medium} to {self.receiver}." if self.handed_off else ""
        if quote := self.evidence["responseQuote"]:
            stop = "" if quote.endswith((".", "!", "?")) else "."
            return f'{self.voice} said "{quote}"{then or stop}'
        if withheld := self.evidence["responseQuoteWithheld"]:
            if then:
                return f"{self.voice} spoke{then} The sentence is withheld because {withheld}."
            about = f" about {self.topics()}" if self.finding["topics"] else ""
            return f"What {self.voice} said{about} is withheld because {withheld}."
        return None


@dataclass(frozen=True, kw_only=True)
class FixTerms:
    """Each is ready to stand in a sentence."""

    speaker: str
    about: str | None
    tool: str  # the call that the finding is about
    any_called: str = "a tool"  # all that the cause's turns were faulted for calling, joined by "or"
    receiver: str = "The next agent"  # capitalised
    hands_off: bool = False
    topics: str = "the request"  # or "pricing and tours"
    any_topic: str = ""  # "pricing or tours"
    spoken_topics: str = "that"  # in words by which the checks know them
    tools: str = ""  # the speaker's that could have done it, joined by "or"
    target: str = ""
    rule: str = ""  # the id of the team's rule that was broken
    rule_says: str = ""
    deeds: tuple[Deed, ...] = ()  # for an action: what those tools do

    @property
    def done(self) -> str:
        """As in "cancelled the flight or booked the hotel"; may be empty."""
        return " or ".join(deed.done for deed in self.deeds)
