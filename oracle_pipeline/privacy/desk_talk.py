"""The few words in which an agent speaks of the business in hand: "the order you placed".

Words of service can be put together to tell of a caller: "you are out of work". These cannot, for they have
no denial, no third person, no place, no span of time and no money.
"""

from oracle_pipeline.privacy.service_words import COURTESIES
from oracle_pipeline.privacy.words import keys_in
from oracle_pipeline.text.vocabulary import ing_forms, past_forms, word_set

_VERBS = word_set("""
    add ask assist book cancel change check choose complete confirm connect continue disable downgrade enable
    enter exchange experience find fly follow help identify include know let like list look mention modify
    need order place prefer proceed provide purchase reboot refer reply request reschedule resolve restart
    return schedule see select send ship store travel try update upgrade use want wish
""")
_NOUNS = word_set("""
    apartment area assistance bag bedroom booking cabin class connection date detail device economy email
    flight information internet issue item method mode network number option passenger phone product property
    question reservation seat setting step ticket tour
""")
_WORDS = COURTESIES.union(
    word_set("""
        a all already also an and any anything are as available basic be been before both business by can
        cancelled checked chose correct could currently data delivered do done each eligible else fi following
        for free from further has have how i if in interested is it just may me might mobile multiple new next
        now of on once one or original other pending ready recent right same sent several should status that
        the these this those to two upcoming we what when where which wi will with would you your
    """),
    *({verb, f"{verb}s", *past_forms(verb), *ing_forms(verb)} for verb in _VERBS),
    *({noun, f"{noun}s"} for noun in _NOUNS),
)


def is_desk_talk(text: str) -> bool:
    return _WORDS.issuperset(keys_in(text))
