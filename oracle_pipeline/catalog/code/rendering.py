"""The text that an expression gives the model, with the place where each part of it is written."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.project import (
    DEEPEST,
    Namespace,
    Project,
    Value,
    first_argument,
    folders_above,
    returned,
)
from oracle_pipeline.model.errors import OracleError

_MOST_STEPS = 50_000  # constants that each repeat the last can double without end
_FEWEST_WORDS = 4  # fewer are a name or a figure, not an instruction
_KEEP_THE_TEXT = (
    "strip", "lstrip", "rstrip", "trim", "trimStart", "trimEnd", "replace", "replaceAll", "format_map",
    "render", "substitute", "safe_substitute",
)  # fmt: skip
_WRAP_THE_TEXT = (
    "dedent", "cleandoc", "str", "String", "stripIndent", "stripIndents", "outdent", "raw", "Template",
    "prompt_with_handoff_instructions", "promptWithHandoffInstructions", "inject_session_state",
)  # fmt: skip
_LOADS_A_FILE = re.compile("read|load|open", re.IGNORECASE)
_PROMPT_FILE = re.compile(r"[\w./-]+\.(?:md|txt|prompt|j2|jinja2?|ya?ml)")


@dataclass(frozen=True, slots=True)
class Fragment:
    words: str
    at: s.Span | None = None  # None: no string of the repository holds it
    literal: s.Text | None = None  # None: it is in a file of prose, or in no string
    is_certain: bool = True  # False: only some callers get it
    is_placeholder: bool = False


class Renderer:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._steps = 0

    def render(
        self, value: Value, depth: int = 0, fills: Mapping[str | None, Value] | None = None
    ) -> list[Fragment]:
        """`fills` are the arguments of a `format` call around it."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise OracleError("its prompt is built from too many parts to follow")
        if depth > DEEPEST:
            return []
        if (loaded := self._loaded(value)) is not None:
            return [f for line in loaded for f in self._formatted(line, depth + 1, fills)]
        written, value = value.expr, self._project.resolve(value)
        match expr := value.expr:
            case s.Words():
                return [Fragment(expr.words)]
            case s.Text():
                return [f for part in expr.parts for f in self._part(value.to(part), expr, depth + 1, fills)]
            case s.Sum():
                return [f for part in _addends(expr) for f in self.render(value.to(part), depth + 1, fills)]
            case s.Either():
                options = [self.render(value.to(option), depth + 1, fills) for option in expr.options]
                if any(map(is_prose, options)):
                    return _uncertain(_joined([each for each in options if has_words(each)], "\n\n"))
            case s.Function() if body := returned(value):
                return self.render(body, depth + 1)
            case s.Call() if (made := self._call(value, expr, depth + 1)) is not None:
                return made
            case Namespace() if expr.dotted.endswith("RECOMMENDED_PROMPT_PREFIX"):
                return []  # the SDK's own account of hand-offs
        name = re.findall(r"\w+", s.last_name(written) or "value")[-1]
        return [Fragment(f"{{{name}}}", is_placeholder=True)]

    def _part(
        self, part: Value, literal: s.Text, depth: int, fills: Mapping[str | None, Value] | None
    ) -> Iterator[Fragment]:
        expr = part.expr
        if isinstance(expr, s.Hole):
            yield from self._filled(part.to(expr.value), expr.at, literal, depth)
        elif isinstance(expr, s.Words):
            yield from self._formatted(Fragment(expr.words, expr.at, literal), depth, fills)

    def _formatted(
        self, run: Fragment, depth: int, fills: Mapping[str | None, Value] | None
    ) -> Iterator[Fragment]:
        if not (fills and run.at and run.words == run.at.source):
            yield run
            return
        start = run.at.start
        for piece in filter(None, re.split(r"(\{\{|\}\}|\{\w+(?::[^{}]*)?\})", run.words)):
            at = s.Span(run.at.module, start, start := start + len(piece))
            if piece[0] == "{" and (fill := fills.get(piece.strip("{}").partition(":")[0])):
                yield from self._filled(fill, at, run.literal, depth)
            else:
                yield Fragment(piece[0] if piece in ("{{", "}}") else piece, at, run.literal)

    def _filled(self, value: Value, hole: s.Span, literal: s.Text | None, depth: int) -> list[Fragment]:
        """A name or a figure counts as written where it is used, so that no rule is ever added to it."""
        inner = self.render(value, depth)
        if is_prose(inner) or not inner:
            return inner
        return [Fragment(text_of(inner), hole, literal, is_placeholder=not has_words(inner))]

    def _call(self, value: Value, call: s.Call, depth: int) -> list[Fragment] | None:
        name, first = s.last_name(call), first_argument(value)
        if name in _WRAP_THE_TEXT and first:
            return self.render(first, depth)
        if not isinstance(call.callee, s.Member):
            return None
        owner = value.to(call.callee.owner)
        if name == "join" and first:
            lines, joint = (first, owner) if call.at.module.is_python else (owner, first)
            items = items_of(self._project, lines)
            rendered = [
                self.render(item, depth) if is_certain else _uncertain(self.render(item, depth))
                for item, is_certain in items
            ]
            return _joined(rendered, self._project.literal(joint) or "")
        if name == "format":
            return self.render(owner, depth, self._project.keywords(value))
        return self.render(owner, depth) if name in _KEEP_THE_TEXT else None

    def _loaded(self, value: Value) -> list[Fragment] | None:
        """The file that a call such as `load_prompt("triage.md")` reads."""
        for _ in range(DEEPEST):
            if isinstance(value.expr, s.Call) and _LOADS_A_FILE.search(s.last_name(value.expr)):
                for file in self._files_named(value):
                    if source := self._project.read(file):
                        at = s.Span(s.Module(file, source.text), 0, len(source.text))
                        return list(_lines(at))
            if (following := self._project.step(value)) is None:
                break
            value = following
        return None

    def _files_named(self, call: Value) -> Iterator[str]:
        module = call.expr.at.module
        words = list(self._strings(call, 0))
        if not (name := next(filter(_PROMPT_FILE.fullmatch, words), None)):
            return
        path = posixpath.join(*[w for w in words[: words.index(name)] if re.fullmatch(r"[\w./-]+", w)], name)
        for folder in folders_above(module.file):
            for below in dict.fromkeys((path, name, f"prompts/{name}")):
                yield posixpath.normpath(posixpath.join(folder, below.lstrip("/")))

    def _built_name(self, value: Value) -> str | None:
        """Such as f"{name}.md" or `name + ".md"`, where each part is known."""
        expr = value.expr
        parts = expr.parts if isinstance(expr, s.Text | s.Sum) else []
        inner = (part.value if isinstance(part, s.Hole) else part for part in parts)
        words = [self._project.literal(value.to(part)) for part in inner]
        return "".join(filter(None, words)) if all(words) else None

    def _strings(self, value: Value, depth: int) -> Iterator[str]:
        """Those in an expression, and in the variables that it names, in order."""
        expr = value.expr
        if words := self._project.literal(value):
            yield words
        elif depth > 6:
            return
        elif words := self._built_name(value):
            yield words
        elif isinstance(expr, s.Call | s.Member):
            for part in [expr.callee, *expr.arguments] if isinstance(expr, s.Call) else [expr.owner]:
                yield from self._strings(value.to(part), depth + 1)
        elif isinstance(expr, s.Sum | s.Items):
            for part in expr.parts if isinstance(expr, s.Sum) else expr.items:
                yield from self._strings(value.to(part), depth + 1)
        elif isinstance(expr, s.Name | s.Parameter) and (following := self._project.step(value)):
            yield from self._strings(following, depth + 1)


def items_of(project: Project, value: Value, depth: int = 0) -> list[tuple[Value, bool]]:
    """A list's items, each with whether it is always there. What is no list is its own only item."""
    found = project.resolve(value)
    match expr := found.expr:
        case _ if depth > 8:
            pass
        case s.Items():
            return [
                each
                for item in expr.items
                for each in (
                    items_of(project, found.to(item.value), depth + 1)
                    if isinstance(item, s.Spread)
                    else [(found.to(item), True)]
                )
            ]
        case s.Sum():
            return [each for part in _addends(expr) for each in items_of(project, found.to(part), depth + 1)]
        case s.Either():
            return [(i, False) for o in expr.options for i, _ in items_of(project, found.to(o), depth + 1)]
        case s.Call() if s.last_name(expr) in ("list", "tuple") and (inner := first_argument(found)):
            return items_of(project, inner, depth + 1)
        case s.Call(callee=s.Member(name="map"), arguments=[s.Function() as each]):
            return [(item, False) for item in [returned(found.to(each))] if item]
        case s.Call(callee=s.Member(name="values") as method):  # a dictionary's, or `Object.values`
            record = project.resolve(first_argument(found) or found.to(method.owner))
            if isinstance(record.expr, s.Record):
                return [(item, True) for item in project.entries(record).values()]
        case s.Call(callee=s.Member(name="filter" | "copy") as method):
            return items_of(project, found.to(method.owner), depth + 1)
        case _ if expr.at.source in ("None", "undefined", "null"):
            return []
    return [(value, True)]


def each_of(project: Project, value: Value) -> list[Value]:
    """All that a loop's variable stands for. Anything else stands for itself."""
    found = project.resolve(value)
    if not isinstance(found.expr, s.Each):
        return [value]
    return [item for item, _ in items_of(project, found.to(found.expr.among))]


def render(project: Project, value: Value) -> list[Fragment]:
    return Renderer(project).render(value)


def text_of(fragments: list[Fragment]) -> str:
    return "".join(fragment.words for fragment in fragments)


def has_words(fragments: list[Fragment]) -> bool:
    return any(f.words.strip() and not f.is_placeholder for f in fragments)


def is_prose(fragments: list[Fragment]) -> bool:
    return len(text_of([f for f in fragments if not f.is_placeholder]).split()) >= _FEWEST_WORDS


def _addends(total: s.Sum) -> list[s.Expr]:
    """Each `+=` nests the sum so far one deeper."""
    parts = list(total.parts)
    while parts and isinstance(parts[0], s.Sum):
        parts[:1] = parts[0].parts
    return parts


def _lines(file: s.Span) -> Iterator[Fragment]:
    for found in re.finditer("\r\n?|[^\r\ufeff]+", file.source):
        yield Fragment("\n" if found[0][0] == "\r" else found[0], s.Span(file.module, *found.span()))


def _joined(parts: list[list[Fragment]], joint: str) -> list[Fragment]:
    return [fragment for part in parts for fragment in (Fragment(joint), *part)][1:]


def _uncertain(fragments: list[Fragment]) -> list[Fragment]:
    return [replace(fragment, is_certain=False) for fragment in fragments]
