"""Reads what `oracle init` was pointed at: an app's source, ElevenLabs configs, conversations, rows."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from oracle_pipeline.adapters.files.names import INPUT_ENDINGS, ending_of
from oracle_pipeline.adapters.files.reading import Defaults, Refusal, find_files, read_file
from oracle_pipeline.adapters.git import top_folder
from oracle_pipeline.adapters.source_tree import app_files
from oracle_pipeline.catalog.agent_config import PROMPT_POINTER, dig, listed, tool_described
from oracle_pipeline.model.conversation import Conversation, ToolSpec
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.model.grade_row import GradeRow
from oracle_pipeline.workflows.init.draft import Draft
from oracle_pipeline.workflows.init.from_calls import add_conversation, add_row
from oracle_pipeline.workflows.init.from_code import add_code
from oracle_pipeline.workflows.init.from_configs import AgentFile, add_configs

_LARGEST_CONFIG = 5_000_000  # bytes; a larger file is not opened just to see whether it is one


def is_agent_folder(path: Path) -> bool:
    return (path / "agents.json").is_file() or (path / "agent_configs").is_dir()


def draft_from(paths: Sequence[Path], defaults: Defaults, catalog: Path) -> tuple[Draft, list[Refusal]]:
    """Configs and code are read first: what they state outranks what conversations suggest."""
    draft, refusals = Draft(), []
    folder = catalog.resolve().parent
    inner = [each for path in paths if not is_agent_folder(path) for each in _agent_folders_in(path)]
    configs = [
        path for path in dict.fromkeys([*paths, *inner]) if is_agent_folder(path) or _is_agent_config(path)
    ]
    for path in configs:
        project = path if path.is_dir() else path.resolve().parents[0].parent
        add_configs(draft, list(_agent_files(path, project, folder)), dict(_tools(project)))
    others = [path for path in paths if path not in configs]
    apps = [path for path in others if add_code(draft, path, folder)]
    named = find_files([path for path in others if path not in apps])
    # Calls that are kept in an app count, but most of its JSON, such as package.json, is no input.
    kept = [f for app in apps for f in app_files(app) if ending_of(f.name) in INPUT_ENDINGS and f.is_file()]
    seen = set()
    for found, must_read in [*((each, True) for each in named), *((each, False) for each in kept)]:
        if isinstance(found, Refusal):
            refusals.append(found)
        elif found.resolve() not in seen and not any(map(found.is_relative_to, inner)):
            seen.add(found.resolve())
            for record in read_file(found, defaults):
                if isinstance(record, Conversation):
                    add_conversation(draft, record)
                elif isinstance(record, GradeRow):
                    add_row(draft, record)
                elif must_read and isinstance(record, Refusal):
                    refusals.append(record)
    return draft, refusals


def _agent_folders_in(path: Path) -> list[Path]:
    """Those directly inside it, as when it is the top of a repository."""
    return sorted(each.parent for each in path.glob("*/agent_configs") if each.is_dir())


def _agent_files(path: Path, project: Path, catalog_folder: Path) -> Iterator[AgentFile]:
    ids = dict(_index(project, "agents"))
    files = (list(ids) or sorted(path.glob("agent_configs/**/*.json"))) if path.is_dir() else [path]
    if not files:
        raise OracleError(f"{path}: no agent is listed in agents.json or kept in agent_configs")
    for file in map(Path.resolve, files):
        config = _json(file)
        if not _has_prompt(config):
            raise OracleError(f"{file}: not an ElevenLabs agent: no text at {PROMPT_POINTER}")
        agent_id = ids.get(file) or config.get("agent_id")
        within_reach = file.is_relative_to(top_folder(catalog_folder) or catalog_folder)
        relative = Path(os.path.relpath(file, catalog_folder)).as_posix() if within_reach else None
        yield AgentFile(config, str(config.get("name") or file.stem), agent_id and str(agent_id), relative)


def _tools(project: Path) -> Iterator[tuple[str, ToolSpec]]:
    for file, tool_id in _index(project, "tools"):
        if tool_id and (described := tool_described(_json(file))):
            yield str(tool_id), ToolSpec(*described)


def _index(project: Path, kind: str) -> Iterator[tuple[Path, Any]]:
    """Config file and id of each entry in agents.json or tools.json."""
    index = project / f"{kind}.json"
    for entry in listed(_json(index), kind) if index.is_file() else ():
        if isinstance(config := dig(entry, "config"), str):
            yield (project / config.replace("\\", "/")).resolve(), entry.get("id")


def _is_agent_config(path: Path) -> bool:
    with suppress(OracleError):
        return path.is_file() and path.stat().st_size < _LARGEST_CONFIG and _has_prompt(_json(path))
    return False


def _has_prompt(config: Any) -> bool:
    return isinstance(dig(config, *PROMPT_POINTER.split("/")[1:]), str)


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise OracleError(f"{path}: cannot be read: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise OracleError(f"{path} line {error.lineno}: not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise OracleError(f"{path}: not valid JSON in UTF-8") from None
