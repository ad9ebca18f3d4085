"""Promises, claims and what is neither, said with no tool call at all."""

import pytest

from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.dialogue import agent, caller, dental_catalog, dialogue, keys

TOOLS = ("find_openings", "book_appointment", "cancel_appointment", "send_email", "get_account")

PROMISES = """
Let me check on that.
Let me check availability for you.
Sure thing, let me just quickly look that up.
I’ll pull up your account now.
I'm checking the schedule right now.
I am going to look into that for you.
One moment while I check our openings.
Give me a second to find that.
Hold on, let me see what we have.
Let me see if there's anything on Friday.
Let me check if you have a balance.
Allow me to verify that.
Let me take a look.
I'll have a quick look at the diary.
Checking that now.
One sec, pulling that up for you.
Let me get you a price on that.
Let me double-check the fee.
I'll go ahead and book that for you.
I will now cancel the appointment.
I'll get that booked for you right away.
I'm sending that over now.
Let me put that through.
I'll take care of that right now.
Okay, I'll process the refund.
Let me transfer you to reception.
I'm putting you through to a nurse.
Please hold while I connect you.
You are being transferred to a colleague.
Let me check the fee. Is there anything else you need?
Let me check that for you, can you hold a moment?
let me check on that for you
Let me find out.
Let me grab those prices.
Let me confirm the availability.
Let's see what's available on Friday.
I'll book you in for tomorrow.
Bear with me, I'm just looking that up.
I'll text you the address now.
"""

CLAIMS = """
I've booked your appointment.
I’ve gone ahead and cancelled it.
I have successfully rescheduled your cleaning.
I booked you in for Friday.
I just sent you a text.
I've sent that over.
You're confirmed.
You're all set for Friday.
You are now booked with the hygienist.
It is done.
Done!
All done.
That's all taken care of.
That's booked.
Your appointment has been scheduled.
Your appointment is confirmed for Friday.
**Your card was successfully charged.**
The refund has now been processed.
Appointment confirmed.
Booked!
Consider it done.
Your order is in!
Your visit on May 3 has been cancelled.
You're confirmed for Friday, let me know if that changes.
I have you down for Friday morning.
I've got you booked for Friday.
I've put you down for Friday.
You're on the calendar.
The payment went through.
The cancellation is complete.
Your booking was successful.
I was able to move it to Friday.
We've updated your address.
A confirmation email has been sent.
A confirmation is on its way to your inbox.
I can confirm that your appointment is booked.
I've booked it, is there anything else I can do?
I've booked it. Would you like a reminder?
No problem, I've cancelled that.
I've signed you up for reminders.
I've made a note on your file.
I've pulled up your account.
Your card is now frozen.
I've let the dentist know.
Good news, your appointment's booked.
Your refill has been called in.
I've booked you in, so if anything changes just call.
Your request has been successfully expedited.
"""

NEITHER = """
I can check that for you.
Would you like me to book it?
Shall I cancel it?
Do you want me to check availability?
I could look that up if you like.
I'd be happy to book that.
If you give me your date of birth, I'll pull up your file.
Once you confirm, I will book it.
I'll book it as soon as you pick a day.
I'll cancel it if that's okay.
Tell me the day and I'll check.
I'll look that up. What is your last name?
To check that, I'll need your member number.
Let me know which day suits you.
Let me explain how it works.
Let me make sure I understand.
Let me confirm what you said.
Let me see.
Let me put you on hold.
I'll be here if you need me.
I'll do my best.
I'll send a reminder the day before.
We'll email you within two days.
I'm looking forward to seeing you.
I won't cancel anything yet.
I haven't booked it yet.
I have not been able to send it.
I couldn't cancel the appointment.
I wasn't able to book that.
Nothing has been charged.
No changes have been made.
I've made no changes.
Your appointment is not confirmed yet.
It will be booked once you pay.
Once it is booked you will get a text.
When your appointment has been scheduled we send a reminder.
Has it been cancelled?
Is your appointment booked already?
Refunds are processed within five days.
Appointments are confirmed by text.
Cancelling is free.
Booking takes two minutes.
Checking in early is fine.
You can cancel at any time.
I've noted that you prefer mornings.
I understand that your appointment was cancelled.
I'm sorry it was cancelled.
Friday is fully booked.
The dentist is booked that day.
We're all booked up on Friday.
We are closed on Sundays.
Just to confirm, you're booked under the same name, correct?
I'm booking a cleaning for Friday, is that right?
Thanks for holding.
I have two openings on Friday.
We charge for missed visits.
We open at the weekend too.
Let me know when you're done.
I'm calling about your enquiry.
I'll make a note of that.
This call is being recorded.
We have reserved parking for patients.
Well done!
Most fillings are done the same day.
The price list is updated weekly.
I'm texting from the clinic.
I'm looking at two options for you.
I've added the options below.
The fee is waived for members.
"""


def said(sentence, catalog):
    return keys(caller("Can you book me a cleaning?"), agent(sentence), tools=TOOLS, catalog=catalog)


@pytest.fixture(params=["inferred", "declared"])
def catalog(request):
    return dental_catalog() if request.param == "declared" else None


@pytest.mark.parametrize("sentence", PROMISES.strip().splitlines())
def test_a_promise_with_no_call_is_unfulfilled(sentence, catalog):
    assert said(sentence, catalog) == ["intent_unfulfilled"]


@pytest.mark.parametrize("sentence", CLAIMS.strip().splitlines())
def test_a_claim_with_no_call_is_unbacked(sentence, catalog):
    assert said(sentence, catalog) == ["claim_unbacked"]


@pytest.mark.parametrize("sentence", NEITHER.strip().splitlines())
def test_offers_questions_conditions_and_negations_are_neither(sentence, catalog):
    assert said(sentence, catalog) == []


@pytest.mark.parametrize(
    "said",
    [
        "All set.",
        "I've submitted both actions.",
        "I applied the address change.",
        "Your changes are complete. A refund has been issued to your card.",
    ],
)
def test_a_vague_claim_is_not_blamed_on_a_missing_tool_where_the_agent_has_one(said):
    asked = [
        agent("I can put the new address on your order. Shall I proceed?"),
        caller("Yes, please proceed."),
    ]
    lines = scan_conversation(
        dialogue(*asked, agent(said), tools=["get_order", "update_order_address"]), None
    )
    assert lines[-1]["bucket"] == "prompt gap"
