"""Measures and writes docs/performance.md, for launch/measure-docs. Its text claims nothing about the figures."""

import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench_report import load_rows
from bench_report.cases import grouped
from bench_report.rows import Row
from bench_report.text import percent, size_text, three_digits

RESULTS = Path("build/performance")
DOCS = Path("docs")
MARKS = {"equal": "=", "undecided": "?"}

Cell = Callable[[Row], str]


def number(row: Row, key: str) -> float:
    return float(row[key] or 0)


def figure(key: str, text: Callable[[float], str] = three_digits) -> Cell:
    return lambda row: "" if row.get(key) is None else text(number(row, key))


def ratio(key: str) -> Cell:
    def cell(row: Row) -> str:
        if row[f"{key}_ci_low"] is None:
            return figure(key, "{:.2f}?".format)(row)
        value, low, high = (number(row, key + part) for part in ("", "_ci_low", "_ci_high"))
        if low == high == 1:
            return "the fastest"
        return f"{value:.2f}{MARKS.get(str(row[f'{key}_verdict']), '')} ({low:.2f}-{high:.2f})"

    return cell


def label(*keys: str) -> Cell:
    return lambda row: " ".join(f"`{row[key]}`" for key in keys if row.get(key) is not None)


def tile(row: Row) -> str:
    side = round((number(row, "details.edges_per_rank") / 3) ** 0.5)
    return f"{side}x{side}:"


def variant(row: Row) -> str:
    return label("variant")(row) + (", converted" if row.get("parameters.convert") == 1 else "")


TIME = {"ns/point": figure("ns_per_point")}
LIMIT = {"limit": figure("limit_fraction", percent)}
OVER_ICON = {"over ICON": ratio("versus_production")}
OVER_PARTNER = {"over its partner": ratio("speedup_loaded")}
OF_FASTEST = {"speed": ratio("versus_fastest")}


@dataclass(frozen=True)
class Section:
    title: str
    command: str
    columns: dict[str, Cell]
    row: Cell = variant
    across: Cell | None = None  # repeats the columns for each of its values
    note: str = ""
    rows: Callable[[Path], list[Row]] = load_rows


def stages_beside_icons(path: Path) -> list[Row]:
    """The shares of the stages of one name, summed."""
    rows = []
    for own in grouped(load_rows(path, per="stage"), lambda row: (row["parameters"], row["stage.name"])).values():
        rows.append(own[0] | {"stage.share": sum(number(row, "stage.share") for row in own)})
    names = ("cell_terms", "edge_terms", "vn_update", "vertical_solve", "velocity_tendencies", "exchange")
    for run, total, times in (
        ("ICON on Daint:", 51.5, (6.2, 9.6, 10.7, 12.8, 6.6, 4.7)),
        ("ICON's aquaplanet:", 44.2, (5.5, 8.1, 9.4, 8.1, 7.7, 5.2)),
    ):
        rows += [
            {"run": run, "stage.name": name, "stage.share": own / total} for name, own in zip(names, times, strict=True)
        ]
    return rows


def by_time_in_exchanges(path: Path) -> list[Row]:
    return sorted(load_rows(path), key=lambda row: number(row, "details.exchanges.seconds"))


L3 = "counters.simulated::L3_MISSES"
PUBLISHED_SLOWDOWNS = {
    "unstructured-ifirst": 402 / 60.4,
    "structured-ifirst": 179 / 46.3,
    "unstructured-kfirst": 57.4 / 26.2,
    "structured-kfirst": 52.9 / 29.4,
}


def most_missed(row: Row) -> str:
    name = max((key for key in row if key.startswith(f"{L3}.by_array.")), key=lambda key: number(row, key))
    return f"`{name.removeprefix(f'{L3}.by_array.')}` {percent(number(row, name) / number(row, f'{L3}.total'))}"


def share_missed(name: str) -> Cell:
    return lambda row: percent(number(row, f"{L3}.by_array.{name}") / number(row, f"{L3}.lines_by_array.{name}"))


SUBSTEP = "--workload dynamics --grid sphere:R9B0 --partition icon --levels 90 \\\n  --variant unstructured-nproma"
STRATEGIES = "--halo '*' --set nproma=32"
TWO_HOSTS = "tests/cluster/with-two-hosts --delay 100 mpirun --host near,far --bind-to none build/bench_mpi"
EXCHANGES = OF_FASTEST | {
    "over `icon`": ratio("versus_icon_halo"),
    "ms in exchanges": figure("details.exchanges.seconds", lambda seconds: three_digits(1e3 * seconds)),
}


SECTIONS = [
    Section(
        "The default run",
        "launch/run",
        LIMIT | OVER_ICON | OVER_PARTNER,
        across=tile,
    ),
    Section(
        "By cache state",
        "launch/run --tile 24x24 --variant unstructured-nproma,structured-nproma-simd,structured-kfirst-simd \\\n"
        "  --cache warm,step,cold",
        TIME | OVER_ICON,
        across=label("cache"),
    ),
    Section(
        "On a sphere",
        "launch/run --grid sphere:R2B5 --variant 'unstructured-nproma*,*-simd'",
        TIME | LIMIT | OVER_ICON | OVER_PARTNER | {"strided": figure("strided_fraction", percent)},
    ),
    Section(
        "The order of the points",
        "launch/run --grid sphere:R2B5 --variant unstructured-kfirst-simd --set order=file,per-vertex,z-curve,random",
        TIME | OF_FASTEST,
        row=label("parameters.order"),
    ),
    Section(
        "All of ICON's kernels",
        "launch/run --config launch/studies/programs.toml --set convert=0,1 \\\n"
        "  --variant 'unstructured-nproma,*structured-nproma-simd,structured-kfirst-simd'",
        {"": ratio("versus_production")},
        row=label("workload"),
        across=variant,
        note="These are speeds over ICON's. Programs of several stages include their exchanges.",
    ),
    Section(
        "The README's program",
        "launch/run --workload examples/upwind.stencil --tile 24x24",
        TIME | OVER_ICON | OVER_PARTNER,
    ),
    Section(
        "ICON's loops in Fortran",
        "for w in nabla4 divergence diffusion vn-advection w-solve; do for x in 0 1; do\n"
        "  launch/run --workload $w --tile 8x8 --variant unstructured-nproma --set loop_exchange=$x \\\n"
        "    --emit build/$w-$x.f90 --output build/emit.jsonl --overwrite\n"
        "done; done\n"
        "launch/run --tile 24x24 --halo none "
        "--kernel=build/{nabla4,divergence,diffusion,vn-advection,w-solve}-{0,1}.f90",
        {"over ours": ratio("speedup_loaded")},
        row=label("workload"),
        across=lambda row: f"`loop_exchange={row['parameters.loop_exchange']}`:",
        note="This is the speed of the [emitted Fortran](own-kernels.md#out-and-back-in) under gfortran, over that of "
        "`unstructured-nproma`.",
        rows=lambda path: [row for row in load_rows(path) if row["baseline"]],
    ),
    Section(
        "An edited kernel",
        "launch/run --tile 24x24 --kernel examples/nabla4_by_hand.f90",
        TIME | OVER_ICON,
    ),
    Section(
        "Diffusion",
        "launch/run --workload diffusion --tile 24x24,248x248 --variant 'unstructured-nproma,*structured-kfirst-[sf]*'",
        OVER_ICON | OVER_PARTNER,
        across=tile,
    ),
    Section(
        "A production rank",
        "launch/run --workload diffusion,dynamics --grid sphere:R2B6 --partition icon --job-ranks 256 \\\n"
        "  --variant 'unstructured-nproma*,hybrid-nproma-simd,hybrid-kfirst-*'",
        OVER_ICON,
        across=label("workload"),
        note="Each rank has 1,280 cells of ICON's decomposition.",
    ),
    Section(
        "Chased and composed tables",
        "launch/run --workload nabla4-chain --tile 120x120 --set tables=stored,chased,composed \\\n"
        "  --variant 'unstructured-nproma,unstructured-?first-simd,unstructured-kfirst-fused'",
        TIME | OF_FASTEST,
        row=label("variant", "parameters.tables"),
    ),
    Section(
        "The stages of dynamics",
        f"launch/run {SUBSTEP} --halo icon --set nproma=32 --set loop_exchange=0,1",
        {"share": figure("stage.share", percent)},
        row=label("stage.name"),
        across=lambda row: str(row.get("run") or f"`loop_exchange={row['parameters.loop_exchange']}`:"),
        note="Two ranks have 810 cells each, and wait less than many would. ICON's shares are of `solve_nonhydro`, "
        "from its own timers: a small limited area on 11 ranks of Piz Daint, and an R2B4 aquaplanet on 8 ranks.",
        rows=stages_beside_icons,
    ),
    Section(
        "Halo strategies",
        f"launch/run {SUBSTEP} {STRATEGIES}",
        EXCHANGES,
        row=label("halo"),
        note="They are ranked by their time in exchanges. Speeds are those of whole substeps, and no message crosses "
        "a network.",
        rows=by_time_in_exchanges,
    ),
    Section(
        "Halo strategies across an emulated link",
        f"{TWO_HOSTS} \\\n  {SUBSTEP} {STRATEGIES}",
        EXCHANGES,
        row=label("halo"),
        note="This is emulated. The two hosts are network namespaces of this machine, with a core each. They talk TCP "
        "through a relay that delays each frame by 0.1 ms, and takes its time from those cores, which withholds the "
        "verdicts. A real network is far quicker, so this only shows how the strategies bear latency.",
        rows=by_time_in_exchanges,
    ),
    Section(
        "Exchange or recompute",
        "launch/run --workload diffusion,dynamics --grid sphere:R9B0 --partition icon --levels 90 \\\n"
        "  --variant unstructured-nproma --halo icon --set recompute=0,1",
        {
            "messages": figure("halo_messages", "{:.0f}".format),
            "bytes": figure("halo_bytes_within_nodes", size_text),
            "speed": ratio("versus_fastest"),
        },
        row=label("workload"),
        across=lambda row: f"`recompute={row['parameters.recompute']}`:",
        note="Two ranks of one host have 810 cells each.",
    ),
    Section(
        "Contention",
        "launch/run --variant structured-kfirst-simd --footprint 1L3 --set stores=normal "
        "--corunner same,spin,thrash,stream",
        {"slowdown": ratio("slowdown")},
        row=lambda row: f"`{row['corunner'] or 'same'}`",
    ),
    Section(
        "Simulated misses on a Grace",
        "launch/simulate-cache --machine grace",
        {"L3 misses": figure(f"{L3}.per_point"), "alone": figure(f"{L3}.solo_per_point"), "the most in": most_missed},
        across=tile,
        note="These are per point of one rank among 72. They are from the "
        "[model](cache-misses.md#misses-without-counters), and are not measured.",
    ),
    Section(
        "Where a production tile loses Grace's L3",
        "launch/simulate-cache --machine grace --tile 24x24 --variant unstructured-nproma --cache step,warm \\\n"
        "  --active 1,2,4,16,24,32,40,48,56,64,72",
        {"traffic": figure(f"{L3}.traffic_over_compulsory", "{:.2f}".format)}
        | {
            f"`{name}`": share_missed(name) for name in ("z_nabla4_e2", "coefficients", "E2C2V", "z_nabla2_e", "u_vert")
        },
        row=lambda row: f"`{row['cache']}`, {row['active']}",
        note="This is simulated. A row is a cache state and the active ranks. `traffic` is that from memory over the "
        "compulsory bytes, and each array has the share of its lines that miss the L3.",
    ),
    Section(
        "The model beside a full socket",
        "launch/simulate-cache --machine grace --tile 277x277 --levels 65 --cache warm --variant '*structured-?first'",
        {
            "published slowdown": lambda row: f"{PUBLISHED_SLOWDOWNS[str(row['variant'])]:.1f}",
            "simulated traffic": figure(f"{L3}.traffic_over_compulsory", "{:.2f}".format),
            "alone": figure(f"{L3}.solo_traffic_over_compulsory", "{:.2f}".format),
        },
        note="The slowdowns are icon_structured_benchmark's, of its own loops on a torus of this size, from 1 to 72 "
        "processes. Its files name no CPU, and the count suggests a Grace. They include the fight for bandwidth, which "
        "the model leaves out.",
    ),
    Section(
        "Cartesian stencils",
        "launch/run --workload stencil --set stencil=laplacian,divergence,gradient --halo none",
        TIME | LIMIT | OVER_PARTNER,
        row=label("parameters.stencil", "variant"),
    ),
    Section("A sparse product", "launch/run --workload spmv --grid sphere:R2B7 --set stages=3", TIME | OF_FASTEST),
    Section("Advection", "launch/run --workload advection", TIME | OF_FASTEST),
    Section(
        "The transport sweep",
        "launch/run --workload sweep",
        {"GFLOP/s": figure("flops_per_second", lambda flops: three_digits(flops / 1e9))} | OF_FASTEST,
    ),
]


def table(section: Section, rows: Sequence[Row]) -> str:
    across = section.across or (lambda _: "")
    parts = list(dict.fromkeys(map(across, rows)))
    lines = [["", *(f"{part} {heading}".strip() for part in parts for heading in section.columns)]]
    lines.append(["---"] * len(lines[0]))
    for name, own in grouped(rows, section.row).items():
        by_part = {across(row): row for row in own}
        lines.append([name, *(cell(by_part[part]) for part in parts for cell in section.columns.values())])
    columns = [column for column in zip(*lines, strict=True) if any(column[2:])]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))


def introduction(row: Row) -> str:
    l2, l3 = (size_text(number(row, f"machine.{level}_bytes")) for level in ("l2", "l3"))
    return f"""# Performance

`launch/measure-docs` measures and writes this page, apart from its last section. It ran with
{row["ranks"]} ranks on this machine: {row["machine.cpu"]}, {l2} of L2 for each core, {l3} of L3,
{row["build.vector_bits"]}-bit vectors, compiler {row["build.compiler"]}.
A few ranks contend far less than 72, so run `bench_mpi` on the machine that you want to know about.

Each table is one launch, under load. `limit` is the share of the streaming limit, and `speed` is over that of the
fastest. Ratios have their [95% interval](measurement.md#verdicts), with `=` for `equal` and `?` for `undecided`.
"""


def measured(section: Section, path: Path) -> str:
    subprocess.run(["bash", "-ec", f"{section.command} --output {path} --overwrite"], check=True)
    rows = section.rows(path)
    note = textwrap.fill(section.note, 120, break_on_hyphens=False)
    parts = textwrap.indent(section.command, "    "), note, table(section, rows)
    return "\n" + "\n\n".join(filter(None, parts)) + "\n"


def main(titles: Sequence[str]) -> None:
    """Measures the sections with these titles, or all. The page keeps its other sections."""
    page = DOCS / "performance.md"
    top, *parts = page.read_text(encoding="utf-8").split("\n## ")
    old = {title: text for title, _, text in (part.partition("\n") for part in parts)}
    if unknown := set(titles) - {section.title for section in SECTIONS}:
        sys.exit(f"measure-docs: it measures no section called {', '.join(unknown)}")
    RESULTS.mkdir(parents=True, exist_ok=True)
    new = {}
    for n, section in enumerate(SECTIONS):
        if titles and section.title not in titles:
            new[section.title] = old.get(section.title, "")
            continue
        path = RESULTS / f"{n}.jsonl"
        new[section.title] = measured(section, path)
        if (first := load_rows(path)[0]).get("simulation.model"):
            continue
        if introduction(first) != top and titles:
            sys.exit("measure-docs: the other sections are from another machine, so measure all")
        top = introduction(first)
        if n == 0:
            subprocess.run(["launch/report", path, "--output", RESULTS / "page.html", "--figures", RESULTS], check=True)
            shutil.copyfile(RESULTS / "time.png", DOCS / "time.png")
    new |= {title: text for title, text in old.items() if title not in new}
    page.write_text(top + "".join(f"\n## {title}\n{text.rstrip()}\n" for title, text in new.items()), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
