"""The page's table of all cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bench_report.cases import Case, miss_levels
from bench_report.estimates import Estimate, Ratio
from bench_report.naming import Naming
from bench_report.ranking import rankings_of
from bench_report.records import CaseKey
from bench_report.simulated import measured_over_simulated, twins_in
from bench_report.text import percent, size_text, three_digits


@dataclass(frozen=True)
class Cell:
    text: str = ""
    number: float | None = None  # what it sorts by
    note: str = ""


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[list[Cell]]


def _number(value: float | None, text: Callable[[float], str] = three_digits) -> Cell:
    return Cell() if value is None else Cell(text(value), value)


def _estimate(estimate: Estimate | None) -> Cell:
    if estimate is None:
        return Cell()
    return Cell(three_digits(estimate.value), estimate.value, "\u2013".join(map(three_digits, estimate.interval or ())))


def _ratio(ratio: Ratio | None) -> Cell:
    cell = _estimate(ratio)
    return Cell(cell.text, cell.number, f"{cell.note} {ratio.verdict}".strip()) if ratio else cell


def _cells(
    case: Case, speed: Cell, twin: Case | None, shared: Sequence[str], levels: Sequence[str], naming: Naming
) -> dict[str, Cell]:
    cells = {
        "variant": Cell(naming.label(case)),
        "problem": Cell(naming.title(case.problem, [*shared, "machine"])),
        "bytes per rank": _number(case.first.footprint, size_text),
        "speed, of the fastest's": speed,
        "ns per point": _estimate(case.time),
        "rank 0 alone": _estimate(case.solo_time),
        "rank 0's slowdown": _ratio(case.slowdown),
        "speed-up": _ratio(case.speedup),
        "over production code": _ratio(case.versus_production),
        "of the limit": _number(case.limit_fraction.value if case.limit_fraction else None, percent),
        "GFLOP/s": _number(case.typical(lambda launch: launch.gigaflops)),
        "steps": _number(case.first.steps, "{:.0f}".format),
        "waiting for the pipeline": _number(case.typical(lambda launch: launch.pipeline_share), percent),
        "launches": _number(len(case.launches) if len(case.launches) > 1 else None, str),
        "spread of launches": _number(case.launch_spread, "{:.1%}".format),
    }
    is_simulated = bool(case.problem.setup.model)
    for kind, source in (("", None if is_simulated else case), ("simulated ", case if is_simulated else twin)):
        for level in levels:
            own = source and source.misses(level)
            cells[f"{kind}{level} misses per point"] = _number(own.loaded if own else None)
    for level in levels:
        cells[f"{level} measured over simulated"] = _number(
            measured_over_simulated(case, twin, level) if twin else None
        )
    return cells | {"machine": Cell("" if "machine" in shared else naming.facets(case.problem)["machine"])}


def table_of(cases: Sequence[Case], naming: Naming) -> Table:
    """Without the columns that are empty throughout."""
    if not cases:
        return Table([], [])
    shared = naming.shared(cases)
    levels = miss_levels(cases)
    speeds: dict[CaseKey, Cell] = {}
    for ranking in rankings_of(cases):
        speeds |= {case.key: _ratio(speed) for case, speed in ranking.rivals}
        if any(speed for _, speed in ranking.rivals):
            speeds[ranking.leader.key] = Cell("the fastest", 1)
    twins = twins_in(cases)
    rows = [_cells(case, speeds.get(case.key, Cell()), twins.get(case.key), shared, levels, naming) for case in cases]
    headings = [heading for heading in rows[0] if any(row[heading].text for row in rows)]
    return Table(headings, [[row[heading] for heading in headings] for row in rows])
