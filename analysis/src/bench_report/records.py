"""The records of a result file, with types. docs/results.md describes their keys."""

import hashlib
import math
import posixpath
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from bench_report.estimates import VERDICTS, Estimate, Ratio
from bench_report.text import printable, size_text

Record = dict[str, Any]
Settings = tuple[tuple[str, str], ...]

EXCHANGE_PARTS = ("pack", "wait", "unpack", "late")

# A result that lacks one of these parameters ran as with this value, so a case's key has it only if it differs.
SWITCHED_OFF = {"recompute": 0, "convert": 0, "tables": "stored", "fuse": "auto"}


def _number(value: float) -> float:
    if not math.isfinite(value) or value < 0:
        raise ValueError(f"{value} is no time or count")
    return float(value)


def _positive(value: float) -> float:
    if _number(value) == 0:
        raise ValueError("a time or size is 0")
    return float(value)


def _optional(value: float | None) -> float | None:
    return None if value is None else _number(value)


def _settings(values: Record) -> Settings:
    return tuple(sorted((printable(name), printable(value)) for name, value in values.items()))


def _estimate(value: float, parts: Record, unit: float = 1) -> Estimate:
    low, high = parts.get("ci_low"), parts.get("ci_high")
    interval = None if low is None or high is None else (unit * _positive(low), unit * _positive(high))
    return Estimate(unit * _positive(value), interval)


def _ratio(parts: Record | None, of_times: bool = False) -> Ratio | None:
    if not parts or not parts["ratio"]:
        return None
    own = _estimate(parts["ratio"], parts)
    if "verdict" not in parts:  # as release 0.1 wrote it
        return Ratio.judged(own, of_times=of_times)
    verdict = VERDICTS[VERDICTS.index(parts["verdict"])]
    return Ratio(own.value, own.interval, verdict, bool(parts["paired"]), bool(parts["preempted"]), of_times)


def _flat_ratio(record: Record, name: str, of_times: bool = False) -> Ratio | None:
    parts = {key.removeprefix(f"{name}_"): value for key, value in record.items() if key.startswith(f"{name}_")}
    return _ratio(parts | {"ratio": record[name]}, of_times)


@dataclass(frozen=True)
class Input:
    """A grid, a field file, a program or a stencil. It counts by its digest, or without one by its name."""

    name: str = field(compare=False)
    content: str

    @staticmethod
    def of(name: str, digest: str | None = None) -> "Input":
        return Input(printable(name), printable(digest or posixpath.normpath(name)))


def _model_text(model: Record) -> str:
    l2 = f", {size_text(model['l2']['bytes'])} of L2" if "l2" in model else ""
    policy = f" {printable(model['l3_policy'])}" if "l3_policy" in model else ""
    return (
        f"{'model' if l2 else 'capacity model'} of {printable(model['machine'])}, "
        f"{size_text(model['whole_l3']['bytes'])} of{policy} L3 for {int(model['ranks_per_l3'])} ranks{l2}, "
        f"{size_text(model['l1']['bytes'])} of L1"
    )


@dataclass(frozen=True)
class Setup:
    """What launches must share to be pooled."""

    machine: Settings
    build: Settings
    ranks: int
    threads: int
    model: str
    model_ranks: int  # 0 unless the model has all ranks of a socket, which that of release 0.1 has not
    caches: tuple[tuple[str, float], ...] = field(compare=False)  # of one rank

    @staticmethod
    def of(run: Record) -> "Setup":
        machine, model = run["machine"], run.get("simulation")
        kind = ("cpu", "architecture", "sockets", "cores", "l1_bytes", "l2_bytes", "l3_bytes", "nodes", "ranks_per_l3")
        system = ("hardware_threads", "kernel", "huge_pages", "memory_policy", "mpi_settings")
        caches = {"L1": "l1_bytes", "L2": "l2_bytes", "L3 share": "l3_share_bytes", "L3": "l3_bytes"}
        return Setup(
            machine=_settings({key: machine.get(key) for key in kind + system}),
            build=_settings(run["build"]),
            ranks=int(run["ranks"]),
            threads=int(run["threads"]),
            model=_model_text(model) if model else "",
            model_ranks=int(model["ranks_per_l3"]) if model and "l2" in model else 0,
            caches=tuple((name, _positive(machine[key])) for name, key in caches.items() if machine.get(key)),
        )


@dataclass(frozen=True)
class Problem:
    """What the cases of a group have in common."""

    setup: Setup
    workload: str
    grid: Input
    mode: str
    partition: Input
    job_ranks: int | None  # None if the launched ranks are the whole job
    levels: int | None  # None for a workload that has none
    precision: str
    cache: str
    active: int
    corunner: str
    parameters: Settings
    inputs: tuple[tuple[str, Input], ...]  # beside the grid, by their options


@dataclass(frozen=True)
class CaseKey:
    problem: Problem
    variant: str
    halo: str
    parameters: Settings  # as they were asked for, so `auto` is still that

    @staticmethod
    def of(record: Record, setup: Setup) -> "CaseKey":
        asked = record["parameters"] | dict.fromkeys(record.get("automatic", ()), "auto")
        shared = {name: asked.pop(name) for name in record.get("workload_parameters", ())}
        asked = {name: value for name, value in asked.items() if (name, value) not in SWITCHED_OFF.items()}
        if "convert" not in asked:
            asked.pop("convert_nproma", None)
        digests, inputs = record.get("digests", {}), {}
        if record.get("fields"):
            inputs["fields"] = Input.of(record["fields"], digests.get("fields"))
        if "stencil" in shared:  # by its text, which results without digests have too
            text = record["details"]["stencil"].encode(errors="replace")
            inputs["stencil"] = Input.of(shared.pop("stencil"), hashlib.sha256(text).hexdigest())
        if "workload" in digests:
            inputs["program"] = Input.of(record["workload"], digests["workload"])
        if "corunner" in digests:
            inputs["corunner"] = Input.of(record["corunner"], digests["corunner"])
        if "kernel" in digests:  # two edits of one file are two cases
            asked["kernel"] = digests["kernel"][-8:]
        if "device" in record["details"]:
            shared["device"] = record["details"]["device"]
        # The model's own state follows from the rest.
        was_sized = record.get("state_bytes") and not record.get("model_state_bytes")
        state = f" of {size_text(record['state_bytes'])}" if was_sized else ""
        problem = Problem(
            setup=setup,
            workload=printable(record["workload"]),
            grid=Input.of(record["grid"], digests.get("grid")),
            mode=printable(record["mode"]),
            partition=Input.of(record.get("partition", "auto"), digests.get("partition")),
            job_ranks=int(_positive(record["job_ranks"])) if record.get("job_ranks") else None,
            levels=int(_positive(record["levels"])) if record.get("has_levels", True) else None,
            precision=printable(record["precision"]),
            cache=printable(record["cache"]) + " cache" + state,
            active=int(_positive(record["active"])),
            corunner=printable(record["corunner"] or ""),
            parameters=_settings(shared),
            inputs=tuple(inputs.items()),
        )
        return CaseKey(problem, printable(record["variant"]), printable(record["halo"]), _settings(asked))


@dataclass(frozen=True)
class Rank:
    rank: int
    host: str
    l3: int | None
    points: float
    nanoseconds: float  # its median per point, or 0 if simulated or it has no points


@dataclass(frozen=True)
class ArrayMisses:
    """Per point."""

    name: str
    misses: float
    by_other_ranks: float
    lines: float  # that a call moves, each counted once

    @staticmethod
    def all_of(counter: Record, points: float) -> "tuple[ArrayMisses, ...]":
        arrays = (
            ArrayMisses(
                printable(name),
                _number(misses) / points,
                _number(counter["by_cause"][name]["other_ranks"]) / points,
                _positive(counter["lines_by_array"][name]) / points,
            )
            for name, misses in counter.get("by_array", {}).items()
        )
        return tuple(sorted(arrays, key=lambda array: -array.misses))


@dataclass(frozen=True)
class Misses:
    """Per point."""

    event: str
    loaded: float
    solo: float | None
    traffic: float | None  # over the compulsory bytes
    arrays: tuple[ArrayMisses, ...] = ()  # if simulated; those with the most first


@dataclass(frozen=True)
class SearchStep:
    """A measurement's place in a search of `tune`."""

    stage: str
    outcome: str
    candidate: int
    seconds: float
    gain: Ratio | None
    tried: Settings  # with `auto` decided

    @staticmethod
    def of(record: Record) -> "SearchStep":
        step = record["search"]
        return SearchStep(
            printable(step["stage"]),
            printable(step["outcome"]),
            int(step["candidate"]),
            _number(step["seconds"]),
            _ratio(step["gain"]),
            _settings(record["parameters"]),
        )


class Measurement:
    """One launch's record of a case. Times are nanoseconds per point of a rank, and a simulated case has none."""

    def __init__(self, record: Record, run: Record, setup: Setup) -> None:
        self.record = record
        self.run = run
        self.key = CaseKey.of(record, setup)
        self.search = SearchStep.of(record) if record.get("search") else None
        self.ranks = [
            Rank(
                int(rank["rank"]),
                printable(rank["host"]),
                None if rank["l3"] is None else int(rank["l3"]),
                rank["points"] and _positive(rank["points"]),
                1e9 * _positive(median(rank["samples"])) / rank["points"] if rank["samples"] and rank["points"] else 0,
            )
            for rank in record["per_rank"]
        ]
        self.time, self.loaded = self._per_point(record["seconds"], max(rank.points for rank in self.ranks))
        self.solo_time, self.solo = self._per_point(record["solo_seconds"], self.ranks[0].points)
        self.was_preempted = bool(self.time) and 2 * record["seconds"].get("preempted", 0) > len(self.loaded)
        self.slowdown = _flat_ratio(record, "slowdown", of_times=True)
        self.cause = printable(record.get("slowdown_cause") or "")

        self.baseline = printable(record["baseline"] or "")
        self.change = printable(record.get("change") or "the change")
        speedups = record.get("speedup") or {}
        self.speedup, self.solo_speedup = _ratio(speedups.get("loaded")), _ratio(speedups.get("solo"))
        self.versus_fastest = _ratio(record.get("versus_fastest"))
        self.versus_parent = _ratio(record.get("versus_parent"))
        self.versus_icon_halo = _ratio(record.get("versus_icon_halo"))
        self.versus_exchanging = _ratio(record.get("versus_exchanging"))
        self.versus_production = _ratio(production := record.get("versus_production"))
        self.production = self.proviso = ""
        if production:
            self.production = printable(f"{production['stands_for']} ({production['against']['variant']})")
            self.proviso = printable(production["proviso"] or "")

        details = record["details"]
        self.way = printable(details.get("way", ""))
        self.grid_kind = printable(details.get("grid_kind", ""))
        self.bytes = _number(record["bytes"])
        self.flops = _number(record["flops"])
        self.footprint = self.bytes / len(self.ranks)
        self.edges = _optional(details.get("edges_per_rank"))
        self.gigaflops = _number(record.get("flops_per_second") or 0) / 1e9 or None
        self.steps = _optional(details.get("steps"))
        waits = [_number(phase["share"]) for phase in details.get("phases") or () if phase["name"] == "pipeline"]
        self.pipeline_share = sum(waits) if waits else None
        self.limit = _optional(record["limit_bytes_per_second"])
        self.limit_fraction = _flat_ratio(record, "limit_fraction")
        exchanges = details.get("exchanges")
        self.exchange = {part: _number(exchanges[f"{part}_seconds"]) for part in EXCHANGE_PARTS if exchanges}
        self.sends_nothing = bool(exchanges) and exchanges.get("messages") == 0
        self.messages, self.bytes_sent = (
            sum(_number((exchanges or {}).get(key, 0)) for key in keys)
            for keys in (["messages"], ["bytes_within_nodes", "bytes_between_nodes"])
        )
        self.has_absent_ranks = "parts" in details
        self.halo_rows = int(_number(details.get("halo_rows", 0)))
        total = exchanges and exchanges.get("total_seconds")
        self.exchange_time = _estimate(total["median"], total) if total else None
        self.misses = {
            printable(counter["level"]): Misses(
                printable(event),
                _number(counter["per_point"]),
                _optional(counter.get("solo_per_point")),
                _optional(counter.get("traffic_over_compulsory")),
                ArrayMisses.all_of(counter, self.ranks[0].points or 1),
            )
            for event, counter in record["counters"].items()
            if "level" in counter and "unavailable" not in counter
        }

    def is_other_side(self, of: "Measurement", comparison: str) -> bool:
        """Whether that comparison of `of` is against this case."""
        against = (of.record.get(comparison) or {}).get("against")
        return self.run is of.run and against == {key: self.record[key] for key in ("variant", "halo", "parameters")}

    @staticmethod
    def _per_point(times: Record | None, points: float) -> tuple[Estimate | None, tuple[float, ...]]:
        """The median, and the samples."""
        if not times or not points:
            return None, ()
        unit = 1e9 / points
        return _estimate(times["median"], times, unit), tuple(unit * _positive(own) for own in times["samples"])
