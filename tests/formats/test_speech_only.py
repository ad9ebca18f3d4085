import pytest

from oracle_pipeline.workflows.input_notes import InputNotes
from oracle_pipeline.workflows.scan import scan_conversation
from tests.support.reading import outline, read, read_one, refusal_of

SAID = [("caller", "Book a tour, please."), ("agent", "I've booked your tour.")]
MESSAGES = [{"role": role, "text": text} for role, text in SAID]
FILES = {
    "plain.txt": "Call of 3 March\nCustomer ID: 44\n\nCustomer: {}\nAgent: {}\n",
    "timed.txt": "[00:01] CALLER: {}\r\n[00:05] AI: {}\r\n",
    "pasted.txt": "Caller: {}\nPA\xa0Agent: {}",
    "bold.md": "**User** (0:01): {}\n\n**Assistant:** {}",
    "named.log": "Dana: {}\nAgent (Sam): {}\nDana:\n",
    "rows.csv": 'Export;;\nCall ID;Speaker;Text\na;Member;"{}"\n;Customer Support;{}\n',
    "cell.csv": 'Id,Mood,Chat\n7,good,"Member: {}\n\nPA Agent: {}"\n',
    "one-line.tsv": "id\ttranscript\n7\tMember: {} Agent: {}\n",
    "from.csv": 'From,Source,Transcript\n555,web,"Member: {}\nAgent: {}"\n',
    "pairs.csv": 'Session ID,User Message,Bot Response\n7,"{}",{}\n',
    "pair.csv": 'user_input,ai_reply\n"{}",{}\n',
    "above.txt": "Customer\n{}\n\n## Agent\n{}\n",
    "above-timed.txt": "Dana Lee  0:01\n{}\n\nAgent 0:04\n{}\nDana Lee 0:09\n",
    "styled.log": "\x1b[32mUser:\x1b[0m {}\n<b>Agent:</b> {}\n",
    "numbered.txt": "1. Customer: {}\n2. Agent: {}\n",
    "pictures.txt": "👤 User: {}\n🤖 Agent: {}\n",
    "seconds.txt": "[0.5s] User: {}\n[3.2s - 5.0s] Agent: {}\n",
    "dated.txt": "[07/09/2026, 18:04:01] Customer: {}\n07.09.26, 18:04 - Agent: {}\n",
    "you.txt": "You: {}\nBot: {}\n",
    "brackets.txt": "[Customer] {}\n[00:04] [Agent] {}\n",
    "cues.srt": "1\n00:00:00,000 --> 00:00:02,000\nUser: {}\n\n2\n00:00:02,000 --> 00:00:04,000\nAI: {}\n",
    "cues.vtt": "WEBVTT\n\n00:00.000 --> 00:02.000\n<v User>{}</v>\n\n00:02.000 --> 00:04.000\n<v Agent>{}\n",
    "bare.json": '[{{"source": "user", "message": "{}"}}, {{"source": "ai", "message": "{}"}}]',
    "lines.jsonl": '{{"speaker": "caller", "text": "{}"}}\n{{"speaker": "bot", "text": "{}"}}\n',
    "retell.json": '{{"call_id": "a", "call_status": "ended", "transcript": "User: {}\\nAgent: {}"}}',
    "vapi.json": '{{"message": {{"type": "end-of-call-report", "transcript": "User: {}\\nAI: {}"}}}}',
    "text.json": '{{"transcript": "User: {}\\nAgent: {}"}}',
    "list.json": '{{"turns": [{{"speaker": "caller", "text": "{}"}}, {{"speaker": "bot", "text": "{}"}}]}}',
}


def verdict(conversation):
    [line] = scan_conversation(conversation, None)
    return line["grade"], [one["key"] for one in line["unverified"]]


def warnings(*conversations):
    notes = InputNotes()
    for conversation in conversations:
        notes.count(conversation)
    return list(notes.warnings())


@pytest.mark.parametrize("name", FILES)
def test_a_transcript_is_read_and_what_needs_a_call_is_unverified(name):
    conversation = read_one(FILES[name].format(*(text for _, text in SAID)).encode(), name)
    assert outline(conversation) == SAID
    assert verdict(conversation) == (10, ["claim_unbacked"])


def test_lines_and_pieces_of_one_reply_are_one_turn_and_a_third_speaker_is_noted():
    text = b"Agent: It is $4.\nNote: plus tax.\nAgent: Anything else?\nSupervisor: Hello.\nCaller: No."
    conversation = read_one(text, "call.txt")
    assert outline(conversation) == [
        ("agent", "It is $4.\nNote: plus tax.\nAnything else?"),
        ("caller", "No."),
    ]
    assert "neither agent nor caller (1 time)" in warnings(conversation)[0]


def test_a_name_that_keeps_opening_lines_is_not_the_agent():
    text = b"Caller: Hi.\nAgent: Hold on.\nDana: It is $9.\nCaller: Oh.\nDana: Bye."
    assert outline(read_one(text, "call.txt")) == [
        ("caller", "Hi."),
        ("agent", "Hold on."),
        ("caller", "Oh."),
    ]


def test_rows_that_name_their_conversations():
    rows = b"conversation_id,role,content\na,agent,Hi\nb,agent,Hello\na,user,Bye\n"
    assert [(one.id, len(one.messages)) for one in read(rows, "calls.csv")] == [("a", 2), ("b", 1)]


def test_speakers_that_are_only_numbered_are_not_guessed_at():
    assert "who the agent is" in refusal_of(b"Speaker 1: Hi.\nSpeaker 2: Hello.", "call.txt").reason


@pytest.mark.parametrize(
    ("fields", "flag", "grade", "said"),
    [
        ({}, False, 5, ["warning: the input has no tool call"]),
        ({"tools": []}, False, 5, []),
        ({"toolsRecorded": True}, False, 5, []),
        ({"toolsRecorded": True}, True, 5, []),
        ({"toolsRecorded": False}, False, 10, ["note: tool calls were not recorded"]),
        ({"tools": ["book_tour"]}, True, 10, ["note: tool calls were not recorded"]),
    ],
)
def test_a_log_is_speech_only_when_told_so_and_the_output_says_it_once(fields, flag, grade, said):
    conversation = read_one({"messages": MESSAGES} | fields, speech_only=flag)
    assert verdict(conversation)[0] == grade
    given = warnings(conversation, conversation)
    assert len(given) == len(said) and all(map(str.startswith, given, said))


def test_a_transcript_with_a_tool_list_had_its_calls_recorded():
    assert not read_one({"transcript": "User: Hi.\nAgent: Hello.", "tools": ["book"]}).speech_only


def test_times_that_an_agent_lists_are_no_labels():
    said = "I have:\nMonday 10:30\nTuesday (9:00 AM)\nMonday 11:30\n[Note] Both are free."
    assert outline(read_one(f"Caller: When?\nAgent: {said}".encode(), "call.txt"))[1] == ("agent", said)


def test_a_second_call_in_one_text_is_noted():
    text = b"Call 1\n---\nAgent: Hello.\nCaller: Hi.\n\n---\nCall 2\nAgent: Hello.\n---\n"
    conversation = read_one(text, "calls.txt")
    assert outline(conversation) == [("agent", "Hello."), ("caller", "Hi."), ("agent", "Hello.")]
    assert "another conversation began (1 time)" in warnings(conversation)[0]


def test_a_numbered_list_in_a_turn_is_nobodys_label():
    said = "I have:\n1. Customer: Dana\n2. Service: a trim"
    assert outline(read_one(f"Caller: Book it.\nAgent: {said}".encode(), "call.txt"))[1:] == [("agent", said)]


@pytest.mark.parametrize(
    ("cell", "warns"),
    [
        ("07/09/2026 18:09", True),
        ("2026-09-07", True),
        ("7 Sep 2026", True),
        ("17/09/2026 18:09", False),
        ("00:01:05.120", False),
        ("12.5", False),
    ],
)
def test_a_date_that_gives_no_start_is_warned_of_and_an_offset_is_not(cell, warns):
    [call] = read(f"timestamp,speaker,text\n{cell},Caller,Hello\n,Agent,Hi\n".encode(), name="calls.csv")
    notes = InputNotes()
    notes.count(call)
    assert any("a start that is ambiguous" in line for line in notes.warnings()) == warns
    assert (call.started_at is not None) == cell.startswith("17")
