import pytest

from oracle_pipeline.privacy.guard import check_explanation, check_published

QUOTE = "Let me check pricing for you."
URL = "https://github.com/acme/agents/pull/12"
GOOD = f"""*Cause: prompt gap* - turn 2 (#t2), graded 6.
Clara said "{QUOTE}" and then handed the call to leasing.
Fix: {URL}
Receipts: agents/clara/triage.ts line 9 at 83d9fba, unchanged since the call."""


def test_a_proper_explanation_passes():
    assert check_explanation(GOOD, [QUOTE], URL) == ()


@pytest.mark.parametrize(
    ("addition", "failure"),
    [
        ('She said "hello".', "a quote that is not in the evidence"),
        ('A 5" gap.', "a stray double quote"),
        ("Terms & fees", "markup"),
        ("<!channel>", "markup"),
        ("@here", "a mention"),
        ("*Also bold*", "bold"),
        ("Café", "ASCII"),
        ("\x1b[2J", "ASCII"),
        ("Property 1700000000001", "ten digits"),
        ("On 2026-09-07", "ISO date"),
        ("Thread 1788804300.000100", "Slack timestamp"),
        ("Cause 0ebc2172a746d692", "signature"),
        ("At 83d9fba1", "long commit"),
        ("On smith-fix/oracle-fleet", "branch"),
        (f"{URL}3", "link"),
        ("https://example.com", "link"),
        ("Call 206 555 0100", "(phone)"),
        ("jo at example dot com", "(email)"),
        ("At 12 Willow Lane", "(address)"),
        ("line\n" * 8 + "line", "more than 12 lines"),
    ],
)
def test_each_rule_fails_without_repeating_the_text(addition, failure):
    failures = check_explanation(f"{GOOD}\n{addition}", [QUOTE], URL)
    assert any(failure in one for one in failures)
    assert addition not in " ".join(failures)


def test_a_pull_request_may_hold_ids_dates_and_branches():
    body = (
        "Cause 0ebc2172a746d692 on smith-fix/oracle-fleet-prompt-gap-0ebc2172a746d692, seen 2026-09-07\n"
        f"in conv_1#t2 at 1700000000001. It follows #12 ({URL}). The fix goes in packages/@acme/triage.ts."
    )
    assert check_published(body) == ()


@pytest.mark.parametrize(
    "text",
    ["cc @octocat", "(@acme/team)", "Fixes #12", "closes: acme/agents#3", f"Resolved {URL}", "+12065550100"],
)
def test_a_pull_request_cannot_mention_close_or_identify(text):
    assert check_published(text) != ()
