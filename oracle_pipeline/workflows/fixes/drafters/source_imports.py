"""Adds an item to a list, or a name to a file's imports, in the layout that the file already has."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.project import Namespace, Project, Value, folders_above
from oracle_pipeline.workflows.fixes.drafters.checkout import Splice, at_end, line_before, line_end
from oracle_pipeline.workflows.fixes.drafters.prompt_files import CannotEdit


def with_item(brackets: s.Span, items: Sequence[s.Span], item: str) -> Splice:
    module = brackets.module
    if not items:
        return s.Span(module, brackets.end - 1, brackets.end - 1), item
    last = max(items, key=lambda each: each.end)
    # An item's own brackets are not part of its span.
    closing = re.match(r"(?:\s*\))*", module.text[last.end : brackets.end - 1])
    last = s.Span(module, last.start, last.end + (closing.end() if closing else 0))
    if (indent := line_before(last)).strip() or line_end(last).end >= brackets.end:
        return at_end(last), f", {item}"
    rest = s.Span(module, last.end, line_end(last).end)
    if rest.source.lstrip().startswith(","):
        return at_end(rest), f"\n{indent}{item},"
    return rest, f",{rest.source}\n{indent}{item}"


def import_into(project: Project, place: s.Span, home: s.Module, name: str) -> Iterator[Splice]:
    """Nothing, where the name already means at that place what it means in `home`."""
    module, wanted = place.module, project.exported(home, name)
    if here := project.exported(module, name):
        if not _is_same(project, here, wanted):
            raise CannotEdit(f"{name} already means something else in {module.file}")
        functions = (value for _, value, _ in module.definitions if isinstance(value, s.Function))
        if (
            here.at.module is module
            and here.at.end > place.start
            and not any(f.at.holds(place) for f in functions)
        ):
            raise CannotEdit(f"{name} is defined below the agent in {module.file}")
        return
    imported = wanted if isinstance(wanted, s.Import) else None
    origin = _lands_in(project, imported) if imported else home
    if origin and _depends_on(project, origin, module):
        raise CannotEdit(f"{origin.file} imports {module.file}, so {name} cannot be imported from it in turn")
    if imported and imported.name in (None, "default"):
        if origin and posixpath.dirname(home.file) != posixpath.dirname(module.file):
            raise CannotEdit(f"{name} is imported by a path that does not hold in {module.file}")
        yield _as_statement(module, imported.statement.source)
        return
    if not (imported or home.is_python or re.search(rf"\bexport\b[^=;(]*\b{name}\b", home.text)):
        raise CannotEdit(f"{home.file} does not export {name}")
    item = imported.at.source if imported else name
    source = _path_to(project, origin, module, imported) if origin else imported.source if imported else ""
    beside = [
        each
        for each in _top_imports(module)
        if each.name not in (None, "*", "default")
        and not each.statement.source.startswith(("import type", "export"))
        and (_supplies(project, each, origin, name) if origin else each.source == source)
    ]
    if beside:
        yield _among([each for each in beside if each.statement == beside[0].statement], item)
    elif module.is_python:
        yield _as_statement(module, f"from {source} import {item}")
    else:
        model = next((each.statement.source for each in _top_imports(module)), '";')
        quote = "'" if "'" in model else '"'
        yield _as_statement(
            module, f"import {{ {item} }} from {quote}{source}{quote}{';' * model.endswith(';')}"
        )


def _supplies(project: Project, imported: s.Import, origin: s.Module, name: str) -> bool:
    """Whether it is from that file, or from a package's front file that passes the name on."""
    found = project.imported(imported.at.module, imported.source)
    if found is None or found is origin:
        return found is origin
    passed = project.exported(found, name)
    is_private = isinstance(passed, s.Import) and passed.statement.source.startswith("import")
    is_front = posixpath.basename(found.file).startswith(("__init__.", "index."))
    wanted = project.exported(origin, name)
    return bool(is_front and passed and wanted and not is_private and _is_same(project, passed, wanted))


def _among(names: list[s.Import], item: str) -> Splice:
    written = [each.at.source for each in names]
    following = next((each.at for each in names if each.at.source > item), None)
    if following is None or written != sorted(written):
        statement = names[0].statement
        has_brackets = statement.source.endswith(")") or not statement.module.is_python
        return (
            with_item(statement, [each.at for each in names], item)
            if has_brackets
            else (at_end(statement), f", {item}")
        )
    indent = line_before(following)
    return s.Span(
        following.module, following.start, following.start
    ), f"{item}, " if indent.strip() else f"{item},\n{indent}"


def _as_statement(module: s.Module, statement: str) -> Splice:
    defined = [value.at.start for _, value, _ in module.definitions if not isinstance(value, s.Import)]
    imports = _top_imports(module)
    leading = [each for each in imports if each.at.start < min(defined, default=len(module.text))] or imports[
        :1
    ]
    if not leading:
        raise CannotEdit(f"{module.file} has no imports to add to")
    return line_end(leading[-1].statement), f"\n{statement}"


def _top_imports(module: s.Module) -> list[s.Import]:
    return [each for each in module.imports if not line_before(each.statement).strip("\ufeff")]


def _path_to(project: Project, origin: s.Module, module: s.Module, model: s.Import | None) -> str:
    folder = posixpath.dirname(module.file)
    if model and (not model.source.startswith(".") or posixpath.dirname(model.at.module.file) == folder):
        return model.source
    relative = posixpath.relpath(f"/{_stem(origin)}", f"/{folder}")
    own = [each.source for each in module.imports if each.source.startswith(".")]
    if not module.is_python:
        # Node's own modules need the ending, and a file with no such import yet does not show that.
        own = own or [
            each.source for other in project.modules for each in other.imports if each.source[:1] == "."
        ]
        ending = next((e for e in (".js", ".ts") if any(source.endswith(e) for source in own)), "")
        return f"{'' if relative.startswith('.') else './'}{relative}{ending}"
    if own:
        ups = relative.split("/").count("..")
        return "." * (ups + 1) + ".".join(part for part in relative.split("/") if part not in ("..", "."))
    shared = (f for f in folders_above(module.file) if origin.file.startswith(f"{f}/" if f else ""))
    root = next((f for f in shared if not project.read(posixpath.join(f, "__init__.py"))), "")
    return posixpath.relpath(f"/{_stem(origin)}", f"/{root}").replace("/", ".")


def _stem(module: s.Module) -> str:
    return posixpath.splitext(module.file)[0].removesuffix("/__init__")


def _lands_in(project: Project, imported: s.Import) -> s.Module | None:
    """None for a package from outside, even where a file here has its name."""
    found = project.resolve(Value(imported)).expr
    is_outside = isinstance(found, Namespace) and found.module is None
    return None if is_outside else project.imported(imported.at.module, imported.source)


def _depends_on(project: Project, module: s.Module, other: s.Module) -> bool:
    reached = [module]
    for each in reached:
        for imported in _top_imports(each):
            below = project.resolve(Value(imported)).expr
            found = (
                below.module
                if isinstance(below, Namespace) and below.module
                else _lands_in(project, imported)
            )
            if found and found not in reached:
                reached.append(found)
    return other in reached


def _is_same(project: Project, one: s.Expr, other: s.Expr | None) -> bool:
    first, second = (project.resolve(Value(each)).expr for each in (one, other or one))
    if isinstance(first, Namespace) and isinstance(second, Namespace):
        return (first.module or first.dotted) == (second.module or second.dotted)
    return first is second
