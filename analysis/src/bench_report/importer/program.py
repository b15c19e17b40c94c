"""Writes a graph as the text of a mesh program."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bench_report.errors import InputError
from bench_report.importer.formulas import CONNECTIVITIES, Graph, Kind, Node, Shape
from bench_report.importer.levels import offset_ranges

_WIDTH = 120
_LONGEST_NAME = 128
_RESERVED = {"k", "levels", "param", "and", "or", "not", "true", "false", *map(str.lower, CONNECTIVITIES)}
_BINDINGS = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6, "negate": 7, "^": 8} | dict.fromkeys(
    ("<", "<=", ">", ">=", "==", "!="), 4
)
_TIGHTEST = 9


@dataclass(frozen=True)
class Output:
    name: str
    node: Node
    shape: Shape
    kind: Kind
    is_vp: bool


@dataclass(frozen=True)
class _Text:
    """A formula that may go on in a new line between any two of its parts."""

    before: str
    parts: tuple["_Text", ...] = ()
    after: str = ""
    binding: int = _TIGHTEST

    def __str__(self) -> str:
        return self.before + " ".join(map(str, self.parts)) + self.after

    def framed(self, before: str, after: str = "", binding: int = _TIGHTEST) -> "_Text":
        return _Text(before + self.before, self.parts, self.after + after, binding)

    def within(self, binding: int) -> "_Text":
        return self if self.binding >= binding else self.framed("(", ")")

    def add_to(self, lines: list[str], indent: int) -> None:
        lines[-1] += self.before
        fits = len(lines[-1]) + len(str(self)) - len(self.before) <= _WIDTH - 2
        for n, part in enumerate(self.parts):
            if n and not fits and len(lines[-1]) + len(str(part)) >= _WIDTH - 2:
                lines.append(" " * indent)
            elif n:
                lines[-1] += " "
            part.add_to(lines, indent + 4)
        lines[-1] += self.after


def _call(function: str, arguments: Sequence[_Text]) -> _Text:
    return _Text(f"{function}(", (*(own.framed("", ",") for own in arguments[:-1]), arguments[-1]), ")")


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")


def _level(level: int) -> str:
    return str(level) if level >= 0 else f"levels - {-level}"


def _dimensions(shape: Shape, kind: Kind, is_vp: bool) -> str:
    words = shape.location, shape.slots, shape.has_levels and "level", kind != "real" and kind, is_vp and "vp"
    return " ".join(word for word in words if isinstance(word, str))


class _Names:
    """Unlike Python's, the names of a program differ in more than letter case."""

    def __init__(self) -> None:
        self._taken = set(_RESERVED)

    def is_free(self, name: str) -> bool:
        return name.lower() not in self._taken and bool(re.fullmatch(rf"(?a)[^\W\d]\w{{0,{_LONGEST_NAME - 1}}}", name))

    def new(self, wish: str) -> str:
        def spelled(letter: re.Match[str]) -> str:
            return unicodedata.name(letter[0], "_").split()[-1].lower()

        stem = re.sub(r"(?a)\W", "_", re.sub(r"[^\x00-\x7f]", spelled, wish))[: _LONGEST_NAME - 5]
        stem = f"_{stem}" if stem[0].isdigit() else stem
        others = (f"{stem}_{n}" for n in itertools.count(2))
        name = next(filter(self.is_free, itertools.chain((wish, stem), others)))
        self._taken.add(name.lower())
        return name


class _Writer:
    def __init__(self, graph: Graph, outputs: Sequence[Output]) -> None:
        self.outputs = outputs
        self.stages = self.stages_of(graph)
        self.nodes = [node for node in graph.nodes if node in self.stages]
        self.scanned = {node.detail[0].results[node.detail[1]] for node in self.nodes if node.op == "carried"}
        self.cut = {node: levels for scan in graph.scans for node, levels in scan.cut.items()}
        self.taken = _Names()
        self.names: dict[Node, str] = {}
        self.as_output: dict[Node, Output] = {}
        self.choose_names()

    def stages_of(self, graph: Graph) -> dict[Node, int]:
        """Of all that the outputs need. Each is as late as it can be, so that least is stored; the last is 0."""
        needed, waiting = set(), [output.node for output in self.outputs]
        while waiting:
            if (node := waiting.pop()) not in needed:
                needed.add(node)
                waiting += [*node.operands, *([node.detail[0].results[node.detail[1]]] if node.op == "carried" else [])]
        stages = dict.fromkeys(needed, 0)
        for position, node in reversed(list(enumerate(graph.nodes))):
            for scan in (scan for scan in graph.scans if scan.end == position + 1):
                results = needed.intersection(scan.results)
                stages |= dict.fromkeys(results, min((stages[result] for result in results), default=0))
            for operand in node.operands if node in needed else ():
                is_stored = node.op == "gather" and operand.op != "input"
                stages[operand] = min(stages[operand], stages[node] - is_stored)
        return stages

    def choose_names(self) -> None:
        for node in (node for node in self.nodes if node.op in ("input", "param")):
            self.names[node] = self.taken.new(node.name)
        for output in self.outputs:
            if not self.taken.is_free(output.name):
                raise InputError(
                    f"an output cannot be called '{output.name}', which is an argument's name, reserved, given twice "
                    "or no name. Choose another with --outputs"
                )
            self.taken.new(output.name)

        users: dict[Node, list[Node]] = {node: [] for node in self.nodes}
        for node in self.nodes:
            for operand in node.operands:
                users[operand].append(node)
        sizes = Counter[Node]()
        for node in (node for node in self.nodes if node.operands):
            sizes[node] = 1 + sum(sizes[operand] for operand in node.operands)
            stages = {self.stages[user] for user in users[node]}
            is_stored = node in self.scanned or any(stage > self.stages[node] for stage in stages)
            result = next((own for own in self.outputs if (own.node, own.shape) == (node, node.shape)), None)
            is_gathered = any(user.op == "gather" for user in users[node])
            # A value with slots and levels cannot pass from one stage to the next.
            may_have_name = not (node.shape.slots and node.shape.has_levels) or len(stages) < 2
            is_long = sizes[node] > (8 if len(users[node]) > 1 else 40)
            # Under two names it would be stored twice.
            if result and (is_stored or not users[node]):
                self.names[node], self.as_output[node], sizes[node] = result.name, result, 0
            elif node.op == "copy" or node in self.scanned or is_gathered or (may_have_name and (node.name or is_long)):
                self.names[node], sizes[node] = self.taken.new(node.name or "value"), 0

    def text(self, node: Node) -> _Text:
        return _Text(self.names[node]) if node in self.names else self.formula(node)

    def formula(self, node: Node) -> _Text:
        if node not in self.cut:
            return self.uncut(node)
        first, last = self.cut[node]
        bounds = [f"k >= {_level(first)}"] * (first != 0) + [f"k <= {_level(last)}"] * (last != -1)
        return _call("where", [_Text(" and ".join(bounds) or "true"), self.uncut(node)])

    def uncut(self, node: Node) -> _Text:
        operands = [self.text(operand) for operand in node.operands]
        binding = _BINDINGS.get(node.op, _TIGHTEST)
        match node.op:
            case "number" if node.kind == "boolean":
                return _Text("true" if node.detail else "false")
            case "number":
                return _Text(_number(node.detail), binding=_BINDINGS["negate"] if node.detail < 0 else _TIGHTEST)
            case "k" | "levels" | "id":
                return _Text(f"id({node.detail})" if node.detail else node.op)
            case "copy":
                return operands[0]
            case "gather" | "slot":
                return operands[0].within(_TIGHTEST).framed("", f"[{node.detail}]")
            case "shift":
                return operands[0].within(_TIGHTEST).framed("", f"[k{node.detail:+}]")
            case "at":
                return operands[1].framed(f"{operands[0]}{f'[{node.detail}]' if node.detail else ''}[", "]")
            case "reduce":
                return _call(node.detail, operands)
            case "carried":
                scan, position = node.detail
                earlier = f"{self.names[scan.results[position]]}[k{'-' if scan.is_forward else '+'}1]"
                return _call("where", [_Text(f"k == {_level(scan.start)}"), operands[0], _Text(earlier)])
            case "negate" | "not":
                return operands[0].within(_TIGHTEST - 1).framed("-" if node.op == "negate" else "not ", "", binding)
        if node.op not in _BINDINGS:
            return _call(node.op, operands)
        if node.op == "^":
            return operands[0].within(_TIGHTEST).framed("", f"^{operands[1].within(_TIGHTEST)}", binding)
        left, right = operands[0].within(binding + (binding == 4)), operands[1].within(binding + 1)
        first = left.parts if left.binding == binding and not left.before and not left.after else (left,)
        return _Text("", (*first, right.framed(f"{node.op} ")), "", binding)

    def statement(self, start: str, formula: _Text, remark: str = "") -> list[str]:
        lines = [f"{start} = "]
        # Outside parentheses, only + - * and / continue a line.
        is_long = len(lines[0] + str(formula)) > _WIDTH - 2
        (formula.within(_BINDINGS["+"]) if is_long else formula).add_to(lines, 4)
        return [*([f"# {remark}"] if remark else []), *lines]

    def output(self, output: Output, formula: _Text, remark: str = "") -> list[str]:
        dimensions = _dimensions(output.shape, output.kind, output.is_vp)
        return self.statement(f"output {output.name} : {dimensions}", formula, remark)

    def assignment(self, node: Node, has_stages: bool) -> list[str]:
        if node in self.as_output:
            return self.output(self.as_output[node], self.formula(node), node.name)
        is_stated = node in self.scanned or (node.op == "copy" and node.shape != node.operands[0].shape)
        may_be_stored = (has_stages or node in self.scanned) and node.shape.location and not node.shape.slots
        words = _dimensions(node.shape if is_stated else Shape(), "real", bool(node.is_narrowed and may_be_stored))
        return self.statement(self.names[node] + (f" : {words}" if words else ""), self.formula(node))

    def declarations(self) -> Iterable[str]:
        def remark(node: Node) -> str:
            return "" if self.names[node] == node.name else f"  # {node.name} in the operator"

        ranges = offset_ranges(self.nodes)
        for node in (node for node in self.nodes if node.op == "input"):
            dimensions = _dimensions(node.shape, node.kind, node.is_vp) + ranges.get(node, "")
            yield f"input {self.names[node]}{' : ' if dimensions else ''}{dimensions}{remark(node)}"
        for node in (node for node in self.nodes if node.op == "param"):
            yield f"param {self.names[node]} = {_number(node.detail[1])}{remark(node)}"

    def lines(self) -> Iterable[str]:
        yield from self.declarations()
        computed = [node for node in self.nodes if node.operands and node in self.names]
        first = min((self.stages[node] for node in computed), default=0)
        for stage in range(first, 1):
            own = [node for node in computed if self.stages[node] == stage]
            rest = [output for output in self.outputs if not stage and self.as_output.get(output.node) is not output]
            yield ""
            if first:
                yield f"stage {rest[-1].name if rest else self.names[own[-1]]}"
            for node in own:
                yield from self.assignment(node, first < 0)
            for output in rest:
                yield from self.output(output, self.text(output.node))


def program_text(graph: Graph, outputs: Sequence[Output], heading: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in (*(f"# {line}" for line in heading), *_Writer(graph, outputs).lines()))
