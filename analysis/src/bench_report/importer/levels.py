"""What GT4Py leaves to the caller's domain and data: where scans start, and which offsets are valid."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from bench_report.errors import InputError
from bench_report.importer.formulas import POINTWISE, Graph, Node

# A column so long that what counts from its top cannot be taken for what counts from its bottom.
_LEVELS = 20_000

Levels = npt.NDArray[np.bool_]
_ALL: Levels = np.ones(_LEVELS, bool)


def _moved(levels: npt.NDArray[Any], by: int) -> npt.NDArray[Any]:
    """Element k of the result is element k + by."""
    return np.roll(levels, -by) * ((np.arange(_LEVELS) + by >= 0) & (np.arange(_LEVELS) + by < _LEVELS))


def _static_values(nodes: Sequence[Node]) -> dict[Node, npt.NDArray[Any]]:
    values: dict[Node, npt.NDArray[Any]] = {}
    for node in (node for node in nodes if node.is_static):
        operands = [values[operand] for operand in node.operands]
        with np.errstate(all="ignore"):
            if node.op in POINTWISE:
                value = POINTWISE[node.op](*operands)
            elif operands:
                value = _moved(operands[0], node.detail) if node.op == "shift" else operands[0]
            else:
                value = {"k": np.arange(_LEVELS), "levels": _LEVELS}.get(node.op, node.detail)
        values[node] = np.broadcast_to(value[1] if node.op == "param" else value, _LEVELS).astype(float)
    return values


def _end_of(levels: Levels, which: int) -> int:
    level = int(np.flatnonzero(levels)[which])
    return level if level < _LEVELS // 2 else level - _LEVELS


def _with_values(graph: Graph, static: dict[Node, npt.NDArray[Any]]) -> dict[Node, Levels]:
    """The levels on which each node has a value. A scan has them where all of its results do."""
    valid: dict[Node, Levels] = {}
    of_scans = dict.fromkeys(graph.scans, _ALL)
    of_results: dict[Node, Levels] = {}
    for scan in [*graph.scans, None]:
        for node in graph.nodes:
            own = [valid[operand] for operand in node.operands]
            if node.op == "where" and node.operands[0].is_static:
                valid[node] = own[0] & np.where(static[node.operands[0]], own[1], own[2])
            elif node.op == "shift":
                valid[node] = _moved(own[0], node.detail)
            else:
                valid[node] = of_scans[node.detail[0]] if node.op == "carried" else np.all([_ALL, *own], axis=0)
            if node in of_results:
                valid[node] = valid[node] & of_results[node]
        if scan:
            common = of_scans[scan] = np.all([valid[result] for result in scan.results], axis=0)
            of_results |= dict.fromkeys(scan.results, of_scans[scan])
            longer = [result for result in scan.results if common.any() and (valid[result] != common).any()]
            scan.cut = {result: (_end_of(common, 0), _end_of(common, -1)) for result in longer}
    return valid


def _hull(levels: Levels) -> Levels:
    return np.logical_or.accumulate(levels) & np.logical_or.accumulate(levels[::-1])[::-1]


def find_scan_starts(graph: Graph, outputs: Sequence[Node]) -> None:
    """Each output gets all levels that it can have, and a scan runs over those on which it is needed.

    That is what GT4Py's compiled back ends do. The embedded one scans all levels of the outputs, if it can."""
    if not graph.scans:
        return
    nodes = graph.nodes
    static = _static_values(nodes)
    valid = _with_values(graph, static)
    needed = dict.fromkeys(nodes, ~_ALL) | {output: valid[output] for output in outputs}
    ranges = {}
    for position, node in reversed(list(enumerate(nodes))):
        for scan in (scan for scan in graph.scans if scan.end == position + 1):
            ranges[scan] = _hull(np.any([needed[result] for result in scan.results], axis=0))
            needed |= dict.fromkeys(scan.results, ranges[scan])
        for n, operand in enumerate(node.operands):
            levels = _moved(needed[node], -node.detail) if node.op == "shift" else needed[node]
            if node.op == "where" and node.operands[0].is_static and n > 0:
                levels = levels & (static[node.operands[0]] == (n == 1))
            needed[operand] = needed[operand] | levels

    domain = np.all([valid[output] for output in outputs], axis=0)
    embedded_runs = all(valid[result][domain].all() for scan in graph.scans for result in scan.results)
    for scan, levels in ranges.items():
        if not levels.any():
            continue
        first = 0 if scan.is_forward else -1
        scan.start = _end_of(levels, first)
        if embedded_runs and _hull(domain)[scan.start] and scan.start != _end_of(domain, first):
            raise InputError(
                f"{scan.place}: cannot import a scan whose first levels are not needed, since GT4Py's back ends "
                "disagree on whether it runs over them"
            )


def _sum_of(node: Node) -> Counter[Node | None]:
    """How often each part is added. None stands for 1."""
    if node.known is not None:
        return Counter({None: int(node.known)})
    if node.op not in ("+", "-", "negate"):
        return Counter([node.operands[0] if node.op == "slot" else node])
    parts = Counter[Node | None]() if node.op == "negate" else _sum_of(node.operands[0])
    (parts.update if node.op == "+" else parts.subtract)(_sum_of(node.operands[-1]))
    return parts


def offset_ranges(nodes: Sequence[Node]) -> dict[Node, str]:
    """For inputs that are vertical offsets: a range for their seeded values that leads to no level outside."""
    uses: dict[Node, set[tuple[int, int]]] = {}  # its sign, and what is added
    for node in (node for node in nodes if node.op == "at"):
        parts = _sum_of(node.operands[1])
        constant = parts.pop(None, 0)
        offsets = [part for part in parts if part and part.op == "input" and part.shape.has_levels]
        if len(offsets) == 1 and len(parts) == 2 and abs(parts[offsets[0]]) == 1:
            uses.setdefault(offsets[0], set()).add((parts[offsets[0]], constant))

    def plus(text: str, number: int) -> str:
        return f"{text} {'-' if number < 0 else '+'} {abs(number)}" if number else text

    ranges = {}
    for offset, own in uses.items():
        reach = max(1, *(abs(constant) for _, constant in own))
        low, high = str(-reach), str(reach)
        if added := [constant for sign, constant in own if sign > 0]:
            low, high = f"max({low}, {plus('-k', -min(added))})", f"min({high}, {plus('levels - k', -1 - max(added))})"
        if added := [constant for sign, constant in own if sign < 0]:
            low, high = f"max({low}, {plus('k - levels', 1 + max(added))})", f"min({high}, {plus('k', min(added))})"
        ranges[offset] = f" from {low} to {high}"
    return ranges
