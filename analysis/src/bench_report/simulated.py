"""What simulated misses say, and which measured cases they stand beside."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import median

from bench_report.cases import Case, grouped, miss_levels
from bench_report.naming import Naming
from bench_report.records import CaseKey, Misses
from bench_report.text import counted, listed, percent, three_digits

MOST_SENTENCES = 6  # of one kind
LEAST_TRAFFIC = 0.02  # of the compulsory bytes; fewer misses are not worth an account
LOST_FROM = 0.1  # the traffic that other ranks add


def _l3(case: Case) -> Misses:
    return case.first.misses["L3"]


def _added_traffic(case: Case) -> float:
    l3 = _l3(case)
    return (l3.traffic or 0) * (1 - (l3.solo or 0) / l3.loaded) if l3.loaded else 0


def _refetched(case: Case) -> Iterator[str]:
    l3 = _l3(case)
    for array in l3.arrays if (l3.traffic or 0) >= LEAST_TRAFFIC else ():
        times = array.misses / array.lines
        if times >= 1.5 and array.misses >= 0.05 * l3.loaded:
            is_by_level = abs(times / (case.problem.levels or 1) - 1) < 0.1
            yield (
                f"{array.name} {'are' if array.name == 'coefficients' else 'is'} "
                f"{'fetched again on every level' if is_by_level else f'moved {times:.1f} times in a call'}: "
                f"{percent(array.misses / l3.loaded)} of the misses"
            )


def _first_to_go(case: Case) -> str:
    """The arrays of which other ranks evict clearly the largest share, of those that are not tiny."""
    arrays = _l3(case).arrays
    least = 0.01 * sum(array.lines for array in arrays)
    shares = {array.name: array.by_other_ranks / array.lines for array in arrays if array.lines >= least}
    first = [name for name, share in shares.items() if share >= 0.7 * max(shares.values())]
    if len(first) == len(shares):
        return "for all arrays alike"
    return "first for " + listed(first if len(first) <= 4 else [*first[:3], f"{len(first) - 3} more"])


def lines_over_ranks(cases: Sequence[Case]) -> list[list[Case]]:
    """Each case at its counts of active ranks, ascending."""
    alike = grouped(cases, lambda case: replace(case.key, problem=replace(case.problem, active=0)))
    return [sorted(line, key=lambda case: case.problem.active) for line in alike.values()]


def _over_ranks(line: Sequence[Case]) -> str:
    """Of one case at several counts of active ranks, ascending."""
    lost = next((n for n, case in enumerate(line) if _added_traffic(case) >= LOST_FROM), None)
    most = f"{_l3(line[-1]).traffic or 0:.2f}x its compulsory bytes"
    if lost is None:
        return f"has hardly more misses among {line[-1].problem.active} ranks than alone, and moves {most}"
    active, before = line[lost].problem.active, line[lost - 1].problem.active if lost else 1
    since = f"with {active}" if before + 1 == active else f"between {before} and {active}"
    return (
        f"begins to lose the L3 {since} ranks, {_first_to_go(line[lost])}. "
        f"Among {line[-1].problem.active} it moves {most}"
    )


def simulated_sentences(cases: Sequence[Case], naming: Naming) -> list[str]:
    known = [case for case in cases if "L3" in case.first.misses]
    if not known:
        return []
    by_traffic = sorted(known, key=lambda case: -(_l3(case).traffic or 0))
    worst = by_traffic[0]
    sentences = [
        f"Simulated, under load: {naming.label(worst)}{naming.where(worst, cases)} has the most traffic from memory "
        f"for its size, {_l3(worst).traffic or 0:.2f}x its compulsory bytes. "
        f"The least is {_l3(by_traffic[-1]).traffic or 0:.2f}x."
    ]
    lines = lines_over_ranks(by_traffic)

    def name_of(line: Sequence[Case]) -> str:
        return naming.label(line[-1]) + naming.where(line[-1], cases, ["active"])

    over_ranks = (f"{name_of(line)} {_over_ranks(line)}." for line in lines if len(line) > 1)
    refetches = (f"In {name_of(line)}, {'; '.join(own)}." for line in lines if (own := list(_refetched(line[-1]))[:3]))
    return [*sentences, *islice(over_ranks, MOST_SENTENCES), *islice(refetches, MOST_SENTENCES)]


def _is_twin(measured: Case, simulated: Case) -> bool:
    """A measurement's grid is that of all ranks, so the two are matched by one rank's points."""
    model, own = simulated.first.run["simulation"], measured.problem
    machine = measured.first.run["machine"]
    if not simulated.problem.setup.model_ranks:
        return False
    like_model = replace(
        own,
        setup=simulated.problem.setup,
        mode=simulated.problem.mode,
        job_ranks=simulated.problem.job_ranks,
        grid=simulated.problem.grid,
        active=min(own.active, machine.get("ranks_per_l3") or 0),
    )
    sizes = [
        (machine.get("l2_bytes"), model["l2"]["bytes"]),
        (machine.get("l3_bytes"), model["whole_l3"]["bytes"]),
        (measured.first.ranks[0].points, simulated.first.ranks[0].points),
    ]
    return (
        replace(measured.key, problem=like_model) == simulated.key
        and own.setup.threads == 1
        and (
            own.grid == simulated.problem.grid
            or all(grid.name.startswith("torus:") for grid in (own.grid, simulated.problem.grid))
        )
        and all(math.isclose(real or 0, modelled, rel_tol=0.05) for real, modelled in sizes)
    )


def twins_in(cases: Sequence[Case]) -> dict[CaseKey, Case]:
    """For measured cases that have counts of misses: the same case, simulated for the same caches and load."""
    simulated = grouped((case for case in cases if case.problem.setup.model), lambda case: case.key.variant)
    return {
        case.key: twin
        for case in cases
        if case.first.misses and not case.problem.setup.model
        for twin in simulated.get(case.key.variant, ())
        if _is_twin(case, twin)
    }


def measured_over_simulated(case: Case, twin: Case, level: str) -> float | None:
    real, modelled = case.misses(level), twin.misses(level)
    return real.loaded / modelled.loaded if real and modelled and modelled.loaded else None


def beside_measured(cases: Sequence[Case]) -> Iterator[str]:
    if len({bool(case.problem.setup.model) for case in cases if case.first.misses}) < 2:
        return
    twins = twins_in(cases)
    pairs = [(case, twins[case.key]) for case in cases if case.key in twins]
    if not pairs:
        yield (
            "No simulated case is a measured one. They must agree in their options, a rank's points, the sizes of the "
            "L2 and the L3, and the active ranks on an L3, with one thread each."
        )
    for level in miss_levels(case for case, _ in pairs):
        if ratios := [ratio for pair in pairs if (ratio := measured_over_simulated(*pair, level)) is not None]:
            yield (
                f"Over {counted(len(ratios), 'case')}, the measured {level} misses are typically "
                f"{three_digits(median(ratios))}x the simulated ones, and from {three_digits(min(ratios))}x to "
                f"{three_digits(max(ratios))}x."
            )
    if pairs:
        yield "The table has both. Many events leave out prefetched lines and streaming stores, which the model counts."
