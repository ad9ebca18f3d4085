"""Tries a prompt on a model at an OpenAI-compatible endpoint, and grades the replies with the checks."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace

from oracle_pipeline.adapters.chat_model import ChatModel, Reply
from oracle_pipeline.catalog.model import Catalog, FixSettings
from oracle_pipeline.model.conversation import Message, Speech, ToolSpec
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.fixes.evals.case import EvalCase
from oracle_pipeline.workflows.fixes.evals.running import check_fires
from oracle_pipeline.workflows.replay.context import chat_messages
from oracle_pipeline.workflows.replay.versions import as_given, prompt_text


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
    messages = chat_messages(prompt_text(agent), [Speech("caller", case.caller)])
    tools = [ToolSpec(name, description) for name, description in as_given(catalog, agent.slug)[1].items()]
    with closing(ChatModel(settings, environment)) as model:
        replies = [_messages(model.ask(messages, tools)) for _ in range(settings.model_samples)]
    usable = [reply for reply in replies if reply]
    if not usable:
        raise OracleError("fixes.model_url: every reply of the model was empty")
    return Samples(sum(check_fires(case, catalog, reply, {}) for reply in usable), len(usable))


def _messages(reply: Reply) -> list[Message]:
    calls = [replace(call, result="{}") for call in reply.calls]
    return [Speech("agent", reply.text), *calls] if reply.text else [*calls]
