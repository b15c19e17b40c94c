from made_up import END, case, exchanging, run, simulation

from bench_report.cases import pool
from bench_report.findings import findings_by_topic, warnings_of
from bench_report.launches import read_launches
from bench_report.naming import Naming


def findings_in(*paths):
    launches = read_launches(paths)
    cases = pool(launches)
    return " ".join(s for own in findings_by_topic(launches, cases, Naming(cases)).values() for s in own)


def test_pairs_the_fastest_and_the_slowdown_are_judged_by_their_intervals(result):
    text = findings_in(
        result(
            run(), case("a", 4, speedup=2), case("b", 2, speedup=1.01), case("c", 8, 1.5, 0.5, slowdown_cause="cache")
        )
    )
    assert "using strides wins in 1 of 3 pairs, ties in 1 and loses in 1" in text
    assert "a is 2.00x (1.96-2.04) as fast as una. b ties with unb" in text
    assert "b is the fastest and takes 2.00 ns per point, at 50% of the streaming limit" in text
    assert "slows 1 of 3 cases, and most of all c, by 1.50x (1.47-1.53). Its misses rise" in text


def test_no_lead_and_no_cause_is_claimed_without_evidence(result):
    text = findings_in(result(run(), case("a", 2, 2), case("b", 2.01)))
    assert "a has the lowest median, with no clear lead" in text
    assert "No count of misses tells" in text


def test_a_case_without_exchanges_is_not_the_fastest_beside_those_with_them(result):
    text = findings_in(result(run(), case("v", 1), exchanging("v", "isend", 3), exchanging("v", "rma", 2)))
    assert "v halo=rma is the fastest" in text


def test_a_workloads_parameters_make_problems_of_their_own(result):
    def at_depth(variant, depth, ns):
        return case(variant, ns, parameters={"depth": depth}, workload_parameters=["depth"])

    text = findings_in(
        result(run(), at_depth("a", 1, 1), at_depth("b", 1, 2), at_depth("a", 3, 5), at_depth("b", 3, 6))
    )
    assert "a has the lowest time in 2 of 2 problems, with a clear lead in 2" in text


def test_launches_stragglers_and_simulations_are_named(result):
    text = findings_in(
        result(run(8), case(ranks=8, slow_ranks=[5])),
        result(run(8, started="2"), case(ns=2.4, ranks=8)),
        result(*simulation()),
    )
    assert "typically takes 20% longer than its fastest" in text
    assert text.count("has 1 straggler.") == 1
    assert "rank 5 on node, which typically takes 30% longer" in text
    assert "Simulated, with one rank's share of the L3: plain moves the most, 2.90x" in text


def test_each_warning_stands_once(result):
    warned = run(warnings=[{"code": "unbound", "message": "bind"}])
    launches = read_launches([result(warned, case(), END), result(warned | {"ranks": 4}, case())])
    assert [code for code, _ in warnings_of(launches)] == ["incomplete", "not-pooled", "unbound"]


def test_one_slow_node_of_two_straggles_and_few_samples_give_no_factor(result):
    record = case(ranks=4, slow_ranks=[2, 3], speedup=2)
    record["speedup"]["loaded"] |= {"ci_low": None, "ci_high": None}
    text = findings_in(result(run(4), record))
    assert "has 2 stragglers" in text
    assert "30% longer" in text
    assert "too few samples to judge strides" in text
    assert "as fast as" not in text
