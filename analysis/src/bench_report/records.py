"""The records of a result file, with types. docs/results.md describes their keys."""

import math
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from bench_report.estimates import Estimate
from bench_report.text import printable, size_text

Record = dict[str, Any]
Settings = tuple[tuple[str, str], ...]

EXCHANGE_PARTS = ("pack", "wait", "unpack", "late")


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


def _ratio(value: float | None, low: float | None, high: float | None) -> Estimate | None:
    if value is None:
        return None
    return Estimate(_positive(value), None if low is None or high is None else (_positive(low), _positive(high)))


@dataclass(frozen=True)
class Setup:
    """What launches must share to be pooled."""

    machine: Settings
    build: Settings
    ranks: int
    threads: int
    model: str
    caches: tuple[tuple[str, float], ...] = field(compare=False)  # of one rank

    @staticmethod
    def of(run: Record) -> "Setup":
        machine, model = run["machine"], run.get("simulation")
        kind = ("cpu", "architecture", "sockets", "cores", "l1_bytes", "l2_bytes", "l3_bytes", "nodes", "ranks_per_l3")
        system = ("hardware_threads", "kernel", "huge_pages")
        caches = {"L1": "l1_bytes", "L2": "l2_bytes", "L3 share": "l3_share_bytes", "L3": "l3_bytes"}
        return Setup(
            machine=_settings({key: machine.get(key) for key in kind + system}),
            build=_settings(run["build"]),
            ranks=int(run["ranks"]),
            threads=int(run["threads"]),
            model=""
            if not model
            else f"capacity model of {printable(model['machine'])}, {size_text(model['whole_l3']['bytes'])} of L3 "
            f"for {int(model['ranks_per_l3'])} ranks, {size_text(model['l1']['bytes'])} of L1",
            caches=tuple((name, _positive(machine[key])) for name, key in caches.items() if machine.get(key)),
        )


@dataclass(frozen=True)
class Problem:
    """What the cases of a group have in common."""

    setup: Setup
    workload: str
    grid: str
    mode: str
    levels: int | None  # None for a workload that has none
    precision: str
    cache: str
    active: int
    corunner: str
    parameters: Settings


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
        if record.get("fields"):
            shared["fields"] = record["fields"]
        if "device" in record["details"]:
            shared["device"] = record["details"]["device"]
        state = f" of {size_text(record['state_bytes'])}" if record.get("state_bytes") else ""
        problem = Problem(
            setup=setup,
            workload=printable(record["workload"]),
            grid=printable(record["grid"]),
            mode=printable(record["mode"]),
            levels=int(_positive(record["levels"])) if record.get("has_levels", True) else None,
            precision=printable(record["precision"]),
            cache=printable(record["cache"]) + " cache" + state,
            active=int(_positive(record["active"])),
            corunner=printable(record["corunner"] or ""),
            parameters=_settings(shared),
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
class Misses:
    """Per point."""

    event: str
    loaded: float
    solo: float | None
    traffic: float | None  # over the compulsory bytes


@dataclass(frozen=True)
class SearchStep:
    """A measurement's place in a search of `tune`."""

    stage: str
    outcome: str
    candidate: int
    seconds: float
    gain: Estimate | None
    tried: Settings  # with `auto` decided

    @staticmethod
    def of(record: Record) -> "SearchStep":
        step, gain = record["search"], record["search"]["gain"]
        return SearchStep(
            printable(step["stage"]),
            printable(step["outcome"]),
            int(step["candidate"]),
            _number(step["seconds"]),
            gain and _ratio(gain["ratio"], gain["ci_low"], gain["ci_high"]),
            _settings(record["parameters"]),
        )


class Measurement:
    """One launch's record of a case. Times are nanoseconds per point of a rank, and a simulated case has none."""

    def __init__(self, record: Record, setup: Setup) -> None:
        self.record = record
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
        self.loaded = self._per_point(record["seconds"], max(rank.points for rank in self.ranks))
        self.solo = self._per_point(record["solo_seconds"], self.ranks[0].points)
        self.slowdown = _ratio(record["slowdown"], record.get("slowdown_ci_low"), record.get("slowdown_ci_high"))
        self.cause = printable(record.get("slowdown_cause") or "")

        self.baseline = printable(record["baseline"] or "")
        self.change = printable(record.get("change") or "the change")
        speedups = {
            load: _ratio(ratio["ratio"], ratio["ci_low"], ratio["ci_high"])
            for load, ratio in (record.get("speedup") or {}).items()
            if ratio
        }
        self.speedup, self.solo_speedup = speedups.get("loaded"), speedups.get("solo")

        details = record["details"]
        self.bytes = _positive(record["bytes"])
        self.flops = _number(record["flops"])
        self.footprint = self.bytes / len(self.ranks)
        self.edges = _optional(details.get("edges_per_rank"))
        self.gigaflops = _number(record.get("flops_per_second") or 0) / 1e9 or None
        self.steps = _optional(details.get("steps"))
        waits = [_number(phase["share"]) for phase in details.get("phases") or () if phase["name"] == "pipeline"]
        self.pipeline_share = sum(waits) if waits else None
        self.limit = _optional(record["limit_bytes_per_second"])
        self.limit_fraction = _optional(record["limit_fraction"])
        exchanges = details.get("exchanges")
        self.exchange = {part: _number(exchanges[f"{part}_seconds"]) for part in EXCHANGE_PARTS if exchanges}
        self.misses = {
            printable(counter["level"]): Misses(
                printable(event),
                _number(counter["per_point"]),
                _optional(counter.get("solo_per_point")),
                _optional(counter.get("traffic_over_compulsory")),
            )
            for event, counter in record["counters"].items()
            if "level" in counter and "unavailable" not in counter
        }

    @staticmethod
    def _per_point(times: Record | None, points: float) -> tuple[float, ...]:
        return tuple(1e9 * _positive(seconds) / points for seconds in times["samples"]) if times and points else ()
