"""Names that running text gives away: introductions, answers, spellings and labels."""

import re
from collections.abc import Iterator

from oracle_pipeline.privacy.service_words import is_service_word
from oracle_pipeline.privacy.vocabulary import FUNCTION_WORDS, GIVEN_NAMES, NAME_WORDS, SURNAMES
from oracle_pipeline.privacy.words import identifier_parts, key_of
from oracle_pipeline.text.spelled import spelled_words
from oracle_pipeline.text.vocabulary import word_set
from oracle_pipeline.text.words import WORD, words_and

TITLES = word_set("mr mrs ms miss mx dr doctor mister missus prof professor")
ROLES = word_set("""
    applicant attendee boyfriend brother buyer caller cardholder child client companion contact customer dad
    daughter driver father friend girlfriend guest holder husband member mom mother mum occupant owner partner
    passenger patient person prospect recipient renter resident roommate sender sister son spouse subscriber
    tenant traveler traveller user visitor wife
""")
# What may stand before a name. After a sure cue, the next word is a name whatever it is; after a hint, only
# a word that looks like one: "I'm Noor", but not "I'm moving".
_SURE_CUES = word_set("surname mr mrs ms llamo m'appelle")
_HINTS = ROLES | TITLES | word_set("i'm im am it's its is under named called name name's nombre with by me")
_CUES = _SURE_CUES | _HINTS | {"here", "speaking"}
_WHOSE_NAME = word_set("my his her first last full family middle maiden given mein")
# Some hints count only after one of these words.
_HINT_AFTER = {
    "is": word_set("this it"),
    "am": word_set("i"),
    "with": word_set("speaking talking"),
    "by": word_set("go goes"),
    "me": word_set("call"),
}
_FILLERS = TITLES | word_set("is was es ist uh um , :")
_NOT_AN_ANSWER = FUNCTION_WORDS | word_set("first last full middle surname course yep spelled spelt under")

_TOKEN = words_and(r"[,.!?;:\n]")
_HANDLE = re.compile(r"(?<![\w.])(?:[\w.]{1,64}(?=@)|[A-Za-z]{2,20}[_.][A-Za-z]{2,20}[_.]?\d+)")
_ASKS_NAME = re.compile(
    r"(?:your|first|last|full|what|whose|get a|have a|take a) name|surname|name (?:for|on) the"
    r"|\bwho(?:m| am i| is| do i|'s)\b"
)


def could_be_name(word: str) -> bool:
    return word in NAME_WORDS or not is_service_word(word)


def names_in_text(text: str) -> Iterator[str]:
    """For any text: a prompt, a note in a tool's result, or speech."""
    words = _TOKEN.findall(text)
    lowered = _TOKEN.findall(text.lower()) if text.isascii() else [word.lower() for word in words]
    for n in [n for n, word in enumerate(lowered) if word in _CUES]:
        cue, before = lowered[n], lowered[n - 1] if n else ""
        if cue in ("here", "speaking"):
            yield from filter(_looks_like_name, words[max(0, n - 2) : n])
        elif cue not in _HINT_AFTER or before in _HINT_AFTER[cue]:
            sure = cue in _SURE_CUES or (cue in ("name", "name's") and before in _WHOSE_NAME)
            yield from _leading_names(words[n + 1 : n + 8], cue, sure)
    if "@" in text or "_" in text:
        for handle in _HANDLE.findall(text):
            yield from names_in_handle(handle)


def names_in_speech(text: str, question: str) -> Iterator[str]:
    """For what a caller said, given what the agent said just before, in lower case."""
    yield from names_in_text(text)
    yield from spelled_words(text)
    if ("name" in question or "who" in question) and _ASKS_NAME.search(question):
        words = [word for word in WORD.findall(text) if key_of(word) not in _NOT_AN_ANSWER]
        # A short answer is the name. In a long one the caller has gone on to other things.
        yield from words if len(words) <= 2 else filter(_looks_like_name, words)


def names_in_handle(handle: str) -> Iterator[str]:
    """An email address or a user id is often made from its owner's name."""
    return (part for part in identifier_parts(handle.partition("@")[0]) if could_be_name(part))


def _leading_names(words: list[str], cue: str, sure: bool) -> Iterator[str]:
    fillers = _FILLERS | {"."} if cue in TITLES else _FILLERS
    skipped = next((n for n, word in enumerate(words) if word.lower() not in fillers), len(words))
    # "First name" alone, as in "ask for the first name before booking", introduces nobody.
    sure = sure and (skipped > 0 or cue != "name") and words[:1] != [","]
    previous = ""
    for position, word in enumerate(words[skipped:]):
        key = key_of(word)
        if key in FUNCTION_WORDS or not key.isalpha():
            return
        if cue in ROLES and not position and (word in SURNAMES or (word in ("will", "may") and not skipped)):
            return  # "the member is gold", "the customer will"
        follows_given_name = position == 1 and (sure or previous in GIVEN_NAMES)
        if not (could_be_name(key) or follows_given_name or (word.istitle() if position else sure)):
            return
        yield word
        previous = key


def _looks_like_name(word: str) -> bool:
    return word.replace("'", "").isalpha() and could_be_name(key_of(word))
