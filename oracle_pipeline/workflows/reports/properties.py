"""Which properties are reported, and under what name."""

from collections.abc import Iterable

from oracle_pipeline.catalog.model import Catalog, Property


def live_properties(catalog: Catalog, seen: Iterable[str | None]) -> dict[str, Property]:
    """By id, in the catalog's order. Where it lists none, each id that was seen is its own ticker."""
    if not catalog.properties:
        return {id_: Property(id_, id_) for id_ in sorted({id_ for id_ in seen if id_})}
    return {id_: listed for id_, listed in catalog.properties.items() if not listed.test}
