"""Ids that tell who called, other than by a phone number or an email.

A grade row must get the same id as its conversation, so nothing but the id itself may be consulted.
"""

import re
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

from oracle_pipeline.privacy.details import is_card_number
from oracle_pipeline.privacy.phones import without_random_ids
from oracle_pipeline.privacy.service_words import is_service_word
from oracle_pipeline.privacy.words import fold, identifier_parts
from oracle_pipeline.text.vocabulary import word_set

_LABELS = (
    "ssn|sin|nino?|nhs|mrn|tin|itin|ein|cpf|dni|aadhaar|social(?:.?security)?|national.?id|tax.?id|passport"
    "|licen[cs]e|dl|card|cc|pan|visa|mastercard|amex|iban|acct|account|routing|pin|dob|born|birth(?:.?da..?)?"
    "|patient|member|medicare|medicaid|insurance|policy|zip"
)
_SHAPES = re.compile(
    rf"(?<![a-z])(?:{_LABELS})(?:[\W_]?(?:no|num|number|id|ending))?[\W_]{{0,2}}[a-z]{{0,3}}\d(?:[\W_]?\d){{3}}"
    r"|(?<!\d)\d{3}([-_. ])\d\d\1\d{4}(?!\d)"  # a Social Security number
    r"|(?<![a-z\d])[a-z]{2}\d\d(?:[a-z]{4}\d{10,20}|(?:[-_ ]?\d){12,24})(?![a-z\d])"  # an IBAN
    r"|(?<![a-z\d])[a-z]{2}\d{6}[a-d](?![a-z\d])"  # a National Insurance number
    r"|(?<![\d.])(?:19[2-9]\d([-_./])[01]\d\2[0-3]\d|\d\d?([-_./])\d\d?\3(?:19[2-9]\d))(?!\d)"  # a birth date
    r"|\d[\W_](?:[a-z]{3,20}[\W_]){1,2}(?:street|st|avenue|ave|road|rd|lane|blvd)(?![a-z])"
    r"|(?<![a-z])(?:mrs?|miss)[\W_][a-z]{3}"
)
_CARD = re.compile(r"(?<![\da-z])(?:\d{14,19}|\d{4}(?:[-_. ]\d{3,6}){2,4})(?!\d)|(?<=[a-z])\d{15,16}$")
_COMMON_GIVEN_NAMES = word_set("""
    aaron abdul adam ahmed aisha alan albert alejandro alex alexander ali alice alicia amanda amina amir amit
    amy ana andre andrea andrew angela ann anna anne anthony antonio arjun arthur ashley barbara ben benjamin
    beth betty bob brandon brenda brian bruce camila carl carlos carmen carol caroline catherine charles
    charlotte chen chloe chris christina christine christopher claire cynthia dan dana daniel david deborah
    dennis diana diane diego dmitri donald donna dorothy douglas edward elena elizabeth emily emma eric ethan
    eva fatima fernando francesca francisco frank gabriel gary george giovanni grace gregory hannah hans harry
    hassan heather helen henry hiroshi hussein ian ibrahim irina isabel isabella ivan jack jacob james jamal
    jane janet jason javier jean jeff jeffrey jennifer jeremy jessica jim joan joao joe john jonathan jordan
    jorge jose joseph joshua joyce juan judith julia julie justin karen kate katherine kathleen keith kelly
    kenneth kevin kim kimberly kwame kyle larry laura lauren leila liam linda lisa lucas lucia lucy luis
    margaret maria marie mario mark marta martha martin mary matthew megan mehmet mei melissa mia michael
    michelle miguel mike mohamed mohammad mohammed muhammad nancy natalia nathan nicholas nicole noah noor
    olga olivia omar pamela patricia patrick paul pedro peter pierre priya rachel rahul raj ravi raymond
    rebecca richard robert roberto ronald rosa ruth ryan sam samantha samuel sandra sara sarah scott sean
    sergei sharon shirley sofia sophia sophie stephanie stephen steve steven susan teresa thomas tim timothy
    tom tyler victor victoria walter wei william yuki yusuf zainab zoe
""")


@lru_cache(maxsize=64)  # every record of a file asks about the same path
def is_personal_id(raw: str) -> bool:
    text = fold(unquote(raw))
    lowered = without_random_ids(text).lower()
    if _SHAPES.search(lowered) or any(is_card_number(re.sub(r"\D", "", n)) for n in _CARD.findall(lowered)):
        return True
    pairs = pairwise(identifier_parts(text))
    return any(
        first in _COMMON_GIVEN_NAMES and len(last) > 1 and not is_service_word(last) for first, last in pairs
    )
