"""Small changes to oracle.yaml that leave its comments, order and layout as they are."""

import json
import re
from typing import Any

import yaml

from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit

_SAYS_IT_IS_OFF = re.compile(r"(?i)\A[ \t]+#[^\r\n]*\b(?:off|false|disabled)\b[^\r\n]*")  # no longer true
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w.-]*")


def bind_tool(text: str, agent: str, tool: str) -> str:
    entry = _child(_child(yaml.compose(text), "agents"), agent)
    tools = _child(entry, "tools")
    name = tool if _PLAIN_NAME.fullmatch(tool) else json.dumps(tool)
    if tools is None:
        edited = _add_key(text, entry, f"tools: [{name}]")
    elif isinstance(tools, yaml.SequenceNode):
        edited = _add_item(text, tools, name)
    elif tools.tag.endswith(":null"):
        edited = _replace(text, tools, f"[{name}]")
    else:
        edited = _replace(text, tools, f"[{_source(text, tools)}, {name}]")
    had = _data(text)["agents"][agent].get("tools")
    kept = had if isinstance(had, list) else [had] * (had not in (None, "", "~", "null"))
    return _only_changed(text, edited, ("agents", agent, "tools"), [*kept, tool])


def follow_handoffs(text: str) -> str:
    setting = _child(_child(yaml.compose(text), "rubric"), "follow_handoffs")
    if setting is None:
        raise CannotEdit("the catalog has no `rubric.follow_handoffs` to turn on")
    end = setting.end_mark.index
    rest = _SAYS_IT_IS_OFF.sub("", text[end:], count=1)
    return _only_changed(
        text, _replace(text[:end], setting, "true") + rest, ("rubric", "follow_handoffs"), "true"
    )


def _child(node: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _source(text: str, node: yaml.Node) -> str:
    return text[node.start_mark.index : node.end_mark.index]


def _replace(text: str, node: yaml.Node, new: str) -> str:
    gap = "" if _source(text, node) else " "
    return text[: node.start_mark.index] + gap + new + text[node.end_mark.index :]


def _add_item(text: str, items: yaml.SequenceNode, name: str) -> str:
    if not items.value:
        return _replace(text, items, f"[{name}]")
    last = items.value[-1]
    end = last.end_mark.index
    if items.flow_style:
        return f"{text[:end]}, {name}{text[end:]}"
    line_start = text.rfind("\n", 0, last.start_mark.index) + 1
    line_end = end + len(re.split(r"\r?\n", text[end:], maxsplit=1)[0])
    return (
        text[:line_end] + _newline(text) + text[line_start : last.start_mark.index] + name + text[line_end:]
    )


def _add_key(text: str, mapping: yaml.Node | None, pair: str) -> str:
    if not (isinstance(mapping, yaml.MappingNode) and mapping.value):
        raise CannotEdit("the agent's entry in the catalog has no place for a list of tools")
    first = mapping.value[0][0].start_mark
    joint = ", " if mapping.flow_style else _newline(text) + " " * first.column
    return text[: first.index] + pair + joint + text[first.index :]


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _data(text: str) -> Any:
    """Every scalar as text, and every alias as a copy, so that a change to a shared value shows twice."""
    return json.loads(json.dumps(yaml.load(text, yaml.BaseLoader)))


def _only_changed(text: str, edited: str, path: tuple[str, ...], value: Any) -> str:
    wanted = holder = _data(text)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    try:
        if "<<" not in holder and _data(edited) == wanted:
            return edited
    except yaml.YAMLError:
        pass
    raise CannotEdit(f"`{'.'.join(path)}` is shared with other entries of the catalog through a YAML alias")
