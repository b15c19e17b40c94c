"""A map of each launch's ranks."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from bench_report.cases import grouped
from bench_report.figures.style import GREY, INK, Chart, new_figure, page_name
from bench_report.launches import Launch
from bench_report.stragglers import STRAGGLES_FROM, Pace, paces_of
from bench_report.text import counted, shortened

TITLE = "Ranks by node and L3"
CAPTION = (
    "Each rank's time per point over the median rank's, as a median over the cases. A frame marks a straggler, which "
    f"takes at least {STRAGGLES_FROM - 1:.0%} longer."
)
RANKS_PER_ROW = 24
ROWS_PER_FIGURE = 36

Row = tuple[str, Sequence[Pace]]


def _rows(paces: Sequence[Pace]) -> list[Row]:
    rows: list[Row] = []
    for host, on_host in grouped(paces, lambda pace: pace.rank.host).items():
        for l3, own in grouped(on_host, lambda pace: pace.rank.l3).items():
            label = f"{shortened(host, 28)}, " + ("any L3" if l3 is None else f"L3 {l3}")
            rows += [(label if n == 0 else "", own[n : n + RANKS_PER_ROW]) for n in range(0, len(own), RANKS_PER_ROW)]
    return rows


def _draw(subtitle: str, rows: Sequence[Row], widest: float) -> Figure:
    figure = new_figure(TITLE, subtitle, 1.1 + 0.3 * len(rows))
    axes, scale = figure.subplots(2, height_ratios=[0.3 * len(rows), 0.14])
    percent = np.full((len(rows), max(len(paces) for _, paces in rows)), np.nan)
    for y, (label, paces) in enumerate(rows):
        if label and y > 0:
            axes.axhline(y, color=GREY, linewidth=1)
        for x, pace in enumerate(paces):
            percent[y, x] = 100 * (pace.relative - 1)
            colour = "white" if abs(percent[y, x]) > 0.6 * widest else INK
            axes.text(
                x + 0.5, y + 0.52, str(pace.rank.rank), ha="center", va="center", size=8, color=colour, in_layout=False
            )
            if pace.relative >= STRAGGLES_FROM:
                axes.add_patch(
                    Rectangle((x, y), 1, 1, fill=False, edgecolor=INK, linewidth=1.6, zorder=3, clip_on=False)
                )
    mesh = axes.pcolormesh(percent, cmap="RdBu_r", vmin=-widest, vmax=widest, edgecolor="white", linewidth=0.5)
    axes.set_yticks(np.arange(len(rows)) + 0.5, [label for label, _ in rows])
    axes.set(xticks=[], ylim=(len(rows), 0), frame_on=False)
    axes.tick_params(length=0)
    figure.colorbar(mesh, cax=scale, orientation="horizontal", label="time per point above the median rank's (%)")
    return figure


def rank_maps(launches: Sequence[Launch]) -> Iterator[Chart]:
    """Launches are not pooled here, since a rank need not land on the same core again."""
    pages = []
    for launch in launches:
        paces = paces_of(launch)
        rows = _rows(paces)
        widest = 100 * max([0.2, *(abs(pace.relative - 1) for pace in paces)])
        subtitle = f"{launch.name}, {counted(len(paces), 'rank')}"
        pages += [(subtitle, rows[n : n + ROWS_PER_FIGURE], widest) for n in range(0, len(rows), ROWS_PER_FIGURE)]
    for page, arguments in enumerate(pages):
        yield Chart(page_name("ranks", page, len(pages)), TITLE, CAPTION, _draw(*arguments))
