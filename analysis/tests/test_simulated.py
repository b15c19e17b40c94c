from made_up import END, case, counters, run
from test_findings import findings_in

from bench_report.cases import pool
from bench_report.figures import all_charts
from bench_report.figures.style import drawing
from bench_report.launches import read_launches
from bench_report.naming import Naming
from bench_report.table import table_of

POINTS = 10_000
LINES = {"field": 2000, "E2C2V": 250}


def model(l3=2**25):
    caches = {"l1": {"bytes": 2**16}, "l2": {"bytes": 2**20}, "whole_l3": {"bytes": l3}}
    return run(1, simulation={"machine": "Grace", "ranks_per_l3": 72, "l3_policy": "victim", **caches})


def simulated(active, **misses):
    """Other ranks cause all of them."""
    total = sum(misses.values())
    l3 = {
        "level": "L3",
        "per_point": total / POINTS,
        "solo_per_point": 0,
        "traffic_over_compulsory": total / sum(LINES.values()),
        "by_array": misses,
        "by_cause": {name: {"other_ranks": count} for name, count in misses.items()},
        "lines_by_array": LINES,
    }
    untimed = dict.fromkeys(("seconds", "solo_seconds", "slowdown", "limit_bytes_per_second", "limit_fraction"))
    record = case(ranks=1, active=active, counters={"simulated::L3_MISSES": l3}) | untimed
    record["per_rank"][0]["samples"] = []
    return record


SWEEP = [
    simulated(1, field=0, E2C2V=0),
    simulated(2, field=0, E2C2V=10),
    simulated(16, field=900, E2C2V=20),
    simulated(72, field=2000, E2C2V=2500),
]


def test_the_sentences_name_the_ranks_and_the_arrays(result):
    text = findings_in(result(model(), *SWEEP, END))
    assert "plain begins to lose the L3 between 2 and 16 ranks, first for field. Among 72 it moves 2.00x" in text
    assert "In plain, E2C2V is fetched again on every level: 56% of the misses." in text
    assert "hardly more misses among 2 ranks than alone" in findings_in(result(model(), *SWEEP[:2], END))


def test_the_bars_stack_the_fullest_socket_and_the_curve_has_all(result):
    launches = read_launches([result(model(), *SWEEP, END)])
    cases = pool(launches)
    with drawing():
        axes = {chart.name: chart.figure.axes[0] for chart in all_charts(launches, cases, Naming(cases))}
    assert [(bar.get_x(), round(bar.get_width(), 9)) for bar in axes["simulated-arrays"].patches] == [
        (0, 0.25),
        (0.25, 0.2),
        (0.45, 0),
    ]
    assert axes["simulated-ranks"].lines[0].get_xydata()[[0, -1]].tolist() == [[1, 0], [72, 2]]


def test_a_measured_case_stands_beside_its_own_simulation_and_no_other(result):
    header = run(72)
    header["machine"]["ranks_per_l3"] = 72
    measured = result(header, case(ranks=72, counters=counters(2.7), grid="torus:9000"), END)
    paths = [measured, result(model(), *SWEEP, END)]
    assert "Over 1 case, the measured L3 misses are typically 2.00x the simulated ones" in findings_in(*paths)
    cases = pool(read_launches(paths))
    table = table_of(cases, Naming(cases))
    cells = {heading: cell.text for heading, cell in zip(table.headings, table.rows[0], strict=True)}
    assert (cells["simulated L3 misses per point"], cells["L3 measured over simulated"]) == ("0.450", "2.00")
    for other in (result(model(2**26), *SWEEP, END), result(model(), *SWEEP[:3], END)):
        assert "No simulated case is a measured one" in findings_in(measured, other)


def test_a_real_simulation_gives_its_page(bench_mpi, report, tmp_path):
    bench_mpi(
        "simulate --machine grace --tile 64x64 --levels 32 --cache warm "
        "--variant unstructured-kfirst --active 1,72 --output r.jsonl",
        1,
    )
    assert report("r.jsonl", "--output", "page.html")[0] == 0
    page = (tmp_path / "page.html").read_text()
    assert "begins to lose the L3 between 1 and 72 ranks, for all arrays alike" in page
    assert "L3 misses by array, simulated and not measured" in page
