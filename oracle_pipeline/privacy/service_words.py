"""The language of service: the words that a quote may show, whoever is calling.

A word belongs here if a desk could say it to any caller, and hearing it tells nothing of that caller's body,
money, family, beliefs, troubles or secrets. So "fee" is here and "owe" is not, "they" is and "she" is not.
A word that is missing costs only a gap in a quote. All are in lower case, without an apostrophe.
"""

from functools import lru_cache

from oracle_pipeline.text.vocabulary import word_set

GRAMMAR = word_set("""
    a about above accordingly across after afterward afterwards again ago ahead all almost along already also
    although altogether always am among an and another any anybody anyone anything anytime anyway anywhere are
    arent around as at away back be because been before beforehand being below besides between beyond both but
    by can cannot cant could couldnt did didnt do does doesnt doing done dont down during e each either else
    elsewhere enough especially etc even ever every everyone everything everywhere except extremely few fewer
    for from fully further g gonna had hadnt has hasnt have havent having hence here how however i if im in
    indeed inside instead into is isnt it its itself just latter least less lets likewise m many may maybe me
    meanwhile might minus more moreover most much must my myself neither never nevertheless no nobody none nor
    not nothing now of off often on once only onto or other others otherwise our ours out outside over own p
    per perhaps plus quite rather really regardless s same several shall should shouldnt simply since so some
    somebody someone something sometime sometimes somewhere soon still such than that the their them then
    there therefore these they this those though through throughout thus to together too toward towards truly
    unless until up upon us versus very via wanna was wasnt we well were werent what whatever whats when
    whenever where wherever whether which whichever while who whoever whom whose why will with within without
    wont would wouldnt x yet you your yours yourself
""")
COURTESIES = word_set("""
    absolutely actually ah alright alrighty apologies awesome bye certainly cheers congratulations cool dear
    definitely excellent fantastic fortunately goodbye goodwill gotcha great hello hey hi hmm kindly lovely
    maam madam nice oh ok okay perfect please sir sorry sure thank thanks uh um understood unfortunately
    welcome wonderful yeah yep yes
""")
CALENDAR = word_set("""
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july
    august september october november december jan feb mar apr jun jul aug sep sept oct nov dec am pm oclock
    noon midday midnight today tomorrow tonight yesterday eastern central pacific est edt cst cdt mst mdt pst
    pdt gmt utc first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth
""")
_VERBS = word_set("""
    accept access accommodate achieve acknowledge activate adapt add adjust advise affect agree alert align
    allocate allow amend announce answer anticipate apologise apologize appear apply appreciate approve arise
    arrange arrive ask assemble assess assign assist assume assure attach attempt attend authenticate
    authorise authorize automate base bear become begin believe bill block board book break bring broaden
    browse buy bypass calculate call cancel capture carry categorize cause change charge chat check choose
    circle clarify clean clear click close collect combine come compare compile complete comply compute
    conclude configure confirm connect consider consolidate consult contact contain continue convert
    coordinate copy correct cost count cover create credit customise customize deactivate decide deduct define
    delay delete deliver demonstrate depart depend describe deselect design designate detail detect determine
    dial direct disable disappear disconnect discuss dispatch display disrupt distribute document double
    downgrade download draft drive drop duplicate ease edit eliminate email embark enable encounter end
    enhance enjoy enquire enrol enroll ensure enter entitle equip erase escalate establish estimate evaluate
    examine exceed exchange exclude exist exit expand expect expedite experience expire explain explore export
    extend facilitate feel fetch file fill filter finalise finalize find finish fit fix flag fly focus follow
    format forward frustrate fulfil fulfill function furnish gather generate get give go grab grant guarantee
    guide hand handle hang happen hear help hesitate highlight hold hope identify import improve include
    inconvenience increase incur indicate inform initiate inquire insert inspect install integrate intend
    interest interfere interrupt introduce investigate invite invoice involve isolate issue join keep know
    land last launch learn leave let like limit link list listen load locate lock log look lookup lower mail
    maintain make manage mark match maximize mean meet mention merge message mind minimize modify monitor move
    name narrow navigate need note notice notify obtain occur offer open operate opt optimize order organise
    organize outline overlap override pack park participate pass paste pause pay perform permit persist
    personalize pick pinpoint place plan plug post postpone power prefer preorder prepare present preserve
    press prevent preview price print prioritize proceed process promise proofread prorate provide publish
    pull purchase put qualify query queue quote raise reach reactivate read reapply rearrange reassign rebook
    reboot rebuild recalculate recall recap receive recharge recheck recognise recognize recommend reconfigure
    reconfirm reconnect reconsider record rectify redeem redirect reduce reenter refer refill refine reflect
    refresh refuel refund regain register reimburse reinsert reinstall reissue relate release reload remain
    remember remind remove rename renew rent reopen reorder repair repeat replace replicate reply report
    reprint reprocess request require reroute rerun reschedule research reseat resend reserve reset reship
    resize resolve respond restart restock restore restrict resubmit result resume retain retrieve retry
    return reverse revert review revise revisit roam route rule run save say schedule scroll search seat
    secure see seem select sell send serve set settle share ship show sign simplify simulate situate skip
    slide solve sort sound speak specify spend split start state stay stop store streamline submit subscribe
    substitute suggest suit summarise summarize supply support swap swipe switch sync take talk tap tell text
    think toggle total touch track transfer transmit travel trigger troubleshoot try turn type unblock uncheck
    underline understand undo uninstall unlock unpack unplug unsubscribe untick update upgrade upload use
    utilize validate vary verify view visit wait waive walk want watch welcome wish work worry wrap write
""")
_IRREGULAR = word_set("""
    became began begun bought broken brought built came caught chose chosen dealt drawn felt flew flown found
    gave given gone got gotten heard held kept knew known made meant met paid ran said saw seen sent shown
    sold spent spoke spoken stood taken thought told took went written wrote
""")
_NOUNS = word_set("""
    ability accessory accommodation account acknowledgement action activation activity addition address
    adjustment adult advance advice afternoon agency agenda agent agreement air aircraft airline airplane
    airport aisle alert allocation allowance alternative amenity amex amount announcement answer apartment api
    apn apology app appliance application appointment approval area arrangement arrival article aspect
    assistance assistant assortment attachment authentication authorization availability background bag
    baggage balcony bar barcode base basis bath bathroom battery bed bedroom benefit bit block bonus booking
    bottom box branch brand breakdown breakfast brochure browser budget building bundle bus business button
    cab cabin cable calculation calendar callback caller camera campaign cancellation capacity car card
    carrier cart case cash catalog category cent center centre certificate chance channel character charger
    checkin checklist checkout choice circumstance city clarification class client colleague color colour
    combination comment communication community company compensation complaint completion complex computer
    concern condition condo configuration confirmation confusion connection connectivity consideration content
    context contract convenience conversation cooperation corner counter country couple coupon courier course
    courtesy coverage criteria criterion crm currency customer cutoff cycle dashboard data database date day
    db deadline deal debit deduction delivery demo department departure deposit description desk destination
    detail device difference dinner direction discount discrepancy dishwasher disruption distance distribution
    documentation dollar door dot downtime driver dryer duplicate duration economy edition effect effort
    elevator eligibility engineer enquiry entry equipment error establishment eur euro evening event example
    exception expectation expert explanation extension facility faq fare faucet fault feature fee feedback
    feet fi figure flexibility flight floor folder foot form format front frustration function functionality
    furniture garage garden gate gb gbp gesture gift glitch goal goods group guest guidance guideline gym half
    handoff headphone heat heater helpline hint history holiday home hotel hotspot hour house human icon id
    idea image importance improvement inbox inconvenience indication indicator info information inquiry
    inspection installation instance instruction insurance interface internet interruption introduction
    inventory item itinerary journey kb keyboard kind kiosk kitchen label language laptop laundry layout
    layover leak lease leg length level limitation line listing lobby location lookup lot lounge loyalty lte
    luggage lunch machine maintenance majority manager manufacturer map marketplace mastercard material matter
    maximum mb meal member membership menu merchant method middle mile minimum minute misconfiguration mistake
    mix mms mobile mode model modem modification moment month morning multimedia name neighborhood network
    news newsletter night notification number occupancy office operator opportunity option order origin outage
    outcome outlet oversight overview owner pace package packaging page pair paperclip paperwork parcel part
    participant party passenger patience payment paypal people percent period permission person pet phase
    phone photo pickup picture piece plane pleasure plenty plumber point policy pool portal portion
    possibility pound power preference premium preparation presentation preview price pricing printer priority
    problem procedure product profile program progress project promotion property provider purchase purpose
    quality quantity quarter question range rate reason reassurance receipt reception recipient recognition
    recommendation reference refund regard region registration reimbursement remainder reminder renewal rental
    replacement representative requirement reservation resolution resource response rest restaurant
    restriction retailer reward ride road room round roundtrip router row rule sale satisfaction saver
    scenario scope screen screenshot season seat second section segment selection sender sequence series
    server service setting setup shipment shipping shop shopper showing side signal sim sink site situation
    size slot sms software solution source space speaker specialist speed spelling spot square staff standard
    standby station status step stock stopover storage storey strength structure studio style subject
    submission subscription subtotal suggestion suite summary supervisor supplier surcharge survey system tab
    table tablet tag task tax taxi team technician television template term terminal text thing ticket tier
    time timeframe timeline tip title tool top topic total tour townhouse tracking train transaction transit
    trip troubleshooting tutorial tv understanding unit url usage usd user utility value variant variety
    vehicle vendor verification version video viewing voicemail voucher vpn waitlist waiver walkthrough
    warehouse warning warranty washer water way weather web website week weekday weekend weight wi wifi window
    workaround year zone
""")
_QUALITIES = word_set("""
    able acceptable accessible according accurate active actual additional adequate adjacent advanced
    affordable alternate amazing annual applicable appropriate approximate associated attractive auto
    automatic available aware basic beautiful best better big blank brief broad busy careful cellular central
    certain cheap clear closed comfortable common comparable compatible complimentary comprehensive consistent
    continuous convenient correct costly current custom daily decent default definite desired detailed
    different digital domestic due early easy economical effective efficient electric electronic eligible
    empty entire equal equivalent essential eventual exact excellent exclusive existing expensive express
    external extra familiar far fast favorite favourite final fine flexible free frequent friendly full
    furnished future general glad good grateful handy happy helpful high ideal identical immediate important
    inactive inbound inclusive incoming incompatible incomplete inconvenient incorrect independent individual
    ineligible inexpensive initial instant intermittent internal international invalid large late later latest
    likely little live local long low lowest main mandatory manual mechanical medium modern monthly multiple
    mutual near nearby necessary new next non nonrefundable nonstop normal numerous official offline old
    ongoing online optional ordinary original outbound outgoing overall overnight partial particular past
    pending perfect permanent physical pleasant popular portable possible potential practical precise
    preferable preliminary premier prepaid previous primary prior professional promotional prompt proper
    public quick quiet rapid ready real reasonable recent refundable regarding regular relevant reliable
    remote resistant respective right routine safe satisfied seamless seasonal secondary secure separate short
    significant similar simple sincere single slight slow small smart smooth soon spacious special specific
    straight straightforward strict strong subsequent substantial successful sufficient suitable superior
    technical temporary tentative thorough timely typical ultimate unable unavailable unchanged understandable
    unfurnished unique unlimited unnecessary unrelated unsure unused unusual upcoming upfront urgent useful
    usual valid various virtual visible voluntary weekly whole willing wireless wrong yearly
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
