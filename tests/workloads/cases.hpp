#pragma once

#include "support/dice.hpp"
#include "support/faulty_strategies.hpp"
#include "support/mpi.hpp"
#include "support/namespaces.hpp"
#include "workloads/catalogue.hpp"

namespace torusbench::testing {

inline Problem problem_on(const GridChoice& grid, Index levels, Precision precision = Precision::all_double,
                          const std::string& workload = "nabla4") {
    return {workload, grid, Mode::partition, levels, precision, 1, ""};
}

inline GridChoice torus(Index nx, Index ny) { return {GridChoice::Kind::torus, {nx, ny}, ""}; }
inline GridChoice box_of(const Triple& size) { return {GridChoice::Kind::box, {}, "", size}; }
inline GridChoice grid_file(const std::string& path) { return {GridChoice::Kind::file, {}, path}; }

/// A built-in one or a program's file, from a catalogue that has read nothing yet. Collective.
inline Workload workload_named(const std::string& name) {
    return Catalogue(halo_strategies(faulty_strategies())).find(world(), name);
}

/// Without dynamics, many of whose kernels would have to be compiled first.
inline Names mesh_workloads() {
    Names names;
    const Catalogue catalogue(halo_strategies());
    for (const Workload& workload : catalogue.workloads())
        if (workload.is_mesh_program && workload.name != "dynamics") names.push_back(workload.name);
    return names;
}

/// Those of a lattice.
inline Names main_variants(const std::string& workload = "nabla4") {
    Names names = names_of(workload_named(workload).variants);
    std::erase_if(names, [](const std::string& name) {
        return !matches_glob("*structured-*", name) || matches_glob("*-gpu-*", name);
    });
    return names;
}

/// With the defaults, but for those of `settings` that apply. They may name a "halo".
inline Planned planned(const Job& job, const Workload& workload, const Problem& problem, const std::string& name,
                       const Values& settings = {}) {
    const Variant& variant = workload.variants[find_name(name, names_of(workload.variants), "variant")];
    Case wanted{problem, name, {}, settings.contains("halo") ? to_text(settings.at("halo")) : workload.default_halo};
    for (const auto& parameters : {variant.parameters, workload.parameters})
        for (const Parameter& parameter : parameters)
            wanted.parameters[parameter.name] =
                settings.contains(parameter.name) ? settings.at(parameter.name) : parameter.fallback;
    return variant.plan(wanted, job);
}

inline Plan plan_of(const Job& job, const Problem& problem, const std::string& name, const Values& settings = {}) {
    return std::get<Plan>(planned(job, workload_named(problem.workload), problem, name, settings));
}

/// Mostly few, for time, but also enough that no tuned kernel leaves them to plain loops.
Index random_levels(Dice& dice, Index fewest);

/// For the kernels and the exchange.
Values random_settings(Dice& dice, bool streaming);

/// With any partition, perhaps for a larger job. A file of owners is written to `path`. Collective.
Problem shared_at_random(Problem problem, Dice& dice, const std::string& path);

/// The first mismatch of any rank, and the checksum of all.
inline Verification verification_of(Instance& instance) {
    Verification own;
    world().together([&] { own = instance.verify(); });
    return {world().first_of(own.mismatch), world().max(own.max_error), world().sum(own.checksum), 0, own.details};
}

} // namespace torusbench::testing
