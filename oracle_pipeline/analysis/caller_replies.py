"""What a caller's message does: ask for something, close the call, or only keep the line alive."""

import re
from collections.abc import Sequence

from oracle_pipeline.analysis.utterance import Utterance
from oracle_pipeline.text.vocabulary import word_set

COURTESY = word_set(
    "ok okay alright all right sure fine yes yeah yep yup no nope thanks thank you so very much please "
    "great good "
    "perfect cool awesome wonderful hello hi hey um uh hmm hm mhm mm oh ah huh well sounds got it i ll "
    "m wait hold "
    "waiting will can take your time go ahead that s is are still there anyone anybody here again "
    "seriously what thx ty ta cheers lovely brilliant"
)
_CLOSES = re.compile(
    r"bye\b|\b(?:that(?:'s| is| will be|'ll be| was) (?:all|it|everything)|nothing (?:else|more)"
    r"|all set|i'm (?:good|done)"
    r"|have a (?:good|great|nice|wonderful|lovely)|take care|(?:got to|gotta|have to) go|hang up|end the call"
    r"|call (?:you )?(?:back|later)|never ?mind|forget it|not interested|wrong number|stop calling|no,? thank"
    r"|see you|talk (?:to you )?(?:soon|later))|###"
)
_WAITS = re.compile(
    r"\b(?:hello|are you (?:still )?there|any(?:one|body)|still (?:there|waiting)|can you hear)\b"
)
_ASKS = re.compile(
    r"\?|\b(?:(?:can|could|would|will) you|i(?:'d| would) like|i (?:also |still )?(?:want|need)|wait|hold on"
    r"|hang on|stay on the line|bear with me|give me a (?:sec\w*|moment|minute)"
    # Speech is often transcribed with no question mark.
    r"|(?:where|when|what|how|why)(?:'s| is| are| do| does| did| will| can| about| much| long)"
    r"|(?:can|could) i|(?:and|so|also) (?:can|could|is|are|does|will) \w+"
    r"|one more (?:thing|question)|before you go|put me through|please (?!do not|don't)\w+)\b"
)
_ENGLISH = word_set(
    "the you your my is it to and please what can for that with have like need would this are thanks thank "
    "great how when where just there does did yes been which why who any about from could time "
    "one two three five eight nine twenty hundred but had not out got"
)


def is_another_language(vocabularies: Sequence[frozenset[str]]) -> bool:
    """Then what these messages ask for, or dictate, cannot be read here."""
    return sum(map(len, vocabularies)) > 8 and sum(len(_ENGLISH & words) for words in vocabularies) < 2


def is_only_courtesy(message: Utterance) -> bool:
    return message.vocabulary <= COURTESY


def closes_the_call(message: Utterance) -> bool:
    return _CLOSES.search(message.folded) is not None


def wants_an_answer(message: Utterance) -> bool:
    return bool(_WAITS.search(message.folded) or _ASKS.search(message.folded)) and not closes_the_call(
        message
    )
