from made_up import END, against, case, compared, exchanging, ratio, run, simulation

from bench_report.cases import pool
from bench_report.findings import findings_by_topic, warnings_of
from bench_report.launches import read_launches
from bench_report.naming import Naming


def findings_in(*paths):
    launches = read_launches(paths)
    cases = pool(launches)
    return " ".join(s for own in findings_by_topic(launches, cases, Naming(cases)).values() for s in own)


def test_pairs_the_fastest_and_the_slowdown_have_their_stored_verdicts(result):
    cases = compared(case("a", 4, speedup=2), case("b", 2, speedup=1), case("c", 8, 1.5, 0.5, slowdown_cause="cache"))
    text = findings_in(result(run(), *cases))
    assert text.startswith("The fastest is b. b takes 2.00 ns per point, at 50% of the streaming limit.")
    assert "with strides is faster in 1 of 3 pairs, slower in 1 and equal in 1" in text
    assert "a against una: faster, 2.00x (1.96-2.04). b against unb: equal" in text
    assert "slows 1 of 3 cases, and most of all c, by 1.50x (1.47-1.53). Its misses rise" in text


def test_a_withheld_verdict_is_not_made_up_from_the_times(result):
    a, b = compared(case("a", 2, 2), case("b", 9))
    b["versus_fastest"] |= {"verdict": "undecided", "preempted": True}
    text = findings_in(result(run(), a, b))
    assert "a leads, but the samples do not tell it from b." in text
    assert "No count of misses tells" in text


def test_the_gain_over_production_code_is_stated_with_its_sources(result):
    icon, laid_out, tuned = compared(
        case("icon", 6), case("laid-out", 2, change="layout"), case("t", 1, change="tuning")
    )
    laid_out["versus_parent"], tuned["versus_parent"] = against(laid_out, icon), against(tuned, laid_out)
    tuned["versus_production"] = against(tuned, icon) | {"stands_for": "ICON today", "proviso": "on Tuesdays"}
    gain = "It is 6.00x (5.88-6.12) as fast as ICON today (icon), on Tuesdays."
    assert f"{gain} The gain comes from layout (3.00x) and tuning (2.00x)." in findings_in(
        result(run(), icon, laid_out, tuned)
    )
    assert f"{gain} t takes" in findings_in(result(run(), icon, tuned))


def test_several_workloads_are_ranked_by_their_gain(result):
    def group(workload, ns):
        icon, laid_out = compared(case("icon", 6, workload=workload), case("k", ns, change="layout", workload=workload))
        laid_out["versus_parent"] = against(laid_out, icon)
        laid_out["versus_production"] = against(laid_out, icon) | {"stands_for": "ICON today", "proviso": ""}
        return icon, laid_out

    assert findings_in(result(run(), *group("solve", 4), *group("gradient", 2))).startswith(
        "gradient: 3.00x (2.94-3.06) in all and 3.00x (2.94-3.06) from the best layout alone. solve: 1.50x"
    )


def test_launches_that_disagree_on_the_fastest_leave_it_undecided(result):
    def pooled(*times_of_b):
        return findings_in(*(result(run(started=ns), *compared(case("a", 2), case("b", ns))) for ns in times_of_b))

    assert "a leads, but the samples do not tell it from b" in pooled(2.6, 1.8, 2.4)
    assert "The fastest is a." in pooled(2.6, 2.5, 2.4)


def test_a_case_without_exchanges_is_not_the_fastest_beside_those_with_them(result):
    text = findings_in(result(run(), *compared(case("v", 1), exchanging("v", "isend", 3), exchanging("v", "rma", 2))))
    assert "The fastest is v halo=rma." in text


def test_the_fastest_of_a_launch_stays_so_though_its_ratios_go_in_a_circle(result):
    a, b = compared(case("a", 2), case("b", 2.01))
    b["versus_fastest"] |= ratio(1.002)
    assert "The fastest is a. b is equal to it" in findings_in(result(run(), a, b))


def test_cases_that_a_resumed_run_measured_apart_get_no_verdict(result):
    text = findings_in(result(run(), *compared(case("a", 2)), run(record="resume"), *compared(case("b", 2.5))))
    assert "a has the lowest time. No launch gave a verdict" in text


def test_strategies_that_send_nothing_and_a_hybrid_without_strides_get_no_credit(result):
    strategies = compared(exchanging("v", "isend", 3), exchanging("v", "rma", 2))
    for own in strategies:
        own["details"]["exchanges"]["messages"] = 0
    text = findings_in(result(run(), *strategies))
    assert ("are not ranked" in text, "fastest" in text) == (True, False)
    assert "there is no speed-up for hybrid" in findings_in(result(run(), case("hybrid", parent="table")))


def test_many_problems_are_summed_up(result):
    def at_depth(depth):
        own = {"parameters": {"depth": depth}, "workload_parameters": ["depth"]}
        return compared(case("a", 1, **own), case("b", depth, **own))

    text = findings_in(result(run(), *(own for depth in range(1, 6) for own in at_depth(depth))))
    assert "a leads in 5 of 5 problems, with a clear lead in 4" in text


def test_launches_stragglers_and_simulations_are_named(result):
    text = findings_in(
        result(run(8), case(ranks=8, slow_ranks=[5])),
        result(run(8, started="2"), case(ns=2.4, ranks=8)),
        result(*simulation()),
    )
    assert "typically takes 20% longer than its fastest" in text
    assert text.count("has 1 straggler.") == 1
    assert "rank 5 on node, which typically takes 30% longer" in text
    assert "Simulated, under load: plain has the most traffic from memory for its size, 2.90x" in text


def test_each_warning_stands_once(result):
    warned = run(warnings=[{"code": "unbound", "message": "bind"}])
    launches = read_launches([result(warned, case(), END), result(warned | {"ranks": 4}, case())])
    assert [code for code, _ in warnings_of(launches)] == ["incomplete", "not-pooled", "unbound"]


def test_one_slow_node_of_two_straggles_and_few_samples_give_no_verdict(result):
    record = case(ranks=4, slow_ranks=[2, 3], speedup=2)
    record["speedup"]["loaded"] = ratio(2, verdict="undecided") | {"ci_low": None, "ci_high": None}
    text = findings_in(result(run(4), record))
    assert "has 2 stragglers" in text
    assert "30% longer" in text
    assert "undecided, 2.00x (too few samples)" in text


def test_strategies_are_set_against_icons_and_recomputing_against_exchanging(result):
    def own(halo, recompute, ns, messages):
        sent = {"messages": messages, "bytes_within_nodes": 1024 * ns, "bytes_between_nodes": 1024}
        times = {f"{part}_seconds": 1e-6 for part in ("pack", "wait", "unpack", "late")}
        details = {"exchanges": sent | times, "parts": "3,4", "halo_rows": 1 + 2 * recompute}
        return case("a", ns, halo=halo, parameters={"recompute": recompute}, details=details, job_ranks=64)

    icon, isend, deep = compared(own("icon", 0, 4, 8), own("isend", 0, 2, 8), own("isend", 1, 8, 2))
    isend["versus_icon_halo"], deep["versus_exchanging"] = against(isend, icon), against(deep, isend)
    text = findings_in(result(run(), icon, isend, deep))
    assert "Against ICON's exchange, isend is faster, 2.00x" in text
    assert "For a halo=isend, recomputing on one deeper halo is slower, 0.25x" in text
    assert "It sends 2 messages of 9 KiB in all, and exchanging 8 messages of 3 KiB in all." in text
    assert "those exchanges are not timed. ICON's halo has one row" in text


def test_partitions_are_problems_of_their_own_and_earlier_results_have_the_default(result):
    old = case("a")
    new = case("a", partition="auto", job_ranks=None, parameters={"recompute": 0})
    others = [case("a", partition="icon"), case("a", partition="icon", job_ranks=64)]
    cases = pool(read_launches([result(run(), old), result(run(started="2"), new, *others)]))
    assert [len(own.launches) for own in cases] == [2, 1, 1]
    assert "partition icon, cut for 64 ranks" in Naming(cases).title(cases[2].problem)


def test_each_way_to_change_icon_has_its_best_gain(result):
    def own(variant, ns, way, **more):
        return case(variant, ns, details={"way": way}, **more)

    icon, *others = compared(
        case("icon", 12),
        own("rows", 10, "keep-layout", change="renumbering"),
        own("tuned", 6, "keep-layout"),
        own("converted", 8, "convert"),
        own("plain", 4, "change-layout"),
        own("best", 3, "change-layout"),
    )
    for other in others:
        other["versus_production"] = against(other, icon) | {"stands_for": "ICON today", "proviso": None}
    text = findings_in(result(run(), icon, *others))
    assert "Keeping ICON's layout is at best faster, 2.00x (1.96-2.04), against ICON today, with tuned." in text
    assert "Renumbering the grid alone is faster, 1.20x" in text
    assert "Converting around the kernel is at best faster, 1.50x" in text
    assert "Changing the model's layout is at best faster, 4.00x" in text
