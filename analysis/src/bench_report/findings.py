"""What the results say, in sentences that claim no more than the intervals allow."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bench_report.cases import Case, grouped
from bench_report.estimates import Estimate
from bench_report.launches import Launch
from bench_report.naming import Naming
from bench_report.searches import Search, searches_in
from bench_report.stragglers import STRAGGLES_FROM, paces_of
from bench_report.text import counted, percent, three_digits

CAUSES = {
    "cache": "Its misses rise, so the cache is to blame, at least in part.",
    "not-cache": "Its misses do not rise, so look to bandwidth or the clock.",
}


def _where(case: Case, among: Sequence[Case], naming: Naming) -> str:
    title = naming.title(case.problem, naming.shared(among))
    return title and f" ({title})"


def _pairs(cases: Sequence[Case], naming: Naming) -> Iterator[str]:
    paired = [(case, case.speedup) for case in cases if case.speedup]
    for change, pairs in grouped(paired, lambda pair: pair[0].first.change).items():
        judged = [ratio for _, ratio in pairs if ratio.interval]
        wins, losses = sum(r.is_above(1) for r in judged), sum(r.is_below(1) for r in judged)
        yield (
            f"Like for like, using {change} wins in {wins} of {counted(len(judged), 'pair')}, "
            f"ties in {len(judged) - wins - losses} and loses in {losses}."
            if judged
            else f"There are too few samples to judge {change}."
        )
        for variant, own in grouped(
            (pair for pair in pairs if pair[1].interval), lambda pair: pair[0].key.variant
        ).items():
            values = sorted(ratio.value for _, ratio in own)
            factor = own[0][1].as_factor() if len(own) == 1 else f"{values[0]:.2f}x to {values[-1]:.2f}x"
            tally = "" if len(own) == 1 else f", by the medians of {len(own)} pairs"
            tied = all(not ratio.is_above(1) and not ratio.is_below(1) for _, ratio in own)
            baseline = own[0][0].first.baseline
            yield (
                f"{variant} ties with {baseline}, at {factor}{tally}."
                if tied
                else f"{variant} is {factor} as fast as {baseline}{tally}."
            )


def _fastest(cases: Sequence[Case], naming: Naming) -> Iterator[str]:
    winners: list[tuple[Case, Estimate, bool]] = []
    for group in grouped(cases, lambda case: case.problem).values():
        # A case without exchanges does less work.
        rivals = [case for case in group if case.first.exchange] or group
        ranked = sorted(((case, case.time) for case in rivals if case.time), key=lambda pair: pair[1].value)
        best, time = ranked[0]
        if len(ranked) > 1 or len(cases) == len(group):
            winners.append((best, time, all(other.over(time).is_above(1) for _, other in ranked[1:])))
    if len(winners) == 1:
        best, time, clear = winners[0]
        share = best.typical(lambda launch: launch.limit_fraction)
        role = (
            ""
            if len(cases) == 1
            else " is the fastest and"
            if clear
            else " has the lowest median, with no clear lead, and"
        )
        yield (
            f"{naming.label(best)}{role} takes {three_digits(time.value)} ns per point{_where(best, cases, naming)}"
            + (f", at {percent(share)} of the streaming limit." if share else ".")
        )
    elif winners:
        for label, count in Counter(naming.label(best) for best, _, _ in winners).most_common(2):
            clear_wins = sum(clear for best, _, clear in winners if naming.label(best) == label)
            share_won = f"{count} of {len(winners)} problems"
            yield f"{label} has the lowest time in {share_won}, with a clear lead in {clear_wins}."


def _slowdowns(cases: Sequence[Case], naming: Naming) -> Iterator[str]:
    judged = [(case, case.slowdown) for case in cases if case.slowdown and case.slowdown.interval]
    slowed = [(case, ratio) for case, ratio in judged if ratio.is_above(1)]
    if slowed:
        worst, ratio = max(slowed, key=lambda pair: pair[1].value)
        causes = {launch.cause for launch in worst.launches}
        cause = CAUSES.get(min(causes)) if len(causes) == 1 else None
        yield (
            f"The load clearly slows {len(slowed)} of {counted(len(judged), 'case')}, and most of all "
            f"{naming.label(worst)}{_where(worst, cases, naming)}, by {ratio.as_factor()}. "
            + (cause or "No count of misses tells whether the cache is to blame.")
        )
    elif judged:
        yield "No case is clearly slower under load than alone."


def _simulated(cases: Sequence[Case], naming: Naming) -> Iterator[str]:
    traffic = [(case, case.first.misses["L3"].traffic or 0) for case in cases if "L3" in case.first.misses]
    if traffic:
        worst, most = max(traffic, key=lambda pair: pair[1])
        yield (
            f"Simulated, with one rank's share of the L3: {naming.label(worst)}{_where(worst, cases, naming)} "
            f"moves the most, {most:.2f}x its compulsory bytes. The least is {min(own for _, own in traffic):.2f}x."
        )


def _search(search: Search, naming: Naming) -> str:
    start = f"{search.variant} ({naming.title(search.problem, ['machine'])}): "
    tried = counted(len(search.stage("trial")), "candidate")
    if not search.stage("final"):
        return f"{start}the search was cut off after {tried}, so it has no result."
    last = search.stage("final")[-1].step
    if not last.gain:
        return f"{start}of {tried}, none beat the default."
    conclusion = (
        ", so the default stays"
        if last.outcome != "leads"
        else ""
        if last.gain.is_above(1)
        else ", which is no clear gain"
    )
    return (
        f"{start}of {tried}, the best has {search.changes(last)}. Measured afresh, round by round, it is "
        f"{last.gain.as_factor()} as fast as the default{conclusion}."
    )


def findings_by_topic(launches: Sequence[Launch], cases: Sequence[Case], naming: Naming) -> dict[str, list[str]]:
    topics = {"Tuning": [_search(search, naming) for search in searches_in(launches)]}
    untuned = [case for case in cases if not all(launch.search for launch in case.launches)]
    for own in grouped(untuned, lambda case: (case.problem.setup, case.problem.workload)).values():
        timed = [case for case in own if case.time]
        topics[naming.common_title(own)] = (
            [*_pairs(timed, naming), *_fastest(timed, naming), *_slowdowns(timed, naming)]
            if timed
            else list(_simulated(own, naming))
        ) or [f"{counted(len(own), 'case')} of one variant, which the figures and the table set side by side."]

    topics["The launches"] = []
    if spreads := sorted(case.launch_spread for case in cases if case.launch_spread is not None):
        topics["The launches"].append(
            f"Up to {max(len(case.launches) for case in cases)} launches are pooled. A case's slowest launch typically "
            f"takes {spreads[len(spreads) // 2]:.0%} longer than its fastest, and at most {spreads[-1]:.0%}."
        )
    for launch in launches:
        if slow := [pace for pace in paces_of(launch) if pace.relative >= STRAGGLES_FROM]:
            worst = max(slow, key=lambda pace: pace.relative)
            topics["The launches"].append(
                f"{launch.name} has {counted(len(slow), 'straggler')}. The slowest is rank {worst.rank.rank} on "
                f"{worst.rank.host}, which typically takes {worst.relative - 1:.0%} longer than the median rank."
            )
    return {topic: sentences for topic, sentences in topics.items() if sentences}


def warnings_of(launches: Sequence[Launch]) -> list[tuple[str, str]]:
    """Codes and messages. A message that not all launches share names those that do."""
    warnings = [
        ("incomplete", f"{launch.name} may lack cases: {launch.unfinished}") for launch in launches if launch.unfinished
    ]
    if len({launch.setup for launch in launches if not launch.setup.model}) > 1:
        warnings.append(("not-pooled", "launches that differ in machine, build, ranks or threads are shown apart"))
    given = [(warning, launch.name) for launch in launches for warning in dict.fromkeys(launch.warnings)]
    for (code, message), own in grouped(given, lambda pair: pair[0]).items():
        names = ", ".join(name for _, name in own)
        warnings.append((code, message if len(own) == len(launches) else f"{message} ({names})"))
    return warnings
