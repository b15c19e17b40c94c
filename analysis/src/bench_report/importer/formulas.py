"""The values of a mesh program, as a graph in which nothing comes twice."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

Kind = Literal["real", "integer", "boolean"]

# From where to where each leads, and its slots.
CONNECTIVITIES = {
    "E2V": ("edge", "vertex", 2),
    "E2C": ("edge", "cell", 2),
    "E2C2V": ("edge", "vertex", 4),
    "E2C2E": ("edge", "edge", 4),
    "E2C2EO": ("edge", "edge", 5),
    "C2V": ("cell", "vertex", 3),
    "C2E": ("cell", "edge", 3),
    "C2E2C": ("cell", "cell", 3),
    "C2E2CO": ("cell", "cell", 4),
    "C2E2C2E": ("cell", "edge", 9),
    "C2E2C2E2C": ("cell", "cell", 9),
    "V2E": ("vertex", "edge", 6),
    "V2C": ("vertex", "cell", 6),
    "V2E2V": ("vertex", "vertex", 6),
}

_CONDITIONS: dict[str, Callable[..., Any]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
}
_KEEP_KIND: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "negate": np.negative,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "where": np.where,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{"a" + name: getattr(np, "arc" + name) for name in ("sin", "cos", "tan")},
}
POINTWISE = _CONDITIONS | _KEEP_KIND | FUNCTIONS | {"/": np.divide, "^": np.power, "floor": np.floor}


class InexpressibleError(Exception):
    """Names a construct that mesh programs lack."""


@dataclass(frozen=True)
class Shape:
    location: str | None = None
    slots: str | None = None
    has_levels: bool = False

    def __or__(self, other: "Shape") -> "Shape":
        for own, theirs in (self.location, other.location), (self.slots, other.slots):
            if own and theirs and own != theirs:
                raise InexpressibleError(f"a field over both {own} and {theirs}")
        return Shape(self.location or other.location, self.slots or other.slots, self.has_levels or other.has_levels)


@dataclass(eq=False)
class Node:
    """`op` is in POINTWISE, or is what a method of `Graph` makes."""

    op: str
    operands: tuple["Node", ...]
    detail: Any
    shape: Shape
    kind: Kind
    is_vp: bool
    is_static: bool  # it rests only on k, levels and params
    known: float | None = None  # if it rests only on numbers, flags and whole params
    name: str = ""
    depth_of_name: float = math.inf  # in calls
    is_narrowed: bool = False  # if it must be stored, then as vp

    @property
    def bare(self) -> "Node":
        """Arithmetic has one precision, so a cast only says how a value is stored."""
        return self.operands[0] if self.op == "cast" else self


@dataclass(eq=False)
class Scan:
    is_forward: bool
    place: str  # in the source
    results: list[Node] = field(default_factory=list)
    end: int = 0  # how many nodes there were after its body
    # Levels that count from the bottom are negative, as in Python.
    start: int = 0  # it takes the initial state
    cut: dict[Node, tuple[int, int]] = field(default_factory=dict)  # results that would go on: first and last level


class Graph:
    """Each node comes after its operands."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[Any, ...], Node] = {}
        self.scans: list[Scan] = []
        self.in_float32: set[Node] = set()  # doubles that are cast to it
        self.at_level = functools.cache(self._at_level)

    @property
    def nodes(self) -> list[Node]:
        return list(self._nodes.values())

    def _node(self, op: str, operands: tuple[Node, ...], detail: Any, shape: Shape, kind: Kind, is_vp: bool) -> Node:
        operands = tuple(operand.bare for operand in operands)
        is_static = op not in ("input", "id", "carried") and all(operand.is_static for operand in operands)
        is_vp = is_vp and kind == "real"
        node = Node(op, operands, detail, shape, kind, is_vp, is_static, is_narrowed=is_vp)
        return self._nodes.setdefault((op, operands, detail, shape, kind, is_vp), node)

    def _like(self, node: Node, op: str, detail: Any, shape: Shape) -> Node:
        return self._node(op, (node,), detail, shape, node.kind, node.is_vp)

    def number(self, value: float, kind: Kind = "integer", is_vp: bool = False) -> Node:
        if not math.isfinite(value):
            raise InexpressibleError(f"the constant {value}")
        node = self._node("number", (), value, Shape(), kind, is_vp)
        node.known = value
        return node

    def input(self, name: str, shape: Shape, kind: Kind, is_vp: bool) -> Node:
        node = self._node("input", (), name, shape, kind, is_vp)
        node.name = name
        return node

    def param(self, name: str, value: float, kind: Kind, is_vp: bool) -> Node:
        node = self._node("param", (), (name, value), Shape(), kind, is_vp)
        node.name, node.known = name, value if kind == "integer" else None
        return node

    def levels(self) -> Node:
        return self._node("levels", (), None, Shape(), "integer", False)

    def index(self, location: str | None) -> Node:
        """The point's number, or without a location the level's."""
        shape = Shape(location, has_levels=not location)
        return self._node("id" if location else "k", (), location, shape, "integer", False)

    def apply(self, op: str, *operands: Node) -> Node:
        if op == "where" and operands[0].bare.known is not None:
            return operands[1] if operands[0].bare.known else operands[2]
        if op in ("and", "or"):
            for flag, other in operands, operands[::-1]:
                if flag.bare.known is not None:
                    return other if bool(flag.bare.known) == (op == "and") else flag
        if op == "where" and operands[1].kind == "boolean" and (operands[1].known, operands[2].known) == (1, 0):
            return operands[0]
        values = operands[1:] if op == "where" else operands
        kinds = {value.kind for value in values}
        kind: Kind = "real"
        if op in _CONDITIONS or op == "floor":
            kind = "integer" if op == "floor" else "boolean"
        elif op in _KEEP_KIND and "real" not in kinds:
            kind = values[0].kind
        if "boolean" in kinds and op not in ("and", "or", "not", "where"):
            raise InexpressibleError(f"'{op}' of conditions")
        is_vp = any(value.is_vp for value in values) and all(value.is_vp or value.op == "number" for value in values)
        shape = functools.reduce(Shape.__or__, (operand.shape for operand in operands))
        node = self._node(op, operands, None, shape, kind, is_vp)
        if all(operand.known is not None for operand in node.operands):
            with np.errstate(all="ignore"):
                node.known = float(POINTWISE[op](*(operand.known for operand in node.operands)))
        return self.number(node.known, kind) if node.known is not None and kind == "boolean" else node

    def rounded_to_zero(self, node: Node) -> Node:
        is_negative = self.apply("<", node, self.number(0))
        return self.apply("where", is_negative, self.rounded_up(node), self.apply("floor", node))

    def rounded_up(self, node: Node) -> Node:
        return self.apply("negate", self.apply("floor", self.apply("negate", node)))

    def cast(self, node: Node, kind: Kind, is_vp: bool) -> Node:
        if node.kind == "boolean" and kind != "boolean":
            node = self.apply("where", node, self.number(1), self.number(0))
        if kind == "boolean":
            return node if node.kind == kind else self.apply("!=", node, self.number(0))
        if kind == "integer":
            return node if node.kind == kind else self.rounded_to_zero(node)
        node.bare.is_narrowed |= is_vp
        return self._node("cast", (node,), None, node.shape, kind, is_vp)

    def copy(self, node: Node, shape: Shape) -> Node:
        """A statement that gives it further dimensions."""
        return self._like(node, "copy", None, node.shape | shape)

    def named(self, name: str, node: Node) -> Node:
        """A statement of its own, which keeps this name."""
        own = self._like(node, "copy", name, node.shape)
        own.name, own.depth_of_name = name, -1
        return own

    def gather(self, node: Node, connectivity: str) -> Node:
        if node.shape.slots:
            raise InexpressibleError(f"a shift by {connectivity} of a field that has the slots of {node.shape.slots}")
        shape = Shape(CONNECTIVITIES[connectivity][0], connectivity, node.shape.has_levels)
        if not node.shape.location:
            return node
        if node.bare.op == "shift":
            shifted = self.shift(self.gather(node.bare.operands[0], connectivity), node.bare.detail)
            return self.cast(shifted, node.kind, node.is_vp)
        return self._like(node, "gather", connectivity, shape)

    def slot(self, node: Node, slot: int) -> Node:
        if not node.shape.slots:
            return node
        if not 0 <= slot < CONNECTIVITIES[node.shape.slots][2]:
            raise InexpressibleError(f"slot {slot}, which {node.shape.slots} lacks")
        return self._like(node, "slot", slot, Shape(node.shape.location, None, node.shape.has_levels))

    def reduce(self, how: str, node: Node, connectivity: str) -> Node:
        if node.kind == "boolean":
            raise InexpressibleError("a reduction of conditions")
        location = CONNECTIVITIES[connectivity][0]
        if node.shape.slots != connectivity:
            node = self.copy(node, Shape(location, connectivity))
        return self._like(node, "reduce", how, Shape(location, None, node.shape.has_levels))

    def shift(self, node: Node, by: int) -> Node:
        if node.op == "shift":
            node, by = node.operands[0], by + node.detail
        return self._like(node, "shift", by, node.shape) if by and node.shape.has_levels else node

    def _at_level(self, node: Node, level: Node, through: str | None = None) -> Node:
        """Only inputs can be read at a computed level, so this moves the read down to them."""
        bare = node.bare
        if not node.shape.has_levels:
            return self.gather(node, through) if through else node
        if bare.op == "input" and node.shape.location and not node.shape.slots:
            shape = (self.gather(node, through) if through else node).shape | level.shape
            return self._node("at", (node, level), through, shape, node.kind, node.is_vp)
        if bare.op == "k":
            return level
        if bare.op == "shift":
            return self.at_level(bare.operands[0], self.apply("+", level, self.number(bare.detail)), through)
        if bare.op == "gather" and not through:
            return self.at_level(bare.operands[0], level, bare.detail)
        if bare.op == "slot" and not through and not level.shape.slots:
            return self.slot(self.at_level(bare.operands[0], level), bare.detail)
        if bare.op in POINTWISE:
            return self.apply(bare.op, *(self.at_level(operand, level, through) for operand in bare.operands))
        raise InexpressibleError("as_offset of anything but arithmetic on inputs that have points and levels")

    def in_scan(self, node: Node, scan: Scan, location: str) -> Node:
        """A statement that only this scan has."""
        return self._like(node, "copy", scan, Shape(location, has_levels=True))

    def carried(self, scan: Scan, position: int, initial: Node, location: str) -> Node:
        """A part of the state that a scan hands from level to level."""
        return self._like(initial, "carried", (scan, position), Shape(location, has_levels=True))
