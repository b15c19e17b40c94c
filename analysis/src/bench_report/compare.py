"""Holds new results against old ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bench_report.cases import Case, grouped, pool
from bench_report.errors import InputError
from bench_report.estimates import Estimate
from bench_report.launches import Launch
from bench_report.naming import Naming, settings_text
from bench_report.records import CaseKey
from bench_report.text import counted, three_digits

FASTER, SLOWER, UNCLEAR = "faster", "slower", "no clear difference"


@dataclass(frozen=True)
class Comparison:
    text: str
    has_regression: bool
    doubt: str  # why having none is no pass


def verdict_of(ratio: Estimate, least_effect: float) -> str:
    """Of the new time over the old. The whole interval must lie beyond the least effect."""
    return SLOWER if ratio.is_above(1 + least_effect) else FASTER if ratio.is_below(1 / (1 + least_effect)) else UNCLEAR


def _timed_cases(side: str, launches: Sequence[Launch]) -> dict[CaseKey, Case]:
    """By a key that leaves out the machine and the build."""
    cases: dict[CaseKey, Case] = {}
    for case in (case for case in pool(launches) if case.time):
        anywhere = replace(case.problem.setup, machine=(), build=())
        if cases.setdefault(replace(case.key, problem=replace(case.problem, setup=anywhere)), case) is not case:
            raise InputError(f"the {side} results hold one case from two machines or builds. Keep those apart")
    return cases


def _pairs(before: dict[CaseKey, Case], after: dict[CaseKey, Case]) -> list[tuple[Case, Case]]:
    """A variant may have gained a parameter between two builds. It is left out, unless that makes two cases one."""

    def by_common_key(own: dict[CaseKey, Case], other: dict[CaseKey, Case]) -> dict[CaseKey, Case]:
        known = {(key.variant, name) for key in other for name, _ in key.parameters}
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


def _doubt(new: Sequence[Launch], pairs: Sequence[tuple[Case, Case]]) -> str:
    if any(launch.unfinished for launch in new):
        return "the new results are incomplete, so this is no pass. Finish them with bench_mpi --resume"
    if not any(all(case.time and case.time.interval for case in pair) for pair in pairs):
        return "no case has the 6 samples that a verdict needs. Raise --samples"
    return ""


def compare(old: Sequence[Launch], new: Sequence[Launch], least_effect: float) -> Comparison:
    before, after = _timed_cases("old", old), _timed_cases("new", new)
    pairs = _pairs(before, after)
    if not pairs:
        raise InputError(
            "the two have no timed case in common. Measure both with the same options, ranks and threads, and on "
            "different machines with no --footprint that counts in caches"
        )
    naming = Naming([*before.values(), *after.values()])
    width = max(len(naming.label(case)) for _, case in pairs)

    lines: list[str] = []
    verdicts: Counter[str] = Counter()
    for problem, own in grouped(pairs, lambda pair: pair[1].problem).items():
        lines += [
            naming.title(problem, ("machine", "setup")),
            f"  {'ns per point':{width}}  {'old':>7}  {'new':>7}  new over old",
        ]
        for was, now in own:
            assert was.time
            assert now.time
            ratio = now.time.over(was.time)
            verdict = verdict_of(ratio, least_effect)
            verdicts[verdict] += 1
            lines.append(
                f"  {naming.label(now):{width}}  {three_digits(was.time.value):>7}  {three_digits(now.time.value):>7}  "
                f"{ratio.as_factor():18}  {verdict}{'' if ratio.interval else ' (too few samples)'}"
            )
        lines.append("")

    lines += dict.fromkeys(_differences(pairs))
    lines += [f"{launch.name} may lack cases: {launch.unfinished}." for launch in (*old, *new) if launch.unfinished]
    for side, own_cases in (("old", before), ("new", after)):
        if alone := len(own_cases) - len(pairs):
            lines.append(f"Only in the {side} results, and not compared: {counted(alone, 'case')}.")
    if any(len(case.launches) == 1 for pair in pairs for case in pair):
        lines.append("One launch's interval understates the noise. A folder of several launches is safer.")
    lines.append(
        f"{verdicts[SLOWER]} slower, {verdicts[FASTER]} faster and {verdicts[UNCLEAR]} with {UNCLEAR}, "
        f"at a least effect of {100 * least_effect:g}%."
    )
    return Comparison("\n".join(lines), verdicts[SLOWER] > 0, _doubt(new, pairs))
