"""What a tool does, in the words of a rule: cancel_flight is to "cancel the flight"."""

from typing import NamedTuple

from oracle_pipeline.text.tool_names import sense_of
from oracle_pipeline.text.vocabulary import ACT_OF_VERB, FUNCTION_WORDS, name_words, past_forms, word_set

_DOUBLED = word_set("cancel submit log transfer stop ship drop swap plan flag enrol")
_NOT_THE_THING = word_set("tool function fn api v new")
_LEAD_TO_A_PLACE = word_set("to from")
_PARTICLES = word_set("up off out")


class Deed(NamedTuple):
    to_do: str  # "cancel the flight"
    done: str  # "cancelled the flight"
    tools: str  # those that do it, joined by "or"


def deed_of(name: str, tools: str) -> Deed:
    verb = sense_of(name).verb or ""
    words = [word for word in name_words(name) if word not in _NOT_THE_THING]
    at = words.index(verb) if verb in words else 0
    thing = words[at + 1 :] or words[:at]  # what precedes the verb is a server's name, unless it is all
    particle = f" {thing.pop(0)}" if thing and thing[0] in _PARTICLES else ""
    cut = next((at for at, word in enumerate(thing[:-1]) if word in _LEAD_TO_A_PLACE), len(thing))
    what, where = thing[:cut], thing[cut + 1 :]  # add_item_to_cart
    if verb not in ACT_OF_VERB or not thing or FUNCTION_WORDS.intersection((*what, *where)):
        return Deed(f"do what {tools} does", f"done what {tools} does", "it")
    rest = particle + (f" the {' '.join(what)}" if what else " anything")
    rest += f" {thing[cut]} the {' '.join(where)}" if where else ""
    past = past_forms(verb)[-1 if verb in _DOUBLED else 0]
    return Deed(verb + rest, past + rest, tools)
