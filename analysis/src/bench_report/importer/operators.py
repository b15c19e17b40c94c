"""Runs a field operator's tree, as GT4Py's front end has parsed and typed it, on the nodes of a graph."""

import dataclasses
import inspect
import itertools
import re
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gt4py.next import common
from gt4py.next.ffront import field_operator_ast as foast
from gt4py.next.ffront.ast_passes.single_static_assign import original_name
from gt4py.next.ffront.decorator import FieldOperator
from gt4py.next.ffront.fbuiltins import FieldOffset
from gt4py.next.type_system import type_specifications as ts

from bench_report.errors import InputError
from bench_report.importer.formulas import CONNECTIVITIES, FUNCTIONS, Graph, InexpressibleError, Kind, Node, Scan, Shape

# A node, a tuple or dict of values, or an object of GT4Py's such as a dimension.
Value = Any
Scope = dict[str, Value]

_BINARY = {"ADD": "+", "SUB": "-", "MULT": "*", "DIV": "/", "BIT_AND": "and", "BIT_OR": "or"}
_BUILT_IN = {"minimum": "min", "maximum": "max", "abs": "abs", "neg": "negate"} | {
    re.sub("^a", "arc", name): name for name in FUNCTIONS
}
_REDUCTIONS = {"neighbor_sum": "sum", "min_over": "min", "max_over": "max"}


class VariablePrecision(np.float64):
    """Stands in for icon4py's vpfloat, which is otherwise just float64."""


@dataclasses.dataclass(frozen=True)
class _Shift:
    """By a connectivity with or without a slot, or by levels."""

    connectivity: str | None
    by: int | Node | None


def leaves(value: Value) -> Iterator[Value]:
    if isinstance(value, tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from leaves(part)
    else:
        yield value


def _each(function: Callable[..., Node], first: Value, *others: Value) -> Value:
    if isinstance(first, dict):
        return {key: _each(function, part, *(other[key] for other in others)) for key, part in first.items()}
    if isinstance(first, tuple):
        return tuple(_each(function, *parts) for parts in zip(first, *others, strict=True))
    return function(first, *others)


def _location_of(dimension: common.Dimension) -> str | None:
    if dimension.kind == common.DimensionKind.VERTICAL:
        return None
    for location in "cell", "edge", "vertex":
        if re.fullmatch(f"({location}s?|{location[:-2]}ices)(dim)?", dimension.value.lower()):
            return location
    raise InexpressibleError(f"the dimension {dimension.value}, which is not Cell, Edge or Vertex")


def _connectivity_named(name: str) -> str:
    if (connectivity := name.removesuffix("Dim").upper()) not in CONNECTIVITIES:
        raise InexpressibleError(f"{name}, which is none of the connectivities {', '.join(CONNECTIVITIES)}")
    return connectivity


def _shape_of(dimensions: Sequence[common.Dimension]) -> Shape:
    if len({dimension.kind for dimension in dimensions}) < len(dimensions):
        raise InexpressibleError(f"a field over {' and '.join(dimension.value for dimension in dimensions)}")
    shape = Shape()
    for dimension in dimensions:
        if dimension.kind == common.DimensionKind.LOCAL:
            connectivity = _connectivity_named(dimension.value)
            shape |= Shape(CONNECTIVITIES[connectivity][0], connectivity)
        else:
            shape |= Shape(_location_of(dimension), has_levels=dimension.kind == common.DimensionKind.VERTICAL)
    if shape.slots and all(dimension.kind != common.DimensionKind.HORIZONTAL for dimension in dimensions):
        raise InexpressibleError(f"a field that has the slots of {shape.slots}, but no points")
    return shape


def _kind_of(scalar: Any) -> Kind:
    name = scalar.kind.name
    return "boolean" if name == "BOOL" else "real" if name.startswith("FLOAT") else "integer"


def _is_vp(scalar: Any, hint: Any) -> bool:
    return scalar.kind == ts.ScalarKind.FLOAT32 or VariablePrecision in (hint, *typing.get_args(hint))


def _spread(function: Callable[[str, Any, Any], Value], name: str, type_: Any, hint: Any) -> Value:
    """Calls `function(name, type, annotation)` for each field and scalar within a type."""
    if isinstance(type_, ts.TupleType):
        parts = itertools.zip_longest(type_.types, typing.get_args(hint))
        return tuple(_spread(function, f"{name}_{n}", *part) for n, part in enumerate(parts))
    if isinstance(type_, ts.NamedCollectionType):
        hints = typing.get_type_hints(hint) if hint else {}
        members = zip(type_.keys, type_.types, strict=True)
        return {key: _spread(function, f"{name}_{key}", own, hints.get(key)) for key, own in members}
    return function(name, type_, hint)


def _returns(statements: Sequence[foast.Stmt]) -> bool:
    return any(isinstance(node, foast.Return) for own in statements for node in own.pre_walk_values())


def _place_of(node: foast.LocatedNode) -> str:
    return f"{node.location.filename}:{node.location.line}"


class _Run:
    """One call of an operator."""

    def __init__(self, graph: Graph, operator: FieldOperator, depth: int) -> None:
        self.graph, self.depth = graph, depth
        self.tree: Any = operator.foast_stage.foast_node
        self.closure = operator.foast_stage.closure_vars

    def called(self, arguments: Sequence[Value], named: Mapping[str, Value], returns: Any = None) -> Value:
        """`returns` is the type of the call."""
        names = [str(parameter.id) for parameter in self.tree.definition.params]
        if not isinstance(self.tree, foast.ScanOperator):
            scope = dict(zip(names, arguments, strict=False), **named)
            for name, argument in scope.items():
                self.name(argument, name)
            return self.block(self.tree.definition.body.stmts, scope)
        scope = dict(zip(names[1:], arguments, strict=False), **named)
        shape = _shape_of(next(leaves(_spread(lambda _, type_, __: type_, "", returns, None))).dims)
        if not (location := shape.location) or shape.slots or _location_of(self.tree.axis.value):
            raise InexpressibleError("a scan over anything but the columns of cells, edges or vertices")

        scan, positions = Scan(self.tree.forward.value, _place_of(self.tree)), itertools.count()
        initial = self.lifted(self.tree.init.value)
        state = scope[names[0]] = _each(lambda own: self.graph.carried(scan, next(positions), own, location), initial)
        for part in leaves(state):
            self.name(part, names[0])
        result = self.block(self.tree.definition.body.stmts, scope)
        # A result that does not rest on the state may be in use elsewhere, on other levels than the scan's.
        of_state = set(leaves(state))
        for node in self.graph.nodes:
            if not of_state.isdisjoint(node.operands):
                of_state.add(node)
        result = _each(lambda own: own if own in of_state else self.graph.in_scan(own, scan, location), result)
        for part in leaves(result):
            part.bare.name = part.bare.name or f"{names[0]}_new"
        scan.results, scan.end = [part.bare for part in leaves(result)], len(self.graph.nodes)
        self.graph.scans.append(scan)
        return result

    def name(self, value: Value, name: str) -> None:
        """The outermost operator's name for a value says most."""
        if isinstance(value, Node) and value.bare.operands and self.depth < value.bare.depth_of_name:
            value.bare.name, value.bare.depth_of_name = original_name(name), self.depth

    def lifted(self, value: Any) -> Value:
        if isinstance(value, bool | np.bool_):
            return self.graph.number(float(value), "boolean")
        if isinstance(value, int | np.integer):
            return self.graph.number(int(value))
        if isinstance(value, float | np.floating):
            return self.graph.number(float(str(value)), "real", isinstance(value, np.float32 | VariablePrecision))
        if isinstance(value, tuple):
            parts = tuple(map(self.lifted, value))
            return dict(zip(value._fields, parts, strict=True)) if hasattr(value, "_fields") else parts
        if dataclasses.is_dataclass(value) and not type(value).__module__.startswith("gt4py") and not callable(value):
            return {own.name: self.lifted(getattr(value, own.name)) for own in dataclasses.fields(value)}
        return value

    def select(self, condition: Node, if_true: Value, if_false: Value) -> Value:
        return _each(lambda a, b: a if a is b else self.graph.apply("where", condition, a, b), if_true, if_false)

    def block(self, statements: Sequence[foast.Stmt], scope: Scope) -> Value:
        """What it returns, if it does."""
        for n, statement in enumerate(statements):
            if isinstance(statement, foast.Return):
                return self.value(statement.value, scope)
            if isinstance(statement, foast.Assign):
                value = scope[statement.target.id] = self.value(statement.value, scope)
                self.name(value, statement.target.id)
                continue
            if not isinstance(statement, foast.IfStmt):
                raise InputError(f"{_place_of(statement)}: cannot import a {type(statement).__name__}")
            condition, rest = self.value(statement.condition, scope), statements[n + 1 :]
            branches = statement.true_branch.stmts, statement.false_branch.stmts
            if condition.known is not None:
                return self.block([*branches[0 if condition.known else 1], *rest], scope)
            if any(map(_returns, branches)):
                return self.select(condition, *(self.block([*branch, *rest], dict(scope)) for branch in branches))
            scopes = dict(scope), dict(scope)
            for branch, own in zip(branches, scopes, strict=True):
                self.block(branch, own)
            for name in [name for name in scopes[0] if name in scopes[1] and name not in scope]:
                scope[name] = self.select(condition, scopes[0][name], scopes[1][name])
                self.name(scope[name], name)
        return None

    def value(self, node: foast.Expr, scope: Scope) -> Value:
        try:
            if isinstance(node.type, ts.FieldType):
                _shape_of(node.type.dims)
            return self.evaluated(node, scope)
        except InexpressibleError as construct:
            raise InputError(f"{_place_of(node)}: cannot import {construct}") from None

    def evaluated(self, node: foast.Expr, scope: Scope) -> Value:
        match node:
            case foast.Constant():
                return self.lifted(node.value)
            case foast.Name():
                return scope[node.id] if node.id in scope else self.lifted(self.closure[node.id])
            case foast.Attribute():
                owner = self.value(node.value, scope)
                return owner[node.attr] if isinstance(owner, dict) else self.lifted(getattr(owner, node.attr))
            case foast.TupleExpr():
                return tuple(self.value(part, scope) for part in node.elts)
            case foast.Subscript():
                return self.subscript(self.value(node.value, scope), self.value(node.index, scope))
            case foast.UnaryOp():
                operand = self.value(node.operand, scope)
                if node.op.name in ("UADD", "USUB"):
                    return operand if node.op.name == "UADD" else self.graph.apply("negate", operand)
                if operand.kind != "boolean":
                    raise InexpressibleError(f"'{node.op}' of a number")
                return self.graph.apply("not", operand)
            case foast.BinOp():
                return self.binary(node.op.name, self.value(node.left, scope), self.value(node.right, scope))
            case foast.Compare():
                return self.compared(str(node.op), self.value(node.left, scope), self.value(node.right, scope))
            case foast.TernaryExpr():
                condition, branches = self.value(node.condition, scope), (node.true_expr, node.false_expr)
                if condition.known is not None:
                    return self.value(branches[0 if condition.known else 1], scope)
                return self.select(condition, *(self.value(branch, scope) for branch in branches))
            case foast.Call():
                arguments = [self.value(argument, scope) for argument in node.args]
                named = {name: self.value(argument, scope) for name, argument in node.kwargs.items()}
                return self.call(node, self.value(node.func, scope), arguments, named)
        raise InexpressibleError(f"a {type(node).__name__}")

    @staticmethod
    def whole(node: Node) -> int:
        if node.known is None:
            raise InexpressibleError("an index that is not constant")
        return int(node.known)

    @staticmethod
    def shift_by(offset: FieldOffset, by: int | Node | None) -> _Shift:
        if len(offset.target) == 1 and offset.source.kind == common.DimensionKind.VERTICAL:
            return _Shift(None, by)
        connectivity = _connectivity_named(str(offset.value))
        if (_shape_of(offset.target), _location_of(offset.source)) != (
            Shape(CONNECTIVITIES[connectivity][0], connectivity),
            CONNECTIVITIES[connectivity][1],
        ) or isinstance(by, Node):
            raise InexpressibleError(f"{offset.value}, whose dimensions are not those of icon4py's")
        return _Shift(connectivity, by)

    def subscript(self, value: Value, index: Value) -> Value:
        if isinstance(value, FieldOffset):
            return self.shift_by(value, self.whole(index))
        if isinstance(value, tuple | dict):
            return list(value.values() if isinstance(value, dict) else value)[self.whole(index)]
        if not isinstance(index, _Shift) or not isinstance(index.by, int):
            raise InexpressibleError("this subscript")
        return self.graph.slot(value, index.by)

    def binary(self, op: str, left: Value, right: Value) -> Value:
        graph = self.graph
        if isinstance(left, common.Dimension):
            if _location_of(left) or right.known is None:
                raise InexpressibleError(f"a shift along {left.value}")
            by = right.known if op == "ADD" else -right.known
            return _Shift(None, typing.cast(Any, left + (int(by) if by == int(by) else by)).offset)
        are_whole = left.kind == right.kind == "integer"
        if op == "BIT_XOR" and left.kind == "boolean":
            return graph.apply("where", left, graph.apply("not", right), right)
        if op in ("FLOOR_DIV", "MOD") and are_whole:
            # Below 0, the embedded back end rounds down and the compiled ones towards 0.
            if not (right.known or 0) > 0 or not (left.op == "abs" or (left.known or 0) > 0):
                raise InexpressibleError("// or % of what may be negative, on which GT4Py's back ends disagree")
            quotient = graph.apply("floor", graph.apply("/", left, right))
            return quotient if op == "FLOOR_DIV" else graph.apply("-", left, graph.apply("*", right, quotient))
        if op == "POW":
            power = graph.apply("^", left, right)
            if are_whole and not 0 <= (-1 if right.known is None else right.known) <= 64:
                raise InexpressibleError("a whole number to a power that is not a constant from 0 to 64")
            return graph.apply("floor", power) if are_whole else power
        if op == "DIV" and are_whole:
            raise InexpressibleError("/ of whole numbers, on which GT4Py's back ends disagree")
        if op not in _BINARY or (op.startswith("BIT") and left.kind != "boolean"):
            sign = {"FLOOR_DIV": "//", "MOD": "%", "BIT_AND": "&", "BIT_OR": "|", "BIT_XOR": "^"}.get(op, op)
            raise InexpressibleError(f"'{sign}' of {left.kind} numbers")
        return graph.apply(_BINARY[op], left, right)

    def compared(self, sign: str, *sides: Value) -> Node:
        graph = self.graph
        left, right = (graph.index(_location_of(own)) if isinstance(own, common.Dimension) else own for own in sides)
        return graph.apply(sign, left, right)

    def shifted(self, field: Node, offset: Value) -> Node:
        shift = offset if isinstance(offset, _Shift) else self.shift_by(offset, None)
        if isinstance(shift.by, Node):
            return self.graph.at_level(field, self.graph.apply("+", self.graph.index(None), shift.by))
        if shift.connectivity is None:
            return self.graph.shift(field, shift.by or 0)
        gathered = self.graph.gather(field, shift.connectivity)
        return gathered if shift.by is None else self.graph.slot(gathered, shift.by)

    def cast(self, value: Value, to: type) -> Value:
        kind: Kind = {"b": "boolean", "f": "real"}.get(np.dtype(to).kind, "integer")  # type: ignore[assignment]
        is_vp = to in (np.float32, VariablePrecision)
        if isinstance(value, str):
            return self.graph.number(float(value == "True" if kind == "boolean" else value), kind, is_vp)
        if kind == "integer" and (np.dtype(to).kind == "u" or np.dtype(to).itemsize < 4):
            raise InexpressibleError(f"a cast to {to.__name__}, which may wrap around")

        def one(node: Node) -> Node:
            if node in self.graph.in_float32 and not is_vp:
                raise InexpressibleError("a cast to float32 and back, which only rounds")
            result = self.graph.cast(node, kind, is_vp)
            if to is np.float32 and node.kind == "real" and not node.is_vp:
                self.graph.in_float32.add(result)
            return result

        return _each(one, value)

    def call(self, node: foast.Call, function: Value, arguments: list[Value], named: Scope) -> Value:
        if isinstance(function, Node):
            for offset in arguments:
                function = self.shifted(function, offset)
            return function
        if isinstance(function, FieldOperator):
            return _Run(self.graph, function, self.depth + 1).called(arguments, named, node.type)
        if isinstance(function, common.Dimension):
            return _Shift(_connectivity_named(function.value), self.whole(arguments[0]))
        if isinstance(node.type, ts.NamedCollectionType) and isinstance(function, type):
            members = dict(zip(node.type.keys, arguments, strict=False), **named)
            return {key: members[key] for key in node.type.keys}
        if isinstance(function, type):
            return self.cast(arguments[0], function)
        definition: Any = getattr(function, "function", function)
        ordered = inspect.signature(definition).bind(*arguments, **named).args if named else arguments
        return self.built_in(definition.__name__, *ordered)

    def built_in(self, name: str, first: Value, *others: Value) -> Value:
        graph = self.graph
        if name in _BUILT_IN:
            return graph.apply(_BUILT_IN[name], first, *others)
        if name in _REDUCTIONS:
            return graph.reduce(_REDUCTIONS[name], first, _connectivity_named(others[0].value))
        if name in ("where", "concat_where"):
            return _each(lambda a, b: graph.apply("where", first, a, b), *others)
        if name in ("floor", "ceil", "trunc"):
            rounded = {"ceil": graph.rounded_up, "trunc": graph.rounded_to_zero}.get(name)
            return graph.cast(rounded(first) if rounded else graph.apply(name, first), "real", first.is_vp)
        match name:
            case "astype":
                return self.cast(first, *others)
            case "broadcast":
                return first  # a value without a dimension is the same all along it
            case "power":
                return self.binary("POW", first, *others)
            case "as_offset":
                return self.shift_by(first, *others)
        raise InexpressibleError(f"the function {name}")


def _scalar(graph: Graph, name: str, kind: Kind, is_vp: bool, text: str) -> Node:
    if kind == "boolean":
        if (word := text.lower().strip(".")) not in ("true", "false", "1", "0"):
            raise InputError(f"--set {name} takes true or false, not '{text}'")
        return graph.number(float(word in ("true", "1")), kind)
    if kind == "integer" and (relative := re.fullmatch(r"levels(?:\s*([-+])\s*(\d{1,4}))?", text.lower())):
        sign, by = relative.groups()
        return graph.named(name, graph.apply(sign, graph.levels(), graph.number(int(by))) if by else graph.levels())
    try:
        value = int(text) if kind == "integer" else float(text)
        graph.number(value)
    except (ValueError, OverflowError, InexpressibleError):
        wanted = "a whole number, or levels or levels-N" if kind == "integer" else "a number"
        raise InputError(f"--set {name} takes {wanted}, not '{text}'") from None
    return graph.param(name, value, kind, is_vp)


@dataclasses.dataclass(frozen=True)
class Result:
    node: Node
    shape: Shape
    kind: Kind
    is_vp: bool


def results_of(graph: Graph, operator: FieldOperator, settings: Mapping[str, str]) -> list[Result]:
    """Adds the operator's formulas to the graph. `settings` are its scalars; real ones may be left out."""
    run = _Run(graph, operator, 0)
    definition, hints = run.tree.definition, typing.get_type_hints(operator.definition_stage.definition)
    parameters, returns = definition.params, definition.type.returns
    if isinstance(run.tree, foast.ScanOperator):
        raise InputError(
            f"{_place_of(run.tree)}: cannot import a scan operator by itself, since it does not say where its fields "
            "lie. Call it from a field operator, and import that"
        )
    mentioned = {node.id for node in definition.body.pre_walk_values() if isinstance(node, foast.Name)}
    scalars: dict[str, Kind] = {}
    missing = []

    def argument(name: str, type_: Any, hint: Any) -> Node:
        if isinstance(type_, ts.FieldType):
            return graph.input(name, _shape_of(type_.dims), _kind_of(type_.dtype), _is_vp(type_.dtype, hint))
        kind = scalars[name] = _kind_of(type_)
        if name not in settings and kind != "real":
            missing.append(f"--set {name}={'true|false' if kind == 'boolean' else 'N'}")
        # Each has another value, and none is 0 or 1, so that no arithmetic drops out.
        fallback = f"{0.5 + len(scalars) / 1000:.3f}" if kind == "real" else "0"
        return _scalar(graph, name, kind, _is_vp(type_, hint), settings.get(name, fallback))

    arguments = {}
    for parameter in parameters:
        try:
            if parameter.id in mentioned:
                arguments[parameter.id] = _spread(argument, str(parameter.id), parameter.type, hints[parameter.id])
            elif isinstance(parameter.type, ts.ScalarType):
                scalars[str(parameter.id)] = _kind_of(parameter.type)
        except InexpressibleError as construct:
            raise InputError(f"{_place_of(parameter)}: cannot import {parameter.id}, for {construct}") from None
    for name in settings.keys() - scalars.keys():
        raise InputError(f"--set {name}: the operator's scalars are {', '.join(scalars) or 'none'}")
    if missing:
        raise InputError(f"flags and whole numbers decide what is computed. Add {' '.join(missing)}")

    nodes = leaves(run.called((), arguments))

    def result(_: str, type_: Any, hint: Any) -> Result:
        node = next(nodes)
        shape = _shape_of(type_.dims) if isinstance(type_, ts.FieldType) else Shape()
        if shape.slots or not shape.location:
            raise InexpressibleError(f"a result that has {'slots' if shape.slots else 'no cells, edges or vertices'}")
        return Result(node.bare, shape, _kind_of(type_.dtype), _is_vp(type_.dtype, hint) if hint else node.is_vp)

    try:
        return list(leaves(_spread(result, "", returns, hints.get("return"))))
    except InexpressibleError as construct:
        raise InputError(f"{_place_of(definition.body.stmts[-1])}: cannot import {construct}") from None
