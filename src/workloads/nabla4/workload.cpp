#include "workloads/nabla4/workload.hpp"

#include "core/arena.hpp"
#include "core/limits.hpp"
#include "domain/domain_cache.hpp"
#include "kernels/nabla4.hpp"
#include "workloads/inputs.hpp"
#include "workloads/nabla4/instance.hpp"
#include "workloads/nabla4/variables.hpp"
#include "workloads/tuning.hpp"

namespace torusbench::nabla4 {
namespace {

struct Style {
    Access access;
    Arrangement arrangement;
    bool simd;
};

std::vector<Parameter> parameters_of(const Style& style) {
    if (style.simd) return tuning_parameters();
    if (style.arrangement != Arrangement::nproma) return {};
    return {integer_parameter("nproma", "points per block", 16, 1, Index{1} << 24),
            integer_parameter("loop_exchange", "1 puts the level loop innermost", 1, 0, 1)};
}

/// Set-up works on one batch at a time, and holds the halo's messages twice.
Bytes scratch_memory(const Setup& setup) {
    constexpr Bytes per_edge_of_a_batch = 320;
    const Extent tile = setup.domain->extent();
    const Index halo = 2 * (tile.nx + tile.ny + 2);
    return setup.domain->batches(Location::edge).front().size() * per_edge_of_a_batch +
           4 * halo * (setup.problem.levels + 1) * Bytes{sizeof(double)};
}

void check_field_file(const Job& job, const Problem& problem, const Domain& domain) {
    if (problem.field_file.empty()) return;
    job.world.on_root([&] {
        const Variables variables(problem.precision);
        const Inputs inputs(problem, domain);
        for (const Variable& input : variables.inputs()) inputs.check_shape(input);
        static_cast<void>(inputs.type_in_file(variables.z_nabla4_e2));
    });
}

Planned plan_case(const Style& style, const Case& wanted, const Job& job, DomainCache& domains) {
    const Problem& problem = wanted.problem;
    const Variables variables(problem.precision);
    Setup setup{problem, domains.get(job.world, problem.grid, problem.mode),
                Storage{.arrangement = style.arrangement, .narrowest_value = bytes_of(variables.vp)}, style.access,
                style.simd};
    check_field_file(job, problem, *setup.domain);

    Plan plan;
    plan.grid = setup.domain->name();
    plan.parameters = wanted.parameters;
    plan.traffic = setup.traffic();
    KernelChoice choice{style.access, style.simd, problem.precision};
    if (style.simd) {
        const auto tuning =
            choose_tuning(wanted, job, style.arrangement, setup.domain->extent(), plan.traffic, variables.wp);
        if (const auto* refusal = std::get_if<Refusal>(&tuning)) return *refusal;
        const auto& chosen = std::get<Tuning>(tuning);
        choice.stores = chosen.stores;
        setup.block = chosen.block;
        setup.prefetch = chosen.prefetch;
        setup.storage.lanes = chosen.row_alignment;
        plan.parameters = chosen.as_parameters();
    }
    if (style.arrangement == Arrangement::nproma) {
        setup.storage.nproma = wanted.integer("nproma");
        setup.kernel = nabla4_nproma(problem.precision, wanted.integer("loop_exchange") == 1);
    } else {
        setup.kernel = style.arrangement == Arrangement::ifirst ? nabla4_ifirst(choice) : nabla4_kfirst(choice);
    }
    if (style.access == Access::table && setup.vertices().size > limits::table_entries)
        return Refusal{"a tile has more vertices than its 32-bit table can number; use more ranks"};

    const auto shapes = setup.shapes();
    const Bytes table_bytes =
        setup.domain->owned(Location::edge) * shapes[Setup::e2c2v].layout.levels * bytes_of(shapes[Setup::e2c2v].type);
    plan.memory = Arena::bytes_for(shapes) + scratch_memory(setup);
    plan.details = {{"stores", name_of(choice.stores)}, {"table_bytes_per_rank", table_bytes}};
    plan.build = [&job, setup] {
        return build_instance(job, setup, setup.domain->halo_pattern(Setup::halo_depth, setup.vertices()));
    };
    return plan;
}

} // namespace

Workload workload() {
    const auto domains = std::make_shared<DomainCache>();
    const auto variant = [&](const char* name, Style style, const char* parent, const char* summary) {
        const bool strided = style.access == Access::strided;
        Lineage lineage{strided ? parent : "", parent, strided ? "strides" : style.simd ? "tuning" : "layout"};
        if (lineage.parent.empty()) lineage = {"", "", "", "ICON today"};
        return Variant{
            name, summary, lineage, parameters_of(style),
            [style, domains](const Case& wanted, const Job& job) { return plan_case(style, wanted, job, *domains); }};
    };
    using enum Access;
    using enum Arrangement;
    // clang-format off
    return {"nabla4", "ICON's fourth-order diffusion term, on edges", {
        variant("unstructured-nproma", {table, nproma, false}, "",
                "what ICON does today: tables, in blocks of nproma points"),
        variant("unstructured-ifirst", {table, ifirst, false}, "unstructured-nproma",
                "tables, a level's points together, plain loops"),
        variant("structured-ifirst", {strided, ifirst, false}, "unstructured-ifirst",
                "strides, a level's points together, plain loops"),
        variant("unstructured-kfirst", {table, kfirst, false}, "unstructured-nproma",
                "tables, a column's levels together, plain loops"),
        variant("structured-kfirst", {strided, kfirst, false}, "unstructured-kfirst",
                "strides, a column's levels together, plain loops"),
        variant("unstructured-ifirst-simd", {table, ifirst, true}, "unstructured-ifirst",
                "tables, a level's points together, tuned"),
        variant("structured-ifirst-simd", {strided, ifirst, true}, "unstructured-ifirst-simd",
                "strides, a level's points together, tuned"),
        variant("unstructured-kfirst-simd", {table, kfirst, true}, "unstructured-kfirst",
                "tables, a column's levels together, tuned"),
        variant("structured-kfirst-simd", {strided, kfirst, true}, "unstructured-kfirst-simd",
                "strides, a column's levels together, tuned")},
        [](const std::string& path) { return levels_in_field_file(path, Variables(Precision::all_double).u_vert); }};
    // clang-format on
}

} // namespace torusbench::nabla4
