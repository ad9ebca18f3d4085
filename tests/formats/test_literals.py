import pytest

from oracle_pipeline.text.literals import data_in


def test_a_python_literal_reads_as_its_json_does():
    data = {"name": "O'Neil's", "note": "Pets: None", "rents": [1450, None, True]}
    assert data_in(repr(data)) == data


@pytest.mark.parametrize(
    "text",
    ["plain", "{'a': 1", "{'a': print(1)}", "{[]: 1}", "{1, 2}", "['\0']", "[" * 5_000, f"[{'-' * 50_000}1]"],
    ids=lambda text: ascii(text[:16]),
)
def test_anything_else_stays_text(text):
    assert data_in(text) == text


def test_the_parser_does_not_quote_the_text(recwarn):
    assert data_in(r"{'path': 'C:\data'}") == {"path": r"C:\data"}
    assert not recwarn
