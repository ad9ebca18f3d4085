"""A cause as its drafter sees it: what the decisions say, gathered once. Nothing here diagnoses again."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from oracle_pipeline.catalog.infer import INFERRED_AGENT
from oracle_pipeline.catalog.model import Agent, Catalog
from oracle_pipeline.catalog.topics import topics_in
from oracle_pipeline.checks.kit.check import Remedy
from oracle_pipeline.checks.kit.row import Fix, FixKind
from oracle_pipeline.checks.kit.terms import FixTerms
from oracle_pipeline.checks.kit.tool_phrases import Deed, deed_of
from oracle_pipeline.checks.registry import deciding_check, deciding_row
from oracle_pipeline.checks.rubric import OUR_RUBRICS
from oracle_pipeline.model.bundle import NOTHING_DECIDED, Bundle, Deciding
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.text.tool_names import sense_of
from oracle_pipeline.workflows.fixes.claims.naming import speaker_of

_NEEDS_NO_ARTICLE = re.compile(r"(?:[^su]s|(?<!book)(?<!meet)ing|ity|baggage|(?<!bal)ance)$")
MOST_DEEDS = 3


@dataclass(frozen=True)
class Problem:
    bundles: Sequence[Bundle]  # of the turns that the fix is to answer, oldest first
    catalog: Catalog

    @cached_property
    def lead(self) -> Bundle:
        """The latest turn of the commonest kind."""
        commonest = Counter(map(_kind, self.bundles)).most_common(1)[0][0]
        return next(bundle for bundle in reversed(self.bundles) if _kind(bundle) == commonest)

    @cached_property
    def _like_lead(self) -> list[Bundle]:
        return [bundle for bundle in self.bundles if _kind(bundle) == _kind(self.lead)]

    @property
    def row(self) -> str:
        return self.lead["row"]

    @cached_property
    def fix(self) -> Fix:
        if fix := deciding_row(self.lead).fix:
            return fix
        raise OracleError(f"row {self.row} has no fix in this release")

    @property
    def fix_kind(self) -> FixKind:
        return self.fix.kind

    @cached_property
    def remedy(self) -> Remedy:
        if (check := deciding_check(self.lead)) and check.remedy:
            return check.remedy
        raise OracleError(f"{self.deciding['check']} has no remedy in this release")

    @cached_property
    def terms(self) -> FixTerms:
        return FixTerms(
            speaker="the agent" if self.speaker == INFERRED_AGENT else in_words([self.speaker or "an agent"]),
            receiver=capitalised(in_words([self.receiver or "the next agent"])),
            about=self.deciding["about"],
            hands_off=self.deciding["followedBy"] == "transfer_agent",
            topics=topic_words(self._things) or "the request",
            any_topic=topic_words(self._things, "or"),
            spoken_topics=self.spoken_topics or "that",
            tool=in_words([self.deciding["tool"] or "a tool"]),
            any_called=in_words(self._called, "or") or "a tool",
            tools=in_words(self.lead["evidence"]["catalog"]["fulfillingForSpeaker"], "or"),
            rule=self.deciding.get("rule", ""),
            rule_says=self.deciding.get("ruleSays", ""),
            target=in_words([self.lead["fixTarget"] or ""]),
            deeds=self._deeds if self.deciding["about"] == "action" and not self.binds_by_guess else (),
        )

    @property
    def able(self) -> tuple[str, ...]:
        """The tools that could have done what the lead turn said: the speaker's, or the one to bind."""
        target = self.lead["fixTarget"] if self.fix_kind == "binding" else None
        return (target,) if target else tuple(self.lead["evidence"]["catalog"]["fulfillingForSpeaker"])

    @property
    def binds_by_guess(self) -> bool:
        """The tool to bind does that kind of act, but on nothing that was spoken of."""
        tool = self.catalog.tools.get(self.lead["fixTarget"] or "") if self.fix_kind == "binding" else None
        spoken = {*self.topics, *self.lead["evidence"]["inboundTopics"]}
        return bool(tool and tool.topics and spoken and spoken.isdisjoint(tool.topics))

    @property
    def _things(self) -> list[str]:
        """The topics as a sentence has them: "pricing" and "tours", but "the order"."""
        return [topic if _NEEDS_NO_ARTICLE.search(topic) else f"the {topic}" for topic in self.topics]

    @property
    def _called(self) -> list[str]:
        return sorted({tool for deciding in map(_deciding, self._like_lead) if (tool := deciding["tool"])})

    @property
    def _deeds(self) -> tuple[Deed, ...]:
        """One for each act that the cause's turns spoke of, since a cause can hold several."""
        alike = reversed(self._like_lead)
        deeds: dict[str, Deed] = {}
        for able in [self.able, *(bundle["evidence"]["catalog"]["fulfillingForSpeaker"] for bundle in alike)]:
            for name in able:
                same = [other for other in able if sense_of(other).acts == sense_of(name).acts]
                deeds.setdefault(same[0], deed_of(same[0], in_words(same, "or")))
        return tuple(deeds.values())[:MOST_DEEDS]

    @property
    def spoken_topics(self) -> str:
        """In words by which the checks will know them."""
        words = [
            topic
            if topic in topics_in(topic_words([topic]), self.catalog)
            else next(iter(self.catalog.topics.get(topic, ())), topic)
            for topic in self.topics
        ]
        return topic_words(words)

    @property
    def deciding(self) -> Deciding:
        return _deciding(self.lead)

    @cached_property
    def topics(self) -> tuple[str, ...]:
        return tuple(sorted({topic for bundle in self._like_lead for topic in _deciding(bundle)["topics"]}))

    @property
    def speaker(self) -> str | None:
        return speaker_of(self.lead)

    @property
    def agent(self) -> Agent | None:
        return self.catalog.agents.get(self.speaker or "")

    @property
    def receiver(self) -> str | None:
        return self.lead["evidence"]["handoff"]["receiver"]

    @property
    def outside_detector(self) -> bool:
        """Whether the grader at fault is one that the catalog's own setting does not reach."""
        catalog = self.catalog
        ours = any(bundle["gradeDetail"]["rowRubricVersion"] in OUR_RUBRICS for bundle in self.bundles)
        in_catalog = catalog.rubric.detector in (None, catalog.file) and not catalog.rubric.follow_handoffs
        return catalog.grader == "external" or not (ours or in_catalog)

    @property
    def target_file(self) -> str | None:
        """The file at which a fix starts, relative to the catalog; None if the catalog names none."""
        catalog, prompt = self.catalog, self.agent.prompt if self.agent else None
        target = self.lead["fixTarget"]
        if self.fix_kind == "detector":
            outside = catalog.rubric.detector if catalog.rubric.detector != catalog.file else None
            return outside if self.outside_detector else catalog.file
        if self.fix_kind == "briefing":
            return catalog.briefing_file
        if self.fix_kind == "handler":
            return next((tool.handler for tool in catalog.tools.values() if tool.handler == target), None)
        if self.fix_kind == "binding" and self.agent:
            tool = catalog.tools.get(target or "")
            if self.agent.binding:
                return self.agent.binding.file
            return prompt.file if prompt and prompt.pointer and tool and tool.id else None
        return prompt.file if prompt else None


def in_words(names: Sequence[str], joint: str = "and") -> str:
    """Only letters, digits and a few marks are kept, so the result is safe in any file's string."""
    plain = [" ".join(re.sub(r"[^\w.-]+", " ", name).split()) for name in names]
    return f"{', '.join(plain[:-1])} {joint} {plain[-1]}" if len(plain) > 1 else "".join(plain)


def topic_words(topics: Sequence[str], joint: str = "and") -> str:
    return in_words([topic.replace("_", " ") for topic in topics], joint)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _deciding(bundle: Bundle) -> Deciding:
    return bundle["evidence"]["deciding"] or NOTHING_DECIDED


def _kind(bundle: Bundle) -> tuple[str, str | None]:
    return bundle["row"], _deciding(bundle)["about"]
