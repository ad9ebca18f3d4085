"""A program written against commit 827e8c6 finds every name that it used."""

import shutil
from pathlib import Path

from typer.testing import CliRunner

from oracle_pipeline.cli.app import build_app
from tests.support.project import EXAMPLE
from tests.upgrade.surface import public_surface

RELEASED = Path(__file__).with_name("released")


def test_commands_settings_definitions_and_imports_are_still_there():
    assert set((RELEASED / "surface.txt").read_text().splitlines()) - set(public_surface()) == set()


def test_every_catalog_key_is_still_read(tmp_path):
    fleet = shutil.copytree(EXAMPLE, tmp_path / "fleet")
    config = shutil.copy(RELEASED / "every-key.yaml", fleet / "oracle.yaml")
    arguments = ["scan", str(fleet / "calls" / "flagged.json"), "--config", str(config)]
    result = CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
