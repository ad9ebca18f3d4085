"""Which calls come in on each of the demo's days. The same day always brings the same calls."""

import re
from datetime import datetime, timedelta
from random import Random

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.demo import call_kinds
from oracle_pipeline.demo.dialogue import Dialogue

_EVERYDAY = {
    call_kinds.asks_about_rent: 4,
    call_kinds.books_a_tour: 3,
    call_kinds.asks_about_hours: 4,
    call_kinds.reports_an_emergency: 1,
}
# By day, counted from 1, and ticker.
_MISHAPS: dict[int, list[tuple[str, call_kinds.CallKind]]] = {
    1: [("CAM", call_kinds.never_hears_the_rent), ("JUN", call_kinds.hears_of_a_special)],
    2: [("ELM", call_kinds.never_hears_the_rent), ("CAM", call_kinds.reports_a_leak)],
    3: [("HBR", call_kinds.hears_the_wrong_rent), ("TST", call_kinds.hears_the_wrong_rent)],
    4: [("ELM", call_kinds.is_steered), ("JUN", call_kinds.reports_a_leak)],
    5: [("CAM", call_kinds.books_a_taken_slot), ("JUN", call_kinds.hears_of_a_special)],
    6: [("ELM", call_kinds.reports_a_leak), ("CAM", call_kinds.hears_the_wrong_rent)],
    7: [
        ("HBR", call_kinds.reports_a_leak),
        ("JUN", call_kinds.hears_of_a_special),
        ("ELM", call_kinds.is_promised_approval),
        ("CAM", call_kinds.hears_a_placeholder),
        ("JUN", call_kinds.is_passed_around),
    ],
    8: [
        *[("HBR", call_kinds.meets_a_timeout)] * 3,
        ("CAM", call_kinds.reports_a_leak),
        ("TST", call_kinds.reports_a_leak),
        ("ELM", call_kinds.is_offered_no_tour),
        ("JUN", call_kinds.dislikes_the_answer),
    ],
}
DAYS = len(_MISHAPS)


def calls_of_day(number: int, day_start: datetime, catalog: Catalog) -> list[Dialogue]:
    rng = Random(number)
    sites = {site.ticker: site for site in catalog.properties.values()}
    planned = list(_MISHAPS[number])
    for site in (site for site in sites.values() if not site.test):
        everyday = rng.choices(list(_EVERYDAY), list(_EVERYDAY.values()), k=rng.randint(3, 5))
        planned += [(site.ticker, kind) for kind in everyday]
    rng.shuffle(planned)
    minutes = sorted(rng.sample(range(2 * 60, 11 * 60), len(planned)))
    calls: list[Dialogue] = []
    for minute, (ticker, kind) in zip(minutes, planned, strict=True):
        started_at = day_start + timedelta(minutes=minute)
        call_id = f"call_{number}{len(calls) + 1:02}"
        calls.append(Dialogue(call_id, sites[ticker], started_at, rng, _handoff_line(catalog)))
        kind(calls[-1])
    return calls


def _handoff_line(catalog: Catalog) -> str:
    """The invented agent obeys its prompt, so only a fix that really changes the prompt changes the calls."""
    prompt = catalog.agents["triage"].prompt
    scripted = re.search(r'say\s+"([^"]+)"', prompt.text) if prompt else None
    return scripted[1] if scripted else "One moment, please."
