"""ORACLE_HOME, which by default lies inside the repository that holds the prompts."""

from pathlib import Path

# By name and not `*`, since a home may be a folder that holds other things too.
_OURS = ".gitignore conversations dagster damaged inbox ledger.db* locks mirrors outbox report.html tables"


def make_home(home: Path) -> None:
    """Keeps `git add -A` from ever committing a caller's words."""
    home.mkdir(parents=True, exist_ok=True)
    ignore = home / ".gitignore"
    if not ignore.exists():
        ignore.write_text("".join(f"/{name}\n" for name in _OURS.split()))
