"""What the results say, in sentences that claim no more than the intervals allow."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bench_report.cases import Case, grouped
from bench_report.estimates import EQUAL, FASTER, SLOWER, UNDECIDED, VERDICTS, Ratio
from bench_report.launches import Launch
from bench_report.naming import Naming
from bench_report.ranking import Ranking, rankings_of
from bench_report.searches import Search, searches_in
from bench_report.simulated import beside_measured, simulated_sentences
from bench_report.stragglers import STRAGGLES_FROM, paces_of
from bench_report.text import counted, listed, percent, size_text, three_digits

MOST_PROBLEMS_ONE_BY_ONE = 4

WAYS = {
    "keep-layout": "Keeping ICON's layout",
    "convert": "Converting around the kernel",
    "change-layout": "Changing the model's layout",
}

CAUSES = {
    "cache": "Its misses rise, so the cache is to blame, at least in part.",
    "not-cache": "Its misses do not rise, so look to bandwidth or the clock.",
}


def _score(ratios: Sequence[Ratio], noun: str) -> str:
    counts = Counter(ratio.verdict for ratio in ratios)
    first, *others = (f"{verdict} in {counts[verdict]}" for verdict in VERDICTS if counts[verdict])
    return listed([f"{first} of {counted(len(ratios), noun)}", *others])


def _span(ratios: Sequence[Ratio]) -> str:
    return f"{min(own.value for own in ratios):.2f}x to {max(own.value for own in ratios):.2f}x"


def _pairs(cases: Sequence[Case], naming: Naming) -> Iterator[str]:
    alike = [case for case in cases if case.first.record.get("parent") and not case.first.record["change"]]
    if names := listed([naming.label(case) + naming.where(case, cases) for case in alike]):
        yield f"Here no neighbour is reached by strides, so there is no speed-up for {names}."
    paired = [(case, case.speedup) for case in cases if case.speedup]
    for change, pairs in grouped(paired, lambda pair: pair[0].first.change).items():
        if len(pairs) > 1:
            yield f"Like for like, the variant with {change} is {_score([ratio for _, ratio in pairs], 'pair')}."
        for variant, own in grouped(pairs, lambda pair: pair[0].key.variant).items():
            ratios = [ratio for _, ratio in own]
            outcome = ratios[0].with_verdict() if len(own) == 1 else f"{_score(ratios, 'pair')}, at {_span(ratios)}"
            case = own[0][0]
            yield f"{naming.label(case) if len(own) == 1 else variant} against {case.first.baseline}: {outcome}."


def _fastest(ranking: Ranking, naming: Naming) -> Iterator[str]:
    def rivals_that_are(verdict: str) -> list[str]:
        return [naming.label(case) for case, own in ranking.rivals if (own.verdict if own else UNDECIDED) == verdict]

    def named(labels: Sequence[str]) -> str:
        return listed(labels) if len(labels) <= 2 else counted(len(labels), "other case")

    leader, label = ranking.leader, naming.label(ranking.leader)
    undecided, equal = rivals_that_are(UNDECIDED) + rivals_that_are(FASTER), rivals_that_are(EQUAL)
    if ranking.sends_nothing:
        yield "No rank has another as its neighbour, so the strategies send nothing and are not ranked."
    elif ranking.rivals:
        yield (
            f"{label} has the lowest time. No launch gave a verdict on that."
            if not any(own for _, own in ranking.rivals)
            else f"{label} leads, but the samples do not tell it from {named(undecided)}."
            if undecided
            else f"The fastest is {label}."
        ) + (f" {named(equal)} {'is' if len(equal) == 1 else 'are'} equal to it, within 3%." if equal else "")
    if (gain := leader.versus_production) and gain.verdict != FASTER:
        yield f"Against {_production(leader)}, it is {gain.with_verdict()}."
    elif gain:
        steps = [(case, own) for case, own in ranking.steps() if own.verdict == FASTER and case.first.record["change"]]
        sources = listed([f"{case.first.change} ({factor.value:.2f}x)" for case, factor in steps])
        yield (
            f"It is {gain.as_factor()} as fast as {_production(leader)}."
            + (f" The gain comes from {sources}." if sources else "")
        )
    if leader.time:
        share = leader.limit_fraction
        yield f"{label} takes {three_digits(leader.time.value)} ns per point" + (
            f", at {percent(share.value)} of the streaming limit." if share else "."
        )


def _ways(ranking: Ranking, naming: Naming) -> Iterator[str]:
    """Each way to change ICON at its best, if there are several to choose from."""
    by_speed = [
        ranking.leader,
        *(case for case, _ in sorted(ranking.rivals, key=lambda pair: -(pair[1].value if pair[1] else 0))),
    ]
    gains = [(case, gain) for case in by_speed if (gain := case.versus_production)]
    by_way = grouped([pair for pair in gains if pair[0].first.way in WAYS], lambda pair: pair[0].first.way)
    for way in (way for way in WAYS if way in by_way and len(by_way) > 1):
        best, gain = by_way[way][0]
        alone = next((own for case, own in by_way[way][1:] if case.first.change == "renumbering"), None)
        yield f"{WAYS[way]} is at best {gain.with_verdict()}, against ICON today, with {naming.label(best)}." + (
            f" Renumbering the grid alone is {alone.with_verdict()}." if alone else ""
        )


def _exchanges(ranking: Ranking, naming: Naming) -> Iterator[str]:
    def sent(case: Case) -> str:
        return f"{counted(int(case.first.messages), 'message')} of {size_text(case.first.bytes_sent)} in all"

    leader = ranking.leader
    if not ranking.sends_nothing and (gain := leader.ratio(lambda own: own.versus_icon_halo)):
        yield f"Against ICON's exchange, {leader.key.halo} is {gain.with_verdict()}."
    for case in ranking.cases:
        other = next((own for own in ranking.cases if own.first.is_other_side(case.first, "versus_exchanging")), None)
        if other and (gain := case.ratio(lambda own: own.versus_exchanging)):
            yield (
                f"For {naming.label(other)}, recomputing on one deeper halo is {gain.with_verdict()}. It sends "
                f"{sent(case)}, and exchanging {sent(other)}."
            )


def _halos(cases: Sequence[Case]) -> Iterator[str]:
    if any(case.first.has_absent_ranks for case in cases):
        yield "Halos from the job's absent ranks were filled once, so those exchanges are not timed."
    if (rows := max(case.first.halo_rows for case in cases)) > 1:
        yield f"ICON's halo has one row of cells. The program reads further, so it gets up to {rows} rows."


def _production(case: Case) -> str:
    own = next(launch for launch in case.launches if launch.production)
    return ", ".join(filter(None, (own.production, own.proviso)))


def _fastest_of_many(rankings: Sequence[Ranking], naming: Naming) -> Iterator[str]:
    contested = [ranking for ranking in rankings if ranking.rivals]
    leaders = grouped(contested, lambda ranking: naming.label(ranking.leader))
    for label, won in sorted(leaders.items(), key=lambda pair: -len(pair[1]))[:2]:
        clear = sum(all(own and own.verdict == SLOWER for _, own in ranking.rivals) for ranking in won)
        yield f"{label} leads in {len(won)} of {counted(len(contested), 'problem')}, with a clear lead in {clear}."
    gains = [(ranking.leader, gain) for ranking in rankings if (gain := ranking.leader.versus_production)]
    for production, own in grouped(gains, lambda pair: _production(pair[0])).items():
        ratios = [gain for _, gain in own]
        yield f"The leader is {_score(ratios, 'problem')} against {production}, at {_span(ratios)}."


def _where_it_pays(rankings: Sequence[Ranking], naming: Naming) -> Iterator[str]:
    """The problems of several workloads, by their gain over production code."""
    gains = [(ranking, gain) for ranking in rankings if (gain := ranking.leader.versus_production)]
    if len({naming.facets(ranking.leader.problem)["workload"] for ranking, _ in gains}) < 2:
        return
    leaders = [ranking.leader for ranking, _ in gains]
    for ranking, gain in sorted(gains, key=lambda pair: -pair[1].value):
        parts = [f"{gain.as_factor()} in all"]
        layouts = [case.ratio(lambda own: own.versus_parent) for case in ranking.cases if case.first.change == "layout"]
        if layout := max(filter(None, layouts), key=lambda ratio: ratio.value, default=None):
            parts.append(f"{layout.as_factor()} from the best layout alone")
        strided = [(case.time.value, case.speedup) for case in ranking.cases if _has_strides(case) and case.time]
        if strided and (speedup := min(strided, key=lambda pair: pair[0])[1]):
            parts.append(f"{speedup.as_factor()} from strides in the fastest variant that has them")
        yield f"{naming.title(ranking.leader.problem, naming.shared(leaders))}: {listed(parts)}."


def _has_strides(case: Case) -> bool:
    return case.first.change == "strides" and case.speedup is not None


def _slowdowns(cases: Sequence[Case], naming: Naming) -> Iterator[str]:
    judged = [(case, case.slowdown) for case in cases if case.slowdown and case.slowdown.interval]
    slowed = [(case, ratio) for case, ratio in judged if ratio.verdict == SLOWER]
    if slowed:
        worst, ratio = max(slowed, key=lambda pair: pair[1].value)
        causes = {launch.cause for launch in worst.launches}
        cause = CAUSES.get(min(causes)) if len(causes) == 1 else None
        yield (
            f"The load clearly slows {len(slowed)} of {counted(len(judged), 'case')}, and most of all "
            f"{naming.label(worst)}{naming.where(worst, cases)}, by {ratio.as_factor()}. "
            + (cause or "No count of misses tells whether the cache is to blame.")
        )
    elif judged:
        yield "No case is clearly slower under load than alone."


def _search(search: Search, naming: Naming) -> str:
    start = f"{search.variant} ({naming.title(search.problem, ['machine'])}): "
    tried = counted(len(search.stage("trial")), "candidate")
    if not search.stage("final"):
        return f"{start}the search was cut off after {tried}, so it has no result."
    last = search.stage("final")[-1].step
    if not last.gain:
        return f"{start}of {tried}, none beat the default."
    best = f"{start}of {tried}, the best has {search.changes(last)}. Measured afresh against the default, it is"
    return f"{best} {last.gain.with_verdict()}" + ("." if last.outcome == "leads" else ", so the default stays.")


def findings_by_topic(launches: Sequence[Launch], cases: Sequence[Case], naming: Naming) -> dict[str, list[str]]:
    topics = {"Tuning": [_search(search, naming) for search in searches_in(launches)]}
    untuned = [case for case in cases if not all(launch.search for launch in case.launches)]
    topics["Where strides and layout pay"] = list(_where_it_pays(rankings_of(untuned), naming))
    for own in grouped(untuned, lambda case: (case.problem.setup, case.problem.workload)).values():
        rankings = rankings_of(own)
        if 0 < len(rankings) <= MOST_PROBLEMS_ONE_BY_ONE:
            for ranking in rankings:
                group = ranking.cases
                sentences = [*_fastest(ranking, naming), *_ways(ranking, naming), *_exchanges(ranking, naming)]
                sentences += _pairs(group, naming)
                topics[naming.common_title(group)] = [*sentences, *_slowdowns(group, naming), *_halos(group)]
        else:
            topics[naming.common_title(own)] = (
                simulated_sentences(own, naming)
                if own[0].problem.setup.model
                else [*_fastest_of_many(rankings, naming), *_pairs(own, naming), *_slowdowns(own, naming)]
            ) or [f"No verdict follows from {counted(len(own), 'case')}. The table has the figures."]
            topics[naming.common_title(own)] += _halos(own)

    topics["Measured and simulated misses"] = list(beside_measured(cases))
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
