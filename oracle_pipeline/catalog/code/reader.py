"""The prompts and bindings that a catalog names in source files."""

from collections.abc import Callable, Iterable

from oracle_pipeline.catalog.code.agents import Agents
from oracle_pipeline.catalog.code.named import Named, implied_name
from oracle_pipeline.catalog.code.project import Project
from oracle_pipeline.catalog.code.tools import CodeTool, equipment_of
from oracle_pipeline.catalog.model import Binding, Prompt, SourceFile
from oracle_pipeline.model.errors import OracleError


class CodeReader:
    def __init__(self, read: Callable[[str], SourceFile | None]) -> None:
        self._agents = Agents(Project(read))

    def wire(self, files: Iterable[str]) -> None:
        """One agent's file may give another its hand-offs, its tools or a part of its prompt."""
        self._agents.wiring += filter(None, map(self._agents.project.module, dict.fromkeys(files)))

    def prompt(
        self, file: str, name: str | None, called: tuple[str, ...] = (), is_shared: bool = False
    ) -> Prompt | None:
        """None where no name is given and the file implies none."""
        module = self._agents.project.module(file)
        meant = name or (implied_name(self._agents, module, called, is_shared) if module else None)
        prompt = Named.find(self._agents, file, meant).prompt() if meant else None
        if name and prompt is None:
            raise OracleError(
                f"{name} has no text that can be read without running the code; name what holds the text"
            )
        return prompt

    def binding(self, file: str, name: str, is_of_prompt: bool) -> tuple[Binding, list[CodeTool]] | None:
        """A prompt's name stands for the agent of its file that has that prompt, if there is just one."""
        named = Named.find(self._agents, file, name)
        if not is_of_prompt:
            equipment = named.equipment()
        elif owner := named.owner(self._agents.within(named.module)):
            name, equipment = named.name if named.agent else owner.key, equipment_of(self._agents, owner)
        else:
            return None
        tools = tuple(dict.fromkeys(tool.name for tool in equipment.tools))
        return Binding(file, name, tools, equipment.is_complete), equipment.tools
