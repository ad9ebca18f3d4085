"""What an agent did wrong, apart from the row and the signature under which it was filed.

A turn is diagnosed against the catalog as it is now. Once a fix has changed that, the same behaviour
matches another row and so has another signature.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from oracle_pipeline.model.bundle import NOTHING_DECIDED, Bundle
from oracle_pipeline.model.finding import Finding
from oracle_pipeline.storage.ledger.causes import latest_turns
from oracle_pipeline.storage.ledger.database import Ledger
from oracle_pipeline.workflows.fixes.claims.naming import speaker_of

MOST_TURNS_READ = 200


@dataclass(frozen=True, slots=True)
class Behaviour:
    check: str
    speaker: str | None
    rule: str | None  # the id of a team's rule
    about: frozenset[str]
    topics: frozenset[str]
    tools: frozenset[str]
    by_grader: bool  # the fault was the grader's, and the agent did nothing wrong

    @classmethod
    def of(cls, bundles: Sequence[Bundle]) -> "Behaviour":
        """From turns of one cause."""
        decided = [bundle["evidence"]["deciding"] or NOTHING_DECIDED for bundle in bundles]
        return cls(
            check=decided[0]["check"],
            speaker=speaker_of(bundles[0]),
            rule=_rule_of(bundles[0]),
            about=_known(deciding["about"] for deciding in decided),
            topics=_known(topic for deciding in decided for topic in deciding["topics"]),
            tools=_known(deciding["tool"] for deciding in decided),
            by_grader=bundles[0]["bucket"] == "grader gap",
        )

    @property
    def is_a_call(self) -> bool:
        return self.about == {"call"} and bool(self.tools)

    def decided(self, bundle: Bundle) -> bool:
        """Whether this is what decided that turn."""
        other = Behaviour.of([bundle])
        return (
            (other.check, other.rule, other.by_grader) == (self.check, self.rule, self.by_grader)
            and self.speaker in (None, other.speaker)
            and self._covers(other.about, other.topics, other.tools)
        )

    def is_in(self, finding: Finding) -> bool:
        """For a finding on a turn of the speaker."""
        return (
            finding.key == self.check
            and self.rule in (None, finding.subject)
            and self._covers(_known([finding.about]), _known(finding.topics), _known([finding.tool]))
        )

    def may_be_under(self, example: Bundle) -> bool:
        """Whether the cause of this turn could hold turns with the behaviour."""
        fired = {finding["key"] for finding in example["evidence"]["findings"]}
        return self.check in fired and self.speaker in (None, speaker_of(example))

    def _covers(self, about: frozenset[str], topics: frozenset[str], tools: frozenset[str]) -> bool:
        if self.rule:
            return True
        return _agree(self.about, about) and (
            _agree(self.tools, tools) if self.is_a_call else _agree(self.topics, topics)
        )


def behaviour_of(ledger: Ledger, cause_sig: str) -> Behaviour | None:
    """None where no turn has that cause any more, or no finding decided it."""
    bundles = [turn.bundle for turn in latest_turns(ledger, cause_sig, MOST_TURNS_READ)]
    decided = [bundle for bundle in bundles if bundle["evidence"]["deciding"]]
    return Behaviour.of(decided) if decided else None


def symptom_of(bundle: Bundle) -> str:
    """The signature's ingredients, less the layer and the target."""
    if (deciding := bundle["evidence"]["deciding"]) is None:
        return "-"
    check = f"rule:{rule}" if (rule := _rule_of(bundle)) else deciding["check"]
    return f"{check}|{deciding['followedBy']}|{speaker_of(bundle) or '-'}"


def topics_of(bundle: Bundle) -> list[str]:
    deciding = bundle["evidence"]["deciding"]
    return list(deciding["topics"]) if deciding else []


def _rule_of(bundle: Bundle) -> str | None:
    return (bundle["evidence"]["deciding"] or NOTHING_DECIDED).get("rule")


def _known(values: Iterable[str | None]) -> frozenset[str]:
    return frozenset(filter(None, values))


def _agree(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """What is unknown rules nothing out."""
    return not ours or not theirs or not ours.isdisjoint(theirs)
