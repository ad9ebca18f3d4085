"""Which words are plain English, and which of those are also names. All are in lower case.

This decides no quote. It labels an outside grader's rows, whose stored ids depend on every answer given here.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from oracle_pipeline.text.vocabulary import word_set

FUNCTION_WORDS = word_set("""
    a about actually after again all also am an and any are as at be because been before but by calling can
    could did do does for from get go going got had has have he hello her here hey hi him his how i if in into
    is it its just let like looking me my name need no not now of oh ok okay on or our out over please really
    she should so sorry speaking still sure than thank thanks that the their them then there these they this
    those to too trying uh um up us very want was we well were what when where which who why with would yeah
    yes you your
""")
MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
# Written with a capital, yet nobody's name. The months that are names are in GIVEN_NAMES as well.
PROPER_WORDS = frozenset(MONTHS) | word_set("""
    ac ai am amex android api apn apr atm aud aug bluetooth cad cdt cst dec dr edt english esim est eta eur
    faq feb fi french fri friday gb gbp gmt hvac i id ids iphone jan json jul jun mar mastercard mb mdt mms
    mon monday mr mrs ms mst nov oct ok paypal pdf pdt pin pm pst sat saturday sep sept sim sms spanish sunday
    thu thur thurs thursday tue tues tuesday tv url usd utc vat vip visa vpn wed wednesday wi wifi
""")
GIVEN_NAMES = word_set("""
    abbey ace amber angel april archer art ash aspen august autumn basil bell berry bill blaze blessing
    blossom bob brandy brook brooks buck bud buddy candy carol chance charity chase cherry chip chuck clay
    cliff cooper coral crystal curt daisy dale dawn dean derrick destiny diamond dolly don dot drew duke dusty
    earl ebony eddy ember eve faith fern flora forest frank gale gene ginger glen grace grant guy harmony
    hazel heath heather herb holly honey hope hunter iris ivy jack jade jan jasmine jay jean jewel jimmy joy
    june junior kit kitty lance laurel lily marina mark marshal mason max may meadow melody mercy miles misty
    nick nova olive opal pat patience patty pearl penny pierce poppy precious prince prudence raven ray reed
    rich river rob robin rocky rod roman rose rosemary ruby rusty sage sandy scarlet serenity sherry sierra
    sky sterling sue summer sunny tanner trinity violet wade will willow winter woody wren
""")
SURNAMES = word_set("""
    baker ball banks barber bass bird bishop black bond booth bridges bright brown burns bush butler carpenter
    chambers chin church cook cox crane cross farmer field fields finch fisher flowers ford foster fox frost
    gardener gates gill gold graves gray green grey hale hall hardy hart hill hood house hunt king knight lamb
    lane law little long lord love marsh miller mills moon moss newton noble page park parks porter potter
    powers price rice rivers rock sharp shepherd short silver small smith snow stone strong swift turner
    walker wall ward waters watts weaver weeks wells west white winters wise wolf wood woods young
""")
NAME_WORDS = GIVEN_NAMES | SURNAMES

# What the dictionary cannot settle: the shortest words, and the language of service desks.
_MORE_WORDS = word_set("""
    ad ah alright anytime app apt armrest autopay avg backorder barcode bday callback cannot carryon cent
    chatbot checkin checkout copay coworker dropoff ebook email enroll etc euro ex ft gonna gotcha gotta
    handoff hm hmm hotspot hr inbound inbox info intro kg km laptop layover lb lbs login logout lookup maam
    makeup mbps min mm mo multi non nonrefundable nonstop oclock offline oh onboard online onsite outbound
    overage ow oz paperless passcode payout pre preauthorization prepaid prorate re reactivate reassign rebook
    reboot recalculate recheck reconfirm reconnect refundable reinsert reissue reseat resend resubmit retry
    rollover roundtrip router setup signup smartphone smartwatch sq sqft stopover teleconference timeframe
    timeline timeout timestamp timezone todo townhome townhouse transferable troubleshoot uh um unassigned
    uncheck unfurnished upcoming usb username voicemail vs waitlist walkthrough wanna website wheelchair
    workflow yall yep yr yup zip
""")
# The dictionary has these with a capital too, but in a call they are nearly always the plain word.
_PLAIN_TWINS = word_set("""
    acts angle apple assembly atlas attic axis bacon battle beach bean begin bend best born brain branch
    burger cage cancer carrier case cash catholic central cheer china closure commons congress conservative
    continent continental cotton craft creation creator creek cruise day death delicious democrat democratic
    dial doctor downs east eastern enterprise establishment father fed federal fourth friend fry gap glass
    god golden good goodwill governor grass gross handy head holder holiday horn host hung ice ill
    incorporated independence internet jersey job jobs judges key lab lady land left lent liberal lie limbo
    lodge lot madam major maker male man marathon marine marks mass master media mill miss mobile more mount
    nation nationwide navy nice normal north northeast northwest numbers onion opposition oracle orange
    pacific passion peace pen petty pole polish port post pound private queen rather reading reconstruction
    representative republican resistance restoration reunion rev ride right root royal sand scan scopes
    seaside secretary senate senior set shell sir snake son south southeast southwest span sprint staples
    states sun superior sweet target tell teller tide treasury truth turkey union urban van wake walls wash
    wave web western windows wonder
""")
# Names that the dictionary has only as rare words, or that the rules for endings would take for English.
_NAMES_FIRST = word_set("""
    abed ahmed alderman alfred aliyah ames amine ante arroyo asp auger baa bah bane barre barrio barrios
    barrow barrows basso batiste begum belle bey bilge birdie birdsong boatman bock boga boles boling bong
    bonny bourne bower bracken brill brogan brunet bunting busby buster butch caballero cabanas cairn cairns
    caldera calla candida caraway carder celesta coley coll collard colling comer conger coon corless corona
    corr corrie cotter couture couturier covey craven creel cress croft cruse cutler dag dahlia dale deb
    deforest dibble dickey dieter ding dong dotty doughty dower doyen dozier draper dunning durst dykes
    emerita ethyl fain farina fennelly fielder fife fink florin freedman funk gammon gillie gillies glazier
    greenfield greenwood gurney hawthorn hayes hays hemmer henna hickey hoke hora huntsman ilias imam irving
    james jared jasmine jean jimmy joiner jones julienne kale kana karma kidder kirsch lackey laird lam lamas
    lei lexis lien lilo linden ling lino lira lisle llano llanos loos loris lovey ludo lux madrigal mamba
    manana maness marques marquise marten martens mattingly max maxi mayoral mica mildred minter morel nacho
    nadir nae nave nee ninja novaes novella nutter obi ochs ole orris owings paisley palazzo parry paschal
    pearly piazza ping pinkie pinto piper plowman pollack pottier prat prater prats proctor provost quin
    quint ranee reedy reeve retamales reyes roan roebuck romaine roper rosette roux rowan rusk sable sabra
    saddler salvo sander sass savanna schilling scullion sen senna serge shad shank shanks shay shearer
    shilling shoemaker sienna sledge sowers stallings stamper starling steed stiles stoker stoner stringer
    sturgeon sunder swain swank sylvan tabor tali taro thole thrasher tiller tine tor trice tromp trotter
    vaquero vino vita viva wadi wagoner wainwright wally weir wen whetstone whit wiener wolfram womble
    woodcock woodman yaw yin yogi zed
""")
_BRITISH_WORDS = word_set("""
    acknowledgement adaptor aeroplane aluminium amidst amongst catalogue cheque cosy councillor counsellor
    defence dependant enquire enquiry enrol enrolment fibre flyer fulfil fulfilment grey instalment jewellery
    judgement kerb learnt licence litre metre mould offence practise programme speciality spelt storey
    traveller tyre
""")
_BRITISH_SPELLINGS = (("ise", "ize"), ("isation", "ization"), ("yse", "yze"), ("our", "or"), ("tre", "ter"))
_KNOWN_WORDS = FUNCTION_WORDS | PROPER_WORDS | _MORE_WORDS | _PLAIN_TWINS | _BRITISH_WORDS


@lru_cache(maxsize=20_000)
def is_english(word: str) -> bool:
    """The dictionary has "john" and "maria" as plain words. What it also has as a name counts as a name."""
    if word in _KNOWN_WORDS:
        return True
    return not _is_name(word) and any(map(_is_plain, (word, *_bases(word))))


def _is_name(word: str) -> bool:
    """NAME_WORDS stay English, and are judged by where they stand. Every letter is listed with a capital."""
    if word in _NAMES_FIRST:
        return True
    return len(word) > 1 and word not in _KNOWN_WORDS and word not in NAME_WORDS and _has_capital(word)


def _has_capital(word: str) -> bool:
    return bool(_dictionary().dic.homonyms(word.capitalize()))


@cache
def _dictionary() -> Any:
    from spylls.hunspell import Dictionary  # takes most of a second, and few runs get this far

    return Dictionary.from_files("en_US")


def _is_plain(word: str) -> bool:
    if len(word) < 3 or _is_name(word):
        return False
    forms = (form for spelling in _spellings(word) for form in _dictionary().lookuper.good_forms(spelling))
    roots = (form.stem for form in forms if hasattr(form, "stem"))
    # "mikes" is as much a name as "mike", but "dismantle" is none.
    return word in _KNOWN_WORDS or any(not (word.startswith(root) and _is_name(root)) for root in roots)


def _spellings(word: str) -> Iterator[str]:
    yield word
    if len(word) > 5:  # Nour is not "nor"
        yield from (word.replace(uk, us) for uk, us in _BRITISH_SPELLINGS if uk in word)


def _bases(word: str) -> Iterator[str]:
    if word.endswith(("ies", "ied")):
        yield word[:-3] + "y"
    if word.endswith("s"):
        yield word[:-1]
    if word.endswith(("ses", "xes", "zes", "ches", "shes")) or (word.endswith("ly") and len(word) > 6):
        yield word[:-2]
    if len(word) > 7:  # short names are too easily taken apart: Reed, Rebecca
        yield from (word.removeprefix(p) for p in ("un", "re", "non", "pre") if word.startswith(p))
    if word.endswith("less"):
        yield word[:-4]
    for ending in ("ed", "ing"):
        if word.endswith(ending):
            base = word.removesuffix(ending)
            yield from (base, base + "e")
            if base[-1:] == base[-2:-1]:
                yield base[:-1]
