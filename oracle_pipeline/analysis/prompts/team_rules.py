"""Whether a line of a prompt states one of the team's rules, in its words or in others."""

import re
from functools import lru_cache

from oracle_pipeline.analysis.prompts.instructions import Instruction
from oracle_pipeline.analysis.team_rules import is_on_topic, says_phrase
from oracle_pipeline.catalog.model import TeamRule
from oracle_pipeline.text.figures import figures_in
from oracle_pipeline.text.vocabulary import ACT_OF_VERB, FUNCTION_WORDS, name_words, singular, word_set
from oracle_pipeline.text.words import fold, words_of

ORDER = re.compile(r"\b(?:before|after|first|until|unless|without|prior|once|then|beginning)\b")
RESTRICTS = re.compile(
    r"n't\b|\b(?:never|not|no|cannot|only|avoid|refrain|at most|up to|max\w*|limit\w*|cap(?:s|ped)?"
    r"|forbid\w*|prohibit\w*|requires?|needs?|must)\b"
)
# The commonest first step has many names that share no word.
_IDENTIFIES = re.compile(
    r"\bauthenticat\w+|\bidentity (?:verification|check|(?:is|has been) (?:verified|confirmed))"
    r"|\b(?:verif|confirm|check|establish|validat)\w* (?:(?:[\w']+ ){0,2}identity|who (?:the|they|you)\b)"
    r"|\b(?:verif|identif)y(?:ing)? (?:the |every |each )?(?:caller|customer|user)\b(?!')"
)
_SHARED = 0.6  # of the rule's own words, for a line that says the same
_FRAMING = FUNCTION_WORDS | word_set(
    "never always must should only not no don t s cannot do any ever who more than over above before after "
    "first once until unless without caller customer user guest client agent say tell dollar euro pound"
)


def states_rule(instruction: Instruction, rule: TeamRule) -> bool:
    text = fold(instruction.text)
    if says_phrase(text, rule.says):
        return True
    stance = instruction.stance_at(*next(iter(instruction.quoted), (len(text), len(text))))
    if any(says_phrase(text, phrase) for phrase in (*rule.must_say, *rule.never_say)):
        is_ruled_out = stance == "prohibits"
        return is_ruled_out == bool(rule.never_say) and stance != "reports"
    restricts = bool(RESTRICTS.search(text) or instruction.ruled_out_by)
    if not _numbers(fold(rule.says)) <= _numbers(text):
        return False  # another limit is another rule
    if rule.only_after and ORDER.search(text) and _orders_the_tools(text, rule):
        return True
    if rule.never_offer and rule.never_offer.above is not None:
        return restricts and rule.never_offer.above in _numbers(text) and is_on_topic(text, rule.never_offer)
    wanted = stems_in(rule.says)
    is_alike = len(wanted & stems_in(text)) >= max(min(len(wanted), 2), _SHARED * len(wanted), 1)
    # "Do this before that" is stated only by a line that has something of both.
    halves = filter(None, map(stems_in, ORDER.split(fold(rule.says))))
    is_alike = is_alike and all(half & stems_in(text) for half in halves)
    if rule.must_say:
        return is_alike and stance == "asks"
    return is_alike and (restricts or bool(rule.only_after and ORDER.search(text)))


def names_tool(text: str, tool: str) -> bool:
    """By its name, or by the words of its name side by side."""
    own = frozenset(name_words(tool)) - FUNCTION_WORDS - {"get", "find"}
    wanted, stems = set(_stems(" ".join(own), own)), _stems(text, own)
    return bool(wanted) and any(wanted == set(stems[at : at + len(wanted)]) for at in range(len(stems)))


def _orders_the_tools(text: str, rule: TeamRule) -> bool:
    """ "Verify identity before any change" names the first tool, and what the others do."""
    deeds = {_stem(name_words(tool)[0]) for tool in rule.calling if name_words(tool)}
    deeds |= {"chang", "act", "actio", "anyth"} | {
        _stem(v) for v in words_of(fold(rule.says)) if v in ACT_OF_VERB
    }
    demand = " ".join((fold(rule.says), *(" ".join(name_words(tool)) for tool in rule.only_after)))
    if _IDENTIFIES.search(text) and _IDENTIFIES.search(demand):
        return not deeds.isdisjoint(stems_in(_IDENTIFIES.sub("", text)))
    first = [tool for tool in rule.only_after if names_tool(text, tool)]
    return bool(first) and not deeds.isdisjoint(stems_in(text) - stems_in(" ".join(name_words(first[0]))))


def stems_in(text: str) -> frozenset[str]:
    return frozenset(_stems(text))


@lru_cache(maxsize=2048)
def _stems(text: str, kept: frozenset[str] = frozenset()) -> tuple[str, ...]:
    skipped = _FRAMING - kept
    words = (singular(word) for word in words_of(fold(text)) if word not in skipped)
    return tuple(_stem(word) for word in words if word not in skipped and not word.isdigit())


def _stem(word: str) -> str:
    """Crude, but the same for "verify" and "verification", or "cancel" and "cancelling"."""
    return re.sub(r"(?<=\w{3})(?:ing|ed|e)$", "", word)[:5]


def _numbers(folded: str) -> set[int]:
    return {figure.cents[0] for figure in figures_in(folded, words_of(folded)) if figure.cents}
