import subprocess
import sys

import pytest

from oracle_pipeline.privacy.quotes import safe_quote
from oracle_pipeline.privacy.vocabulary import is_english

NAMES = {
    "also a plain word in the dictionary": "john maria mike molly ken lee sally victor martin peter terry",
    "a form of such a word": "johns mikes peters martins sanders reeves bates sims",
    "a rare word": "piper rowan sienna belle begum arroyo pinto ling dong yin wen ma lo obi swain draper",
    "a word with an ending": "james jones ahmed jared reyes manning harding morales",
    "a word in British spelling": "nour louise denise mansour",
    "no word at all": "priya mohammed fatima nguyen chen okafor kowalski yuki olga jose siobhan kwame",
}


@pytest.mark.parametrize("names", NAMES.values(), ids=NAMES)
def test_a_name_in_lower_case_is_not_quoted(names):
    quotes = (safe_quote(f"i see that {name} has a booking", None, None).text for name in names.split())
    assert [quote for quote in quotes if quote != "i see that [...]"] == []
    assert [name for name in names.split() if is_english(name)] == []
    assert safe_quote("i see that somebody has a booking", None, None).text


@pytest.mark.parametrize(
    "words",
    [
        "confirm reconfirmed unavailable cancellations cancelled earliest utilities payment",
        "day best price case right south representative jobs",  # also listed with a capital
        "per led report dismantle",  # seem to be built on a letter or a name
        "apologise authorised colour neighbourhood centre licence",
    ],
)
def test_plain_words_are_english(words):
    assert [word for word in words.split() if not is_english(word)] == []


@pytest.mark.parametrize("word", ["", "zzzzzz", "disbook", "confirmest", "ü"])
def test_an_affix_needs_an_entry_that_takes_it(word):
    assert not is_english(word)


def test_the_dictionary_is_not_read_on_import():
    probe = "import sys, oracle_pipeline.privacy.quotes; sys.exit('spylls' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe], check=False).returncode == 0
