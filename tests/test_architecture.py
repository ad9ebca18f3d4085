import ast
import subprocess
import sys
import tomllib

import pytest

from tests.support.project import ROOT

PACKAGE = ROOT / "oracle_pipeline"
CORE = ("text", "model", "catalog", "privacy", "formats", "analysis", "checks", "diagnosis", "writing")
IMPURE_MODULES = {
    *("dagster", "sqlalchemy", "boto3", "slack_sdk", "httpx", "duckdb", "pandas", "pyarrow"),
    *("os", "sys", "socket", "subprocess", "shutil", "tempfile", "time", "random", "logging", "http"),
}
IMPURE_CALLS = {"open", "print", "now", "utcnow", "today", "read_text", "read_bytes", "write_text", "getenv"}
ENVIRONMENT_NAMES = {"environ", "environb", "getenv", "putenv", "expandvars"}
# A Clock only asks the function that it was given.
ALLOWED = {"model/days.py": ["now"]}


def impurities(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for top, below, *_ in (f"{prefix}{alias.name}.".split(".") for alias in node.names):
                if top in IMPURE_MODULES or (top == "oracle_pipeline" and below not in CORE):
                    yield f"{top}.{below}"
        elif isinstance(node, ast.Call):
            name = getattr(node.func, "attr", getattr(node.func, "id", None))
            if name in IMPURE_CALLS:
                yield name


def test_the_core_has_no_dagster_clock_or_io():
    files = [path for folder in CORE for path in (PACKAGE / folder).rglob("*.py")]
    assert len(files) > 20
    found = {path.relative_to(PACKAGE).as_posix(): list(impurities(path.read_text())) for path in files}
    assert {name: uses for name, uses in found.items() if uses} == ALLOWED


@pytest.mark.parametrize(
    "source", ["import dagster", "from oracle_pipeline.storage import tables", "datetime.now()", "open('x')"]
)
def test_the_purity_check_can_fail(source):
    assert list(impurities(source))


def reads_the_environment(source):
    if not any(word in source for word in ENVIRONMENT_NAMES):  # parsing is slow
        return False
    names = {getattr(node, key, None) for node in ast.walk(ast.parse(source)) for key in ("attr", "name")}
    return bool(names & ENVIRONMENT_NAMES)


def test_only_the_settings_touch_the_environment():
    files = [path for folder in (PACKAGE, ROOT / "assets", ROOT / "sensors") for path in folder.rglob("*.py")]
    assert [path for path in files if reads_the_environment(path.read_text())] == [PACKAGE / "settings.py"]


def test_the_command_line_starts_without_heavy_libraries():
    probe = "import sys; from oracle_pipeline.cli.app import build_app; build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout
    assert not {"dagster", "pandas", "pyarrow", "sqlalchemy", "boto3", "duckdb"} & set(loaded.split())


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in PACKAGE.rglob("__init__.py")}
    assert set(listed) == found | {"oracle_pipeline.assets", "oracle_pipeline.sensors"}
