"""Which case of a problem is the fastest, by the ratios that each launch stored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from bench_report.cases import Case, grouped
from bench_report.estimates import Estimate, Ratio
from bench_report.records import Measurement


def _speed_in_launch(own: Measurement, leader: Case) -> Ratio | None:
    """A launch may have had another case as its fastest."""
    other = next((launch for launch in leader.launches if launch.run is own.run), None)
    if not other or not own.versus_fastest or not other.versus_fastest:
        return None
    if other.is_other_side(own, "versus_fastest"):
        return own.versus_fastest
    if own.record["versus_fastest"]["against"] != other.record["versus_fastest"]["against"]:
        return None  # a resumed run measured them apart
    ratios = (own.versus_fastest, other.versus_fastest)
    speed = Estimate.over(*ratios)
    return Ratio.judged(speed, all(ratio.paired for ratio in ratios), any(ratio.preempted for ratio in ratios))


def _standing(case: Case) -> tuple[float, bool, float]:
    """Paired ratios can go in a circle, so none counts as ahead of its launch's fastest. Times decide last."""
    behind = [max(0, -math.log(own.versus_fastest.value)) for own in case.launches if own.versus_fastest]
    never_led = not any(own.is_other_side(own, "versus_fastest") for own in case.launches)
    return fmean(behind or [0]), never_led, case.time.value if case.time else math.inf


@dataclass(frozen=True)
class Ranking:
    cases: Sequence[Case]  # of one problem
    leader: Case
    rivals: list[tuple[Case, Ratio | None]]  # with their speed over the leader's
    sends_nothing: bool = False  # so that its halo strategies are not ranked

    @staticmethod
    def of(cases: Sequence[Case]) -> "Ranking":
        # A case without exchanges does less work.
        competing = [case for case in cases if case.first.exchange] or cases
        leader = min(competing, key=_standing)
        if len({case.key.halo for case in competing}) > 1 and all(case.first.sends_nothing for case in competing):
            return Ranking(cases, leader, [], sends_nothing=True)
        pairs = math.comb(len(competing), 2)

        def speed(case: Case) -> Ratio | None:
            # As in a launch, relatives keep the verdict that they have as such.
            related = any(
                one.first.is_other_side(other.first, comparison)
                for one, other in ((case, leader), (leader, case))
                for comparison in ("versus_parent", "versus_production", "versus_icon_halo", "versus_exchanging")
            )
            return case.ratio(lambda own: _speed_in_launch(own, leader), 1 if related else pairs)

        return Ranking(cases, leader, [(case, speed(case)) for case in competing if case is not leader])

    def steps(self) -> list[tuple[Case, Ratio]]:
        """From production code to the leader, each with its speed over the one before. None if one is missing."""
        steps: list[tuple[Case, Ratio]] = []
        case: Case | None = self.leader
        while case and not case.first.is_other_side(self.leader.first, "versus_production"):
            if not (factor := case.ratio(lambda own: own.versus_parent)) or len(steps) == len(self.cases):
                return []
            steps.insert(0, (case, factor))
            child = case.first
            case = next((other for other in self.cases if other.first.is_other_side(child, "versus_parent")), None)
        return steps if case else []


def rankings_of(cases: Sequence[Case]) -> list[Ranking]:
    return [Ranking.of(own) for own in grouped((case for case in cases if case.time), lambda c: c.problem).values()]
