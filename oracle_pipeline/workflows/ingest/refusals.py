"""Keeps what could not be read, so that nothing is dropped in silence."""

from collections.abc import Sequence

from oracle_pipeline.adapters.files.reading import Refusal
from oracle_pipeline.model.days import Clock
from oracle_pipeline.privacy.ids import public_id
from oracle_pipeline.storage.schemas import REFUSED
from oracle_pipeline.storage.store import Store


def keep_refusals(store: Store, clock: Clock, refusals: Sequence[Refusal]) -> None:
    if not refusals:
        return
    now, day = clock.now(), clock.today()
    new = [
        {"file": _public_path(one.file), "place": one.place or "", "reason": one.reason, "refusedAt": now}
        for one in refusals
    ]
    with store.ledger.lock("refused"):
        kept: dict[tuple[object, ...], dict[str, object]] = {}
        for row in store.tables.read(REFUSED, day).to_pylist() + new:
            kept.setdefault(tuple(row[name] for name in REFUSED.key), row)
        store.tables.replace(REFUSED, day, kept.values())


def _public_path(path: str) -> str:
    """A file is often named after the caller's number."""
    return "/".join(map(public_id, path.encode(errors="replace").decode().split("/")))
