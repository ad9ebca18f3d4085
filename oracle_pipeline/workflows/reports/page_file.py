"""Puts the report's page, its scripts and its data into one file."""

import hashlib
from base64 import b64encode
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

import jinja2

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.reports.page_data import PageData

_SCRIPTS = (
    *("elements", "figures", "address", "charts"),
    *("overview", "properties", "causes", "checks", "scores", "marks", "turns"),  # the sections
    "main",
)


def write_page(page: PageData, path: Path) -> None:
    script, library = "\n".join(_read(f"{name}.js") for name in _SCRIPTS), _charting_library()
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    html = environment.from_string(_read("report.html")).render(
        data=page.as_json(),
        style=_read("report.css"),
        script=script,
        library=library,
        # The page's policy lets these two scripts run, and nothing be fetched.
        hashes=[b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (script, library)],
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, encoding="utf-8")
    except OSError as error:
        raise OracleError(f"{path}: the report cannot be written: {error.strerror}") from None


def _charting_library() -> str:
    """plotly.js as the plotly package ships it, with its own notices, under the text of the licence."""
    licence = distribution("plotly").read_text("licenses/LICENSE.txt") or ""
    library = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    return f"/*\n{licence}*/\n{library}"


def _read(name: str) -> str:
    return (files(__package__) / "page" / name).read_text(encoding="utf-8")
