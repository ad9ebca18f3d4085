"""What an explanation calls the agents, the topic and the prompt of one bundle."""

from oracle_pipeline.catalog.infer import INFERRED_AGENT
from oracle_pipeline.model.bundle import NOTHING_DECIDED, Bundle
from oracle_pipeline.privacy.guard import check_explanation
from oracle_pipeline.privacy.safe_names import joined, named, tool_names, topic_name


class Terms:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.evidence = evidence = bundle["evidence"]
        self.finding = evidence["deciding"] or NOTHING_DECIDED
        self.check = self.finding["check"]
        # An inferred or drafted catalog's only agent has a name that nobody chose.
        slug = evidence["speaker"]["slug"]
        slug = "" if evidence["catalog"]["inferred"] or slug == INFERRED_AGENT else named(slug or "", "")
        self.speaker = slug or "the agent"
        self.voice = named(evidence["agentName"] or "", self.speaker)  # as the caller knows it
        self.receiver = named(evidence["handoff"]["receiver"] or "", "another agent")
        self.prompt = f"the {slug} prompt" if slug else "the prompt"
        if evidence["prompt"]["source"] == "system_message":
            self.prompt = "the system message"
        self.medium = "call" if bundle["channel"] in ("voice", None) else "conversation"

    @property
    def prompt_matters(self) -> bool:
        """Whether what the prompt says bears on the cause."""
        return self.check not in ("", "tool_failed") and self.bundle["row"] not in ("11", "18")

    @property
    def is_vague(self) -> bool:
        """A promise such as "let me check on that", which any lookup might keep."""
        return self.finding["about"] == "lookup" and not self.finding["topics"]

    @property
    def kind_of_tool(self) -> str:
        """A tool that books tours is no help in finding out when they are."""
        return (
            "lookup tool" if self.check == "figure_unbacked" or self.finding["about"] == "lookup" else "tool"
        )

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
