"""Which words a quote may show where they stand: a word of service can have a second, telling sense."""

from itertools import dropwhile, pairwise

from oracle_pipeline.privacy.desk_talk import is_desk_talk
from oracle_pipeline.privacy.service_words import CALENDAR, COURTESIES, is_noun, is_service_word
from oracle_pipeline.privacy.words import Word
from oracle_pipeline.text.vocabulary import word_set

# Of everyday trades. None is bought for an illness, a child, a faith or a habit, or is a skin's colour.
_GOODS = word_set("""
    adapter armchair backpack bicycle bike blanket blender bookshelf boot bottle bulb cabinet calculator
    candle carpet chair charger clock coat coffee console cooker cordless couch curtain cushion drawer dress
    drill earbud earphone espresso fan freezer fridge gadget gear glove grill hat headset helmet hose jacket
    jeans kettle kit ladder lamp light mattress microphone microwave mirror mouse mower mug notebook oven
    paint pan pen pillow plate projector purifier puzzle radio refrigerator rug sandal scarf shelf shirt shoe
    skateboard skirt smartphone smartwatch sneaker sock sofa stove strap suitcase sunglasses sweater tent
    maker wristwatch thermostat toaster towel trouser umbrella vacuum wallet wardrobe webcam
    blade brightness capability compartment compatibility component cord dimension edge gram height inch kg
    kilogram km lb lid liter litre meter metre mm oz pattern pocket processor ram resistance shape sleeve
    specification ssd texture volume width zipper zoom
    aluminium aluminum bamboo canvas ceramic fabric leather metal nylon plastic polyester rubber
    silicone stainless wood wooden wool
    beige blue bronze gold gray grey navy orange pink platinum purple red silver yellow
    adjustable backlit compact cycling gaming hiking indoor lightweight outdoor rechargeable waterproof
    bluetooth broadband ethernet fiber fibre firmware hardware hdmi imei media mmsc proxy reader server socket
    tower usb
    boiler ceiling electrician electricity gutter hvac pipe plumbing radiator roof shower toilet vent wall
    wiring
    brake engine exhaust fuel hatchback mechanic mileage sedan suv tire truck tyre windshield
    appetizer buffet burger dessert dish pasta pizza salad sandwich snack soup takeaway takeout tea topping
    cinema concert concierge cruise ferry housekeeping lane museum patio platform rail resort shuttle
    spa terrace theater theatre town valet venue village yard
""")
# These are also of the body, of the courts, or of what a person believes or gets by on.
_TWO_SENSES = word_set("""
    allowance bar behind benefit case clean cleaning clearing condition convert converted converting cycle
    empty filing fine group hearing history leg monitor monitoring operate operated operating party passed
    period physical pound procedure program record refill release released served serving specialist support
    term weight
""")
# Beside these, such a word, or one that is not listed, has only its harmless sense.
_PHRASES = frozenset(
    (before, after)
    for befores, afters in (
        ("confirmation reservation booking reference credit voucher promo discount error zip postal", "code"),
        ("your", "identity"),
        ("take customer", "care"),
        ("customer technical tech our contact further additional", "support"),
        ("support", "team agent"),
        ("visa", "card credit debit ending"),
        ("card", "balance balances"),
        ("for", "security"),
        ("security", "reasons purposes"),
        ("personal", "information details"),
        ("under", "the my reservation order booking"),
        ("terms", "and of"),
        ("and these fare", "conditions"),
        ("some most such rare", "cases"),
        ("anything", "missing"),
        ("missing", "item items information details"),
        ("sim", "pin"),
        ("color colour", "black white green brown"),
        ("black white green brown", "color colour variant option"),
        ("speed", "test"),
        ("battery", "life"),
        ("security", "deposit camera"),
        ("search found", "results"),
        ("great nice", "job"),
        ("good of", "luck"),
        ("personal", "item items"),
        ("under", "warranty our your this that"),
        ("that this in any which", "case"),
        ("status signal search", "bar bars"),
        ("billing", "cycle period"),
        ("grace return rental hour", "period"),
        ("order booking payment", "history"),
        ("bag baggage luggage data", "allowance"),
        ("outbound return flight both connecting", "leg legs"),
        ("lease", "term terms"),
        ("our", "records"),
        ("that works sounds", "fine"),
        ("loyalty rewards", "program"),
    )
    for before in befores.split()
    for after in afters.split()
)
# What one of these is for is the caller's business, however plain the words: "to have it taken out".
_OCCASIONS = word_set("appointment appointments visit visits")
_FEES = word_set("fee fees cost costs price charge")
DETERMINERS = word_set("a an the your our this that another any no")
_WHEN_AND_WHERE = CALENDAR | COURTESIES | word_set("""
    a an the your our this that these it there here you us me i we is are was has have been be will would can
    now not all and or as at on in for to of by from between instead then again already successfully if with
    next last new same other another earlier later earliest upcoming original early day week weekend month
    morning afternoon evening time date slot half past quarter hour minute
    home apartment apartments property unit place office site building location store branch
    book booked schedule scheduled reschedule rescheduled cancel cancelled canceled confirm confirmed set
    arranged reserved made moved changed available request requested details see view check tour like want
    technician plumber engineer electrician mechanic agent maintenance repair installation inspection
""")  # fmt: skip


def is_quotable(word: Word) -> bool:
    key = word.key
    if is_in_phrase(word):
        return True
    if key in _TWO_SENSES or (key.removesuffix("s") in _TWO_SENSES and key != "pounds"):
        return False
    return is_service_word(key) or is_goods(key)


def is_goods(key: str) -> bool:
    return not _GOODS.isdisjoint((key, key.removesuffix("s"), key.removesuffix("es")))


def is_plain_noun(key: str) -> bool:
    return is_noun(key) and _TWO_SENSES.isdisjoint((key, key.removesuffix("s")))


def is_in_phrase(word: Word) -> bool:
    return (word.before, word.key) in _PHRASES or (word.key, word.after) in _PHRASES


def purpose_of_occasion(words: list[Word]) -> list[Word]:
    """The words that describe an appointment or a visit, other than by when and where it is."""
    for at, word in enumerate(words):
        opening = next((n for n in range(at - 1, max(at - 5, -1), -1) if words[n].key in DETERMINERS), None)
        is_verb = word.key == "visit" and (opening is None or word.before == "to")
        if word.key in _OCCASIONS and not is_verb:
            named = words[at if opening is None else opening : at]
            # "Your 20 week visit" tells what it is for, and "next week" only when.
            spans = [one for one in named if one.key in ("day", "week", "month")]
            others = (
                one for one in [*named, *words[at + 1 :]] if one.key not in _WHEN_AND_WHERE | _OCCASIONS
            )
            return [*spans, *others]
    return []


def deeds_paid_for(words: list[Word]) -> list[Word]:
    """So too what a caller would pay to do, unless it is a step of the desk's: "the fee for moving out"."""
    from_the_fee = dropwhile(lambda word: word.key not in _FEES, words)
    return [
        deed
        for link, deed in pairwise(from_the_fee)
        if (link.key == "to" and link.before in _FEES) or (link.key == "for" and deed.key.endswith("ing"))
        if not (is_noun(deed.key) or is_desk_talk(deed.key))
    ]
