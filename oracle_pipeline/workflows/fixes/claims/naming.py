"""The claim key and branch of a fix."""

import posixpath
import re

from oracle_pipeline.catalog.model import Agent, Catalog
from oracle_pipeline.model.bundle import Bundle

FLEET = "fleet"


def names_for(bundle: Bundle, catalog: Catalog, round_number: int) -> tuple[str, str]:
    """The claim key and the branch. A later round has its own, so the earlier pull request is left alone."""
    parts = ["oracle", scope_of(bundle, catalog), _slug(bundle["bucket"]), bundle["causeSig"]]
    if round_number > 1:
        parts.append(str(round_number))
    return ":".join(parts), catalog.fixes.branch_prefix + "-".join(parts)


def stem_of(claim_key: str) -> str:
    """For the names of a fix's files."""
    return claim_key.replace(":", "-")


def eval_path(claim_key: str, catalog: Catalog, folder: str) -> str:
    """From the top of the repository, in which `folder` is the catalog's."""
    return posixpath.normpath(posixpath.join(folder, catalog.fixes.eval_dir, f"{stem_of(claim_key)}.yaml"))


def scope_of(bundle: Bundle, catalog: Catalog) -> str:
    """A ticker where everyone who uses the target serves that one property."""
    tickers = {agent.ticker for agent in users_of_target(bundle, catalog)}
    ticker = tickers.pop() if len(tickers) == 1 else None
    if ticker is None or ticker in catalog.properties:
        return FLEET
    return _slug(ticker) or FLEET


def users_of_target(bundle: Bundle, catalog: Catalog) -> list[Agent]:
    """The agents that a merge affects; none where the target is no agent's own, such as the grader."""
    agents, target = catalog.agents.values(), bundle["fixTarget"]
    speaker = catalog.agents.get(speaker_of(bundle) or "")
    if bundle["fixLayer"] == "tool handler":
        tools = {tool.name for tool in catalog.tools.values() if target in (tool.handler, tool.name)}
        return [agent for agent in agents if tools & set(agent.tools)]
    if speaker is None or bundle["fixLayer"] not in ("prompt", "tool binding"):
        return []
    if bundle["row"] == "9" or speaker.prompt is None:
        return [speaker]
    return [agent for agent in agents if agent.prompt == speaker.prompt]


def speaker_of(bundle: Bundle) -> str | None:
    return bundle["evidence"]["speaker"]["slug"]


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", text).strip("-")
