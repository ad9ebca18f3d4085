"""Keeps what could not be read, so that nothing is dropped in silence."""

from collections.abc import Sequence

from oracle_pipeline.adapters.files.reading import Refusal
from oracle_pipeline.model.days import Clock
from oracle_pipeline.storage.schemas import REFUSED
from oracle_pipeline.storage.store import Store


def keep_refusals(store: Store, clock: Clock, refusals: Sequence[Refusal]) -> None:
    if not refusals:
        return
    now, day = clock.now(), clock.today()
    new = [
        {
            "file": store.ids.of_path(one.file),
            "place": store.ids.within(one.place or ""),
            "reason": one.reason,
            "refusedAt": now,
        }
        for one in refusals
    ]
    with store.ledger.lock("refused"):
        kept: dict[tuple[object, ...], dict[str, object]] = {}
        for row in store.tables.read(REFUSED, day).to_pylist() + new:
            kept.setdefault(tuple(row[name] for name in REFUSED.key), row)
        store.tables.replace(REFUSED, day, kept.values())
