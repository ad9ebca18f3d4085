"""Follows a name to what it stands for, across the files of a repository."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.model import SCRIPT_ENDINGS, SourceFile

DEEPEST = 40  # steps from a name to its value; a definition can refer to itself


@dataclass(frozen=True, eq=False)
class Value:
    expr: s.Expr
    given: "Mapping[s.Parameter, Value]" = field(default_factory=dict)  # the arguments in force

    def to(self, expr: s.Expr) -> "Value":
        return Value(expr, self.given)


@dataclass(eq=False)
class Namespace(s.Expr):
    """A module, or a name in one that the repository does not hold."""

    dotted: str
    module: s.Module | None = None


@dataclass(eq=False)
class Keywords(s.Expr):
    """What `**kwargs` took."""

    values: "dict[str | None, Value]"


class Project:
    def __init__(self, read: Callable[[str], SourceFile | None]) -> None:
        self.read = read
        self._modules: dict[str, s.Module | None] = {}

    @property
    def modules(self) -> list[s.Module]:
        """Those that have been read so far."""
        return list(filter(None, self._modules.values()))

    def module(self, file: str) -> s.Module | None:
        if file not in self._modules:
            source = self.read(file)
            self._modules[file] = _parsed(file, source) if source else None
        return self._modules[file]

    def resolve(self, value: Value, depth: int = 0) -> Value:
        """As far as it can be followed. A call to one of the repository's functions is what it returns."""
        while depth < DEEPEST and (following := self.step(value, depth := depth + 1)):
            value = following
        return value

    def step(self, value: Value, depth: int = 0) -> Value | None:
        match expr := value.expr:
            case s.Name():
                defined = expr.definition or self.exported(expr.at.module, expr.name)
                return value.to(defined) if defined else None
            case s.Parameter():
                return value.given.get(expr) or (value.to(expr.default) if expr.default else None)
            case s.Import():
                whole = Namespace(expr.at, expr.source, self.imported(expr.at.module, expr.source))
                return self.member(Value(whole), expr.name) if expr.name else Value(whole)
            case s.Member():
                return self.member(self.resolve(value.to(expr.owner), depth + 4), expr.name, depth + 4)
            case s.Index():
                owner = self.resolve(value.to(expr.owner), depth + 4)
                if isinstance(owner.expr, Namespace | s.Class):  # `Agent[Context]`
                    return owner
                return self.member(owner, self.literal(value.to(expr.key), depth + 4) or "", depth + 4)
            case s.Call():
                callee = self.resolve(value.to(expr.callee), depth + 4)
                if isinstance(callee.expr, s.Function):
                    return returned(self.called(callee, value, depth + 4))
                if s.last_name(expr) == "Field":
                    return self.keywords(value, depth + 4).get("default") or first_argument(value)
        return None

    def member(self, owner: Value, name: str, depth: int = 0) -> Value | None:
        match expr := owner.expr:
            case Namespace():
                found = self.exported(expr.module, name) if expr.module else None
                # A file named agents.py may itself import from the package `agents`.
                if found and not (isinstance(found, s.Import) and found.source == expr.dotted != "."):
                    return Value(found)
                dotted = f"{expr.dotted}{'' if expr.dotted.endswith('.') else '.'}{name}"
                below = self.imported(expr.at.module, dotted) if expr.at.module.is_python else None
                return Value(Namespace(expr.at, dotted, below))
            case s.Record() | Keywords():
                return self.entries(owner, depth).get(name)
            case s.Items() if not any(isinstance(item, s.Spread) for item in expr.items):
                return next((owner.to(item) for at, item in enumerate(expr.items) if str(at) == name), None)
            case s.Class():
                holders = (c for c in self.lineage(expr, depth) if name in c.scope.names)
                return next((owner.to(holder.scope.names[name]) for holder in holders), None)
            case s.Call():
                made = self.resolve(owner.to(expr.callee), depth + 4)
                if isinstance(made.expr, s.Class):
                    return self.keywords(owner, depth + 4).get(name) or self.member(made, name, depth + 4)
        return None

    def exported(self, module: s.Module, name: str, seen: tuple[s.Module, ...] = ()) -> s.Expr | None:
        if name in module.scope.names or module in seen:
            return module.scope.names.get(name)
        starred = (self.imported(module, each.source) for each in module.imports if each.name == "*")
        return next(filter(None, (self.exported(m, name, (*seen, module)) for m in starred if m)), None)

    def imported(self, module: s.Module, source: str) -> s.Module | None:
        files = (_python_files if module.is_python else _script_files)(module.file, source)
        is_own_package = source.startswith(".")
        candidates = (f for f in map(posixpath.normpath, files) if f != module.file or is_own_package)
        return next(filter(None, map(self.module, candidates)), None)

    def lineage(self, derived: s.Class, depth: int = 0) -> list[s.Class]:
        """The class, and then those of its bases that the repository holds."""
        found = [derived]
        for each in found:
            bases = (self.resolve(Value(base), depth + 4).expr for base in each.bases)
            found += [base for base in bases if isinstance(base, s.Class) and base not in found]
        return found

    def called(self, function: Value, call: Value, depth: int = 0) -> Value:
        """The function, with the call's arguments in force."""
        given = dict(function.given)
        if isinstance(function.expr, s.Function) and isinstance(call.expr, s.Call):
            named, placed = self.keywords(call, depth), dict(enumerate(call.expr.arguments))
            for parameter in function.expr.parameters:
                if parameter.takes_the_rest:
                    given[parameter] = Value(Keywords(parameter.at, named))
                elif parameter.position is not None and parameter.position in placed:
                    given[parameter] = call.to(placed[parameter.position])
                elif parameter.name in named:
                    given[parameter] = named.pop(parameter.name)
        return Value(function.expr, given)

    def keywords(self, call: Value, depth: int = 0) -> dict[str | None, Value]:
        """A call's named arguments, which TypeScript passes as an object."""
        if not isinstance(call.expr, s.Call):
            return {}
        if not call.expr.at.module.is_python and (options := first_argument(call)):
            return self.entries(self.resolve(options, depth + 4), depth)
        return self.entries(call.to(s.Record(call.expr.at, call.expr.keywords)), depth)

    def entries(self, record: Value, depth: int = 0) -> dict[str | None, Value]:
        """What is spread into it and cannot be read is under None."""
        if isinstance(record.expr, Keywords):
            return dict(record.expr.values)
        if not isinstance(record.expr, s.Record) or depth > DEEPEST:
            return {None: record}
        found: dict[str | None, Value] = {}
        for entry in record.expr.entries:
            value = record.to(entry.value)
            found |= (
                {entry.key: value} if entry.key else self.entries(self.resolve(value, depth + 4), depth + 4)
            )
        return found

    def literal(self, value: Value | None, depth: int = 0) -> str | None:
        """The words of a plain string."""
        expr = self.resolve(value, depth).expr if value else None
        parts = expr.parts if isinstance(expr, s.Text) else [expr]
        words = [part.words for part in parts if isinstance(part, s.Words)]
        return "".join(words) if len(words) == len(parts) else None


def returned(function: Value) -> Value | None:
    returns = function.expr.scope.returns if isinstance(function.expr, s.Function) else []
    if len(returns) > 1:
        return function.to(s.Either(function.expr.at, returns))
    return function.to(returns[0]) if returns else None


def first_argument(call: Value) -> Value | None:
    return call.to(call.expr.arguments[0]) if isinstance(call.expr, s.Call) and call.expr.arguments else None


def folders_above(file: str) -> Iterator[str]:
    """Nearest first, as far as the catalog's own folder."""
    while file and posixpath.basename(file) != "..":
        yield (file := posixpath.dirname(file))


def _python_files(file: str, source: str) -> Iterator[str]:
    path = source.lstrip(".").replace(".", "/")
    if dots := len(source) - len(source.lstrip(".")):
        roots = [posixpath.join(posixpath.dirname(file), *[".."] * (dots - 1))]
    else:
        # The SDK's own repository keeps it in src/agents, and its insides are no part of an app.
        roots = [*folders_above(file), *["src"] * (path.partition("/")[0] != "agents")]
    for root in roots:
        yield posixpath.join(root, path, "__init__.py")
        if path:
            yield posixpath.join(root, f"{path}.py")


def _script_files(file: str, source: str) -> Iterator[str]:
    if source.startswith("."):
        paths = [posixpath.join(posixpath.dirname(file), source)]
    elif source.startswith(("@/", "~/")):  # the usual alias for the app's own top folder
        paths = [posixpath.join(folder, source[2:]) for folder in folders_above(file)]
    else:
        paths = []
    for path in paths:
        stem = posixpath.splitext(path)[0] if path.endswith(SCRIPT_ENDINGS) else path
        yield from (f"{stem}{ending}" for ending in (*SCRIPT_ENDINGS, "/index.ts", "/index.js"))


# A drafter reads the repository again after each edit, and history reads it at each commit.
@lru_cache(maxsize=1024)
def _parsed(file: str, source: SourceFile) -> s.Module:
    module = s.Module(file, source.text, source.blob)
    try:
        if module.is_python:
            import tree_sitter_python

            from oracle_pipeline.catalog.code.python import PythonBuilder

            PythonBuilder(module).build(tree_sitter_python.language())
        else:
            from tree_sitter_typescript import language_tsx, language_typescript

            from oracle_pipeline.catalog.code.typescript import TypeScriptBuilder

            TypeScriptBuilder(module).build(language_typescript() if file.endswith("ts") else language_tsx())
    except RecursionError:
        return s.Module(file, source.text, source.blob, is_broken=True)
    return module
