"""Instructions that name a thing which must not be promised: "never guarantee a delivery date"."""

import re

from oracle_pipeline.analysis.prompts.behaviours import stance_on
from oracle_pipeline.analysis.prompts.instructions import Instruction
from oracle_pipeline.text.figures import figures_in
from oracle_pipeline.text.vocabulary import FUNCTION_WORDS, concept
from oracle_pipeline.text.words import fold, words_of

_RULE = re.compile(
    r"\b(?:promis|guarantee)(?:e|ing)? (?P<things>[\w ,]+?)"
    r"(?= (?:(?P<limit>over|above|exceeding|(?:of )?more than)|unless|until|without|before|if|to|that)\b"
    r"|[^\w ,]|$)"
)
_PROMISES = re.compile(r"(?:\bwill|'ll)\b(?! not)|\b(?:i|we) (?:can )?(?:promise|guarantee)\b|\bguaranteed\b")


def is_rule_on_promises(instruction: Instruction) -> bool:
    found = _RULE.search(instruction.outline)
    return found is not None and stance_on(instruction, found) == "prohibits"


def breaks_rule_on_promises(instruction: Instruction, sentence: str) -> bool:
    rule, said = _RULE.search(instruction.outline), fold(sentence)
    if rule is None or not _PROMISES.search(said):
        return False
    concepts = set(map(concept, words_of(said)))
    things = (set(words_of(thing)) - FUNCTION_WORDS for thing in re.split(r",| or ", rule["things"]))
    if not any(thing and concepts.issuperset(map(concept, thing)) for thing in things):
        return False
    return rule["limit"] is None or _most_cents(said) > _most_cents(fold(instruction.text))


def _most_cents(folded: str) -> int:
    figures = figures_in(folded, frozenset(words_of(folded)))
    return max((figure.cents[0] for figure in figures if figure.kind == "money"), default=0)
