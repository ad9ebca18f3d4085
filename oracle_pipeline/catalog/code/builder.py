"""The part of reading a syntax tree that is the same in both languages."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

from tree_sitter import Language, Node, Parser

from oracle_pipeline.catalog.code import syntax as s

_ESCAPE = r"\\(?:\r?\n|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)"
_ESCAPED = {"n": "\n", "t": "\t", "r": "", "\n": "", "\r\n": ""}
_ADDS_ITEMS = ("append", "push")


class Builder(ABC):
    branching: tuple[str, ...]  # the statements whose bodies may not run

    def __init__(self, module: s.Module) -> None:
        self.module = module
        self.scope = module.scope
        self._class: s.Class | None = None
        self._is_conditional = False
        sizes = (len(char.encode(errors="replace")) for char in module.text)
        self._bytes = None if module.text.isascii() else list(accumulate(sizes, initial=0))

    def build(self, grammar: object) -> None:
        root = Parser(Language(grammar)).parse(self.module.text.encode(errors="replace")).root_node
        self.module.is_broken = root.has_error
        self.read(root)

    @abstractmethod
    def known(self, node: Node) -> s.Expr | None:
        """None for a kind of node that only holds others."""

    def read(self, node: Node) -> s.Expr:
        if found := self.known(node):
            return found
        was = self._is_conditional
        self._is_conditional |= node.type in self.branching
        for child in children(node):
            self.read(child)
        self._is_conditional = was
        return s.Expr(self.span(node))

    def field(self, node: Node, name: str) -> s.Expr:
        child = node.child_by_field_name(name)
        return self.read(child) if child else s.Expr(self.span(node))

    def inner(self, node: Node) -> s.Expr:
        return next(map(self.read, children(node)), s.Expr(self.span(node)))

    def source(self, node: Node, field: str | None = None) -> str:
        child = node.child_by_field_name(field) if field else node
        return self.span(child).source if child else ""

    def span(self, node: Node) -> s.Span:
        if self._bytes is None:
            return s.Span(self.module, node.start_byte, node.end_byte)
        return s.Span(self.module, *(bisect_left(self._bytes, at) for at in node.byte_range))

    def name(self, node: Node) -> s.Name:
        name = self.source(node)
        return s.Name(self.span(node), name, self.scope, self.scope.names.get(name))

    def define(self, name: str, value: s.Expr) -> None:
        self.module.definitions.append((name, value, self.scope))
        before = self.scope.names.get(name)
        is_choice = before and self._is_conditional and not isinstance(value, s.Import)
        self.scope.names[name] = s.Either(value.at, [before, value]) if before and is_choice else value

    def assign(self, target: s.Expr, value: s.Expr, adds: bool = False) -> s.Expr:
        added = s.Either(value.at, [value]) if self._is_conditional else value
        if isinstance(target, s.Name) and not adds:
            self.define(target.name, value)
        elif isinstance(target, s.Items):  # `a, b = ...`
            items = dict(enumerate(value.items if isinstance(value, s.Items) else ()))
            for place, each in enumerate(target.items):
                self.assign(each, items.get(place) or s.Index(each.at, value, s.Words(each.at, str(place))))
        elif isinstance(target, s.Name) and target.so_far:
            self.scope.names[target.name] = s.Sum(value.at, [target.so_far, added])
        elif isinstance(target, s.Member) and self._class and target.owner.at.source in ("self", "this"):
            self._class.scope.names.setdefault(target.name, value)
        elif isinstance(target, s.Member):
            replaces = not (adds or self._is_conditional)
            self.module.changes.append(s.Change(target.owner, target.name, added, replaces))
        return value

    def loop(self, node: Node) -> None:
        """Its variable stands for each item, and its body may not run."""
        self.scope.names[self.source(node, "left")] = s.Each(self.span(node), self.field(node, "right"))
        was, self._is_conditional = self._is_conditional, True
        for child in node.children_by_field_name("body") + node.children_by_field_name("alternative"):
            self.read(child)
        self._is_conditional = was

    def bring_in(self, alias: str, at: Node, source: str, name: str | None, statement: Node) -> None:
        imported = s.Import(self.span(at), source, name, self.span(statement))
        self.module.imports.append(imported)
        if name != "*":
            self.define(alias, imported)

    def call(self, node: Node, callee: s.Expr, given: Sequence[s.Expr]) -> s.Call:
        arguments = [each for each in given if not isinstance(each, s.Entry)]
        call = s.Call(self.span(node), callee, arguments, [e for e in given if isinstance(e, s.Entry)])
        self.module.calls.append(call)
        if isinstance(callee, s.Member) and arguments and callee.name in (*_ADDS_ITEMS, "extend"):
            added = s.Items(call.at, arguments) if callee.name in _ADDS_ITEMS else arguments[0]
            self.assign(callee.owner, added, adds=True)
        return call

    def operation(self, node: Node) -> s.Expr | None:
        operator = self.source(node, "operator")
        if operator in ("or", "||", "??"):
            return s.Either(self.span(node), [self.field(node, "left"), self.field(node, "right")])
        if operator == "%":
            return left if isinstance(left := self.field(node, "left"), s.Text | s.Name) else None
        if operator not in ("+", "/"):  # the second joins paths
            return None
        # A loop, since a prompt may be the sum of more lines than Python can recurse through.
        links = [node]
        while (first := links[-1].child_by_field_name("left")) and self.source(first, "operator") == operator:
            links.append(first)
        parts = [self.field(links[-1], "left"), *(self.field(link, "right") for link in reversed(links))]
        return s.Sum(self.span(node), parts) if operator == "+" else s.Items(self.span(node), parts)

    def text(self, node: Node, opening: str, holes: Sequence[Node]) -> s.Text:
        at, prefix = self.span(node), opening.rstrip("\"'`").lower()
        special = "|".join([r"\r\n", *[_ESCAPE] * ("r" not in prefix), *[r"\{\{|\}\}"] * ("f" in prefix)])
        parts: list[s.Words | s.Hole] = []
        done = at.start + len(opening)
        for hole in holes:
            parts += self._words(done, self.span(hole).start, special)
            parts.append(s.Hole(self.span(hole), self.inner(hole)))
            done = self.span(hole).end
        parts += self._words(done, at.end - len(opening) + len(prefix), special)
        self.module.texts.append(text := s.Text(at, opening, parts))
        return text

    def _words(self, start: int, end: int, special: str) -> Iterator[s.Words]:
        for number, piece in enumerate(re.split(f"({special})", self.module.text[start:end])):
            if piece:
                words = _unescaped(piece) if number % 2 else piece
                yield s.Words(s.Span(self.module, start, start + len(piece)), words)
            start += len(piece)

    @contextmanager
    def inside(self, scope: s.Scope, owner: s.Class | None = None) -> Iterator[None]:
        outer = self.scope, self._class, self._is_conditional
        self.scope, self._class, self._is_conditional = scope, owner or self._class, False
        yield
        self.scope, self._class, self._is_conditional = outer

    def function(self, node: Node, parameters: list[s.Parameter], is_expression: bool) -> s.Function:
        # A method does not see its class's names.
        in_class = self._class and self.scope is self._class.scope
        scope = s.Scope(self.scope.parent if in_class else self.scope, {p.name: p for p in parameters})
        with self.inside(scope):
            body = self.field(node, "body")
        if is_expression:
            scope.returns.append(body)
        return s.Function(self.span(node), self.source(node, "name"), parameters, scope)

    def class_(self, node: Node, bases: list[s.Expr]) -> s.Class:
        this = s.Parameter(self.span(node), "self", None)
        around = s.Scope(self.scope, dict.fromkeys(("self", "cls", "this"), this))
        this.default = made = s.Class(
            self.span(node), self.source(node, "name"), bases, s.Scope(around), this
        )
        with self.inside(made.scope, made):
            self.field(node, "body")
        self.define(made.name, made)
        return made


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def _unescaped(piece: str) -> str:
    body = piece[1:]
    if not piece.startswith("\\"):  # a doubled brace, or a Windows line end
        return body
    return chr(int(body[1:], 16)) if len(body) > 2 else _ESCAPED.get(body, body)
