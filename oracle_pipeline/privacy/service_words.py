"""The language of service: the words that a quote may show, whoever is calling.

A word belongs here if a desk could say it to any caller, and hearing it tells nothing of that caller's body,
money, family, beliefs, troubles or secrets. So "fee" is here and "owe" is not, "they" is and "she" is not.
A word that is missing costs only a gap in a quote. All are in lower case, without an apostrophe.
"""

from functools import lru_cache

from oracle_pipeline.text.vocabulary import word_set

GRAMMAR = word_set("""
    a about above accordingly across after afterwards again ago ahead all almost along already also although
    always am among an and another any anybody anyone anything anytime anyway anywhere are arent around as at
    away back be because been before being below besides between beyond both but by can cannot cant could
    couldnt did didnt do does doesnt doing done dont down during e each either else elsewhere enough
    especially etc even ever every everyone everything everywhere except few fewer for from fully further g
    had hadnt has hasnt have havent having here how however i if in inside instead into is isnt it its itself
    just least less lets m many may maybe me meanwhile might more most much must my myself neither never no
    nobody none nor not nothing now of off often on once only onto or other others otherwise our ours out
    outside over own p per perhaps plus quite rather really regardless s same several shall should shouldnt
    simply since so some somebody someone something sometime sometimes somewhere soon still such than that
    the their them then there therefore these they this those though through throughout to together too
    toward towards unless until up upon us versus very via was wasnt we well were werent what whatever when
    whenever where whether which whichever while who whom whose why will with within without wont would
    wouldnt x yet you your yours yourself
""")
COURTESIES = word_set("""
    absolutely actually ah alright apologies awesome bye certainly cheers cool definitely
    excellent fantastic fortunately goodbye gotcha great hello hey hi hmm kindly lovely nice oh ok okay
    perfect please sorry sure thank thanks uh um understood unfortunately welcome wonderful yeah yep yes
""")
CALENDAR = word_set("""
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july
    august september october november december jan feb mar apr jun jul aug sep sept oct nov dec am pm oclock
    noon midday midnight today tomorrow tonight yesterday eastern central pacific est edt cst cdt mst mdt pst
    pdt gmt utc first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth
""")
_VERBS = word_set("""
    accept access accommodate acknowledge activate add adjust advise affect agree alert allocate allow amend
    apologise apologize appear apply appreciate approve arise arrange arrive ask assess assign assist
    assume assure attach attempt attend authenticate authorise authorize base bear become begin believe bill
    block board book break bring browse buy calculate call cancel carry cause change charge chat check choose
    clarify clean clear click close collect combine come compare complete configure confirm connect consider
    consult contact contain continue convert coordinate copy correct cost count cover create credit
    deactivate decide deduct delay delete deliver depart depend describe designate detail detect determine
    dial direct disable disconnect discuss dispatch display disrupt document double downgrade download drive
    drop edit email enable encounter end enjoy enquire enrol enroll ensure enter entitle escalate estimate
    evaluate exceed exchange exist expect expedite experience expire explain explore extend feel fetch file
    fill filter finalise finalize find finish fit fix flag fly focus follow forward fulfil fulfill gather
    generate get give go grab guarantee guide hand handle hang happen hear help hesitate highlight hold hope
    identify improve include increase incur indicate inform initiate inquire insert inspect install intend
    interest interfere investigate invite invoice involve issue join keep know land last learn leave let like
    limit link list listen load locate lock log look lookup mail maintain make manage mark match mean meet
    mention merge message mind modify monitor move narrow need note notice notify obtain occur offer open
    operate opt optimize order outline pack park pass pause pay perform permit persist pick pinpoint place
    plan plug post postpone prefer prepare present press prevent preview print prioritize proceed process
    promise prorate provide pull purchase put qualify query queue quote raise reach reactivate read reapply
    rearrange rebook reboot recalculate recap receive recharge recheck recognise recognize recommend
    reconfirm reconnect record rectify redeem redirect reduce refer refill reflect refresh refuel refund
    register reimburse reinsert reinstall reissue relate release remain remember remind remove renew rent
    reopen reorder repair repeat replace replicate reply report request require reroute reschedule reseat
    resend reserve reset resolve respond restart restock restore restrict resubmit result resume retrieve
    retry return reverse revert review revise roam route rule run save say schedule scroll search secure see
    seem select sell send serve set settle share ship show sign skip sort sound speak specify split start
    state stay stop store streamline submit subscribe suggest suit summarise summarize supply support swap
    swipe switch sync take talk tap tell text think toggle total touch track transfer travel troubleshoot try
    turn type understand undo uninstall unlock unplug unsubscribe update upgrade upload use validate vary
    verify view visit wait waive walk want watch wish work worry write
""")
_IRREGULAR = word_set("""
    became began begun bought broken brought built came chose chosen felt flew flown found gave given gone got
    gotten heard held kept knew known made meant met paid ran said saw seen sent shown sold spoke spoken taken
    thought told took went written wrote
""")
_NOUNS = word_set("""
    accessory accommodation account action activation activity addition address adjustment adult advance
    advice afternoon agency agent agreement air aircraft airline airplane airport aisle allowance alternative
    amenity amex amount apartment api apn app appliance application appointment approval area arrangement
    arrival assistance assistant attachment authentication authorization availability bag baggage balcony bar
    base basis bath bathroom battery bed bedroom benefit bit booking bottom box branch brand breakdown
    breakfast browser budget building bundle bus business button cab cabin cable calculation calendar
    callback caller camera cancellation capacity car card carrier cart case cash catalog category cent center
    centre certificate chance channel charger checkin checklist checkout choice city class client colleague
    color colour combination comment communication community company compensation computer concern condition
    condo configuration confirmation confusion connection connectivity contract convenience conversation
    counter country couple coupon courier course coverage crm currency customer cutoff cycle data database
    date day db deadline deal debit delivery demo department departure deposit description desk destination
    detail device difference dinner direction discount dishwasher disruption distance documentation dollar
    door driver dryer duplicate duration economy edition effect elevator eligibility engineer enquiry entry
    equipment error eur euro evening event example exception expert extension facility faq fare faucet fault
    feature fee feedback feet fi figure flight floor foot form front frustration function furniture garage
    garden gate gb gbp gift goods group guest guideline gym half handoff headphone heat heater history
    holiday home hotel hotspot hour house human icon id idea image importance inbox inconvenience indicator
    info information inquiry inspection installation instruction insurance internet inventory item itinerary
    journey kb keyboard kind kiosk kitchen label language laptop laundry layover leak lease leg length
    level line listing lobby location lot lounge loyalty lte luggage lunch machine maintenance manager map
    mastercard material matter maximum mb meal member membership menu method middle mile minimum minute
    mistake mms mobile mode model modem modification moment month morning name neighborhood network night
    notification number office operator option origin outage outcome outlet overview owner pace package page
    pair paperwork parcel part party passenger patience payment paypal people percent period permission
    person pet phone photo pickup picture piece plane pleasure plumber point policy pool portal pound power
    preference premium preview price pricing printer priority problem procedure product profile program
    progress promotion property provider purpose quality quantity quarter question range rate reason receipt
    reception recommendation reference region registration reimbursement reminder renewal rental replacement
    representative requirement reservation resolution response rest restaurant restriction reward ride road
    room round roundtrip router row rule sale screen seat second section segment selection series server
    service setting setup shipment shipping shop showing side signal sim sink site situation size slot sms
    software solution source space speaker specialist speed spot square staff standard standby station status
    step stock stopover storage storey strength studio style subject subscription subtotal suggestion suite
    summary supervisor surcharge system table tablet tax taxi team technician television term terminal thing
    ticket tier time timeframe timeline tip tool top topic total tour townhouse train transaction trip tv
    understanding unit url usage usd user utility value variant vehicle verification version viewing
    voicemail voucher vpn waitlist waiver walkthrough warehouse warranty washer water way weather web website
    week weekday weekend weight wi wifi window year zone
""")
_QUALITIES = word_set("""
    able acceptable accessible according accurate active actual additional advanced affordable amazing annual
    applicable appropriate approximate associated auto automatic available aware basic best better big brief
    busy careful cellular certain cheap comfortable common compatible complimentary convenient current daily
    default desired detailed different digital domestic due early easy economical effective electric
    electronic eligible empty entire equal exact excellent existing expensive express extra far fast final
    fine flexible free frequent friendly full furnished future general glad good handy happy helpful high
    ideal immediate important inactive inbound incoming incomplete incorrect individual ineligible initial
    internal international invalid large late later latest likely little live local long low main mandatory
    manual mechanical medium monthly multiple near nearby necessary new next non nonrefundable nonstop normal
    offline old ongoing online optional ordinary original outbound outgoing overall overnight partial
    particular past pending permanent physical pleasant popular portable possible precise prepaid previous
    primary prior promotional prompt proper public quick quiet ready real reasonable recent refundable
    regarding regular relevant remote respective right safe satisfied seamless secondary separate short
    similar simple single slight slow small smart smooth soon spacious special specific straight strict
    strong subsequent successful sufficient suitable technical temporary thorough typical unable unavailable
    unchanged unfurnished unlimited unnecessary unsure unused upcoming upfront urgent useful usual valid
    various virtual weekly whole wireless wrong yearly
""")
_WHOLE = GRAMMAR | COURTESIES | CALENDAR | _IRREGULAR
_ENDINGS = (
    (("s", "es", "ies"), _VERBS | _NOUNS),
    (("ed", "ied", "ing"), _VERBS),
    (("ly", "ily", "ally", "er", "ier", "est", "iest"), _QUALITIES | {"close", "complete", "direct"}),
)
# Regular forms of listed words that have a meaning of their own.
_NOT_SERVICE = word_set("expecting passing lately cleaner conditions results sims")


def is_noun(word: str) -> bool:
    return word in _NOUNS or word.removesuffix("s") in _NOUNS


def is_verb(word: str) -> bool:
    return word in _VERBS and word not in _NOUNS


@lru_cache(maxsize=20_000)
def is_service_word(word: str) -> bool:
    if word in _NOT_SERVICE:
        return False
    return word in _WHOLE or any(not words.isdisjoint(_stems(word, endings)) for endings, words in _ENDINGS)


def _stems(word: str, endings: tuple[str, ...]) -> list[str]:
    """Itself, and what it may be a regular form of: "ship" for "shipped", "apply" for "applies"."""
    stems = [word]
    for ending in filter(word.endswith, endings):
        stem = word.removesuffix(ending)
        if ending[0] == "i" and ending != "ing":
            stems.append(stem + "y")
        elif ending == "s" or ending.endswith("ly"):
            stems.append(stem)
        elif ending == "es":
            stems += [stem] if stem.endswith(("s", "x", "ch", "sh", "o")) else []
        else:
            stems += [stem, stem + "e", stem[:-1] if stem[-1:] == stem[-2:-1] else stem]
    return stems
