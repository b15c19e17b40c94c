"""Names that say what tells a case from the others, and no more."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from bench_report.cases import Case, grouped
from bench_report.records import CaseKey, Input, Problem, Settings, Setup
from bench_report.text import counted


def settings_text(settings: Settings) -> str:
    return " ".join(f"{name}={value}" for name, value in settings)


def _names_of(inputs: Iterable[Input]) -> dict[Input, str]:
    """The file's name where that suffices, else its path, and where that is shared too, the start of its digest."""
    distinct = list(dict.fromkeys(inputs))
    names: dict[Input, str] = {}
    for base, alike in grouped(distinct, lambda own: PurePosixPath(own.name).name).items():
        for path, same in grouped(alike, lambda own: own.name).items():
            name = path if len(same) < len(alike) else base
            names |= {own: name if len(same) == 1 else f"{name} ({own.content[:8]})" for own in same}
    return names


def _facets(problem: Problem, names: dict[Input, str], built_in: set[str]) -> dict[str, str]:
    setup, machine = problem.setup, dict(problem.setup.machine)
    threads = f" of {setup.threads} threads" if setup.threads > 1 else ""
    inputs = {option: names[own] for option, own in problem.inputs}
    workload, corunner = inputs.pop("program", problem.workload), inputs.pop("corunner", problem.corunner)
    return {
        "workload": workload + (" (your own)" if "program" in dict(problem.inputs) and workload in built_in else ""),
        "grid": names[problem.grid],
        "mode": "replicated" if problem.mode == "replicate" else "",
        "partition": "" if problem.partition.content == "auto" else f"partition {names[problem.partition]}",
        "job": f"cut for {counted(problem.job_ranks, 'rank')}" if problem.job_ranks else "",
        "levels": counted(problem.levels, "level") if problem.levels else "",
        "precision": problem.precision,
        "parameters": settings_text((*inputs.items(), *problem.parameters)),
        "cache": problem.cache,
        "ranks": "" if setup.model else counted(setup.ranks, "rank") + threads,
        "active": f"{problem.active} active" + ("" if machine["nodes"] == "1" else " per node"),
        "corunner": corunner and f"beside {corunner}",
        "machine": setup.model or machine["cpu"],
    }


def labels_among(cases: Sequence[Case]) -> dict[CaseKey, str]:
    """Each variant's name, with the settings that tell its cases apart."""
    labels = {}
    for same_variant in grouped(cases, lambda case: (case.problem.workload, case.key.variant)).values():
        settings = {case.key: (("halo", case.key.halo), *case.key.parameters) for case in same_variant}
        shared = set.intersection(*map(set, settings.values()))
        for key, own in settings.items():
            differing = settings_text(tuple(setting for setting in own if setting not in shared))
            labels[key] = f"{key.variant} {differing}".strip()
    return labels


class Naming:
    def __init__(self, cases: Sequence[Case], other_problems: Sequence[Problem] = ()) -> None:
        problems = [*(case.problem for case in cases), *other_problems]
        names = _names_of(own for one in problems for own in (one.grid, one.partition, *dict(one.inputs).values()))
        built_in = {problem.workload for problem in problems if "program" not in dict(problem.inputs)}
        self._facets = {problem: _facets(problem, names, built_in) for problem in problems}
        partly_active = {
            bool(p.setup.model) for p in self._facets if p.active != (p.setup.model_ranks or p.setup.ranks)
        }
        with_corunners = {(problem.setup, problem.workload) for problem in self._facets if problem.corunner}
        setups = list(dict.fromkeys(problem.setup for problem in self._facets))
        alike = grouped(setups, lambda setup: (setup.ranks, setup.threads, setup.model, dict(setup.machine)["cpu"]))
        ambiguous = any(len(group) > 1 for group in alike.values())
        self._setup_names = {setup: f"set-up {n}" for n, setup in enumerate(setups, 1) if ambiguous}
        for problem, facets in self._facets.items():
            facets["setup"] = self.setup_name(problem.setup)
            if (problem.setup, problem.workload) in with_corunners and not problem.corunner:
                facets["corunner"] = "no co-runner"
            if bool(problem.setup.model) not in partly_active:
                facets["active"] = ""

        self._labels = labels_among(cases)

    def setup_name(self, setup: Setup) -> str:
        """Empty unless it takes a number to tell the set-ups apart."""
        return self._setup_names.get(setup, "")

    def label(self, case: Case) -> str:
        return self._labels[case.key]

    def title(self, problem: Problem, without: Sequence[str] = ()) -> str:
        return ", ".join(text for name, text in self._facets[problem].items() if text and name not in without)

    def facets(self, problem: Problem) -> dict[str, str]:
        return self._facets[problem]

    def where(self, case: Case, among: Sequence[Case], without: Sequence[str] = ()) -> str:
        """To follow its label, if its problem is not that of all."""
        title = self.title(case.problem, [*self.shared(among), *without])
        return f" ({title})" if title else ""

    def varying(self, cases: Sequence[Case]) -> list[str]:
        """The facets in which their problems differ."""
        facets = [self._facets[case.problem] for case in cases]
        return [name for name in facets[0] if len({own[name] for own in facets}) > 1]

    def shared(self, cases: Sequence[Case]) -> list[str]:
        varying = self.varying(cases)
        return [name for name in self._facets[cases[0].problem] if name not in varying]

    def common_title(self, cases: Sequence[Case]) -> str:
        halos = {case.key.halo for case in cases}
        halo = f", halo {min(halos)}" if len(halos) == 1 and not halos & {"none", cases[0].key.variant} else ""
        return (self.title(cases[0].problem, self.varying(cases)) + halo).removeprefix(", ")
