"""The soak's input: an agent per cause, its conversations, and scores for them."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import yaml

from benchmarks.soak_traffic import RULES, TOOLS, Fault, Message, caller, says
from tests.support.project import commit_all, git


def channel_of(site: int) -> str:
    return f"C0SITE{site}"


def write_fleet(folder: Path, faults: Sequence[Fault], sites: int) -> None:
    tools = {"lobby": ()} | {f"desk{cause}": fault.tools for cause, fault in enumerate(faults)}
    catalog = {
        "github": "acme/agents",
        "fix_channel": "C0FIXES",
        "fixes": {"max_per_day": len(faults)},
        "properties": [
            {"id": f"site{site}", "ticker": f"S{site}", "channel": channel_of(site)} for site in range(sites)
        ],
        "topics": {"pricing": ["price", "pricing", "rent"], "tours": ["tour"]},
        "agents": {
            slug: {"entry": slug == "desk0", "prompt": f"{slug}.md", "tools": list(names)}
            for slug, names in tools.items()
        },
        "tools": TOOLS,
        "rules": RULES,
        "rubric": {"checks": {"call_redundant": 3}},  # so that it makes a turn low
    }
    folder.mkdir()
    (folder / "oracle.yaml").write_text(yaml.safe_dump(catalog, sort_keys=False))
    for slug in tools:
        (folder / f"{slug}.md").write_text("You answer the phone at a leasing office.\nBe brief and kind.\n")
    git(folder, "init", "-b", "main")
    commit_all(folder, "Add the agents", when="2026-01-01T12:00:00Z")


def conversation(number: int, site: int, cause: int, fault: Fault, root_ts: str | None) -> str:
    """As a line of JSON."""
    agent = f"desk{cause}"
    messages = [
        says(agent, "Hello, how can I help?"),
        *fault.exchange(agent, "Monday"),
        caller("Are you still there?"),
        says(agent, "Yes, I am here."),
        *fault.exchange(agent, "Saturday"),
        *(fault.ending or _goodbyes)(agent),
    ]
    record = {
        "id": f"call{number}",
        "propertyId": f"site{site}",
        "startedAt": datetime.now(UTC).isoformat(),
        "briefing": {},
        "slack": {"channel": channel_of(site), "rootTs": root_ts} if root_ts else None,
        "messages": messages,
    }
    return json.dumps(record) + "\n"


def failed_score(number: int) -> str:
    row = {"conversationId": f"call{number}", "score": "resolution", "value": "fail"}
    return json.dumps(row | {"gradedAt": datetime.now(UTC).isoformat()}) + "\n"


def _goodbyes(agent: str) -> list[Message]:
    return [caller("That is all, goodbye."), says(agent, "Thanks for calling.")]
