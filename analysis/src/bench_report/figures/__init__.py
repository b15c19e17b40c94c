"""The figures. Each kind draws what the results allow, or nothing, and none knows a workload."""

from collections.abc import Iterator, Sequence

from bench_report.cases import Case
from bench_report.figures.halo import halo_phases
from bench_report.figures.misses import misses
from bench_report.figures.ranks import rank_maps
from bench_report.figures.roofline import roofline
from bench_report.figures.search import searches
from bench_report.figures.style import Chart, Look
from bench_report.figures.times import contention, footprints, speedups, times
from bench_report.launches import Launch
from bench_report.naming import Naming


def all_charts(launches: Sequence[Launch], cases: Sequence[Case], naming: Naming) -> Iterator[Chart]:
    look = Look(cases, naming)
    timed = [case for case in cases if case.time]
    yield from searches(launches, naming)
    for kind in (times, speedups, footprints, contention):
        yield from kind(timed, look)
    yield from misses(cases, look)
    yield from rank_maps(launches)
    yield from roofline(timed, look)
    yield from halo_phases(timed, look)
