#pragma once

#include "support/mpi.hpp"
#include "workloads/nabla4/workload.hpp"

namespace torusbench::testing {

inline Problem problem_on(const GridChoice& grid, Index levels, Precision precision = Precision::all_double) {
    return {"nabla4", grid, Mode::partition, levels, precision, 1, ""};
}

inline GridChoice torus(Index nx, Index ny) { return {GridChoice::Kind::torus, {nx, ny}, ""}; }
inline GridChoice grid_file(const std::string& path) { return {GridChoice::Kind::file, {}, path}; }

inline Names all_variants() { return names_of(nabla4::workload().variants); }

/// With the variant's defaults, but for those of `settings` that it has.
inline Plan plan_of(const Job& job, const Problem& problem, const std::string& name, const Values& settings = {}) {
    const Workload workload = nabla4::workload();
    const Variant& variant = workload.variants[find_name(name, all_variants(), "variant")];
    Case wanted{problem, name, {}};
    for (const Parameter& parameter : variant.parameters)
        wanted.parameters[parameter.name] =
            settings.contains(parameter.name) ? settings.at(parameter.name) : parameter.fallback;
    return std::get<Plan>(variant.plan(wanted, job));
}

/// The first mismatch of any rank, and the checksum of all.
inline Verdict verdict_of(Instance& instance) {
    Verdict own;
    world().together([&] { own = instance.verify(); });
    return {world().first_of(own.mismatch), world().max(own.max_error), world().sum(own.checksum)};
}

} // namespace torusbench::testing
