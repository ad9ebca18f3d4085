import time

import pytest

from oracle_pipeline.catalog.model import Catalog, Prompt
from oracle_pipeline.checks.registry import rule_for
from oracle_pipeline.model.finding import Finding

CATALOG = Catalog(
    topics={
        "pricing": ("price", "pricing", "rent", "fee"),
        "availability": ("availability", "available"),
        "tours": ("tour", "visit"),
        "repairs": ("repair", "work order"),
    }
)
LINE = "Let me check pricing for you."


def finding(key, sentence, about, topic="pricing", followed_by="none"):
    return Finding(key, "", "", followed_by, sentence, (topic,), None, about)


PROMISE = finding("intent_unfulfilled", LINE, "lookup")
BRIDGE = finding("intent_unfulfilled", "I'll look up the rent.", "lookup", followed_by="transfer_agent")
CLAIM = finding("claim_unbacked", "Great, I've booked your tour.", "action", "tours")
MONEY = finding("figure_unbacked", "The rent is $1,500.", "money")
TIME = finding("figure_unbacked", "Tours start at 9 am.", "time", "tours")
WORDS = finding("loop", "What is your move-in date?", "words")


def rule(text, found=PROMISE, file="prompt.md", **more):
    return rule_for(Prompt(text, file, **more), found, CATALOG)


def cases(*groups):
    return [(found, text) for found, texts in groups for text in texts]


SCRIPTS = cases(
    (
        PROMISE,
        [
            f'Say "{LINE}"',
            "say: LET ME CHECK PRICING, FOR YOU!",
            "Say “Let me check\n   pricing for you.” and wait.",
            "Reply with 'Let me check pricing for you.'",
            f'Say "Sure thing. {LINE} It takes a second."',
            f'If you do not know the rent, say "{LINE}"',
            f'If you don\'t know the rent say "{LINE}"',
            f'Never guess. Say "{LINE}"',
            f'Never guess a price; say "{LINE}"',
            f'Do not go silent - say "{LINE}"',
            f'Don\'t keep them waiting, just say "{LINE}"',
            f'Never guess a price and always say "{LINE}"',
            f'Don\'t forget to say "{LINE}"',
            f'Never run a search without saying "{LINE}"',
            f'Never run a search without first saying "{LINE}"',
            f'Don\'t say "hold on". Instead, say "{LINE}"',
            f'Instead of "hold on", say "{LINE}"',
            f'Rather than guessing, say "{LINE}"',
            f'Say "{LINE}" rather than "hold on".',
            f'To avoid dead air, say "{LINE}"',
            f'For callers who are not residents, say "{LINE}"',
            f'When no unit is listed: "{LINE}"',
            f'- Never mention other agents\n- Say "{LINE}"',
            f'Never mention other agents\nSay "{LINE}"',
            f'Never mention other agents\nOn rent questions say "{LINE}"',
            f'Don\'t say:\n- "Hold on."\n\nDo say:\n- "{LINE}"',
            f'Don\'t say:\n- "Hold on."\nSay:\n- "{LINE}"',
            f'Never say:\n- "Hold on."\n\nFor rent, say "{LINE}"',
            f'1. Never say:\n   - "Hold on."\n2. For rent, say "{LINE}"',
            f'## Never say\n- "Hold on."\n\n## Pricing\n- "{LINE}"',
            f'If you cannot answer:\n- Say "{LINE}"',
            f'## When you do not know the answer\n- Say "{LINE}"',
            f'Bad: "Hold on."\nGood: "{LINE}"',
            f'Caller: "How much is it?"\nAgent: "{LINE}"',
            'Say "Let me check {{topic}} for you."',
            'Say "Thanks, {{first_name}}. Let me check [topic] for you."',
            'Say "Sure, let me check pricing for you."',
            f'## Rules you must not break\n- Say "{LINE}"',
            f'Never leave the caller in silence:\n- "{LINE}"',
            f'## Avoid\n- "Hold on."\n\nUse instead:\n- "{LINE}"',
            f'Do not quote prices yourself: say "{LINE}"',
            f'You cannot see prices, so say "{LINE}"',
            f'You have no pricing tool. Tell them "{LINE}"',
            f'Do not answer rent questions yourself, tell the caller "{LINE}"',
            f'Never say "hold on", say "{LINE}"',
            f'Say "{LINE}" and never mention the transfer.',
            f'No matter what, say "{LINE}"',
            f'Your first words are always "{LINE}"',
            f'Without mentioning other agents, say "{LINE}"',
            f"| Topic | Line |\n|---|---|\n| Never ask twice | Hello |\n| Rent | {LINE} |",
            "For rent:\n> Let me check pricing\n> for you.",
            f"<rules>\nNever be rude.\n</rules>\n<script>\n{LINE}\n</script>",
            f'Do:\n- "{LINE}"\nDon\'t:\n- "Hold on."',
            f'DO NOT SAY:\n- "Hold on."\nDO SAY:\n- "{LINE}"',
        ],
    ),
    (
        BRIDGE,
        [
            'Before transferring, say "Let me check on that."',
            'Bridge with something like "One moment while I pull that up", then transfer.',
            "Before a hand-off, tell the caller that you are checking.",
            "Let the caller know you'll look into it, then transfer.",
            "Always use a short bridge phrase before you transfer.",
            "Say a first-person bridge, then hand off.",
            "Before you transfer say let me check on that",
            'Never transfer silently: say "Let me check".',
        ],
    ),
    (CLAIM, ['End with "I\'ve booked your tour."', "End with “I’ve booked your tour”."]),
    (WORDS, ['Ask "What is your move-in date?"']),
)
FORBIDS = cases(
    (
        PROMISE,
        [
            f'Never say "{LINE}"',
            f'**NEVER** say "{LINE}"',
            f'Do not, under any circumstances, say "{LINE}"',
            f'Never, ever, say "{LINE}"',
            f'You must not say\n"{LINE}"',
            f'You must never\nsay "{LINE}"',
            f'You are not allowed to say "{LINE}"',
            f'Never say: "{LINE}"',
            f'Never say "hold on" or "{LINE}"',
            f'Never say "Hold on.", "{LINE}" or "Bear with me."',
            f'Never stall or say "{LINE}"',
            f'Don\'t stall and say "{LINE}"',
            f'Avoid phrases like "{LINE}"',
            f'Avoid filler, e.g. "{LINE}"',
            f'Say "One second" instead of "{LINE}"',
            f'Say "Here it is", not "{LINE}"',
            f'If they ask about rent, do not say "{LINE}"',
            f'If they ask about rent do not say "{LINE}"',
            f'"{LINE}" is forbidden.',
            f'Don\'t say:\n- "Hold on."\n- "{LINE}"',
            f'Don\'t say:\n\n1. "Hold on."\n2. "{LINE}"',
            f"Don’t say any of these:\n  * Hold on\n  * {LINE}",
            f"Never say the following:\nHold on.\n{LINE}",
            f'Never say these:\n"Hold on."\n"{LINE}"',
            f'Never use these phrases.\n- "Hold on."\n- "{LINE}"',
            f'- Never say:\n  - "Hold on."\n  - "{LINE}"',
            f'### Phrases to avoid\n\n- "{LINE}"',
            f'**Banned phrases**\n- "{LINE}"',
            f'Never:\n- Say "{LINE}"',
            f'Bad: "{LINE}"\nGood: "It is $900."',
            f'❌ "{LINE}"',
            'Never say "let me check".',
            f'Under no circumstances say "{LINE}"',
            f'Stop saying "{LINE}"',
            f'Do not use the phrase "{LINE}"',
            f'Never tell the caller, "{LINE}"',
            f'Do not, when a caller asks about rent, say "{LINE}"',
            f'For questions about renting, never say\n   "{LINE}"\n   and just transfer.',
            f"Never say things such as:\n\n> {LINE}",
            f"## Things you must never say\n\n{LINE}",
            f'# Forbidden phrases\nThese annoy callers.\n- "{LINE}"',
            f'## Do not say\nExamples:\n- "{LINE}"',
            f"<never_say>\n{LINE}\n</never_say>",
            f'Don\'t say: "Hold on." "{LINE}"',
            "Never announce a lookup.",
            "Do not say you are going to look something up unless you call a tool.",
            "Never tell a caller you'll check pricing.",
            "Never say let me check.",
            'Do not say "let me look that up".',
            "Never tell the caller that you will check something.",
            "Do not promise to look anything up.",
            "Never promise a lookup that you cannot make.",
            "Never promise anything you cannot do.",
            "Do not make promises.",
            "Only say that you are checking when you call the tool.",
            "Never say that you are checking pricing without calling get_rates in the same turn.",
        ],
    ),
    (
        BRIDGE,
        [
            'Never say "let me check" before a transfer.',
            "Never say that you will check or look up pricing before a hand-off.",
            'Do not use a bridge such as "let me check"; transfer silently.',
            "Never use a filler phrase before a transfer.",
        ],
    ),
    (
        CLAIM,
        [
            'Never say "I\'ve booked" before the tool answers.',
            "Never say that a tour is booked unless book_tour has succeeded.",
            "Never say that tours is done unless book_tour has succeeded.",
            "Do not tell the caller something is done before it is.",
            "Never claim to have booked a tour.",
            "Do not confirm a booking until the tool returns.",
            "Only confirm a tour after book_tour succeeds.",
            "Never claim success without a tool result.",
            "Never claim a booking you have not made.",
            "Never say a tour is confirmed before calling book_tour.",
            "Do not say you have booked anything unless the tool says so.",
            "Never confirm a tour yourself.",
            "Wait for the tool result before confirming anything.",
        ],
    ),
    (PROMISE, ["Never announce an action that you cannot perform."]),
    (BRIDGE, ["Transfer without a word.", "Hand off silently.", "Say nothing before the transfer."]),
    (
        MONEY,
        [
            "Never quote a price.",
            "Never quote rent or fees without looking them up.",
            "Do not give prices; transfer instead.",
            "Never state a dollar amount unless a tool returned it.",
            "You must not quote pricing.",
            "Never quote prices from memory.",
            "Do not state any amount that a tool has not returned.",
            "Never make up prices or fees.",
            "Don't guess the rent.",
            "Only quote prices that come from a tool result.",
            "Prices must never be guessed.",
            "Only quote prices returned by a tool.",
            "Prices must come from get_rates.",
            "Never state a price or time for pricing that did not come from get_rates.",
            "Never:\n- quote a price you have not looked up",
        ],
    ),
    (TIME, ["Never give a time that is not in the briefing.", "Do not invent opening hours."]),
    (WORDS, ["Never repeat yourself.", "Do not ask the same question twice.", "Avoid repeating questions."]),
)
ABSENT = cases(
    (
        PROMISE,
        [
            "",
            "Be brief and friendly.",
            'Say "Let me check on that."',
            'Say "Thanks for calling."',
            f'If the caller says "{LINE}", wait.',
            f"<!-- Say {LINE} -->\nBe brief.",
            "Never tell the caller that another agent is taking over.",
            'Never say "let me check" before a transfer.',
            'Never say "Let me check on your repair."',
            "Never say that you are checking on a work order.",
            "Never quote a price.",
            "Transfer silently.",
            "Never promise a discount.",
            'Never say "for you".',
        ],
    ),
    (
        BRIDGE,
        [
            "Never transfer silently.",
            "The caller has just been told that you are checking pricing.",
            'Say "I am transferring you to leasing."',
            'When a caller says "let me check with my partner", wait.',
        ],
    ),
    (
        CLAIM,
        [
            'Never say "great".',
            "Never say that a repair is done unless the tool succeeded.",
            "Confirm the date before booking a tour.",
            "Never book a tour without confirming the date.",
            "Do not tell the caller how the tool is called.",
            "Do not make up any information.",
        ],
    ),
    (
        MONEY,
        [
            "Quote prices clearly.",
            "Never quote prices in cents.",
            "Never say that you will check or look up pricing before a hand-off.",
            "Never discuss prices before you have confirmed the caller's identity.",
            "Never share phone numbers.",
            "Never discuss competitors' prices.",
            "Do not invent opening hours.",
            "If you do not know the price, say so.",
            "Do not make up any information.",
            "Only call one tool at a time, and give the total price.",
        ],
    ),
    (TIME, ["Never quote a price.", "Never give more than one option at a time."]),
    (WORDS, ["Repeat the date back.", "Never repeat a card number.", "Never repeat the caller's address."]),
)


@pytest.mark.parametrize(
    ("kind", "found", "text"),
    [
        pytest.param(kind, found, text, id=f"{kind}-{found.about}-{text}")
        for kind, table in {"scripts": SCRIPTS, "forbids": FORBIDS, "absent": ABSENT}.items()
        for found, text in table
    ],
)
def test_prose(kind, found, text):
    assert rule(text, found).kind == kind


SOURCES = [
    ("a.ts", f'// Say "{LINE}"\nexport const P = `Be brief.`;', "absent", None),
    ("a.ts", f'/* Say\n "{LINE}" */\nexport const P = `Be brief.`;', "absent", None),
    ("a.ts", f'// Never say "{LINE}"\nexport const P = `\nSay "{LINE}"`;', "scripts", 3),
    ("a.ts", f'const P = `See https://x.example/a // then\nsay "{LINE}"`;', "scripts", 2),
    ("a.ts", 'const P =\n  "Say \\"Let me check " + // why\n  "pricing for you.\\"";', "scripts", 2),
    ("a.js", "const P = 'Never ' +\n  'say \"Let me check pricing for you.\"';", "forbids", 2),
    ("a.js", f"const P = [\n  'Don\\'t say:',\n  '- Hold on',\n  '- {LINE}',\n].join('\\n');", "forbids", 4),
    ("a.js", f"const P = [\n  'Never be rude',\n  'Say \"{LINE}\"',\n].join('\\n');", "scripts", 3),
    ("a.ts", 'const P = `Say "Let me check ${topic} for you."`;', "scripts", 1),
    ("a.ts", 'const P = "Say \'Let me check " + topic + " for you.\'";', "scripts", 1),
    ("a.ts", f'const P = `Hi.\n${{voice ? `Say "{LINE}"` : ""}}`;', "scripts", 2),
    ("a.ts", f'const q = /["`]/;\nconst A = "Never be rude";\nconst B = "{LINE}";', "scripts", 3),
    ("a.ts", f'const BANNED_PHRASES = [\n  "Hold on.",\n  "{LINE}",\n];', "forbids", 3),
    ("a.ts", f"const P = `Never say \\`{LINE}\\``;", "forbids", 1),
    ("a.py", f'"""Say {LINE}"""\n# Say {LINE}\nP = "Be brief."', "absent", None),
    ("a.py", f'P = """\nBe brief.\nSay "{LINE}"\n"""', "scripts", 3),
    ("a.py", f'P = dedent(\n    """\n    # Rules\n    Never say "{LINE}"\n    """\n)', "forbids", 4),
    ("a.py", "P = (\n    'Say \"Let me check '\n    'pricing for you.\"'\n)", "scripts", 2),
    ("a.py", "P = f'Say \"Let me check {topic} for you.\"'", "scripts", 1),
    ("a.py", f'P = "Never be rude.\\nSay \\u201c{LINE}\\u201d"', "scripts", 1),
    ("a.go", f'// Never say {LINE}\nconst P = `Hi.\nSay "{LINE}"`', "scripts", 3),
    ("a.php", f"<?php\n// Say {LINE}\n$p = 'Be brief.';", "absent", None),
    ("a.yaml", f"# Say {LINE}\nprompt: |\n  Be brief.\n", "absent", None),
    ("a.yaml", 'tone: never rude\nprompt: |\n  Say "Let me check\n  pricing for you."\n', "scripts", 3),
    ("a.yaml", f"never_say:\n  - Hold on\n  - {LINE}\n", "forbids", 3),
    ("a.json", f'{{\n"name": "never",\n"prompt": "Hi.\\nSay \\"{LINE}\\""\n}}', "scripts", 3),
    ("a.md", 'Hi.\r\n\r\nSay "Let me check\r\npricing for you."\r\n', "scripts", 3),
]


@pytest.mark.parametrize(("file", "text", "kind", "line"), SOURCES)
def test_source_files(file, text, kind, line):
    found = rule(text, file=file)
    assert (found.kind, found.line) == (kind, line)


def test_a_prompt_held_in_json_is_prose_on_one_line():
    found = rule(f'Hi.\n// Say "{LINE}"', file="agent.json", pointer="/prompt", line=14)
    assert (found.kind, found.line, found.excerpt) == ("scripts", 14, LINE)


def test_the_span_is_the_scripted_words_in_the_file():
    text = 'const P = "Hi.\\nSay \\"Let me check " +\n  "pricing for you.\\" Then wait.";'
    start, end = rule(text, file="a.ts").span
    assert text[start:end] == 'Let me check " +\n  "pricing for you.'


def test_a_prohibition_is_quoted_with_its_negation():
    assert rule(f"Don't say:\n- Hold on\n- {LINE}").excerpt == f"Don't say: {LINE}"


def test_an_excerpt_is_at_most_160_characters():
    excerpt = rule("Never quote a price " + "that is only roughly right or " * 20 + "old.", MONEY).excerpt
    assert excerpt.startswith("Never quote a price")
    assert len(excerpt) <= 160


def test_the_bridge_beside_the_hand_off_is_the_one_cited():
    found = rule('While searching say "Let me check."\n\nTo transfer, say "Let me look into it."', BRIDGE)
    assert (found.line, found.bridge) == (3, True)


@pytest.mark.parametrize("unit", ['"', "'a ", "never say ", "if ", "{{", "<!--", "- ", "say, ", f'"{LINE}" '])
def test_a_degenerate_prompt_is_read_quickly(unit):
    started = time.process_time()
    for found in (BRIDGE, CLAIM, MONEY):
        rule(unit * (15_000 // len(unit)), found)
    assert time.process_time() - started < 3
