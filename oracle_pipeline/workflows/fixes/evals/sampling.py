"""Tries a prompt on a model at an OpenAI-compatible endpoint, and grades the replies with the checks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx

from oracle_pipeline.analysis.prompts.prose import prose_of
from oracle_pipeline.catalog.model import Agent, Catalog, FixSettings
from oracle_pipeline.model.conversation import Message, Speech, ToolCall
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.fixes.evals.case import EvalCase
from oracle_pipeline.workflows.fixes.evals.running import check_fires

TIMEOUT_SECONDS = 120
MAX_TOKENS = 200


@dataclass(frozen=True, slots=True)
class Samples:
    flagged: int
    graded: int

    def __str__(self) -> str:
        return f"{self.flagged} of {self.graded} replies"


def sample(
    case: EvalCase, catalog: Catalog, settings: FixSettings, environment: Mapping[str, str]
) -> Samples | None:
    """None where no model is configured, or one reply could not show the fault."""
    agent = catalog.agents.get(case.agent or "")
    if not (settings.model_url and agent and agent.prompt):
        return None
    if not (case.remedy and case.remedy.shows_in_one_reply) or case.expect in ("graded_clean", "signed_off"):
        return None
    request = _request(case, agent, prose_of(agent.prompt).text.strip(), catalog, settings)
    url = f"{settings.model_url.rstrip('/')}/chat/completions"
    key = environment.get(settings.model_key_env or "")
    if settings.model_key_env and not key:
        raise OracleError(f"fixes.model_key_env: {settings.model_key_env} is not set")
    with httpx.Client(timeout=TIMEOUT_SECONDS) as client:
        replies = [_ask(client, url, request, key) for _ in range(settings.model_samples)]
    usable = [reply for reply in replies if reply]
    if not usable:
        raise OracleError("fixes.model_url: every reply of the model was empty")
    return Samples(sum(check_fires(case, catalog, reply, {}) for reply in usable), len(usable))


def _request(
    case: EvalCase, agent: Agent, prompt: str, catalog: Catalog, settings: FixSettings
) -> dict[str, Any]:
    no_arguments = {"type": "object", "properties": {}}
    functions = [
        {"name": name, "description": catalog.tools[name].description, "parameters": no_arguments}
        for name in agent.tools
    ]
    request = {
        "model": settings.model_name,
        "messages": [{"role": "system", "content": prompt}, {"role": "user", "content": case.caller}],
        "tools": [{"type": "function", "function": function} for function in functions],
        "temperature": 1,
        "max_tokens": MAX_TOKENS,
    }
    return {name: value for name, value in request.items() if value}


def _ask(client: httpx.Client, url: str, request: dict[str, Any], key: str | None) -> list[Message]:
    try:
        response = client.post(url, json=request, headers={"Authorization": f"Bearer {key}"} if key else {})
        return _messages(response.raise_for_status().json()["choices"][0]["message"])
    except httpx.HTTPStatusError as error:
        raise OracleError(f"fixes.model_url: the model answered {error.response.status_code}") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise OracleError(f"fixes.model_url: the model did not answer: {type(error).__name__}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise OracleError("fixes.model_url: the answer is not a chat completion") from None


def _messages(reply: dict[str, Any]) -> list[Message]:
    text = (reply.get("content") or "").strip()
    calls = [ToolCall(call["function"]["name"], result="{}") for call in reply.get("tool_calls") or ()]
    return [Speech("agent", text), *calls] if text else [*calls]
