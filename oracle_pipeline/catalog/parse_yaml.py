"""YAML values that know their line. A scalar stays the text that was typed until a type is asked for.

That is why an id such as 0042 or 1e5 and a topic word such as `no` survive.
"""

import difflib
import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import yaml

from oracle_pipeline.model.errors import OracleError

MAX_DEPTH = 50

_NULL = "tag:yaml.org,2002:null"
_MERGE = "tag:yaml.org,2002:merge"
_FLAGS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def closest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_folded = {name.casefold(): name for name in known}
    found = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[found[0]] if found else None


def suggest(word: str, known: Collection[str]) -> str:
    near = closest(word, known)
    return f"did you mean {near!r}?" if near else f"expected one of: {', '.join(known)}"


@dataclass(frozen=True, slots=True)
class Value:
    """One value of the file. A key that is absent, or left empty, gives a value that is false."""

    node: yaml.Node | None
    file: str
    line: int
    name: str  # as in `agents.triage.tools`

    def __bool__(self) -> bool:
        return self.node is not None and self.node.tag != _NULL and self.node.value != ""

    def mistake(self, problem: str) -> OracleError:
        place = f"{self.name}: " if self.name else ""
        return OracleError(f"{self.file} line {self.line}: {place}{problem}")

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def text(self) -> str | None:
        if self.node is None or not self:
            return None
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.mistake("expected one value; put quotes around text that holds a colon or a bracket")
        return str(self.node.value).strip() or None

    def required_text(self) -> str:
        text = self.text()
        if text is None:
            raise self.mistake("a value is needed here")
        return text

    def flag(self, default: bool) -> bool:
        text = self.text()
        if text is not None and text.lower() not in _FLAGS:
            raise self.mistake(f"{text!r} is neither true nor false")
        return default if text is None else _FLAGS[text.lower()]

    def count(self, default: int, least: int) -> int:
        text = self.text() or str(default)
        if not re.fullmatch("[0-9]{1,9}", text) or int(text) < least:
            raise self.mistake(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    def positive_number(self, default: float) -> float:
        text = self.text() or str(default)
        if not re.fullmatch(r"[0-9]*\.?[0-9]+", text) or not 0 < float(text) < math.inf:
            raise self.mistake(f"{text!r} is not a number above 0, such as 90 or 0.5")
        return float(text)

    def choice(self, choices: Collection[str]) -> str | None:
        text = self.text()
        if text is not None and text.lower() not in choices:
            raise self.mistake(f"{text!r} is not known; {suggest(text, choices)}")
        return text and text.lower()

    def items(self) -> list["Value"]:
        """A lone value counts as a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [self] if self else []
        return [item for node in self.node.value if (item := self._child(node, node, self.name))]

    def texts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item.required_text() for item in self.items()))

    def entries(self) -> dict[str, "Value"]:
        """A mapping whose keys are the user's own names."""
        if self.node is None or not self.node.value or not self:
            return {}
        if not self.is_mapping:
            raise self.mistake("expected `name: value` entries here")
        merged: dict[str, Value] = {}
        own: dict[str, Value] = {}
        for key_node, node in self.node.value:
            key = self._child(key_node, key_node, self.name)
            if key_node.tag == _MERGE:
                merged = key._merged(node) | merged
                continue
            name = key.required_text()
            if name in own:
                raise key.mistake(f"{name!r} is already on line {own[name].line}; keep one of the two")
            own[name] = self._child(node, key_node, self._name_of(name))
        return merged | own

    def fields(self, *known: str) -> dict[str, "Value"]:
        """A mapping whose keys are ours. Keys that start with `x-` are left for anchors and notes."""
        entries = self.entries()
        for name, value in entries.items():
            if name not in known and not name.startswith("x-"):
                key = Value(None, self.file, value.line, self.name)
                raise key.mistake(f"unknown key {name!r}; {suggest(name, known)}")
        absent = {name: Value(None, self.file, self.line, self._name_of(name)) for name in known}
        return absent | entries

    def _merged(self, node: yaml.Node) -> dict[str, "Value"]:
        merged: dict[str, Value] = {}
        for source in Value(node, self.file, self.line, self.name).items():
            merged = source.entries() | merged
        return merged

    def _child(self, node: yaml.Node, at: yaml.Node, name: str) -> "Value":
        return Value(node, self.file, at.start_mark.line + 1, name)

    def _name_of(self, key: str) -> str:
        shown = key if key.isprintable() else repr(key)
        return f"{self.name}.{shown}" if self.name else shown


def load(text: str, file: str) -> Value:
    if stray := re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]", text):
        line = text.count("\n", 0, stray.start()) + 1
        raise OracleError(f"{file} line {line}: this is not UTF-8 text; save the file as UTF-8")
    # Text pasted from a web page or a chat has no-break spaces, which YAML does not take for spaces.
    text = text.replace("\xa0", " ")
    try:
        _check_depth(text, file)
        return Value(yaml.compose(text, _Loader), file, 1, "")
    except yaml.YAMLError as error:
        raise _syntax_mistake(error, text, file) from None


def _check_depth(text: str, file: str) -> None:
    """libyaml builds nodes by recursion, and would crash the process on very deep nesting."""
    open_anchors: list[str | None] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_anchors.append(event.anchor)
        elif isinstance(event, yaml.CollectionEndEvent):
            open_anchors.pop()
        holds_itself = isinstance(event, yaml.AliasEvent) and event.anchor in open_anchors
        if holds_itself or len(open_anchors) > MAX_DEPTH:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise OracleError(f"{file} line {line}: nested more than {MAX_DEPTH} deep")


def _syntax_mistake(error: yaml.YAMLError, text: str, file: str) -> OracleError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return OracleError(f"{file}: not valid YAML: {str(error).splitlines()[0]}")
    at = error.problem_mark.line
    line = "".join(text.split("\n")[at : at + 1])
    if "\t" in line[: len(line) - len(line.lstrip())]:
        problem = "indent with spaces, not tabs"
    elif line.startswith("```"):
        problem = "delete the Markdown fence"
    elif line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        problem = "a merge conflict is not resolved"
    elif error.context_mark is not None and error.context_mark.line != at:
        problem = f"{error.problem}, {error.context} that starts on line {error.context_mark.line + 1}"
    else:
        problem = f"{error.problem}; check the indentation, and quote text that holds a colon"
    return OracleError(f"{file} line {at + 1}: not valid YAML: {problem}")
