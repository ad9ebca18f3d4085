"""Two versions of a fleet: what each agent is given under each, and the one standard that grades both."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from oracle_pipeline.analysis.prompts.prose import prose_of
from oracle_pipeline.analysis.transcript import Transcript
from oracle_pipeline.catalog.infer import catalog_for
from oracle_pipeline.catalog.model import Agent, Catalog, Prompt
from oracle_pipeline.model.conversation import ToolSpec
from oracle_pipeline.workflows.replay.exchanges import Exchange


@dataclass(frozen=True)
class Versions:
    old: Catalog
    new: Catalog

    @cached_property
    def changed(self) -> list[str]:
        """The agents with a prompt in both, whose prompt or tools differ."""
        return [
            slug
            for slug, agent in self.old.agents.items()
            if agent.prompt and slug in self.new.agents and self.new.agents[slug].prompt
            if as_given(self.old, slug) != as_given(self.new, slug)
        ]

    @cached_property
    def standard(self) -> Catalog:
        """The old rubric, and what either version demands or supplies: dropping a rule excuses nothing."""
        old, new = self.old, self.new
        agents = {slug: _both(old.agents[slug], new.agents[slug]) for slug in self.changed}
        return replace(
            old,
            agents={**old.agents, **agents},
            tools={**new.tools, **old.tools},
            topics={**new.topics, **old.topics},
        )

    def granted(self, slug: str) -> set[str]:
        return set(self.new.agents[slug].tools).difference(self.old.agents[slug].tools)

    def tools(self, version: Catalog, exchange: Exchange, known: Mapping[str, ToolSpec]) -> list[ToolSpec]:
        """As this call recorded them, or else another. One that no catalog lists is there if it was used."""
        conversation = exchange.conversation
        catalog = catalog_for(conversation, version)
        specs = {**known, **{spec.name: spec for spec in conversation.tools or () if spec.schema}}
        unlisted = [
            call.name
            for turn in Transcript(conversation, self.old).turns
            if turn.speaker and turn.speaker.slug == exchange.speaker
            for call in (*turn.own, *turn.follow_up)
            if call.name in specs and call.name not in self.standard.tools
        ]
        names = dict.fromkeys([*catalog.agents[exchange.speaker].tools, *unlisted])
        return [_spec(name, specs, version, self.old) for name in names]


def prompt_text(agent: Agent) -> str:
    return prose_of(agent.prompt).text.strip() if agent.prompt else ""


def as_given(catalog: Catalog, slug: str) -> tuple[str, dict[str, str]]:
    """All of an agent that reaches its model."""
    agent = catalog.agents[slug]
    return prompt_text(agent), {name: _description(name, catalog) for name in agent.tools}


def _spec(name: str, specs: Mapping[str, ToolSpec], version: Catalog, old: Catalog) -> ToolSpec:
    spec, described = specs.get(name, ToolSpec(name)), _description(name, version)
    is_reworded = described != _description(name, old)
    return replace(spec, description=described) if is_reworded or not spec.description else spec


def _description(name: str, catalog: Catalog) -> str:
    return catalog.tools[name].description if name in catalog.tools else ""


def _both(old: Agent, new: Agent) -> Agent:
    prompt = Prompt("\n\n".join(dict.fromkeys(map(prompt_text, (old, new)))))
    return replace(old, prompt=prompt, tools=tuple(dict.fromkeys(old.tools + new.tools)))
