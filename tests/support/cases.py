"""Small conversations against the example fleet, written in a few lines of YAML.

A case has `messages`, and may have `turn` (default: the first low one), `rows` (an outside grader's),
`scores` (failed ones; with `turn: call` the bundle is the whole call's), `conversation` (more fields),
`catalog` (fields to change; null for none) and `prompts` (texts by agent).
"""

import json
from dataclasses import replace
from functools import cache

import yaml

from oracle_pipeline.adapters.catalog_source import read_tree
from oracle_pipeline.adapters.files.reading import Defaults, Refusal
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Rubric
from oracle_pipeline.catalog.parse import parse_catalog
from oracle_pipeline.checks.grader import checks_rows, grade_conversation
from oracle_pipeline.diagnosis.call_verdicts import CallVerdicts
from oracle_pipeline.diagnosis.evidence import build_bundle
from oracle_pipeline.writing.explanation import explain
from oracle_pipeline.writing.fix_status import FixStatus
from tests.support.project import EXAMPLE, ROOT
from tests.support.reading import read_bytes

CASES = ROOT / "tests" / "diagnosis" / "cases"
CONVERSATION = {
    "id": "c1",
    "propertyId": "1700000000001",
    "startedAt": "2026-09-07T18:04:00Z",
    "briefing": {},
}
ROW = {
    "conversationId": "c1",
    "kind": "checks",
    "gradedAt": "2026-09-07T18:09:00Z",
    "rubricVersion": "acme-3",
}
SCORE = {"conversationId": "c1", "gradedAt": ROW["gradedAt"], "value": "fail"}


def load_case(name):
    return yaml.safe_load((CASES / f"{name}.yaml").read_text())


@cache
def example_catalog():
    return read_tree(EXAMPLE / "oracle.yaml")


def catalog_of(case):
    changes = case.get("catalog", {})
    if changes is None:
        return None
    catalog = example_catalog()
    agents = dict(catalog.agents)
    for slug, text in case.get("prompts", {}).items():
        prompt = agents[slug].prompt
        agents[slug] = replace(agents[slug], prompt=replace(prompt, text=text))
    rubric = Rubric(**changes["rubric"]) if "rubric" in changes else catalog.rubric
    rules = parse_catalog(yaml.safe_dump({"rules": case.get("rules")}), "rules", {}.get).rules
    return replace(catalog, **{"agents": agents, "rules": rules, **changes, "rubric": rubric})


def record_of(case):
    return CONVERSATION | case.get("conversation", {}) | {"messages": list(map(_message, case["messages"]))}


def read_record(record):
    (found,) = read_bytes("case.json", json.dumps(record).encode(), Defaults())
    assert not isinstance(found, Refusal), found
    return found


def bundle_of(case, **more):
    catalog = more.pop("catalog", None) or catalog_of(case)
    conversation = read_record(record_of(case)) if "messages" in case else None
    graded = grade_conversation(conversation, catalog_for(conversation, catalog)) if conversation else []
    number = case.get("turn") or next(each.turn.number for each in graded if each.findings)
    scores = [read_record(SCORE | score) for score in case.get("scores", ())]
    if number == "call":
        return build_bundle(conversation, [], "c1", "c1#call", catalog, verdicts=CallVerdicts(scores))
    key = f"c1#t{number}"
    rows = [read_record(ROW | {"turnKey": key} | row) for row in case.get("rows", ())]
    if not (catalog and catalog.grader == "external"):
        rows += checks_rows(conversation, graded[number - 1 : number], conversation.started_at)
    return build_bundle(
        conversation, rows, "c1", key, catalog, verdicts=CallVerdicts(scores, [number]), **more
    )


def text_of(bundle):
    explanation = explain(bundle, FixStatus("opening" if bundle["pr"] else "none"))
    assert explanation.guard_failures == ()
    return explanation.text


def _message(short):
    """`caller: TEXT`, `agent: TEXT`, `AGENT_ID: TEXT`, `handoff: AGENT_ID` or `tool: NAME`, and more."""
    (who, what), *rest = short.items()
    if who == "handoff":
        return {
            "role": "tool",
            "name": "transfer_to_agent",
            "input": {},
            "result": {"to_agent": what},
            **dict(rest),
        }
    if who == "tool":
        return {"role": "tool", "name": what, "input": {}, **dict(rest)}
    if who in ("agent", "caller", "system"):
        return {"role": who, "text": what, **dict(rest)}
    return {"role": "agent", "agent": who, "text": what, **dict(rest)}
