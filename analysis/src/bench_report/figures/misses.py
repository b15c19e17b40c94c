"""Cache misses. Simulated ones never share a figure with measured ones."""

from collections.abc import Iterator, Sequence

from bench_report.cases import Case, miss_levels
from bench_report.estimates import Estimate
from bench_report.figures.bars import Bar, BarChart, Column, paired_column, paired_legend
from bench_report.figures.style import Chart, Look, wrapped


def _columns(cases: Sequence[Case], look: Look) -> list[Column]:
    def column(level: str) -> Column:
        def bars_of(case: Case) -> tuple[Bar | None, Bar | None]:
            misses = case.misses(level)
            if misses is None:
                return None, None
            return Bar(Estimate(misses.loaded)), None if misses.solo is None else Bar(Estimate(misses.solo))

        events = dict.fromkeys(misses.event for case in cases if (misses := case.misses(level)))
        return paired_column(f"{level} misses per point\n{wrapped(', '.join(events), 28)}", look, bars_of)

    return [column(level) for level in miss_levels(cases)]


def misses(cases: Sequence[Case], look: Look) -> Iterator[Chart]:
    counted = [case for case in cases if any(launch.misses for launch in case.launches)]
    measured = [case for case in counted if not case.problem.setup.model]
    yield from BarChart(
        "misses",
        "Cache misses, measured with PAPI",
        "Of all measured ranks under load, and of rank 0 alone. Many events leave out prefetched lines and streaming "
        "stores, so few misses need not mean little traffic.",
        _columns(measured, look),
        paired_legend("under load", "alone"),
    ).draw(measured, look)

    simulated = [case for case in counted if case.problem.setup.model]
    yield from BarChart(
        "simulated-misses",
        "Cache misses, simulated and not measured",
        "From a capacity model under Callgrind, without an L2 or prefetching.",
        _columns(simulated, look),
        paired_legend("with one rank's share of the L3", "with the whole L3"),
    ).draw(simulated, look)
