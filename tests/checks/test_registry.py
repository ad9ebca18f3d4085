import ast

import pytest

from oracle_pipeline.checks.registry import CHECKS
from oracle_pipeline.diagnosis.table import ROWS
from oracle_pipeline.writing.check_reference import reference_page
from tests.support.project import ROOT

PACKAGE = ROOT / "oracle_pipeline"


def test_the_reference_page_is_current():
    assert (ROOT / "docs" / "checks.md").read_text() == reference_page(), "run: make docs"


def test_an_id_names_one_row_in_every_check():
    assert len({(row.id, row.name, row.bucket) for row in ROWS}) == len({row.id for row in ROWS})


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_each_row_has_its_words_and_each_fix_its_remedy(check):
    for row in check.rows:
        assert (row.wording is None) == (row.bucket == "could not determine"), row.id
        assert check.remedy or not row.fix


def test_only_a_check_itself_names_or_imports_it():
    sources = [
        path for folder in (PACKAGE, ROOT / "assets", ROOT / "sensors") for path in folder.rglob("*.py")
    ]
    for path in set(sources) - {PACKAGE / "checks" / "registry.py"}:
        named = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant):
                named.add(node.value)
            elif isinstance(node, ast.ImportFrom) and "checks" in (node.module or ""):
                named.update(node.module.split("."), (alias.name for alias in node.names))
        assert named & set(CHECKS) <= {path.stem, path.parent.name}, path
