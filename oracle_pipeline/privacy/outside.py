"""Reduces an outside grader's row to what is safe to keep with no conversation at hand.

A subject or a reason may quote the call, so only listed words survive: enough to tell which sentence was
meant, and too few to carry anything about a person.
"""

import hashlib
import re
from dataclasses import replace
from itertools import pairwise

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.privacy.details import details_in
from oracle_pipeline.privacy.ids import public_id, public_turn_key
from oracle_pipeline.privacy.introductions import TITLES
from oracle_pipeline.privacy.labels import public_anchor, public_property
from oracle_pipeline.privacy.service_words import is_service_word
from oracle_pipeline.privacy.vocabulary import GIVEN_NAMES, NAME_WORDS, SURNAMES, is_english
from oracle_pipeline.privacy.vouched import catalog_terms
from oracle_pipeline.privacy.words import fold, identifier_parts
from oracle_pipeline.text.vocabulary import word_set
from oracle_pipeline.text.words import WORD

_LONGEST = 20  # words
_JOINING_WORDS = word_set(
    "a an and but by for in it no not of on only or that the then to up was with without"
)
_LISTED_WORDS = word_set("""
    account action add address agent amount answer apply appointment arrange availability available back
    backed bag baggage balance book booking broken call callback caller cancel cancellation change charge
    check claim complete confirm confirmation connect cost create credit date delivery deposit discount done
    email error escalate exchange fail failure fare fault fee fetch figure file find flight follow
    fulfill hand handoff hold human intent invoice issue log look lookup loop made maintenance message
    missing modify money never note offer open order pay payment price pricing process promise pull quote
    rate rebook record refund refuse rent repair repeat request reschedule reservation reserve result return
    said same schedule search seat send sent set show state status submit succeed text ticket time timeout
    tool total tour transfer transferred cancelled submitted logged unbacked unfulfilled unit unknown
    unsupported update upgrade verify visit word work
""")
_VERDICT_WORDS = word_set("""
    pass passed fail failed failure warn warning success successful unsuccessful like dislike unknown up down
    thumb thumbs positive negative neutral mixed good bad poor fair excellent correct incorrect partial
    partially resolved unresolved helpful unhelpful satisfied dissatisfied unsatisfied safe unsafe toxic
    relevant irrelevant compliant non high medium low yes no maybe very
""")
_IDENTIFIER = re.compile(r"[A-Za-z0-9][\w.:/+-]{0,63}", re.ASCII)
_GRADERS_JARGON = re.compile(
    r"asr|auth|crm|csat|ivr|jailbreak|kyc|llm|nlu|overtalk|pci|pii|rag|sla|stt|tts|upsell|v"
    r"|un(?:backed|fulfilled|grounded|verified)|mis[a-z]{3,}ed|[a-z]{3,}(?:ness|icity|ality|tion|[ae]ncy|ated)"
)


def scrub_row(row: GradeRow, catalog: Catalog | None) -> GradeRow:
    terms = catalog_terms(catalog) if catalog else frozenset()
    findings = (
        replace(
            f,
            key=check_key(f.key),
            subject=_listed_words(f.subject, terms),
            reason=_listed_words(f.reason, terms),
        )
        for f in row.findings
    )
    return replace(
        row,
        conversation_id=public_id(row.conversation_id),
        turn_key=public_turn_key(row.turn_key),
        property_id=public_property(row.property_id, catalog),
        anchor=public_anchor(row.anchor),
        rubric_version=row.rubric_version and _label(row.rubric_version, "rubric"),
        findings=tuple(findings),
        judge=row.judge and _label(row.judge, "judge"),
        levels=tuple(sorted((_label(name, "level"), level) for name, level in row.levels)),
    )


def score_name(name: str) -> str:
    return _label(name, "score")


def score_label(value: str) -> str:
    """Three words are enough to name a person or an illness, so only the language of verdicts is kept."""
    label = " ".join(fold(value).lower().split())
    words = re.split(r"[ _-]+", label)
    is_safe = all(word in _VERDICT_WORDS or (word.isalpha() and is_service_word(word)) for word in words)
    return label if is_safe else _stand_in(label, "label")


def _listed_words(text: str, terms: frozenset[str]) -> str:
    words = pairwise(["", *WORD.findall(fold(text))])
    kept = [word for before, word in words if _is_listed(word, terms) and not _is_surname(word, before)]
    del kept[_LONGEST:]
    if all(word.lower() in _JOINING_WORDS for word in kept):
        return ""
    # A tool's name keeps its case, by which it is looked up.
    return " ".join(word.lower() if word.istitle() or word.isupper() else word for word in kept)


def _is_surname(word: str, before: str) -> bool:
    """As in "mr book" or "john price"."""
    return before.lower() in TITLES or (word.lower() in SURNAMES and _may_be_given_name(before.lower()))


def _may_be_given_name(word: str) -> bool:
    return word.isalpha() and word not in _LISTED_WORDS and (word in NAME_WORDS or not is_english(word))


def _is_listed(word: str, terms: frozenset[str]) -> bool:
    key = word.lower()
    if not word.isascii() or "'" in word or key.isdigit() or key in GIVEN_NAMES:
        return False
    if key == "price" and word.istitle():
        return False  # also a surname
    stems = {key, *(re.sub(r"(?:e?s|ed|ing)$", ending, key) for ending in ("", "e")), key.removesuffix("s")}
    if key in _JOINING_WORDS or key in terms or any(stem in _LISTED_WORDS for stem in stems):
        return True
    parts = identifier_parts(word)  # such as get_unit_status, where there is no catalog to list it
    return len(parts) > 1 and not any(map(str.isdigit, word)) and _are_plain(parts)


def check_key(key: str) -> str:
    """Some graders build a key from what they found, so its words must be plain."""
    safe = _IDENTIFIER.fullmatch(key.replace(" ", "_")) and _are_plain(identifier_parts(key))
    return key if safe and not re.search(r"\d{4}", key) else _stand_in(key, "check")


def _label(name: str, kind: str) -> str:
    """Judges and rubrics are named in a grader's settings, in any words, but never with a sentence."""
    worded = " " in name and not _are_plain(identifier_parts(name))
    shaped = _IDENTIFIER.fullmatch(name.replace(" ", "_")) and public_id(name) == name
    return name if shaped and not worded and not details_in(name) else _stand_in(name, kind)


def _are_plain(words: list[str]) -> bool:
    return all(
        _GRADERS_JARGON.fullmatch(word) or (is_english(word) and word not in GIVEN_NAMES) for word in words
    )


def _stand_in(text: str, kind: str) -> str:
    """Different names stay different, since each check and each judge counts once."""
    if re.fullmatch(rf"{kind}_[0-9a-f]{{6}}", text):
        return text
    return f"{kind}_{hashlib.sha256(text.encode(errors='backslashreplace')).hexdigest()[:6]}"
