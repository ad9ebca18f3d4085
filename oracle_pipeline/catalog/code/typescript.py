"""Reads TypeScript, and so JavaScript."""

from tree_sitter import Node

from oracle_pipeline.catalog.code import syntax as s
from oracle_pipeline.catalog.code.builder import Builder, children

_TRANSPARENT = (
    "parenthesized_expression", "await_expression", "as_expression", "satisfies_expression",
    "non_null_expression",
)  # fmt: skip
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")


class TypeScriptBuilder(Builder):
    branching = ("if_statement", "for_statement", "while_statement", "catch_clause", "switch_statement")

    def known(self, node: Node) -> s.Expr | None:
        at = self.span(node)
        match node.type:
            case "identifier" | "this" | "super":
                return self.name(node)
            case "number":
                return s.Words(at, at.source.replace("_", ""))
            case "string" | "template_string":
                holes = [child for child in children(node) if child.type == "template_substitution"]
                return self.text(node, at.source[:1], holes)
            case kind if kind in _TRANSPARENT:
                return self.inner(node)
            case "binary_expression":
                return self.operation(node)
            case "ternary_expression":
                return s.Either(at, [self.field(node, "consequence"), self.field(node, "alternative")])
            case "member_expression":
                return s.Member(at, self.field(node, "object"), self.source(node, "property"))
            case "subscript_expression":
                return s.Index(at, self.field(node, "object"), self.field(node, "index"))
            case "array":
                return s.Items(at, [*map(self.read, children(node))])
            case "spread_element":
                return s.Spread(at, self.inner(node))
            case "object":
                return s.Record(at, [*map(self._entry, children(node))])
            case "call_expression" | "new_expression":
                return self._call(node)
            case "variable_declarator" | "public_field_definition" if node.child_by_field_name("value"):
                self._declare(node, value := self.field(node, "value"))
                return value
            case "assignment_expression" | "augmented_assignment_expression":
                adds = node.type != "assignment_expression"
                return self.assign(self.field(node, "left"), self.field(node, "right"), adds)
            case "for_in_statement":
                self.loop(node)
                return s.Expr(at)
            case "return_statement":
                self.scope.returns.append(self.inner(node))
                return s.Expr(at)
            case kind if kind in _FUNCTIONS:
                if (function := self._function(node)).name:
                    self.define(function.name, function)
                return function
            case "class_declaration" | "abstract_class_declaration":
                heritage = [
                    c for child in children(node) if child.type == "class_heritage" for c in children(child)
                ]
                return self.class_(node, [self.field(clause, "value") for clause in heritage])
            case "import_statement" | "export_statement":
                self._import_or_export(node)
                return s.Expr(at)
        return None

    def _declare(self, node: Node, value: s.Expr) -> None:
        pattern = node.child_by_field_name("name") or node
        if pattern.type == "array_pattern":
            self.assign(s.Items(self.span(pattern), [*map(self.name, children(pattern))]), value)
        elif pattern.type == "object_pattern":
            for each in children(pattern):
                key = self.source(each, "key") or self.source(each)
                self.define(self.source(each, "value") or key, s.Member(self.span(each), value, key))
        else:
            self.define(self.source(pattern), value)

    def _entry(self, node: Node) -> s.Entry:
        at = self.span(node)
        if node.type == "pair":
            return s.Entry(at, self.source(node, "key").strip("\"'"), self.field(node, "value"))
        if node.type == "method_definition":
            return s.Entry(at, self.source(node, "name"), self._function(node))
        if node.type == "spread_element":
            return s.Entry(at, None, self.inner(node))
        return s.Entry(at, at.source, self.name(node))

    def _call(self, node: Node) -> s.Call:
        callee = self.field(node, "function" if node.type == "call_expression" else "constructor")
        given = node.child_by_field_name("arguments")
        is_tagged = given is not None and given.type == "template_string"
        arguments = [*map(self.read, [given] if given and is_tagged else children(given))]
        match callee, arguments:
            case s.Member(name="forEach" | "map") as method, [s.Function(parameters=[item, *_])]:
                item.default = s.Each(item.at, method.owner)
        return self.call(node, callee, arguments)

    def _function(self, node: Node) -> s.Function:
        parameters = []
        lone = node.children_by_field_name("parameter")
        for position, child in enumerate(lone or children(node.child_by_field_name("parameters"))):
            pattern = child.child_by_field_name("pattern") or child
            is_object = pattern.type == "object_pattern"
            for each in children(pattern) if is_object else [child]:
                name = self.source(each, "left") or self.source(each if is_object else pattern)
                default = each.child_by_field_name("right" if is_object else "value")
                parameters.append(
                    s.Parameter(
                        self.span(each),
                        name.lstrip("."),
                        None if is_object else position,
                        self.read(default) if default else None,
                        takes_the_rest=is_object and name.startswith("."),
                    )
                )
        body = node.child_by_field_name("body")
        return self.function(node, parameters, body is not None and body.type != "statement_block")

    def _import_or_export(self, node: Node) -> None:
        source = self.source(node, "source").strip("\"'")
        if declared := node.child_by_field_name("declaration") or node.child_by_field_name("value"):
            value = self.read(declared)
            if any(child.type == "default" for child in node.children):
                self.define("default", value)
            return
        clauses = [c for child in children(node) if child.type.endswith("_clause") for c in children(child)]
        if node.type == "export_statement" and source and not clauses:
            self.bring_in("*", node, source, "*", node)
        for clause in clauses:
            if clause.type == "identifier":
                self.bring_in(self.source(clause), clause, source, "default", node)
            elif clause.type == "namespace_import":
                self.bring_in(self.inner(clause).at.source, clause, source, None, node)
            for named in [clause] if clause.type == "export_specifier" else children(clause):
                name, alias = self.source(named, "name"), self.source(named, "alias")
                if name and source:
                    self.bring_in(alias or name, named, source, name, node)
                elif alias:
                    self.define(alias, self.field(named, "name"))
