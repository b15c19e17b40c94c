"""The searches of `bench_mpi tune`."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from bench_report.cases import grouped
from bench_report.launches import Launch
from bench_report.naming import settings_text
from bench_report.records import Problem, SearchStep


@dataclass(frozen=True)
class Timed:
    step: SearchStep
    nanoseconds: float  # its median per point


@dataclass(frozen=True)
class Search:
    problem: Problem
    variant: str  # with its halo strategy, if one is timed
    steps: list[Timed]  # the default's trial is the first

    def stage(self, name: str) -> list[Timed]:
        return [own for own in self.steps if own.step.stage == name]

    def changes(self, step: SearchStep) -> str:
        """From the default."""
        return settings_text(tuple(setting for setting in step.tried if setting not in self.steps[0].step.tried))


def searches_in(launches: Sequence[Launch]) -> list[Search]:
    searches = []
    for launch in launches:
        searched = ((own, own.search) for own in launch.measurements if own.search and own.loaded)
        groups = grouped(searched, lambda pair: (pair[0].key.problem, pair[0].key.variant, pair[0].key.halo))
        for (problem, variant, halo), pairs in groups.items():
            name = variant if halo == "none" else f"{variant} with halo {halo}"
            searches.append(Search(problem, name, [Timed(step, median(own.loaded)) for own, step in pairs]))
    return searches
