from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from oracle_pipeline.model.conversation import Anchor
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.grade_row import GradeRow, RowFinding
from oracle_pipeline.runtime import Runtime
from oracle_pipeline.settings import Settings
from oracle_pipeline.storage.schemas import FORMAT_KEY, GRADE_ROWS

DAY = date(2026, 9, 7)
NOON = datetime(2026, 9, 7, 18, tzinfo=UTC)


@pytest.fixture
def runtime(tmp_path):
    with Runtime(Settings(home=tmp_path)) as opened:
        yield opened


def row(conversation):
    return GradeRow(conversation, f"{conversation}#t1", "checks", NOON)


def test_a_row_comes_back_whole(runtime):
    full = GradeRow(
        *("c", "trace_1", "checks", NOON, "1700000000001", "acme-3", 6, (RowFinding("loop", "a", "b"),)),
        *("tone", "warn", (("tools", "pass"),), 2, NOON, Anchor("C1", "1788804300.000100")),
    )
    runtime.store.grade_rows.add([full, full], DAY)
    assert runtime.store.grade_rows.of_conversations(["c"]) == {"c": [full]}


def test_three_writers_and_a_reader_lose_nothing_while_files_are_compacted(runtime):
    def write(writer):
        with Runtime(runtime.settings) as own:
            for number in range(20):
                own.store.grade_rows.add([row(f"w{writer}-{number}")], DAY)

    with ThreadPoolExecutor(3) as pool:
        writers = [pool.submit(write, writer) for writer in range(3)]
        seen = set()
        while not all(writer.done() for writer in writers):
            ids = set(runtime.store.tables.read(GRADE_ROWS, DAY)["rowId"].to_pylist())
            assert ids >= seen
            seen = ids
        for writer in writers:
            writer.result()
    runtime.store.grade_rows.compact(DAY)
    assert len(runtime.store.tables.files(GRADE_ROWS)) == 1
    assert len(pd.read_parquet(runtime.settings.home / "tables" / "grade_rows")) == 60


def test_a_newer_or_damaged_file_is_named(runtime):
    key = runtime.store.tables.append(GRADE_ROWS, DAY, [])
    pq.write_table(pa.table({"a": [1]}, metadata={FORMAT_KEY: "99"}), runtime.store.objects.address(key))
    with pytest.raises(OracleError, match="newer release"):
        runtime.store.tables.read(GRADE_ROWS)
    runtime.store.objects.put(key, b"not parquet")
    with pytest.raises(OracleError, match=key):
        runtime.store.tables.read(GRADE_ROWS)
