"""Which ranks of a launch are slow, whatever they run."""

from dataclasses import dataclass

import numpy as np

from bench_report.launches import Launch
from bench_report.records import Rank

STRAGGLES_FROM = 1.1


@dataclass(frozen=True)
class Pace:
    rank: Rank
    relative: float  # its time per point over the median rank's, as a median over the cases


def paces_of(launch: Launch) -> list[Pace]:
    """From the timed cases that measured the most ranks. Nothing for a single rank."""
    timed = [case for case in launch.cases if case.loaded and all(rank.nanoseconds for rank in case.ranks)]
    ranks = max((case.ranks for case in timed), key=len, default=[])
    if len(ranks) < 2:
        return []
    alike = [case for case in timed if [own.rank for own in case.ranks] == [own.rank for own in ranks]]
    # In an exchange the quick ranks wait for the slow, which hides who they are.
    alike = [case for case in alike if not case.exchange] or alike
    times = np.array([[rank.nanoseconds for rank in case.ranks] for case in alike])
    # The lower median, so that one slow node of two does not become the standard.
    typical = np.quantile(times, 0.5, axis=1, keepdims=True, method="lower")
    relative = np.median(times / typical, axis=0)
    return [Pace(rank, float(own)) for rank, own in zip(ranks, relative, strict=True)]
