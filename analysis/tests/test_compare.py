import itertools
import math
import random

import pytest
from made_up import END, case, run

from bench_report.cases import pool
from bench_report.compare import Change
from bench_report.launches import Launch, read_launches
from bench_report.records import Setup

STEADY = (1, 1.005, 0.995)


@pytest.fixture
def launches(result):
    """A file with a launch for each time, of these cases or of one."""
    numbers = itertools.count()

    def of(times, *cases, **of_run):
        made = [[case(ns=ns, **more) for more in cases or [{}]] for ns in times]
        return result(*(record for own in made for record in (run(started=next(numbers), **of_run), *own, END)))

    return of


@pytest.mark.parametrize(
    ("factor", "options", "code", "verdict"),
    [
        (1, (), 0, "equal"),
        (1.15, (), 1, "slower"),
        (0.85, (), 0, "faster"),
        (0.95, (), 0, "not slower"),
        (1.05, (), 3, "undecided"),
        (1.04, ("--least-effect", "1%"), 1, "slower"),
        (1.15, ("--least-effect", "20"), 0, "equal"),
    ],
)
def test_a_verdict_needs_the_whole_interval(launches, report, factor, options, code, verdict):
    found, text = report("compare", launches(STEADY), launches([factor * own for own in STEADY]), *options)
    assert (found, text.splitlines()[-1].split("  ")[-1].strip()) == (code, verdict)
    assert text.startswith(f"Of 1 case: 1 {verdict}")
    assert "differ:" not in text


def test_it_says_how_many_launches_would_settle_it(launches, report):
    noisy = (0.95, 1, 1.05)
    code, text = report("compare", launches(noisy), launches(noisy))
    assert (code, "About 10 launches a side would settle 1 case" in text) == (3, True)
    assert report("compare", launches(noisy * 4), launches(noisy * 4))[0] == 0
    assert "a quieter machine" in report("compare", launches((1, 2, 4)), launches((1, 2, 4)))[1]


@pytest.mark.parametrize(("new", "code"), [(1, 3), (1.9, 3), (2.2, 1), (0.4, 0)])
def test_one_launch_on_a_side_gives_a_verdict_only_beyond_twofold(launches, report, new, code):
    for old in ([1], STEADY):
        found, text = report("compare", launches(old), launches([new]))
        assert (found, "at least 3 launches" in text) == (code, code == 3)


def test_one_grid_under_two_names_makes_no_second_launch(launches, report):
    twice = [{"grid": name, "digests": {"grid": "aa"}} for name in ("g.nc", "h.nc")]
    assert report("compare", launches([1], *twice), launches([1.3], *twice))[0] == 3


def test_intervals_over_launches_hold_the_truth():
    def side(lots, count):
        made = [Launch(None, run(), Setup.of(run()), []) for _ in range(count)]
        for launch in made:
            launch.add(case(ns=math.exp(lots.gauss(0, 0.2)), ranks=1))
        return pool(made)[0]

    lots = random.Random(1)
    intervals = [Change(side(lots, 2 + n % 3), side(lots, 3), 0.05).ratio.interval for n in range(400)]
    assert 0.93 <= sum(low <= 1 <= high for low, high in intervals) / 400 < 0.99


def test_lost_cases_and_unfinished_runs_are_no_pass_but_can_still_regress(launches, result, report):
    old = launches(STEADY, {}, {"variant": "gone"})
    code, text = report("compare", old, launches(STEADY))
    assert (code, "lack 1 case, such as gone" in text) == (3, True)
    assert report("compare", launches(STEADY), old)[0] == 0
    assert report("compare", old, launches([9]))[0] == 1
    code, text = report("compare", launches([9]), result(run(), case(ns=1)))
    assert (code, "--resume" in text) == (3, True)


def test_preempted_times_give_no_verdict(launches, result, report):
    hit = case(ns=9)
    hit["seconds"]["preempted"] = 8
    code, text = report("compare", launches(STEADY), result(run(), hit, END))
    assert (code, "lost their cores" in text) == (3, True)


def test_it_says_how_machines_and_builds_differ(launches, report):
    text = report("compare", launches([1]), launches([1], cpu="Other", build={"compiler": "Clang"}))[1]
    assert "The machines differ: cpu was Made-up CPU and is Other" in text
    assert "The builds differ: compiler was GNU 12 and is Clang" in text


def test_nothing_in_common_is_an_error_that_names_what_differs(launches, result, report):
    old = launches([1])
    for new, difference in (
        (launches([1], {"levels": 3}), "levels (was 10 levels; is 3 levels)"),
        (launches([1], {"cache": "step"}), "cache (was warm cache; is step cache)"),
        (launches([1], ranks=4), "ranks (was 2 ranks; is 4 ranks)"),
        (result(run(), case(), END, run(cpu="Other"), case(), END), "two machines"),
    ):
        code, text = report("compare", old, new)
        assert (code, difference in text) == (2, True), text
    for effect in ("nan", "abc"):
        assert "must be a number" in report("compare", old, old, "--least-effect", effect)[1]


def test_inputs_count_by_content_and_without_a_digest_by_path(launches, result, report):
    def on(path, digest):
        return launches(STEADY, {"grid": path, "digests": {"grid": digest}})

    assert report("compare", on("grid.nc", "aa"), on("moved/other.nc", "aa"))[0] == 0
    assert "grid (was grid.nc (aa); is grid.nc (bb))" in report("compare", on("grid.nc", "aa"), on("grid.nc", "bb"))[1]
    released = {key: value for key, value in run().items() if key != "inputs"}
    assert report("compare", result(released, case(ns=9, grid="./grid.nc"), END), on("grid.nc", "aa"))[0] == 0


def test_an_edited_program_is_another_workload(launches, report):
    def edit(digest):
        return launches(STEADY, {"workload": "own", "digests": {"workload": digest}})

    assert report("compare", edit("aa"), edit("aa"))[0] == 0
    assert "workload (was own (aa); is own (bb))" in report("compare", edit("aa"), edit("bb"))[1]
    assert "is own (your own)" in report("compare", launches(STEADY, {"workload": "own"}), edit("bb"))[1]


def test_a_parameter_that_only_one_build_has_is_named_and_keeps_no_case_apart(result, report):
    old = result(run(), case(), END)
    code, text = report("compare", old, result(run(), case(ns=9, parameters={"order": "file"}), END))
    assert code == 1
    assert "Only one side has these parameters: order=file." in text
    both = [case(parameters={"order": order}) for order in ("file", "random")]
    assert "no timed case in common" in report("compare", old, result(run(), *both, END))[1]


@pytest.mark.parametrize(
    ("name", "off", "on"), [("convert", 0, 1), ("recompute", 0, 1), ("tables", "stored", "chased")]
)
def test_a_result_without_a_switch_is_compared_only_with_the_switch_off(result, report, name, off, on):
    old = result(run(), case(), END)
    text = report("compare", old, result(run(), case(parameters={name: off}), case(ns=9, parameters={name: on}), END))[
        1
    ]
    assert "Of 1 case: 1 undecided" in text
    assert "Only one side" not in text
    assert "no timed case in common" in report("compare", old, result(run(), case(parameters={name: on}), END))[1]


def test_a_rank_without_points_is_no_error(result, report):
    idle = case()
    idle["per_rank"][0]["points"] = 0
    path = result(run(), idle, END)
    assert report("compare", path, path)[0] == 3
    assert report(path)[0] == 0


def test_two_edits_of_a_kernel_are_compared_but_never_pooled(launches, report):
    old = launches(STEADY, {"digests": {"kernel": "1"}})
    new = launches([2 * ns for ns in STEADY], {"digests": {"kernel": "2"}})
    assert report("compare", old, new)[0] == 1
    assert len(pool(read_launches([old, new]))) == 2
