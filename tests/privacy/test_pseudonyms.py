import json
import uuid
from random import Random

import pytest

from oracle_pipeline.catalog.model import Catalog, Property
from oracle_pipeline.door import _launch_request
from oracle_pipeline.privacy.ids import plain_hash
from oracle_pipeline.privacy.pseudonyms import Pseudonyms
from oracle_pipeline.storage.ledger.migrations.versions import v0003_id_key
from oracle_pipeline.storage.schemas import GRADE_ROWS
from oracle_pipeline.workflows.explain.flag import find_turn, push_turn
from tests.privacy.test_ids import ORDINARY, PERSONAL
from tests.support.cases import example_catalog, read_record, record_of
from tests.support.fleet import Fleet, checks_row, flagged_call

TELLING = [
    "ssn-078-05-1120", "078-05-1120", "SSN078051120", "card_4111111111111111", "5500-0000-0000-0004",
    "call-378282246310005", "dob-1984-03-02", "chat_02.03.1984", "mrn:00412345", "acct_no_8841-2230",
    "GB29NWBK60161331926819", "passport-X1234567", "QQ123456C", "maria-gonzalez-0925", "JaneDoe",
    "mrs_okafor", "12-larkspur-road",
]  # fmt: skip
PHONE = "call_+12065550100"


@pytest.mark.parametrize("raw", PERSONAL + TELLING)
def test_every_form_of_a_personal_id_leads_to_one_that_needs_the_key(raw):
    ids = Pseudonyms("secret")
    stored = ids.of(raw)
    assert Pseudonyms().of(raw) == plain_hash(raw)
    assert ids.of(plain_hash(raw)) == ids.of(stored) == Pseudonyms().of(stored) == stored
    assert stored[:15] not in (plain_hash(raw)[:15], Pseudonyms("another").of(raw)[:15])
    assert ids.of_turn(f"{raw}#t2") == f"{stored}#t2"


def test_other_ids_are_kept():
    rng = Random(1)
    random = [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(3000)]
    kept = [*ORDINARY, *random, "health", "mark-bill-paid", "anthropic-mcp", "policy-2", "account-update-17"]
    assert [raw for raw in kept if Pseudonyms("secret").of(raw) != raw] == []


def pushed(fleet, raw):
    request = json.loads(_launch_request({"conversationId": raw, "turnKey": f"{raw}#t2"}))
    config = request["variables"]["params"]["runConfigData"]["ops"]["start_turn"]["config"]
    runtime = fleet.runtime
    return request, push_turn(runtime.store, runtime.clock, runtime.catalog, config["payload"])[1]


@pytest.mark.parametrize("raw", [PHONE, "ssn-078-05-1120"])
def test_rows_pushes_and_people_find_a_conversation_by_its_original_id(tmp_path, monkeypatch, raw):
    fleet = Fleet(tmp_path)
    fleet.use_external_grader()
    fleet.ingest(checks_row(conversation=raw))
    fleet.reload()  # another worker
    fleet.ingest(flagged_call(id=raw))
    fleet.explain()
    graded, turn = find_turn(fleet.runtime.store, raw, "2")
    assert (graded.entry is not None, turn.grade, len(fleet.replies())) == (True, 6, 1)
    kept = b"".join(path.read_bytes() for path in fleet.settings.home.rglob("*") if path.is_file())
    assert raw.encode() not in kept
    assert plain_hash(raw).encode() not in kept
    assert pushed(fleet, raw)[1] == "already_started"
    monkeypatch.setenv("ORACLE_ID_KEY", fleet.runtime.store.ids.key)
    request, outcome = pushed(fleet, raw)
    assert outcome == "already_started"
    assert plain_hash(raw) not in json.dumps(request)


def test_a_store_that_was_in_use_keeps_its_ids_and_hides_new_ones(tmp_path, monkeypatch):
    fleet = Fleet(tmp_path)
    fleet.use_external_grader()
    records = [
        r for raw in (PHONE, "ssn-078-05-1120") for r in (flagged_call(id=raw), checks_row(conversation=raw))
    ]
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(Pseudonyms, "_stored", lambda _, hashed: hashed)
        earlier_release.setattr("oracle_pipeline.privacy.pseudonyms.is_personal_id", lambda _: False)
        fleet.ingest(*records)
        fleet.explain()
    rows = fleet.rows(GRADE_ROWS)
    migrate_again(fleet)
    again = fleet.ingest(*records)
    assert (again.unchanged, again.conversations, fleet.rows(GRADE_ROWS)) == (2, 0, rows)
    assert [pushed(fleet, raw)[1] for raw in (PHONE, "ssn-078-05-1120")] == ["already_started"] * 2
    assert fleet.runtime.store.ids.of("ssn-219-09-9999") == plain_hash("ssn-219-09-9999")


def migrate_again(fleet):
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    with (
        fleet.runtime.ledger.begin() as connection,
        Operations.context(MigrationContext.configure(connection)),
    ):
        for table in ("oracle_id_key", "oracle_earlier_ids"):
            connection.exec_driver_sql(f"DROP TABLE {table}")
        v0003_id_key.upgrade()
    fleet.reload()


def as_stored(messages, **record):
    conversation = read_record(record_of({"messages": messages, "conversation": record}))
    return Pseudonyms("secret").conversation(conversation, example_catalog())


@pytest.mark.parametrize(
    ("tool", "is_hidden"),
    [
        ("lookup_okonkwo_account", True),
        ("getPriyaDetails", True),
        ("refill_methadone", True),
        ("find_ssn_078051120", True),
        ("get_pet_policy", False),
        ("check_insurance_coverage", False),
        ("get_elevator_status", False),
    ],
)
def test_a_made_up_tool_is_unnamed_if_it_names_someone_or_repeats_the_caller(tool, is_hidden):
    said = {"caller": "Does my insurance cover methadone?"}
    call = as_stored([said, {"tool": tool, "error": "unknown tool"}, {"agent": "Sorry."}]).messages[1]
    assert call.name == ("unnamed_tool" if is_hidden else tool)


@pytest.mark.parametrize(
    ("property_id", "is_hidden"),
    [("Thandeka Mokoena", True), ("maria_gonzalez", True), ("thandeka", True), ("camellia-gardens", False)],
)
def test_a_property_that_is_the_callers_name_is_hashed(property_id, is_hidden):
    said = [{"caller": "Is this Camellia?"}, {"agent": "Yes."}]
    stored = as_stored(said, propertyId=property_id, people=[{"name": "Thandeka Mokoena"}])
    assert stored.property_id.startswith("id_") is is_hidden


def test_a_listed_property_is_found_though_the_door_hashed_it():
    catalog = Catalog(properties={"4820017733": Property("4820017733", "CAM")})
    assert Pseudonyms("secret").of_property(plain_hash("4820017733"), catalog) == "4820017733"
