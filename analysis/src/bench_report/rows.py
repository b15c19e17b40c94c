"""Results as flat rows."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from bench_report.launches import AnyPath, Launch, read_launches

Row = dict[str, str | float | bool | None]


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}" if name else key, inner)
    elif not isinstance(value, list):
        yield name, value


def rows_of(launches: Sequence[Launch]) -> list[Row]:
    rows: list[Row] = []
    for number, launch in enumerate(launches):
        run = {key: launch.run.get(key) for key in ("started", "ranks", "threads", "machine", "build", "simulation")}
        common: Row = {"file": str(launch.path), "launch": number, "complete": not launch.unfinished}
        rows += [
            {**common, **dict(_flattened("", case.record | run)), "samples": len(case.loaded) or None}
            for case in launch.measurements
        ]
    names = dict.fromkeys(name for row in rows for name in row)
    # A null in the place of an object is no column of its own.
    parents = {name[:at] for name in names for at, letter in enumerate(name) if letter == "."}
    return [{name: row.get(name) for name in names if name not in parents and name != "record"} for row in rows]


def load_rows(*paths: AnyPath) -> list[Row]:
    """A row for each case of each launch in these files or folders, as `pandas.DataFrame` takes them.

    Columns are the result's keys, joined by dots, such as `seconds.median`. Lists are left out. All rows have all
    columns, with None for what was not measured. Raises `InputError` for a file that is no result.
    """
    return rows_of(read_launches(paths))


def _as_text(cell: object) -> object:
    like_formula = isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r"))
    return f"'{cell}" if like_formula else cell


def write_csv(rows: Sequence[Row], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        lines: list[Iterable[object]] = [*rows[:1], *(row.values() for row in rows)]
        csv.writer(file).writerows(map(_as_text, line) for line in lines)
