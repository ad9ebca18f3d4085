"""The language of service: the words that a quote may show, whoever is calling.

A word belongs here if a desk could say it to any caller, and hearing it tells nothing of that caller's body,
money, family, beliefs, troubles or secrets. So "fee" is here and "owe" is not, "they" is and "she" is not.
A word that is missing costs only a gap in a quote. All are in lower case, without an apostrophe.
"""

from functools import lru_cache

from oracle_pipeline.text.vocabulary import word_set

GRAMMAR = word_set("""
    a about above across after again ago ahead all almost along already also although always am among an and
    another any anybody anyone anything anytime anyway anywhere are arent around as at away back be because
    been before being below besides between beyond both but by can cannot cant could couldnt did didnt do
    does doesnt doing done dont down during each either else elsewhere enough even ever every everyone
    everything except few fewer for from further had hadnt has hasnt have havent having here how however i if
    in inside instead into is isnt it its itself just least less many may maybe me might more most much must
    my myself neither never no nobody none nor not nothing now of off on once only onto or other others
    otherwise our ours out outside over own per perhaps plus quite rather really same several shall should
    shouldnt since so some somebody someone something sometime sometimes somewhere soon still such than that
    the their them then there therefore these they this those though through throughout to too toward towards
    unless until up upon us versus very via was wasnt we well were werent what whatever when whenever where
    whether which whichever while who whom whose why will with within without wont would wouldnt yet you your
    yours yourself etc e g m p x s
""")
COURTESIES = word_set("""
    absolutely actually ah alright apologies awesome bye certainly cheers congratulations cool definitely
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
    accept access accommodate acknowledge activate add adjust advise affect agree alert allow amend apologise
    apologize appear apply appreciate approve arrange arrive ask assign assist assume assure attach attempt
    attend authenticate authorise authorize bear become begin believe bill board book break bring browse buy
    calculate call cancel carry cause change charge chat check choose clarify clean clear click close collect
    combine come compare complete configure confirm connect consider consult contact contain continue convert
    coordinate copy correct cost count cover create credit deactivate decide deduct delay delete deliver
    depart depend describe determine dial direct disable disconnect discuss dispatch display document double
    downgrade download drop edit email enable end enjoy enquire enrol enroll ensure enter escalate estimate
    exceed exchange exist expect expedite experience explain explore extend feel fetch file fill filter
    finalise finalize find finish fit fix flag fly focus follow forward fulfil fulfill gather generate get
    give go grab guarantee guide hand handle hang happen hear help hold hope identify improve include
    increase indicate inform initiate inquire inspect install intend interest investigate invite invoice
    involve issue join keep know land last learn leave let like limit link list listen load locate lock log
    look lookup mail maintain make manage mark match mean meet mention merge message mind modify monitor move
    narrow need note notice notify obtain occur offer open operate opt order pack park pass pause pay perform
    permit pick place plan post postpone prefer prepare present press prevent print prioritize proceed
    process promise provide pull purchase put qualify query queue quote raise reach reactivate read rebook
    reboot recalculate recap receive recheck recommend reconfirm reconnect record redeem reduce refer refill
    reflect refresh refund register reimburse reinsert reissue relate release remain remember remind remove
    renew rent reopen reorder repair repeat replace reply report request require reschedule resend reserve
    reset resolve respond restart restore restrict resubmit resume retrieve retry return reverse review
    revise roam route run save say scan schedule search secure see seem select sell send serve set settle
    share ship show sign skip sort sound speak specify split start state stay stop store submit subscribe
    suggest suit summarise summarize supply support swap switch sync take talk tap tell text think toggle
    touch track transfer travel troubleshoot try turn type understand undo unlock unplug update upgrade
    upload use validate vary verify view visit wait waive walk want watch wish work worry write
""")
_IRREGULAR = word_set("""
    became began begun bought broken brought built came chose chosen felt flew flown found gave given gone got
    gotten heard held kept knew known made meant met paid ran said saw seen sent shown sold spoke spoken taken
    thought told took went written wrote
""")
_NOUNS = word_set("""
    accessory accommodation account action activation activity addition address adjustment adult advance
    advice agency agent agreement air aircraft airline airplane airport aisle allowance alternative amenity
    amount apartment api app appliance application appointment approval area arrangement arrival assistance
    assistant attachment authentication authorization availability bag baggage balcony bar base basis bath
    bathroom battery bed bedroom benefit bit booking bottom box branch brand breakdown breakfast browser
    budget building bundle bus business button cab cabin cable calculation calendar callback caller camera
    cancellation capacity car card carrier cart case cash catalog category cent center centre certificate
    chance channel checkin checkout choice city class client colleague color colour combination comment
    communication community company compensation concern condition configuration confirmation confusion
    connection connectivity contract convenience conversation counter country coupon courier course coverage
    crm currency customer cycle data database date day db deadline deal debit delivery demo department
    departure deposit description desk destination detail device difference dinner direction discount
    dishwasher distance dollar door driver dryer duration economy eligibility engineer entry equipment error
    eur euro evening afternoon event example exception expert extension facility faq fare fault feature fee
    feedback feet figure flight floor foot form front function furniture garage garden gate gb gbp gift goods
    group guest guideline gym half handoff heat heater history holiday home hotel hotspot hour house human
    icon id idea image inbox inconvenience info information inquiry enquiry inspection installation
    instruction
    insurance internet inventory item itinerary journey kb key kind kitchen label language laptop laundry
    layover lease leg length level line listing lobby location lot lounge loyalty luggage lunch machine
    maintenance manager map material matter maximum mb meal member membership menu method middle mile minimum
    minute mistake mobile mode model modem modification moment money month morning name neighborhood network
    night notification number office operator option outage owner package page paperwork parcel part party
    passenger patience payment people percent period permission person pet phone photo pickup piece plane
    plumber point policy pool portal pound power preference premium price pricing priority problem procedure
    product profile program progress promotion property provider quality quantity quarter question range rate
    reason receipt reception recommendation reference region registration reimbursement reminder renewal
    rental replacement representative requirement reservation resolution response rest restaurant restriction
    reward ride road room round router row rule sale screen seat second section segment selection series
    server service setting setup shipment shipping shop side signal sim site size slot sms software solution
    source space specialist speed spot square staff stage standard station status step stock storage studio
    style subject subscription subtotal suggestion suite summary supervisor surcharge system table tablet tax
    taxi team technician term terminal thing ticket tier time timeframe timeline tip tool top topic total
    tour train transaction trip trouble understanding unit usage usd user utility value variant vehicle
    verification version viewing voicemail voucher waitlist warehouse warranty washer water way weather web
    website week weekday weekend weight wifi wi fi window year zone
""")
_QUALITIES = word_set("""
    able acceptable accessible accurate active actual additional affordable annual applicable appropriate
    approximate associated automatic available aware basic best better big brief busy careful certain cheap
    comfortable common compatible convenient current daily default desired different digital due early easy
    economical effective electric electronic eligible empty entire equal exact existing expensive express
    extra far fast final fine flexible free frequent friendly full furnished future general glad good handy
    happy helpful high ideal immediate important inactive inbound incorrect individual initial internal
    international domestic invalid large late later latest likely little live local long low main manual
    medium monthly multiple near nearby necessary new next non nonstop nonrefundable normal offline old
    online ordinary original outbound overall particular past pending physical pleasant popular possible
    previous prior prompt proper public quick quiet ready real reasonable recent refundable regular relevant
    remote right satisfied short similar simple single slight slow small smooth soon special specific straight
    strong subsequent successful sufficient suitable technical temporary typical unable unavailable unchanged
    unlimited upcoming upfront urgent useful usual valid various virtual weekly whole wireless wrong yearly
    regarding according
""")
_WHOLE = GRAMMAR | COURTESIES | CALENDAR | _IRREGULAR
_ENDINGS = (
    (("s", "es", "ies"), _VERBS | _NOUNS),
    (("ed", "ied", "ing"), _VERBS),
    (("ly", "ily", "ally", "er", "ier", "est", "iest"), _QUALITIES | {"close", "complete", "direct"}),
)
# Regular forms of listed words that have a meaning of their own.
_NOT_SERVICE = word_set("expecting passing lately affected cleaner conditions")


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
