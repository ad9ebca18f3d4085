"""The evidence bundle, a published format: keys may be added after the existing ones, never renamed.

Everything in a bundle is safe to show outside the conversation store.
"""

from typing import Literal, NotRequired, TypedDict

from oracle_pipeline.model.finding import FollowedBy
from oracle_pipeline.model.grade_row import Level

SCHEMA = "oracle-evidence-v1"

Bucket = Literal[
    "prompt gap", "missing tool", "grader gap", "tool result ignored", "policy", "could not determine"
]
UNDETERMINED: Bucket = "could not determine"
FixLayer = Literal["prompt", "tool binding", "tool handler", "personalization injection", "detector", "none"]
BriefingSource = Literal["briefing", "system_message", "not_recorded"]
RuleKind = Literal["scripts", "forbids", "absent"]


class GradeDetail(TypedDict):
    rowGrade: int | None  # as the checks row states it
    rubricVersion: str  # the rubric that runs here
    rowRubricVersion: str | None
    gate: str | None  # the judge that failed the turn
    deductions: dict[str, int]  # by check key or `judge:<name>`
    reasons: list[str]  # the same keys, with failed judges and checks of unknown weight
    startedGrade: int | None  # the grade for which the turn was started


class FindingFacts(TypedDict):
    key: str
    subject: str
    reason: str
    followedBy: FollowedBy


class Lead(TypedDict):
    key: str
    subject: str


class SpeakerFacts(TypedDict):
    slug: str | None
    via: Literal["recorded", "transfer_result", "position"] | None


class HandoffFacts(TypedDict):
    delivered: bool | None
    atTurn: int | None
    receiver: str | None


class CallFacts(TypedDict):
    name: str
    outcome: str


class ToolFacts(TypedDict):
    own: list[CallFacts]
    followUp: list[CallFacts]
    backing: list[CallFacts]  # the latest earlier call of each tool that could back the finding
    ownFailed: list[str]


class InjectionFacts(TypedDict):
    source: BriefingSource
    knownFigureCount: int
    backedByInjection: bool | None  # None: the briefing was not recorded
    file: str | None  # the code that builds the briefing


class ReplayFacts(TypedDict):
    findings: list[FindingFacts] | None  # None: not replayed
    agrees: bool | None


class CatalogFacts(TypedDict):
    boundForSpeaker: list[str]
    fulfillingForSpeaker: list[str]
    fulfillingElsewhere: list[str]  # bound to other agents only
    unboundCandidates: list[str]  # bound to no agent
    fulfillingByAgent: dict[str, list[str]]  # `fulfillingElsewhere`, by the agents that have them
    inferred: bool
    complete: bool  # False: a tool that is not listed may still exist


class PromptFacts(TypedDict):
    file: str | None
    rule: RuleKind
    excerpt: str | None
    line: int | None
    blobAtCall: str | None
    blobAtHead: str | None
    changedSinceCall: bool | None
    source: Literal["file", "system_message"] | None  # None: no prompt is known
    ruleAtCall: RuleKind | None
    bridge: bool  # the prompt scripts a line of this kind, rather than this very sentence
    ticker: str | None  # set where only one property uses the prompt


class AnchorFacts(TypedDict):
    channel: str | None
    rootTs: str | None


class Deciding(TypedDict):
    """The finding that decided."""

    check: str
    followedBy: FollowedBy
    topics: list[str]
    tool: str | None
    about: str | None
    figure: str | None  # the amount or time that fired, where it is safe to show
    wrongTotal: bool  # it is a total that differs from the parts stated with it
    heldBy: NotRequired[str]  # the tool whose result holds another value
    argument: NotRequired[str]  # the name of the tool's input that is at fault
    rule: NotRequired[str]  # the id of the team's rule that was broken
    ruleSays: NotRequired[str]
    citedBy: NotRequired[str]  # the outside score or check on whose word the rule was broken


NOTHING_DECIDED = Deciding(
    check="", followedBy="none", topics=[], tool=None, about=None, figure=None, wrongTotal=False
)


class Tried(TypedDict):
    row: str
    matched: bool
    fact: str


SaidKind = Literal["score", "check", "grade", "built-in check"]


class Said(TypedDict):
    """A failed score, or a finding that is not in the deciding row or that points at its evidence."""

    kind: SaidKind
    name: str
    value: str | None
    turn: int | None  # that it quotes, or else names
    quoteFound: bool | None  # None: it gave no such pointer
    ruleFound: bool | None
    ruleLine: int | None  # where the speaker's prompt states that rule
    teamRule: NotRequired[str]  # its id, if it is one of the catalog's


class Beneath(TypedDict):
    """The cause that a judge's turn would have had without the judge."""

    row: str
    bucket: Bucket
    fixLayer: FixLayer
    fixTarget: str | None
    undetermined: str | None
    deciding: Deciding | None


class CallLead(Lead):
    turn: int
    unverified: bool  # False: a finding


class WholeCall(TypedDict):
    turns: int
    sound: list[str]  # the checks that ran on all of them, and had no doubt
    leads: list[CallLead]


class Evidence(TypedDict):
    responseQuote: str | None
    responseQuoteWithheld: str | None  # the reason
    inboundTopics: list[str]
    inboundPresent: bool
    findings: list[FindingFacts]
    checked: list[str]  # the checks that are known to have run
    speaker: SpeakerFacts
    handoff: HandoffFacts
    tools: ToolFacts
    internals: dict[str, Level] | None
    policyGate: Level | None  # the worst level of the judges other than fair housing
    fairHousing: Level | None
    injection: InjectionFacts
    replay: ReplayFacts
    catalog: CatalogFacts
    prompt: PromptFacts
    anchor: AnchorFacts
    deciding: Deciding | None
    tried: list[Tried]
    settledBy: str | None  # a fixed phrase, to total undetermined turns by
    receiverPrompt: PromptFacts | None
    judges: dict[str, Level]
    agentName: str | None
    turnFound: bool  # the conversation is stored and has this turn
    # Bundles are kept, and older ones lack the keys from here on.
    unverified: NotRequired[list[Lead]]
    quoteRules: NotRequired[int]  # the version of the rules that its quotes passed
    others: NotRequired[list[Said]]
    beneath: NotRequired[Beneath]
    call: NotRequired[WholeCall]  # in a bundle for a whole call that is stored


class Bundle(TypedDict):
    schema: str
    conversationId: str
    propertyId: str | None
    channel: str | None
    turn: int | None
    turnKey: str
    startedAt: str | None
    grade: int | None
    gradeDetail: GradeDetail
    row: str
    bucket: Bucket
    fixLayer: FixLayer
    fixTarget: str | None
    pr: bool
    undetermined: str | None
    causeSig: str
    quotes: list[str]
    evidence: Evidence
    catalogAsOf: str | None
    promptAsOf: str | None
    nearestCommitAtCall: str | None
    provenanceNote: str
