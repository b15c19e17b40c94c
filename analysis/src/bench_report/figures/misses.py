"""Cache misses. Simulated ones never share a figure with measured ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from bench_report.cases import Case, grouped, miss_levels
from bench_report.estimates import Estimate
from bench_report.figures.bars import Bar, BarChart, Column, Rows, paired_column, paired_legend
from bench_report.figures.curves import ACTIVE, CurveChart
from bench_report.figures.style import COLOURS, Chart, Look, wrapped
from bench_report.records import ArrayMisses
from bench_report.simulated import lines_over_ranks
from bench_report.text import three_digits

ARRAY_COLOURS = list(dict.fromkeys(COLOURS.values()))[1:]
REST = "#cccccc"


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
    most_active = [line[-1] for line in lines_over_ranks(simulated)]
    yield from BarChart(
        "simulated-misses",
        "Cache misses, simulated and not measured",
        "From a model of the caches, without prefetching. They are those of one rank.",
        _columns(simulated, look),
        paired_legend("under load", "alone"),
    ).draw(most_active, look)

    yield from CurveChart(
        "simulated-ranks",
        "Traffic from memory over active ranks, simulated and not measured",
        "One rank's misses of the L3, as a multiple of its compulsory bytes. Where a line rises, the other ranks "
        "take the L3 from it.",
        ACTIVE,
        "traffic over compulsory bytes",
        lambda case: Estimate(case.first.misses["L3"].traffic or 0),
    ).draw([case for case in simulated if _arrays(case)], look)

    by_array = [case for case in most_active if _arrays(case)]
    # A workload's name may be any file's, so a figure's has its number.
    for n, own in enumerate(grouped(by_array, lambda case: case.problem.workload).values(), 1):
        yield from _stacked("simulated-arrays" + (f"-of-workload-{n}" if len(own) < len(by_array) else ""), own, look)


def _arrays(case: Case) -> tuple[ArrayMisses, ...]:
    return l3.arrays if (l3 := case.misses("L3")) else ()


def _stacked(figure_name: str, shown: Sequence[Case], look: Look) -> Iterator[Chart]:
    weights: defaultdict[str, float] = defaultdict(float)
    for case in shown:
        for array in _arrays(case):
            weights[array.name] += array.misses
    named = [
        name
        for name in sorted(weights, key=lambda name: -weights[name])
        if weights[name] > 0.005 * sum(weights.values())
    ]
    colours = dict(zip((name for name in named if name != "(other)"), ARRAY_COLOURS, strict=False))

    def draw(axes: Axes, rows: Rows) -> None:
        end = max(case.first.misses["L3"].loaded for _, case in rows) or 1
        for y, case in rows:
            misses = {array.name: array.misses for array in _arrays(case)}
            widths = [misses.pop(name, 0) for name in colours]
            widths.append(sum(misses.values()))
            axes.barh(
                y,
                widths,
                0.6,
                list(accumulate(widths[:-1], initial=0.0)),
                color=[*colours.values(), REST],
                edgecolor="white",
                linewidth=0.5,
            )
            axes.text(sum(widths) + 0.01 * end, y, three_digits(sum(widths)), va="center", size=8.5)
        axes.set_xlim(0, 1.12 * end)

    legend: dict[str, Artist] = {
        name: Patch(facecolor=colour) for name, colour in (colours | {"the rest": REST}).items()
    }
    yield from BarChart(
        figure_name,
        "L3 misses by array, simulated and not measured",
        "One rank's, under load. Coefficients that lie interleaved count as one array.",
        [Column("simulated L3 misses per point", draw)],
        legend,
    ).draw(shown, look)
