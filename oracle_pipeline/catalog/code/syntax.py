"""What the two languages have in common, as far as agents are built from it."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(eq=False)
class Scope:
    parent: "Scope | None" = None
    names: "dict[str, Expr]" = field(default_factory=dict)  # the latest definition of each
    returns: "list[Expr]" = field(default_factory=list)

    def lookup(self, name: str) -> "Expr | None":
        return self.names.get(name) or (self.parent.lookup(name) if self.parent else None)


@dataclass(eq=False)
class Module:
    file: str  # relative to the catalog
    text: str
    blob: str | None = None
    scope: Scope = field(default_factory=Scope)
    is_broken: bool = False
    imports: "list[Import]" = field(default_factory=list)
    definitions: "list[tuple[str, Expr, Scope]]" = field(default_factory=list)
    calls: "list[Call]" = field(default_factory=list)
    texts: "list[Text]" = field(default_factory=list)
    changes: "list[Change]" = field(default_factory=list)

    @property
    def is_python(self) -> bool:
        return self.file.lower().endswith(".py")


@dataclass(frozen=True, slots=True)
class Span:
    module: Module
    start: int  # offsets into its text
    end: int

    @property
    def source(self) -> str:
        return self.module.text[self.start : self.end]

    def holds(self, other: "Span") -> bool:
        return self.module is other.module and self.start <= other.start and other.end <= self.end


@dataclass(eq=False)
class Expr:
    """By itself, something that cannot be known without running the code."""

    at: Span


@dataclass(eq=False)
class Words(Expr):
    """A number, or a run of a string that is written as it reads, or one escape."""

    words: str


@dataclass(eq=False)
class Hole(Expr):
    value: Expr


@dataclass(eq=False)
class Text(Expr):
    opening: str  # its prefix and quote
    parts: list[Words | Hole]


@dataclass(eq=False)
class Name(Expr):
    name: str
    scope: Scope
    so_far: Expr | None  # its definition in this very scope, at this point

    @property
    def definition(self) -> Expr | None:
        return self.so_far or self.scope.lookup(self.name)


@dataclass(eq=False)
class Member(Expr):
    owner: Expr
    name: str


@dataclass(eq=False)
class Index(Expr):
    owner: Expr
    key: Expr


@dataclass(eq=False)
class Items(Expr):
    items: list[Expr]


@dataclass(eq=False)
class Spread(Expr):
    value: Expr


@dataclass(eq=False)
class Each(Expr):
    """A loop's variable."""

    among: Expr


@dataclass(eq=False)
class Entry(Expr):
    key: str | None  # None: the value is spread, or its key is computed
    value: Expr


@dataclass(eq=False)
class Record(Expr):
    entries: list[Entry]


@dataclass(eq=False)
class Call(Expr):
    callee: Expr
    arguments: list[Expr]
    keywords: list[Entry]


@dataclass(eq=False)
class Sum(Expr):
    parts: list[Expr]


@dataclass(eq=False)
class Either(Expr):
    """One of these, or with a single option, that or nothing."""

    options: list[Expr]


@dataclass(eq=False)
class Parameter(Expr):
    name: str
    position: int | None  # None: it is given by name only
    default: Expr | None = None
    takes_the_rest: bool = False


@dataclass(eq=False)
class Function(Expr):
    name: str
    parameters: list[Parameter]
    scope: Scope
    decorators: list[Expr] = field(default_factory=list)
    doc: str = ""


@dataclass(eq=False)
class Class(Expr):
    name: str
    bases: list[Expr]
    scope: Scope
    this: Parameter


@dataclass(eq=False)
class Import(Expr):
    source: str  # as written
    name: str | None  # None: the module itself; "*": all of its names
    statement: Span


@dataclass(frozen=True, slots=True)
class Change:
    """`owner.field = value`, or an addition to that field."""

    owner: Expr
    field: str
    value: Expr
    replaces: bool


def last_name(expr: Expr) -> str:
    """`Agent` in `voice.Agent[Context](...)`."""
    if isinstance(expr, Call):
        return last_name(expr.callee)
    if isinstance(expr, Index):
        return last_name(expr.owner)
    return expr.name if isinstance(expr, Name | Member | Function | Class) else ""


def calls_in(span: Span) -> Iterator[Call]:
    return (call for call in span.module.calls if span.holds(call.at))
