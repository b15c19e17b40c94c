#include "app/searches.hpp"

#include "app/memory_need.hpp"
#include "app/product.hpp"
#include "app/study_file.hpp"
#include "grid/grid_choice.hpp"

namespace torusbench {
namespace {

SearchSpace space_of(const Variant& variant, const Options& options) {
    SearchSpace space;
    for (const Parameter& parameter : variant.parameters) {
        auto values = options.settings.contains(parameter.name) ? values_of(parameter, options) : parameter.trials;
        if (values.size() > 1) space[parameter.name] = std::move(values);
    }
    return space;
}

/// Of each variant and halo strategy, the one with what `--set` fixes and all else at its default.
std::vector<Candidate> defaults_among(const std::vector<Candidate>& product, const Options& options) {
    std::vector<Candidate> defaults;
    for (Candidate candidate : product) {
        const Variant& variant = *candidate.variant;
        if (!defaults.empty() && defaults.back().variant == &variant && defaults.back().halo == candidate.halo)
            continue;
        const SearchSpace space = space_of(variant, options);
        if (space.empty() && candidate.named)
            throw bad_input("{} has no parameter left to tune. Name another variant, or fix fewer with --set",
                            variant.name);
        for (const Parameter& parameter : variant.parameters)
            if (space.contains(parameter.name)) candidate.parameters[parameter.name] = parameter.fallback;
        if (!space.empty()) defaults.push_back(candidate);
    }
    if (defaults.empty()) throw bad_input("none of these variants has a parameter left to tune. See bench_mpi list");
    return defaults;
}

const Variant& variant_of(const PlannedCase& planned, const Workload& workload) {
    return *std::ranges::find(workload.variants, planned.planned.variant, &Variant::name);
}

/// With `auto` decided.
Values settable_parameters(const PlannedCase& planned, const Workload& workload) {
    Values values = planned.planned.problem.parameters;
    for (const Parameter& parameter : variant_of(planned, workload).parameters)
        values[parameter.name] = planned.plan.parameters.at(parameter.name);
    return values;
}

Search search_from(const Job& job, const Group& group, const PlannedCase& usual, const Workload& workload,
                   const Options& options) {
    const Variant& variant = variant_of(usual, workload);
    Search search{group, space_of(variant, options), {}};
    search.group.cases = {usual};
    const Candidate start{&variant, settable_parameters(usual, workload), false, usual.planned.halo};
    search.plan = [&job, own = search.group, start](const Values& changes) -> std::optional<PlannedCase> {
        Candidate candidate = start;
        for (const auto& [name, value] : changes) candidate.parameters[name] = value;
        const auto planned = plan_case(job, own.problem(), candidate);
        if (std::holds_alternative<Refusal>(planned)) return std::nullopt;
        Study alone{{own}, {}};
        alone.groups.front().cases = {std::get<PlannedCase>(planned)};
        if (memory_shortage(job, alone)) return std::nullopt;
        return std::get<PlannedCase>(planned);
    };
    return search;
}

} // namespace

Searches plan_searches(const Job& job, const Options& options, const std::vector<Workload>& workloads) {
    Searches searches{checked_cases(job, options, workloads), {}, {}};
    job.world.together([&] { searches.cases.candidates = defaults_among(searches.cases.candidates, options); });
    searches.study = plan_study(job, searches.cases);
    for (const Group& group : searches.study.groups)
        for (const PlannedCase& usual : group.cases)
            searches.each.push_back(search_from(job, group, usual, *searches.cases.workload, options));
    return searches;
}

std::string study_of(const PlannedCase& chosen, const Workload& workload, int threads) {
    const Problem& problem = chosen.planned.problem;
    Values options{{"workload", problem.workload},
                   {"variant", chosen.planned.variant},
                   {"mode", name_of(problem.mode)},
                   {"precision", name_of(problem.precision)},
                   {"threads", threads},
                   {"halo", chosen.planned.halo},
                   {"cache", name_of(problem.cache)},
                   {"seed", static_cast<Index>(problem.seed)}};
    if (problem.grid.kind == GridChoice::Kind::box)
        options["size"] = split(chosen.plan.grid, ':').back();
    else if (problem.grid.kind == GridChoice::Kind::tile)
        options["tile"] = size_text({problem.grid.extent.nx, problem.grid.extent.ny, 1});
    else
        options["grid"] = name_of(problem.grid);
    if (problem.has_levels) options["levels"] = problem.levels;
    if (problem.cache == CacheState::step) options["state"] = fmt::format("{}B", problem.state_bytes);
    if (problem.load.active > 0) options["active"] = problem.load.active;
    if (!problem.load.corunner.empty()) options["corunner"] = problem.load.corunner;
    if (!problem.field_file.empty()) options["fields"] = problem.field_file;
    return study_text(options, settable_parameters(chosen, workload));
}

} // namespace torusbench
