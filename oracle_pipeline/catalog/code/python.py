"""Reads Python."""

from tree_sitter import Node

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.builder import Builder, children


class PythonBuilder(Builder):
    branching = ("if_statement", "while_statement", "except_clause", "match_statement")

    def known(self, node: Node) -> s.Expr | None:
        at = self.span(node)
        match node.type:
            case "identifier":
                return self.name(node)
            case "integer" | "float":
                return s.Words(at, at.source.replace("_", ""))
            case "string":
                holes = [child for child in children(node) if child.type == "interpolation"]
                return self.text(node, self.source(node.children[0]), holes)
            case "expression_statement" if [child.type for child in children(node)] == ["string"]:
                return s.Expr(at)  # a docstring
            case "concatenated_string":
                return s.Sum(at, [*map(self.read, children(node))])
            case "parenthesized_expression" | "await":
                return self.inner(node)
            case "binary_operator" | "boolean_operator":
                return self.operation(node)
            case "conditional_expression":
                return s.Either(at, [*map(self.read, children(node))][::2])
            case "attribute":
                return s.Member(at, self.field(node, "object"), self.source(node, "attribute"))
            case "subscript":
                return s.Index(at, self.field(node, "value"), self.field(node, "subscript"))
            case "list" | "tuple" | "expression_list" | "pattern_list" | "tuple_pattern":
                return s.Items(at, [*map(self.read, children(node))])
            case "list_comprehension" if len(children(node)) == 2:  # one loop, and no condition
                with self.inside(s.Scope(self.scope)):
                    self.loop(children(node)[1])
                    return s.Either(at, [s.Items(at, [self.field(node, "body")])])
            case "for_statement":
                self.loop(node)
                return s.Expr(at)
            case "list_splat":
                return s.Spread(at, self.inner(node))
            case "dictionary":
                return s.Record(at, [e for e in map(self.read, children(node)) if isinstance(e, s.Entry)])
            case "pair":
                key = self.source(node, "key")
                return s.Entry(at, key.strip("\"'") or None, self.field(node, "value"))
            case "keyword_argument":
                return s.Entry(at, self.source(node, "name"), self.field(node, "value"))
            case "dictionary_splat":
                return s.Entry(at, None, self.inner(node))
            case "call":
                given = [*map(self.read, children(node.child_by_field_name("arguments")))]
                return self.call(node, self.field(node, "function"), given)
            case "assignment" | "augmented_assignment" if node.child_by_field_name("right"):
                return self.assign(
                    self.field(node, "left"), self.field(node, "right"), node.type != "assignment"
                )
            case "as_pattern":
                self.define(self.source(node, "alias"), value := self.inner(node))
                return value
            case "return_statement":
                self.scope.returns.append(self.inner(node))
                return s.Expr(at)
            case "lambda" | "function_definition":
                return self._function(node)
            case "decorated_definition":
                decorators = [self.inner(child) for child in children(node) if child.type == "decorator"]
                if isinstance(defined := self.field(node, "definition"), s.Function):
                    defined.decorators = decorators
                return defined
            case "class_definition":
                return self.class_(
                    node, [*map(self.read, children(node.child_by_field_name("superclasses")))]
                )
            case "import_statement" | "import_from_statement":
                self._import(node)
                return s.Expr(at)
        return None

    def _function(self, node: Node) -> s.Function:
        parameters: list[s.Parameter] = []
        for child in children(node.child_by_field_name("parameters")):
            written = self.source(child).partition(":")[0].partition("=")[0].strip()
            if (name := written.lstrip("*/")) and name not in ("self", "cls"):
                default = self.field(child, "value") if child.child_by_field_name("value") else None
                position = None if written.startswith("*") else len(parameters)
                parameters.append(s.Parameter(self.span(child), name, position, default, "**" in written))
        function = self.function(node, parameters, is_expression=node.type == "lambda")
        if function.name:
            first = next(iter(children(node.child_by_field_name("body"))), node)
            if [child.type for child in children(first)] == ["string"]:
                function.doc = self.source(first).lstrip("rR").strip("\"'")
            self.define(function.name, function)
        return function

    def _import(self, node: Node) -> None:
        module = self.source(node, "module_name")
        if any(child.type == "wildcard_import" for child in children(node)):
            self.bring_in("*", node, module, "*", node)
        for child in node.children_by_field_name("name"):
            name, alias = self.source(child, "name") or self.source(child), self.source(child, "alias")
            if module:
                self.bring_in(alias or name, child, module, name, node)
            else:
                top = name.partition(".")[0]
                self.bring_in(alias or top, child, name if alias else top, None, node)
