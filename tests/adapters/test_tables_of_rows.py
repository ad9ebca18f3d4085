import csv
import io
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.reading import ROW, jsonl, read, read_one, refusal_of

SHARED = {name: ROW[name] for name in ("conversationId", "propertyId", "turnKey", "gradedAt")}
ROWS = [
    ROW | {"channel": "C0CAM", "rootTs": "1788804300.000100"},
    SHARED | {"kind": "judge", "judge": "tone", "level": "warn", "detail": "Curt; said “no”,\nthen left."},
    SHARED | {"kind": "internals", "levels": {"tools": "fail"}},
    SHARED | {"kind": "internals", "levels": {"loop": "pass"}},
]
EXPECTED = read(jsonl(*ROWS))
COLUMNS = list(dict.fromkeys(name for row in ROWS for name in row))


def table(delimiter=",", header=COLUMNS):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(header)
    for row in ROWS:
        cells = [row.get(name, "") for name in COLUMNS]
        writer.writerow([json.dumps(cell) if isinstance(cell, list | dict) else cell for cell in cells])
    return text.getvalue()


FRAME = pd.DataFrame(ROWS)
TYPED = FRAME.assign(
    gradedAt=pd.to_datetime(FRAME.gradedAt).dt.tz_convert("America/Chicago").dt.as_unit("ns"),
    propertyId=FRAME.propertyId.astype("int64"),
    rootTs=FRAME.rootTs.astype("float64"),
)
SAVED = {
    "plain": table().encode(),
    "tabs in UTF-16": table("\t").encode("utf-16"),
    "semicolons and decimal commas": table(";").replace(";6;", ";6,0;").replace("300.0", "300,0").encode(),
    "a comma in a column's name": table(";").replace("detail", "Why, in short").encode(),
    "title rows": ("Grades, September\r\n\r\nsep=;\r\n" + table(";") + ";;;\r\n").encode("utf-8-sig"),
    "other header case": table(header=[f" {name.upper()} " for name in COLUMNS]).encode(),
    "a Windows code page": table().encode("cp1252"),
    "two exports joined": (table().split("\r\n")[0] + "\r\n" + table()).encode(),
    "ids kept as text": table().replace("1700000000001", "'1700000000001").encode(),
    "from pandas": TYPED.astype({"propertyId": "float64"}).to_csv().encode(),
    "flattened by pandas": pd.json_normalize(ROWS).to_csv(index=False).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_csv_reads_as_json_does(form):
    assert read(SAVED[form], "ROWS.CSV") == EXPECTED


def test_findings_as_keys_or_as_columns():
    start = "conversationId,turnKey,gradedAt,{}\nconv_a,trace_1,1788804300,{}\n"
    for header, cells in (
        ("findings", "loop; tool_failed"),
        ("findings.0.key,findings.1.key", "loop,tool_failed"),
    ):
        row = read_one(start.format(header, cells).encode(), "rows.csv")
        assert [finding.key for finding in row.findings] == ["loop", "tool_failed"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1700000000001", "1.7E+12", "propertyId was rounded to scientific notation"),
        ("1788804300.000100", "1788804300", "rootTs is not a whole Slack timestamp"),
        (",6,", ",6,5,", "findings must be a list"),
        (",6,", ",6,,,,,,,", "quote cells that hold the delimiter"),
        ("2026-09-07T18:09:00Z", "07/09/2026 18:09", "gradedAt is ambiguous"),
    ],
)
def test_a_damaged_row_is_refused_and_the_others_are_read(old, new, cause):
    text = "Title\n" + table().replace(old, new, 1)
    refusal, *others = read(text.encode(), "rows.csv")
    assert (refusal.place, others) == ("line 3", EXPECTED[1:])
    assert cause in refusal.reason


def test_a_row_that_is_cut_off_is_not_read_as_a_lower_grade():
    refusal = refusal_of(
        b"conversationId,turnKey,gradedAt,grade,findings\nconv_a,#t1,1788804300,1", "rows.csv"
    )
    assert (refusal.place, refusal.incomplete) == ("line 2", True)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"name,rent\nElm,1200\n", "nor CSV with a header"),
        (b"conversationId,turnKey,grade\n", "no gradedAt column"),
        (b"conversationId,turnKey,gradedAt,grade,Grade\n", "names a column twice"),
        (b"conversationId,turnKey,gradedAt\n", "has a header and no rows"),
    ],
)
def test_a_table_that_holds_no_rows(data, cause):
    assert cause in refusal_of(data, "rows.csv").reason


def test_parquet_reads_as_json_does():
    assert read(FRAME.to_parquet(), "rows.parquet") == EXPECTED
    assert read(TYPED.to_parquet(), "part-0") == EXPECTED


def test_parquet_with_a_map_column():
    columns = {name: [value] for name, value in SHARED.items()}
    levels = pa.array([[("tools", "fail")]], pa.map_(pa.string(), pa.string()))
    data = io.BytesIO()
    pq.write_table(pa.table(columns | {"levels": levels}), data)
    assert read(data.getvalue(), "rows.parquet") == EXPECTED[2:3]


def test_parquet_that_cannot_be_read():
    whole = FRAME.to_parquet()
    assert refusal_of(whole[:-20], "rows.parquet").incomplete
    assert "damaged" in refusal_of(whole[:4] + b"\0" * 50 + whole[-8:], "rows.parquet").reason
    assert "holds no grade rows" in refusal_of(FRAME[["kind"]].to_parquet(), "rows.parquet").reason
    assert read(FRAME.assign(grade=[6, 11, 6, 6]).to_parquet(), "rows.parquet")[1].place == "row 2"
