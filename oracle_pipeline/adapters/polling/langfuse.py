"""Langfuse's traces. Its API lists only observations, so a trace is fetched again whenever it gains one."""

from base64 import b64encode
from typing import Any

from oracle_pipeline.adapters.polling.api import PAGE_SIZE, Api, iso_time
from oracle_pipeline.adapters.polling.service import (
    GRADED_WITHIN,
    Listed,
    Page,
    Service,
    names_in,
    time_in,
)
from oracle_pipeline.formats.values import Fields, object_at
from oracle_pipeline.settings import Settings

OBSERVATIONS_PER_PAGE = 1_000
PAGES_PER_TRACE = 50
ROOT_AWAITED = 3600  # seconds; a root is sent when it ends, and never if another service holds it

_OBSERVATIONS = "api/public/v2/observations"
_WHOLE = {"fields": "core,basic,io,metadata,trace_context", "expandMetadata": "attributes,tools"}


class Langfuse(Service):
    format = "langfuse"

    def __init__(self, settings: Settings) -> None:
        keys = ":".join((key or "").strip() for key in (settings.langfuse_public_key, settings.langfuse_key))
        headers = {"Authorization": f"Basic {b64encode(keys.encode()).decode()}"}
        self.api = Api(
            "Langfuse", settings.langfuse_url, headers, "LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY"
        )
        self.chosen = names_in(settings.langfuse_environments)

    def page(self, which: str | None, after: int, before: int, cursor: str | None) -> Page:
        window = {"fromStartTime": iso_time(after), "toStartTime": iso_time(before), "environment": which}
        rows, following = self._page(
            _OBSERVATIONS, window | {"fields": "core", "limit": OBSERVATIONS_PER_PAGE}, cursor
        )
        return Page([Listed(row.get("traceId"), time_in(row.get("startTime"))) for row in rows], following)

    def fetch(self, name: str) -> Fields:
        observations = self._all(_OBSERVATIONS, _WHOLE | {"traceId": name, "limit": OBSERVATIONS_PER_PAGE})
        if not observations:
            raise self.api.failure("no longer has the trace", 404)
        scores = self._all("api/public/v3/scores", {"traceId": name, "fields": "subject", "limit": PAGE_SIZE})
        return {"trace": {"id": name, "scores": scores}, "observations": observations}

    def is_finished(self, record: Fields, now: int) -> bool:
        rows = record["observations"]
        quiet = now - max(time_in(row.get("endTime") or row.get("startTime")) for row in rows)
        roots = [row for row in rows if row.get("isRootObservation") or not row.get("parentObservationId")]
        if not any(root.get("endTime") for root in roots):
            return quiet > ROOT_AWAITED
        return quiet > GRADED_WITHIN

    def _page(self, path: str, query: Fields, cursor: str | None) -> tuple[list[dict[str, Any]], str | None]:
        """A page may be empty and still have a cursor."""
        page = object_at(self.api.get(path, {**query, "cursor": cursor}))
        return self.api.listed(page.get("data")), object_at(page, "meta").get("cursor")

    def _all(self, path: str, query: Fields) -> list[dict[str, Any]]:
        rows, cursor = [], None
        for _ in range(PAGES_PER_TRACE):
            more, cursor = self._page(path, query, cursor)
            rows += more
            if not cursor:
                return rows
        raise self.api.failure(f"has more than {PAGES_PER_TRACE} pages for one trace")
