"""What the command line and the catalog supply where a record is silent."""

from dataclasses import dataclass

from oracle_pipeline.catalog.model import Catalog
from oracle_pipeline.formats.values import Fields, id_of
from oracle_pipeline.model.conversation import ToolSpec

_NO_CATALOG = Catalog()


@dataclass(frozen=True, slots=True)
class Defaults:
    tools: tuple[ToolSpec, ...] | None = None
    property_id: str | None = None
    catalog: Catalog | None = None
    format: str | None = None  # read every conversation as this, whatever it looks like
    speech_only: bool = False

    def property_for(self, briefing: Fields | None, agent_id: str | None) -> str | None:
        catalog = self.catalog or _NO_CATALOG
        variable = catalog.property_variable
        stated = id_of((briefing or {}).get(variable), variable)
        return stated or catalog.property_by_agent.get(agent_id or "") or self.property_id
