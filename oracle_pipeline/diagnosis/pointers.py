"""Follows an outside verdict's pointers into the record. One is believed only if it is found there."""

from dataclasses import dataclass

from oracle_pipeline.analysis.prompts.rules import PromptRule, rule_pointed_at
from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.analysis.turns import Turn
from oracle_pipeline.catalog.model import Catalog, History, Prompt, TeamRule
from oracle_pipeline.checks.kit.case import FindingCase
from oracle_pipeline.checks.registry import TEAM_RULES
from oracle_pipeline.model.finding import About, Finding
from oracle_pipeline.model.grade_row import RowFinding
from oracle_pipeline.model.score import Score
from oracle_pipeline.text.fingerprints import find, fingerprint
from oracle_pipeline.text.words import fold, sentence_at, sentence_spans, words_of


@dataclass(frozen=True)
class CitedCase(FindingCase):
    """A breach that somebody else reports: of a team rule, or else of the prompt's words in `pointer`."""

    pointer: str = ""

    def rule_in(self, prompt: Prompt | None) -> PromptRule:
        if self.finding.rule:
            return super().rule_in(prompt)
        return rule_pointed_at(prompt, self.pointer) if prompt and self.pointer else PromptRule("absent")


@dataclass(frozen=True)
class Followed:
    """Each of `quote` and `rule` is None where it was not given, and else says whether it was found."""

    source: Score | RowFinding
    turn: Turn | None  # the one that it quotes, or else names
    quote: bool | None
    rule: bool | None
    case: CitedCase | None = None  # None: neither was found, or whose rule it was is unknown

    @property
    def name(self) -> str:
        return self.source.name if isinstance(self.source, Score) else self.source.key


def follow(
    source: Score | RowFinding, named: Turn | None, transcript: Transcript | None, history: History
) -> Followed:
    if transcript is None or not (source.quote or source.rule):
        return Followed(source, named, None, None)
    turn, sentence, words = _quoted(source.quote, named, transcript)
    team_rule = _team_rule(source.rule, transcript.catalog)
    finding = _reported(team_rule, sentence, words)
    cases = [
        CitedCase(finding, one, transcript, history, True, TEAM_RULES.prompt_cues, source.rule)
        for one in ([turn] if turn else _last_turns(transcript, team_rule))
    ]
    stated = next((case for case in cases if case.rule.kind == "forbids"), None)
    has_rule = bool(stated or team_rule)
    return Followed(
        source,
        turn,
        quote=bool(sentence) if source.quote else None,
        rule=has_rule if source.rule else None,
        case=stated or (cases[0] if len(cases) == 1 and (has_rule or sentence) else None),
    )


def _reported(rule: TeamRule | None, sentence: str, quoted: list[str]) -> Finding:
    """A breach on somebody else's word. With no team rule, it is of a line of the prompt."""
    name, tools = (rule.id, rule.calling) if rule else (None, ())
    tool = tools[0] if len(tools) == 1 else None
    about: About = "call" if tools else "words"
    return Finding(
        TEAM_RULES.key,
        name or "",
        "",
        sentence=sentence,
        tool=tool,
        about=about,
        rule=name,
        fired=tuple(quoted),
    )


def _quoted(mark: str, named: Turn | None, transcript: Transcript) -> tuple[Turn | None, str, list[str]]:
    """The turn, the sentence in which the quote begins, and the quote's words."""
    for turn in [*filter(None, [named]), *transcript.turns] if mark else ():
        text = turn.speech.text
        if span := find(mark, text):
            start, end = next(((a, b) for a, b in sentence_spans(text) if span[0] < b), span)
            return turn, sentence_at(text, (start, end)), words_of(fold(text[span[0] : min(end, span[1])]))
    return named, "", []


def _team_rule(mark: str, catalog: Catalog) -> TeamRule | None:
    named = (
        rule for rule in catalog.rules.values() if mark in (fingerprint(rule.id), fingerprint(rule.says))
    )
    return next(named, None) if mark else None


def _last_turns(transcript: Transcript, rule: TeamRule | None) -> list[Turn]:
    """One for each agent that may have broken the rule."""
    by_speaker = {turn.speaker.slug if turn.speaker else None: turn for turn in transcript.turns}
    return [turn for slug, turn in by_speaker.items() if not (rule and rule.agents) or slug in rule.agents]
