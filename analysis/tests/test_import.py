"""bench-import, and bench_mpi on what it writes, against GT4Py's embedded back end."""

import importlib
import os
import random
import subprocess
import sys
from pathlib import Path

import netCDF4
import numpy as np
import pytest

from bench_report.importer.cli import main

gtx = pytest.importorskip("gt4py.next")
own = importlib.import_module("own_operators")

LEVELS = 7
TABLES = {
    "E2C": "adjacent_cell_of_edge",
    "C2E": "edge_of_cell",
    "V2E": "edges_of_vertex",
    "C2E2C": "neighbor_cell_index",
}


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda words: (main(words.split()), "".join(capsys.readouterr()))


def variables_of(path):
    with netCDF4.Dataset(path) as file:
        return {name: np.ma.filled(values[...].astype(float), np.nan) for name, values in file.variables.items()}


@pytest.fixture
def fields_of(run, bench_mpi):
    def measure(source, scalars):
        code, said = run(f"{source} --output own.stencil " + " ".join(f"--set {k}={v}" for k, v in scalars.items()))
        assert code == 0, said
        bench_mpi("grid export sphere:R2B1 grid.nc", ranks=1)
        bench_mpi(
            f"--workload own.stencil --grid grid.nc --levels {LEVELS} --variant unstructured-kfirst --samples 1 "
            "--cache warm --counters none --write-fields fields.nc"
        )
        return variables_of("fields.nc")

    return measure


def check(operator, fields, scalars):
    """Gives the levels that each output has."""
    grid, tables = variables_of("grid.nc"), {}
    for name, variable in TABLES.items():
        offset, rows = getattr(own, name), np.maximum(grid[variable].T - 1, -1).astype(np.int32)
        tables[name] = gtx.as_connectivity(
            offset.target, offset.source, rows, skip_value=-1 if rows.min() < 0 else None
        )
    signature = operator.__gt_type__().definition

    def typed(type_, values):
        dtype = np.dtype(getattr(type_, "dtype", type_).kind.name.lower())
        return dtype.type(values) if np.isscalar(values) else gtx.as_field(type_.dims, values.T.astype(dtype))

    unread = np.ones((LEVELS, grid["edge_of_cell"].shape[1]))
    arguments = {n: typed(t, scalars.get(n, fields.get(n, unread))) for n, t in signature.pos_or_kw_args.items()}
    types = getattr(signature.returns, "types", [signature.returns])
    ours = [fields[f"out{n}"] for n in range(len(types))]
    ranges = [np.flatnonzero(np.isfinite(values).all(1)) for values in ours]
    ranges = [(int(levels[0]), int(levels[-1]) + 1) for levels in ranges]
    theirs = tuple(typed(type_, np.zeros_like(values)) for type_, values in zip(types, ours, strict=True))
    domains = tuple({t.dims[0]: v.shape[1], own.K: r} for t, v, r in zip(types, ours, ranges, strict=True))
    operator(
        **arguments,
        out=theirs if len(theirs) > 1 else theirs[0],
        domain=domains if any(domain != domains[0] for domain in domains) else domains[0],
        offset_provider=tables,
    )
    for values, expected, levels in zip(ours, theirs, ranges, strict=True):
        np.testing.assert_allclose(values[slice(*levels)], expected.asnumpy().T[slice(*levels)], 1e-11, 1e-11)
    return ranges


@pytest.mark.parametrize(
    ("name", "scalars", "levels"),
    [
        ("laplacian", {"dt": 0.1}, (0, 7)),
        ("around_vertices", {}, (0, 7)),
        ("functions", {}, (0, 7)),
        ("masks", {}, (0, 7)),
        ("levels", {"top": 2, "last": 5, "inner": 40}, (0, 7)),
        ("sloping", {}, (0, 7)),
        ("scans", {}, (1, 6)),
        ("uneven_scan", {}, (0, 6)),
        ("scan_of_a_shared_value", {}, (1, 7)),
        ("against_the_offset", {}, (0, 7)),
        ("flags", {"damps": True, "order": 4, "rate": -0.5}, (0, 7)),
        ("flags", {"damps": False, "order": 1, "rate": 0.5}, (0, 7)),
        ("collections", {}, (0, 7)),
        ("zero", {}, (0, 7)),
    ],
)
def test_an_operator_agrees_with_gt4py(name, scalars, levels, fields_of):
    assert set(check(getattr(own, name), fields_of(f"own_operators:{name}", scalars), scalars)) == {levels}


def random_formula(dice, location, depth):
    other, offset = {"c": ("e", "C2E"), "e": ("c", "E2C")}[location]
    if depth == 0:
        return f"{location}{dice.randrange(2)}"
    form = dice.choice(
        [
            *("(A + A)", "(A - A)", "(A * A)", "(A / (2.0 + abs(A)))", "(-A)", "(A ** 2.0)", "maximum(A, A)"),
            *("where(A > 1.0, A, A)", "concat_where(K < 3, A, A)", "A(K + 1)", "A(K - 1)"),
            *(f"neighbor_sum(B({offset}), axis={offset}Dim)", f"B({offset}[1])"),
        ]
    )
    return "".join(
        random_formula(dice, location if letter == "A" else other, depth - 1) if letter in "AB" else letter
        for letter in form
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("TORUSBENCH_RANDOM_PROGRAMS", 5))))
def test_a_random_operator_agrees_with_gt4py(seed, fields_of, tmp_path, monkeypatch):
    dice = random.Random(seed)
    body = "".join(f"    {name} = {random_formula(dice, name[0], 2)}\n" for name in ("c1", "e1", "c1"))
    (tmp_path / f"random_{seed}.py").write_text(
        "from own_operators import *\n@gtx.field_operator\ndef any_one(c0: Cells, e0: Edges):\n"
        f"    c1, e1 = c0, e0\n{body}    return c1 + c0, e1 + e0\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    fields = fields_of(f"random_{seed}.py:any_one", {})
    fields.setdefault("e0", np.ones_like(fields["out1"]))
    check(importlib.import_module(f"random_{seed}").any_one, fields, {})


def test_a_scan_starts_where_it_is_needed_if_only_compiled_back_ends_can_run_it(fields_of):
    fields = fields_of("own_operators:scan_below_the_top", {})
    np.testing.assert_allclose(fields["out0"], np.vstack([fields["x"][:2], np.cumsum(fields["x"][1:-1], 0)]))


def test_a_sum_skips_the_slot_that_a_pentagon_lacks(fields_of):
    assert sorted(fields_of("own_operators:edges_of_vertex", {})["out0"])[11:13] == [5, 6]


def test_seeded_offsets_vary_and_lead_to_no_level_outside(fields_of):
    up = fields_of("own_operators:sloping", {})["up"]
    reached = np.arange(LEVELS)[:, None, None] + up
    assert (set(up[3].flat), reached.min(), reached.max() + 1) == ({-1, 0, 1}, 0, LEVELS - 1)


def test_the_program_keeps_the_operators_names(run):
    assert run("own_operators:laplacian --set dt=0.25 --outputs theta_new,flux_new")[1].splitlines()[1:] == [
        "input theta : cell level",
        "input length : edge",
        "input weights : cell C2E",
        "param dt = 0.25",
        "",
        "stage scalar",
        "scalar = theta * theta",
        "",
        "stage flux_new",
        "difference = scalar[E2C][1] - scalar[E2C][0]",
        "# flux",
        "output flux_new : edge level = difference / length",
        "",
        "stage theta_new",
        "# theta",
        "output theta_new : cell level = theta + dt * sum(weights * flux_new[C2E]) - weights[2]",
    ]
    text = run("own_operators:awkward")[1]
    for line in "k_2 : cell level  # k in", "w_2 : cell level vp  # w in", "input dtheta :", "out0_2 = k_2 * W":
        assert line in text
    assert "last = levels - 1" in run("own_operators:levels --set top=1 --set last=levels-1 --set inner=0")[1]


@pytest.mark.parametrize("name", ["remainder", "rounding", "quotient", "modes", "sparse", "moved_sum", "late_scan"])
def test_what_cannot_be_expressed_is_refused_with_its_line(name, run):
    code, said = run(f"own_operators:{name} --output own.stencil")
    place, construct = said.removeprefix("bench-import: ").split(": cannot import ")
    lines = Path(own.__file__).read_text(encoding="utf-8").splitlines()
    number = int(place.removeprefix(f"{own.__file__}:"))
    marked = next(line for line in (lines[number - 1], lines[number - 2]) if "# refused: " in line)
    assert construct.startswith(marked.split("# refused: ")[1])
    assert code == 2
    assert not Path("own.stencil").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("own_operators:flags", "Add --set damps=true|false --set order=N"),
        ("own_operators:flags --set damps=maybe --set order=1", "takes true or false"),
        ("own_operators:laplacian --set dt=inf", "takes a number"),
        ("own_operators:laplacian --set dtime=1", "the operator's scalars are dt"),
        ("own_operators:laplacian --outputs theta,flux", "cannot be called 'theta'"),
        ("own_operators:laplacian --outputs a", "1 of the 2 names"),
        ("own_operators", "give one of: gradient, laplacian"),
        ("own_operators:upwards", "a scan operator by itself"),
        ("absent.py:f", "there is no file"),
        ("absent:f", "No module named 'absent'"),
        ("own_operators:zero --output kept", "add --overwrite"),
    ],
)
def test_wrong_options_get_their_cause(words, message, run):
    Path("kept").write_text("edited")
    code, said = run(words)
    assert (code, Path("kept").read_text()) == (2, "edited")
    assert message in said


@pytest.mark.parametrize("precision", ["double", "mixed"])
def test_vpfloat_becomes_vp_in_any_precision(precision, tmp_path):
    (tmp_path / "icon4py/model/common").mkdir(parents=True)
    (tmp_path / "icon4py/model/common/type_alias.py").write_text(
        "import os, numpy\nvpfloat = numpy.float32 if os.environ['FLOAT_PRECISION'] == 'mixed' else numpy.float64\n"
    )
    (tmp_path / "mine.py").write_text(
        "from own_operators import *\nfrom icon4py.model.common.type_alias import vpfloat\n@gtx.field_operator\n"
        "def f(a: gtx.Field[gtx.Dims[Cell, K], vpfloat], b: Cells):\n    return astype(a * b, vpfloat), b + a\n"
    )
    text = subprocess.check_output(
        [Path(sys.executable).with_name("bench-import"), tmp_path / "mine.py:f"],
        env=os.environ | {"FLOAT_PRECISION": precision, "PYTHONPATH": f"{tmp_path}:{Path(__file__).parent}"},
        text=True,
    )
    assert [line.split()[1] for line in text.splitlines() if " vp" in line] == ["a", "out0"]
