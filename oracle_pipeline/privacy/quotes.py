"""The only way by which an agent's words leave the conversation store.

Single words and numbers that identify someone are masked. A detail that spreads over several words has no
sure edges, so there, and wherever a word is in doubt, the whole quote is withheld.
"""

import re
from dataclasses import dataclass

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.model.conversation import Conversation
from oracle_pipeline.privacy.dates import dates_in
from oracle_pipeline.privacy.details import details_in
from oracle_pipeline.privacy.known import Known
from oracle_pipeline.privacy.masks import Mask, date_masks, masked, number_masks, spelling_masks
from oracle_pipeline.privacy.naming import Context, Verdict, judge_words
from oracle_pipeline.privacy.suspicions import suspected_detail
from oracle_pipeline.privacy.vouched import catalog_words, everyday_words
from oracle_pipeline.privacy.words import Word, fold, split_words
from oracle_pipeline.text.spelled import number_runs

LONGEST_QUOTE = 600  # characters

_DETAILS = {
    "account number": "an account number",
    "address": "an address",
    "birth date": "a birth date",
    "card": "a card number",
    "email": "an email address",
    "government id": "an identity number",
    "link": "a link",
    "phone": "a phone number",
    "spelled name": "a name or code spelled out",
}
_UNSHOWABLE = {
    "it has a character outside ASCII": re.compile(r"[^ -~]"),
    "it has a double quote": re.compile('"'),
    "it has a backslash": re.compile(r"\\"),
    "it has an angle bracket": re.compile("[<>]"),
}
_DOUBTS = {
    Verdict.CAPITALISED: "it has a capitalised word that may be a name",
    Verdict.DOUBTFUL: "it has a word that may be a name",
}
# A long number with a label is an order's or an item's. It is masked, and not taken for a phone number.
_LABELLED_NUMBER = re.compile(r"(?:\b(?:id|ID|item|order)|#)\W{0,3}\d{5,}(?![-. ]\d)")
_HAS_UNIT = re.compile(r"[$€£]|\b(?:dollars?|euros?|pounds?|cents?|o'clock)\b|[\d ][ap]\.?m\b|\d:\d\d")


@dataclass(frozen=True, slots=True)
class Quote:
    text: str | None
    withheld: str | None = None  # the reason, worded to follow "withheld because"


def safe_quote(sentence: str, conversation: Conversation | None, catalog: Catalog | None) -> Quote:
    if len(sentence) > LONGEST_QUOTE:
        return Quote(None, "it is too long to quote")
    context = Context(
        _RECENT.details_of(conversation),
        catalog_words(catalog) if catalog else frozenset(),
        everyday_words((conversation and conversation.system_prompt) or ""),
    )
    text = _plain(sentence)
    words = split_words(text)
    runs, dates = list(number_runs(text)), list(dates_in(text))
    verdicts = judge_words(words, context)
    masks = [Mask(w.start, w.end, v.value) for w, v in verdicts if v in (Verdict.NAME, Verdict.CODE)]
    masks += [*spelling_masks(words), *date_masks(text, dates), *number_masks(text, runs, context.known)]
    shown = " ".join(masked(text, masks).split())
    if kind := _detail_in(text, shown) or suspected_detail(text, words, runs, dates, context):
        return Quote(None, f"it may hold {_DETAILS[kind]}")
    reasons = [reason for reason, pattern in _UNSHOWABLE.items() if pattern.search(shown)]
    reasons += [_DOUBTS[v] for word, v in verdicts if v in _DOUBTS and not _is_covered(word, masks)]
    if reasons or not words:
        return Quote(None, reasons[0] if reasons else "it has no words")
    return Quote(shown)


def safe_excerpt(text: str, conversation: Conversation | None, catalog: Catalog | None) -> Quote:
    """The same for part of a prompt, which quotes its own lines and may be source code."""
    unescaped = re.sub(r"\\(?=[\"'`])", "", fold(text).replace("\\n", " "))
    return safe_quote(unescaped.translate(str.maketrans('"<>', "'()")), conversation, catalog)


def safe_figure(words: str, conversation: Conversation | None, catalog: Catalog | None) -> str | None:
    """An amount or a time on its own. Without its unit, it may be a misread phone or house number."""
    shown = safe_quote(words, conversation, catalog).text if _HAS_UNIT.search(words) else None
    return shown if shown and "[" not in shown else None


class _Recent:
    """The turns of a conversation are explained together, so its record is read once."""

    def __init__(self) -> None:
        self._last: tuple[Conversation | None, Known] = (None, Known(None))

    def details_of(self, conversation: Conversation | None) -> Known:
        last = self._last
        if last[0] is not conversation:
            last = self._last = (conversation, Known(conversation))
        return last[1]


_RECENT = _Recent()


def _plain(sentence: str) -> str:
    """Without the markup that Slack would act on. Line breaks stay, since a capital may follow one."""
    text = re.sub(r"(?<=\d) ?\* ?(?=[\d$])", " x ", fold(sentence))
    text = re.sub(r"\*{3,}(?=[ -]?\d)", "#", text)
    text = re.sub(r"[*`]", "", text).replace("&", " and ").replace("->", " to ")
    text = re.sub(r"([€£]) ?(\d(?:[\d.,]*\d)?)", lambda m: f"{m[2]} {'EUR' if m[1] == '€' else 'GBP'}", text)
    return re.sub(r"[^\S\n]+", " ", text).strip()


def _detail_in(text: str, shown: str) -> str | None:
    """Cards and spellings have sure edges, so they count only if the masks left some of them."""
    kinds = [k for k in details_in(_LABELLED_NUMBER.sub("#", text)) if k not in ("card", "spelled name")]
    return next(iter(kinds or details_in(shown)), None)


def _is_covered(word: Word, masks: list[Mask]) -> bool:
    return any(mask.start <= word.start and word.end <= mask.end for mask in masks)
