import csv
import io
import json
import threading
from datetime import date, datetime, timedelta

import duckdb
import pandas as pd
import pytest
from moto import mock_aws
from typer.testing import CliRunner

from oracle_pipeline import read_table
from oracle_pipeline.cli.app import build_app
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.objects import open_objects
from oracle_pipeline.storage.registry import TABLES
from oracle_pipeline.storage.schemas import GRADE_ROWS, TURN_GRADES
from oracle_pipeline.storage.tables import Tables
from oracle_pipeline.workflows.reports.table_reference import reference_page
from oracle_pipeline.workflows.reports.tallies import read_tallies
from oracle_pipeline.writing.nightly import Tally
from tests.support.project import ROOT, oracle

DAY = date(2026, 9, 7)


def graded(*grades):
    blank = dict.fromkeys(TURN_GRADES.arrow.names) | {"conversationId": "c"}
    return [blank | {"turnKey": f"c#t{at}", "grade": one} for at, one in enumerate(grades, 1)]


@pytest.fixture
def tables(tmp_path, monkeypatch):
    monkeypatch.setenv("ORACLE_HOME", str(tmp_path / "home"))
    tables = Tables(open_objects(str(tmp_path / "home")))
    tables.replace(TURN_GRADES, DAY, graded(10, 6))
    tables.replace(TURN_GRADES, DAY + timedelta(1), graded(5))
    return tables


def sql(*args):
    return CliRunner().invoke(build_app(), ["sql", *args], catch_exceptions=False).stdout


def rows(query):
    return [json.loads(line) for line in sql(query, "--json").splitlines()]


def test_the_three_forms(tables):
    query = "SELECT day, sum(grade) AS points, max(gate) AS gate FROM Turn_Grades GROUP BY day ORDER BY day;"
    assert rows(query)[0] == {"day": "2026-09-07", "points": 16, "gate": None}
    assert sql(query, "--csv") == "day,points,gate\n2026-09-07,16,\n2026-09-08,5,\n"
    assert sql(query).splitlines() == [
        "day         points  gate",
        "----------  ------  ----",
        "2026-09-07      16  NULL",
        "2026-09-08       5  NULL",
        "(2 rows)",
    ]


@pytest.mark.parametrize("schema", TABLES.values(), ids=TABLES)
def test_an_empty_table_has_its_columns(tmp_path, monkeypatch, schema):
    monkeypatch.setenv("ORACLE_HOME", str(tmp_path / "absent"))
    names = [*(["day"] if schema.day else []), *schema.arrow.names]
    assert sql(f"FROM {schema.name}", "--csv") == ",".join(names) + "\n"
    assert list(read_table(schema.name).columns) == names
    assert not (tmp_path / "absent").exists()


def test_what_analysts_write_is_accepted(tables):
    assert {row["name"] for row in rows("SHOW TABLES")} == set(TABLES)
    assert rows("DESCRIBE turn_grades")[0]["column_type"] == "DATE"
    assert len(rows("FROM turn_grades a JOIN turn_grades b USING (turnKey) WHERE a.day = '2026-09-07'")) == 3
    assert rows("PIVOT (SELECT day, grade FROM turn_grades) ON day USING min(grade)") == [
        {"2026-09-07": 6, "2026-09-08": 5}
    ]
    assert rows("SELECT count(*) AS n FROM query_table('turn_' || 'grades')") == [{"n": 3}]


def test_every_value_becomes_json(tables):
    values = "1.5 a, 'nan'::DOUBLE a, TIMESTAMPTZ '2026-09-07 12:00Z' t, "
    values += "[{'k': DATE '2026-09-07'}] l, INTERVAL 90 SECOND i"
    assert rows(f"SELECT {values}") == [
        {
            "a": 1.5,
            "a_1": None,
            "t": "2026-09-07T12:00:00+00:00",
            "l": [{"k": "2026-09-07"}],
            "i": "P0M0DT90S",
        }
    ]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM turn_grades",
        "DROP VIEW turn_grades",
        "CREATE TABLE t AS SELECT 1",
        "COPY (SELECT 1) TO '{home}/out.csv'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{home}/out.csv'",
        "SELECT 1; COPY (SELECT 1) TO '{home}/out.csv'",
        "ATTACH '{home}/new.db'",
        "EXPORT DATABASE '{home}/dump'",
        "SET enable_external_access = true",
        "FROM read_text('{home}/conversations/*')",
        "FROM '{home}/conversations/one.json'",
        "FROM glob('{home}/**')",
        "FROM tables",
        "SELECT nothing FROM turn_grades",
        "SELEC 1",
        "SELECT CASE WHEN range > 300000 THEN error('late') END FROM range(400000)",
        "",
    ],
)
def test_anything_else_is_refused_in_one_line_and_changes_nothing(tables, tmp_path, query):
    tables.objects.put("conversations/one.json", b'{"text": "private"}')
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(OracleError, match=r"\Asql: [^\n]+\Z") as refusal:
        sql(query.format(home=tmp_path / "home"), "--csv")
    assert "private" not in str(refusal.value)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_the_command_names_the_tables_when_one_is_mistyped(tmp_path):
    done = oracle(tmp_path, "sql", "FROM turn_grade", expect=2)
    assert done.stderr.startswith("oracle: sql: there is no table turn_grade. The tables are turn_grades, ")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "\n=1", "  =1", "＝1"])
def test_csv_cells_are_never_formulas(tables, text):
    heading, cells = csv.reader(io.StringIO(sql(f"SELECT '{text}' AS \"=a\", -2 AS n", "--csv")))
    assert heading == ["'=a", "n"]
    assert cells[0].startswith("'")
    assert cells[1] == "-2"


@pytest.mark.parametrize("form", [[], ["--csv"], ["--json"]])
def test_output_cannot_drive_a_terminal(tables, form):
    printed = sql("SELECT chr(27) || ']0;x' || chr(7) || chr(155) || chr(8238) || '[bold]' AS a", *form)
    assert printed.replace("\n", "").isprintable()
    assert "[bold]" in printed


def test_rows_count_once_halfway_through_a_compaction(tables):
    for ids in (["a"], ["b"], ["a", "b"]):
        tables.append(
            GRADE_ROWS, DAY, [dict.fromkeys(GRADE_ROWS.arrow.names) | {"rowId": one} for one in ids]
        )
    assert rows("SELECT count(*) AS n FROM grade_rows") == [{"n": 2}]


def test_a_query_sees_whole_files_while_a_writer_replaces_them(tables):
    stop = threading.Event()

    def write():
        while not stop.wait(0.001):
            for grades in ([10] * 30, [6] * 50):
                tables.replace(TURN_GRADES, DAY, graded(*grades))

    tables.replace(TURN_GRADES, DAY, graded(*[10] * 30))
    writer = threading.Thread(target=write)
    writer.start()
    try:
        totals = {read_table("turn_grades", until=DAY)["grade"].sum() for _ in range(40)}
    finally:
        stop.set()
        writer.join()
    assert totals == {300}


def test_a_damaged_file_is_named(tables):
    tables.objects.put("tables/turn_grades/day=2026-09-07/data.parquet", b"torn")
    with pytest.raises(OracleError, match=r"day=2026-09-07/data\.parquet: not a readable Parquet file"):
        sql("FROM turn_grades")


@pytest.mark.parametrize(
    "since", ["2026-09-08", date(2026, 9, 8), datetime.fromisoformat("2026-09-08T09:00")]
)
def test_read_table_since(tables, since):
    frame = read_table("turn_grades", since=since)
    assert frame[["day", "grade"]].values.tolist() == [[date(2026, 9, 8), 5]]


def test_read_table_suggests_a_name(tables):
    with pytest.raises(OracleError, match="Did you mean decisions"):
        read_table("decision")


def test_pandas_and_duckdb_read_the_folders_directly(tables):
    folder = tables.objects.address("tables/turn_grades")
    assert sorted(pd.read_parquet(folder)["day"]) == ["2026-09-07", "2026-09-07", "2026-09-08"]
    latest = duckdb.connect().execute(f"SELECT max(day) FROM '{folder}/*/*.parquet'").fetchall()
    assert latest == [(date(2026, 9, 8),)]


@mock_aws
def test_a_store_on_s3(monkeypatch):
    import boto3

    boto3.client("s3").create_bucket(Bucket="fleet")
    monkeypatch.setenv("ORACLE_STORE", "s3://fleet/oracle")
    tables = Tables(open_objects("s3://fleet/oracle"))
    tables.replace(TURN_GRADES, DAY, graded(10, 6))
    assert rows("SELECT day, avg(grade) AS a FROM turn_grades GROUP BY day") == [
        {"day": "2026-09-07", "a": 8}
    ]
    assert read_tallies(tables) == {(DAY, None): Tally(2, 16, 1)}


def test_the_reference_page_is_up_to_date():
    remedy = "run: python -m oracle_pipeline.workflows.reports.table_reference > docs/tables.md"
    assert (ROOT / "docs" / "tables.md").read_text(encoding="utf-8") == reference_page(), remedy
