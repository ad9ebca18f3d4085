"""What a tool does, in the words of a rule: cancel_flight is to "cancel the flight"."""

from typing import NamedTuple

from oracle_pipeline.text.tool_names import sense_of
from oracle_pipeline.text.vocabulary import ACT_OF_VERB, FUNCTION_WORDS, name_words, past_forms, word_set

_DOUBLED = word_set("cancel submit log transfer stop ship drop swap")
_NOT_THE_THING = word_set("tool function fn api")


class Deed(NamedTuple):
    to_do: str  # "cancel the flight"
    done: str  # "cancelled the flight"
    tools: str  # those that do it, joined by "or"


def deed_of(name: str, tools: str) -> Deed:
    verb = sense_of(name).verb
    thing = [word for word in name_words(name) if word != verb and word not in _NOT_THE_THING]
    if verb not in ACT_OF_VERB or verb is None or not thing or FUNCTION_WORDS.intersection(thing):
        return Deed(f"do what {tools} does", f"done what {tools} does", "it")
    forms = past_forms(verb)
    is_regular = forms[0].endswith("ed")
    past = forms[0] if is_regular and verb not in _DOUBLED else forms[-1]
    return Deed(f"{verb} the {' '.join(thing)}", f"{past} the {' '.join(thing)}", tools)
