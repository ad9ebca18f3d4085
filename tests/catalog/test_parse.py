import codecs
import re
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_pipeline.adapters.catalog_source import read_source, read_tree
from oracle_pipeline.catalog.model import Catalog, FixSettings, Property, SourceFile
from oracle_pipeline.catalog.parse import parse_catalog
from oracle_pipeline.model.errors import OracleError
from tests.support.project import EXAMPLE

TEXT = (EXAMPLE / "oracle.yaml").read_text()


def parse(text, folder=""):
    return parse_catalog(text, "oracle.yaml", lambda path: read_source(EXAMPLE / path), folder=folder)


def mistake(text):
    with pytest.raises(OracleError) as caught:
        parse(text)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_the_example():
    catalog = read_tree(EXAMPLE / "oracle.yaml")
    assert catalog.properties["1700000000001"] == Property("1700000000001", "CAM", "Camellia", "C0CAMELLIA")
    assert catalog.properties["1700000000099"].test
    assert catalog.entry_agent.slug == "triage"
    assert "Let me check pricing" in catalog.entry_agent.prompt.text
    assert catalog.agent_with_id("node_leasing").tools[0] == "get_available_units"
    assert catalog.tools["get_term_pricing"].handler == "agents/clara/lib/tools/units.ts"
    assert (catalog.tools["book_tour"].kind, catalog.tools["book_tour"].topics) == ("book", ("tours",))
    assert catalog.tools["identify_caller"].topics == ()
    assert (catalog.rubric.follow_handoffs, catalog.briefing_topics) == (False, ("specials",))
    assert catalog.tools_complete and not catalog.loose


@pytest.mark.parametrize(
    "text", ["", "# nothing yet\n", "---\n", "{}", "version: 1", "agents:\ntools: []\nfixes:"]
)
def test_everything_is_optional(text):
    catalog = parse(text)
    assert (catalog.grader, catalog.agents, catalog.rubric, catalog.fixes) == (
        "builtin", {}, Catalog().rubric, FixSettings(),
    )  # fmt: skip


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        f"---\n{TEXT}...\n".encode(),
        TEXT.replace('"', "").encode(),
        TEXT.replace(" ", "\xa0").encode(),
    ],
    ids=["bom", "crlf", "utf-16", "document marks", "unquoted ids", "no-break spaces"],
)
def test_ways_of_saving_give_the_same_catalog(saved):
    assert asdict(parse(SourceFile(saved, "").text)) == asdict(parse(TEXT))


def test_a_prompt_saved_on_windows_reads_as_any_other():
    saved = SourceFile(codecs.BOM_UTF8 + b"Be brief.\r\nCaf\xe9.\r\n", "b1")
    prompt = (
        parse_catalog("agents: {a: {prompt: .\\p\\a.md}}", "o.yaml", {"p/a.md": saved}.get).agents["a"].prompt
    )
    assert (prompt.text, prompt.file, prompt.blob) == ("Be brief.\nCaf\ufffd.\n", "p/a.md", "b1")


@pytest.mark.parametrize(
    "typed", ["0042", "010", "1e5", "1_000", "0x1F", "12:30", "1.10", "no", "2026-09-07"]
)
def test_an_id_stays_as_it_was_typed(typed):
    catalog = parse(f"properties:\n- id: {typed}\n  ticker: ON\ntopics:\n  {typed}: [yes, 401]")
    assert catalog.properties == {typed: Property(typed, "ON")}
    assert catalog.topics == {typed: ("yes", "401")}


def test_short_forms():
    catalog = parse("""
        grader: External
        github: https://github.com/acme/agents.git
        x-shared: &shared {tools: get_rent}
        properties: {7: {ticker: CAM, test: yes}}
        property_by_agent: {agent_1: CAM}
        agents:
          front: {<<: *shared, ids: agent_1, ticker: CAM}
          back: {<<: *shared, tools: [book_tour]}
    """)
    assert (catalog.grader, catalog.github) == ("external", "acme/agents")
    assert catalog.properties["7"].test and catalog.property_by_agent == {"agent_1": "7"}
    assert [(a.ids, a.tools, a.ticker) for a in catalog.agents.values()] == [
        (("agent_1",), ("get_rent",), "CAM"),
        ((), ("book_tour",), None),
    ]


def test_what_is_left_unsaid_about_a_tool_is_guessed():
    catalog = parse("agents: {a: }\ntools: {get_price: , book_tour: {class: record}}")
    assert catalog.agents["a"].tools == ("get_price", "book_tour")
    assert (catalog.tools["get_price"].kind, catalog.tools["get_price"].topics) == ("lookup", ("pricing",))
    assert catalog.tools["book_tour"].kind == "record"
    assert "how much" in catalog.topics["pricing"]


def test_a_catalog_that_names_no_tool_knows_of_none_that_is_missing():
    assert not parse("agents: {a: }").tools_complete
    assert parse("agents: {a: }\ntools: {}").tools_complete


def test_a_topic_that_is_not_spelt_out_is_its_own_word():
    assert parse(TEXT.replace("[tours]", "[guest_parking]")).topics["guest_parking"] == ("guest parking",)


def test_fix_settings():
    assert parse("""
        fixes:
          branch_prefix: bots/oracle-
          base_branch: develop
          max_per_day: 010
          drafter_command: draft --note 'two words'
          drafter_env: [MODEL_KEY]
          drafter_minutes: 0.5
          eval_dir: ./tests/evals/
          model_url: http://127.0.0.1:8000/v1
          model_name: small
          model_key_env: MODEL_KEY
          model_samples: 3
    """).fixes == FixSettings(
        "bots/oracle-", "develop", 10, ("draft", "--note", "two words"), ("MODEL_KEY",), 0.5,
        "tests/evals", "http://127.0.0.1:8000/v1", "small", "MODEL_KEY", 3,
    )  # fmt: skip
    assert parse("fixes: {drafter_command: [my tool]}").fixes.drafter_command == ("my tool",)


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("nightly_channel:", "nightly_chanel:", "did you mean 'nightly_channel'?"),
        ("follow_handoffs:", "followHandoffs:", "did you mean 'follow_handoffs'?"),
        ("follow_handoffs: false", "follow_handoffs: flase", "neither true nor false"),
        ("grader: builtin", "grader: built-in", "did you mean 'builtin'?"),
        ("{class: book,", "{class: booking,", "did you mean 'book'?"),
        ("{class: book,", "{class: xyz,", "one of: lookup, book, record"),
        ("get_term_pricing, book_tour,", "get_term_pricing, book_tuor,", "did you mean 'book_tour'?"),
        ("[identify_caller,", "[zzz,", "add it there"),
        ("topics: [tours]", "topics: [tuors]", "did you mean 'tours'?"),
        ("topics: [specials]", "topics: [Specials]", "did you mean 'specials'?"),
        ('"1700000000002"', "1700000000001", "already used on line 13"),
        ("ticker: ELM", "ticker: CAM", "already used on line 13"),
        ("ticker: ELM, ", "", "ticker: a value is needed"),
        ("[agent_leasing,", "[agent_triage,", "already names the agent 'triage'"),
        ("  leasing:", "  triage:", "already on line 29"),
        ("ids: [agent_leasing, node_leasing]", "entry: true", "'triage' is already the entry agent"),
        ("ids: [agent_triage]", "ticker: CAN", "did you mean 'CAM'?"),
        ("leasing.md", "leasing.txt", "no file 'agents/clara/lib/voice-agents/leasing.txt'"),
        ("agents/clara/lib/voice-agents/leasing.md", "a/../../leasing.md", "outside the repository"),
        ("detector: oracle.yaml", "detector: .git/config", "outside the repository"),
        ("agents/clara/lib/briefing.ts", "/srv/briefing.ts", "is absolute"),
        ("agents/clara/lib/briefing.ts", "C:\\srv\\briefing.ts", "is absolute"),
        ("agent_name: Clara", "agent_name: [Clara]", "expected one value"),
        ("agent_name: Clara", "agent_name: Clara: the agent", "not valid YAML"),
        ("agent_name: Clara", "agent_name: Zo\udce9", "save the file as UTF-8"),
        ("agent_name: Clara", "version: 2\nnew_key: 1", "upgrade"),
        ("# Paths", "```yaml\n# Paths", "Markdown fence"),
        ("    entry: true", "\tentry: true", "spaces, not tabs"),
        ("# github: acme/agents", "github: agents", "owner/name"),
        ("# github: acme/agents", "fixes: {max_per_day: -1}", "whole number"),
        ("# github: acme/agents", "fixes: {drafter_minutes: nan}", "above 0"),
        ("# github: acme/agents", "fixes: {branch_prefix: my fixes/}", "git allows no ' '"),
        ("# github: acme/agents", "fixes: {drafter_command: it's}", "no closing quotation"),
        ("# github: acme/agents", "property_by_agent: {a: ELN}", "did you mean 'ELM'?"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_what_to_do(old, new, advice):
    line = TEXT[: TEXT.index(old)].count("\n") + 1
    message = mistake(TEXT.replace(old, new, 1))
    assert message.startswith(f"oracle.yaml line {line}: ")
    assert advice in message


def test_an_unclosed_bracket_names_the_line_that_opened_it():
    assert "starts on line 20" in mistake(TEXT.replace("showing]", "showing"))


def test_a_path_may_climb_as_far_as_the_top_of_the_repository():
    assert parse("rubric: {detector: ../grader.py}", folder="ops").rubric.detector == "../grader.py"


def test_a_secret_given_in_place_of_its_name_is_not_repeated():
    assert "sk-123" not in mistake("fixes: {model_key_env: sk-123}")


@pytest.mark.parametrize("text", ["a: " + "[" * 100_000, "agents: &a {<<: *a}"], ids=["deep", "circular"])
def test_endless_nesting_is_refused(text):
    assert re.match("oracle.yaml line 1: .*nest", mistake(text))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.integers(0, len(TEXT)),
    st.integers(0, 40),
    st.text("[]{}:,-#&*!|>'\"\n\t ?a0\x00\x85\uffff", max_size=5),
)
def test_any_slip_gives_a_catalog_or_one_line(at, removed, typed):
    try:
        assert parse(TEXT[:at] + typed + TEXT[at + removed :]).file == "oracle.yaml"
    except OracleError as error:
        assert str(error).startswith("oracle.yaml") and "\n" not in str(error)
