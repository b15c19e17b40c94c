"""Holds new results against old ones."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from bench_report.cases import Case, grouped, pool
from bench_report.errors import InputError
from bench_report.estimates import EQUAL, FASTER, SLOWER, UNDECIDED, Estimate, around, pooled, student_t
from bench_report.launches import Launch
from bench_report.naming import Naming, settings_text
from bench_report.records import SWITCHED_OFF, CaseKey, Input
from bench_report.text import counted, listed, three_digits

NOT_SLOWER = "not slower"
VERDICTS = (SLOWER, FASTER, EQUAL, NOT_SLOWER, UNDECIDED)

# One launch cannot show how much launches differ, which on a shared machine can be this much.
SINGLE_LAUNCH_FACTOR = 2
MOST_LAUNCHES_TO_ADVISE = 100


@dataclass(frozen=True)
class Comparison:
    text: str
    has_regression: bool
    is_open: bool  # a regression may be hidden


class Change:
    """Of one case. Launches are the trials, and those that were preempted count only if all were."""

    def __init__(self, old: Case, new: Case, least_effect: float) -> None:
        self._margin = math.log1p(least_effect)
        clean = [[own for own in case.launches if not own.was_preempted] for case in (old, new)]
        self.was_preempted = not all(clean)
        self._sides = [
            [own.time for own in kept or case.launches if own.time]
            for kept, case in zip(clean, (old, new), strict=True)
        ]
        self.old, self.new = map(pooled, self._sides)
        self.has_single_launch = min(map(len, self._sides)) == 1

    def _spread(self) -> float:
        """The standard deviation of a launch's logarithm, over both sides."""
        sides = [[math.log(time.value) for time in side] for side in self._sides]
        squares = sum((own - fmean(side)) ** 2 for side in sides for own in side)
        return math.sqrt(squares / (sum(map(len, sides)) - 2))

    def _reach(self, old: int, new: int) -> float:
        return student_t(old + new - 2) * self._spread() * math.sqrt(1 / old + 1 / new)

    @property
    def ratio(self) -> Estimate:
        """The new time over the old."""
        if self.has_single_launch:
            return self.new.over(self.old)
        return around(math.log(self.new.value / self.old.value), self._reach(*map(len, self._sides)))

    @property
    def verdict(self) -> str:
        if not (interval := self.ratio.interval) or self.was_preempted:
            return UNDECIDED
        low, high = map(math.log, interval)
        margin = max(self._margin, math.log(SINGLE_LAUNCH_FACTOR)) if self.has_single_launch else self._margin
        if low > margin or high < -margin:
            return SLOWER if low > margin else FASTER
        if self.has_single_launch or high > margin:
            return UNDECIDED
        return EQUAL if low >= -margin else NOT_SLOWER

    def launches_needed(self) -> int | None:
        """A side, if the ratio and the spread stayed as they are."""
        room = abs(math.log(self.ratio.value) - self._margin)
        more = range(min(map(len, self._sides)) + 1, MOST_LAUNCHES_TO_ADVISE + 1)
        return next((count for count in more if self._reach(count, count) < room), None)


def _without_digests(key: CaseKey) -> CaseKey:
    problem = key.problem
    inputs = tuple((option, Input.of(own.name) if option == "fields" else own) for option, own in problem.inputs)
    return replace(key, problem=replace(problem, grid=Input.of(problem.grid.name), inputs=inputs))


def _timed_cases(side: str, launches: Sequence[Launch], by_content: bool) -> dict[CaseKey, Case]:
    """By a key that leaves out the machine and the build."""
    cases: dict[CaseKey, Case] = {}
    for case in (case for case in pool(launches) if case.time):
        key = case.key if by_content else _without_digests(case.key)
        anywhere = replace(case.problem.setup, machine=(), build=())
        if cases.setdefault(replace(key, problem=replace(key.problem, setup=anywhere)), case) is not case:
            raise InputError(
                f"the {side} results hold one case from two machines or builds, or two files of one name. "
                "Keep those apart"
            )
    return cases


def _pairs(before: dict[CaseKey, Case], after: dict[CaseKey, Case]) -> list[tuple[Case, Case]]:
    """A variant may have gained a parameter between two builds. It is left out, unless that makes two cases one.

    So is the digest of a user's kernel, since an edit is what there is to judge."""

    def by_common_key(own: dict[CaseKey, Case], other: dict[CaseKey, Case]) -> dict[CaseKey, Case]:
        known = {(key.variant, name) for key in other for name, _ in key.parameters if name != "kernel"}
        known |= {(key.variant, name) for key in own for name in SWITCHED_OFF}
        groups = grouped(
            own, lambda key: replace(key, parameters=tuple(p for p in key.parameters if (key.variant, p[0]) in known))
        )
        return {common: own[keys[0]] for common, keys in groups.items() if len(keys) == 1}

    old = by_common_key(before, after)
    return [(old[key], case) for key, case in by_common_key(after, before).items() if key in old]


def _differences(pairs: Sequence[tuple[Case, Case]]) -> Iterator[str]:
    if one_sided := {setting for was, now in pairs for setting in set(was.key.parameters) ^ set(now.key.parameters)}:
        yield f"Only one side has these parameters: {settings_text(tuple(sorted(one_sided)))}."
    for old, new in dict.fromkeys((old.problem.setup, new.problem.setup) for old, new in pairs):
        for what, before, after in (("machines", old.machine, new.machine), ("builds", old.build, new.build)):
            if changes := [f"{k} was {dict(before).get(k)} and is {v}" for k, v in after if (k, v) not in before]:
                yield f"The {what} differ: {'; '.join(changes)}."


def _why_none_in_common(old: Sequence[Case], new: Sequence[Case], naming: Naming) -> str:
    def facets(case: Case) -> dict[str, str]:
        own = {"variant": case.key.variant, "halo": case.key.halo, "settings": settings_text(case.key.parameters)}
        return naming.facets(case.problem) | own

    if not old or not new:
        return f"the {'new' if old else 'old'} results have none at all"
    differences = []
    for name in (name for name in facets(old[0]) if name not in ("machine", "setup")):
        before, after = ({facets(case)[name] or "none" for case in side} for side in (old, new))
        if not before & after:
            differences.append(f"{name} (was {listed(sorted(before)[:3])}; is {listed(sorted(after)[:3])})")
    return f"they differ in {listed(differences)}" if differences else "they combine their options in other ways"


def _remedies(undecided: Sequence[Change]) -> Iterator[str]:
    if any(change.was_preempted for change in undecided):
        yield "Ranks lost their cores in most samples. Measure where nothing else uses them."
    if any(change.has_single_launch for change in undecided):
        yield (
            "With one launch on a side, only a change beyond twofold gets a verdict. "
            "Give each side a folder of at least 3 launches, and take them in turn."
        )
    needed = [own.launches_needed() for own in undecided if not own.has_single_launch and not own.was_preempted]
    if counts := [count for count in needed if count]:
        yield f"About {max(counts)} launches a side would settle {counted(len(counts), 'case')}."
    if len(counts) < len(needed):
        yield f"{counted(len(needed) - len(counts), 'case')} would need a quieter machine, or a larger --least-effect."


def compare(old: Sequence[Launch], new: Sequence[Launch], least_effect: float) -> Comparison:
    by_content = all("inputs" in launch.run for launch in (*old, *new))  # release 0.1 stored no digests
    before, after = _timed_cases("old", old, by_content), _timed_cases("new", new, by_content)
    naming = Naming([*before.values(), *after.values()])
    pairs = _pairs(before, after)
    if not pairs:
        reason = _why_none_in_common(list(before.values()), list(after.values()), naming)
        raise InputError(f"the two have no timed case in common: {reason}")
    width = max(len(naming.label(case)) for _, case in pairs)

    table: list[str] = []
    changes: list[Change] = []
    for problem, own in grouped(pairs, lambda pair: pair[1].problem).items():
        table += [
            "",
            naming.title(problem, ("machine", "setup")),
            f"  {'ns per point':{width}}  {'old':>7}  {'new':>7}  new over old",
        ]
        for was, now in own:
            changes.append(change := Change(was, now, least_effect))
            table.append(
                f"  {naming.label(now):{width}}  {three_digits(change.old.value):>7}  "
                f"{three_digits(change.new.value):>7}  {change.ratio.as_factor():18}  {change.verdict}"
            )

    verdicts = Counter(change.verdict for change in changes)
    score = listed([f"{verdicts[verdict]} {verdict}" for verdict in VERDICTS if verdicts[verdict]])
    lines = [f"Of {counted(len(pairs), 'case')}: {score}, at a least effect of {100 * least_effect:g}%."]
    lines += _remedies([change for change in changes if change.verdict == UNDECIDED])
    compared = {was.key for was, _ in pairs}
    if lost := [case for case in before.values() if case.key not in compared]:
        example = f"{naming.label(lost[0])} ({naming.title(lost[0].problem, ('machine', 'setup'))})"
        lines.append(f"The new results lack {counted(len(lost), 'case')}, such as {example}. Measure those too.")
    if added := len(after) - len(pairs):
        lines.append(f"Only in the new results, and not compared: {counted(added, 'case')}.")
    unfinished = [launch for launch in (*old, *new) if launch.unfinished]
    lines += [f"{own.name} may lack cases: {own.unfinished}. Finish it with bench_mpi --resume." for own in unfinished]
    lines += dict.fromkeys(_differences(pairs))
    return Comparison("\n".join(lines + table), verdicts[SLOWER] > 0, bool(verdicts[UNDECIDED] or lost or unfinished))
