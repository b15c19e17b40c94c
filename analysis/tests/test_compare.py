import pytest
from made_up import END, case, run, save


@pytest.mark.parametrize(
    ("new", "options", "code", "verdict"),
    [
        (2.0, (), 0, "no clear difference"),
        (2.3, (), 1, "slower"),
        (1.7, (), 0, "faster"),
        (2.08, (), 0, "no clear difference"),
        (2.08, ("--least-effect", "1%"), 1, "slower"),
        (2.3, ("--least-effect", "20"), 0, "no clear difference"),
    ],
)
def test_a_change_must_exceed_the_noise_and_the_least_effect(result, report, new, options, code, verdict):
    found, text = report("compare", result(run(), case(ns=2), END), result(run(), case(ns=new), END), *options)
    assert found == code
    assert text.splitlines()[2].endswith(verdict)
    assert "differ:" not in text


def test_the_spread_between_launches_counts(tmp_path, result, report):
    (tmp_path / "old").mkdir()
    for n, ns in enumerate((2, 2, 2.4)):
        save(tmp_path / "old" / f"{n}.jsonl", [run(started=n), case(ns=ns), END])
    assert report("compare", "old", result(run(), case(ns=2.3), END))[0] == 0
    assert report("compare", "old", result(run(), case(ns=2.6), END))[0] == 1


def test_it_says_what_differs_and_what_it_could_not_compare(result, report):
    few = case("few", ns=9)
    few["seconds"]["samples"] = few["seconds"]["samples"][:3]
    old = result(run(), case("few"), case("gone"), END)
    code, text = report("compare", old, result(run(cpu="Other", build={"compiler": "Clang"}), few))
    assert code == 2
    for part in (
        "The machines differ: cpu was Made-up CPU and is Other",
        "The builds differ: compiler was GNU 12 and is Clang",
        "too few samples",
        "Only in the old results, and not compared: 1 case",
        "may lack cases",
    ):
        assert part in text


def test_nothing_to_compare_is_an_error_and_no_pass(result, report):
    old = result(run(), case(), END)
    assert report("compare", old, result(run(), case(levels=3), END))[0] == 2
    assert report("compare", old, result(run(4), case(), END))[0] == 2
    assert "two machines" in report("compare", old, result(run(), case(), END, run(cpu="Other"), case(), END))[1]
    for effect in ("nan", "abc"):
        assert "must be a number" in report("compare", old, old, "--least-effect", effect)[1]


def test_an_unfinished_or_unjudged_run_is_no_pass_but_can_still_regress(result, report):
    old = result(run(), case(), END)
    assert report("compare", old, result(run(), case()))[0] == 2
    assert report("compare", old, result(run(), case(ns=9)))[0] == 1
    few = case(ns=9)
    del few["seconds"]["samples"][3:]
    assert "Raise --samples" in report("compare", old, result(run(), few, END))[1]
    other = run()
    other["machine"]["huge_pages"] = "never"
    assert "machines differ: huge_pages" in report("compare", old, result(other, case(), END))[1]


def test_a_parameter_that_only_one_build_has_is_named_and_keeps_no_case_apart(result, report):
    old = result(run(), case(), END)
    code, text = report("compare", old, result(run(), case(ns=9, parameters={"order": "file"}), END))
    assert code == 1
    assert "Only one side has these parameters: order=file." in text
    both = [case(parameters={"order": order}) for order in ("file", "random")]
    assert "no timed case in common" in report("compare", old, result(run(), *both, END))[1]


def test_a_rank_without_points_is_no_error(result, report):
    idle = case()
    idle["per_rank"][0]["points"] = 0
    path = result(run(), idle, END)
    assert report("compare", path, path)[0] == 0
    assert report(path)[0] == 0
