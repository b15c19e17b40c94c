#include "workloads/mesh/plan.hpp"

#include "core/arena.hpp"
#include "core/limits.hpp"
#include "workloads/halo/tile_exchange.hpp"
#include "workloads/mesh/batch.hpp"
#include "workloads/mesh/instance.hpp"
#include "workloads/mesh/tuning.hpp"

namespace torusbench {
namespace {

void check_field_file(const Job& job, const Setup& setup) {
    if (setup.wanted.problem.field_file.empty()) return;
    job.world.on_root([&] {
        const Inputs inputs(setup.wanted.problem, *setup.domain);
        for (const Variable& input : setup.recipe.inputs()) inputs.check_shape(input);
        for (const Variable& output : setup.recipe.outputs()) static_cast<void>(inputs.type_in_file(output));
    });
}

/// The bytes that each of the instance's exchanges receives.
std::vector<Bytes> halo_sizes(const Setup& setup) {
    std::vector needs{setup.input_halo()};
    for (const Stage& stage : setup.recipe.stages)
        if (stage.exchanged && !setup.fused) needs.push_back({stage.outputs});
    std::vector<Bytes> sizes;
    sizes.reserve(needs.size());
    for (const auto& [fields, depth] : needs)
        sizes.push_back(halo_points(setup.domain->extent(), fields.front().location, depth) * std::ssize(fields) *
                        setup.levels() * bytes_of(fields.front().type));
    return sizes;
}

Bytes memory_of(const Setup& setup) {
    constexpr Bytes per_stage_and_vertex_of_a_batch = 1024;
    Bytes bytes = Arena::bytes_for(setup.shapes()) +
                  vertices_per_batch(setup.tile()) * std::ssize(setup.recipe.stages) * per_stage_and_vertex_of_a_batch;
    for (const Bytes halo : halo_sizes(setup)) bytes += exchange_memory(halo, setup.levels());
    return bytes;
}

Bytes table_bytes(const Setup& setup) {
    Bytes bytes = 0;
    for (const Array& array : setup.arrays())
        if (array.shape.type == ValueType::int32 && array.location)
            bytes += setup.domain->owned(*array.location) * array.shape.layout.levels * bytes_of(array.shape.type);
    return bytes;
}

std::optional<Refusal> refusal_of(const Setup& setup) {
    if (setup.overlaps() && !setup.wanted.times_halo())
        return Refusal{
            "overlap=1 cannot run with --halo none, which times no exchange. Name a strategy, such as --halo isend",
            true};
    for (const Stage& stage : setup.recipe.stages)
        if (setup.choice.access == Access::table && setup.numbering(stage.source()).size > limits::table_entries)
            return Refusal{fmt::format("a tile would take {} of memory, and has more points than its 32-bit table can "
                                       "number; use more ranks",
                                       format_bytes(static_cast<double>(memory_of(setup))))};
    return halo_refusal(std::ranges::max(halo_sizes(setup)));
}

} // namespace

std::vector<Parameter> Style::parameters() const {
    std::vector<Parameter> all;
    if (simd) all = tuning_parameters(fused);
    if (arrangement == Arrangement::nproma)
        all = {nproma_parameter(), integer_parameter("loop_exchange", "1 puts the level loop innermost", 1, 0, 1)};
    all.push_back(integer_parameter("overlap", "1 computes the interior while messages travel", 0, 0, 1));
    return all;
}

Planned plan_mesh_case(const Recipe& recipe, const Style& style, const Case& wanted, const Job& job,
                       DomainCache& domains, const NamedStrategy& strategy) {
    const Problem& problem = wanted.problem;
    Setup setup{wanted,
                recipe,
                domains.get(job.world, problem.grid, problem.mode, Recipe::reach),
                Storage{.arrangement = style.arrangement, .narrowest_value = bytes_of(RealTypes(problem.precision).vp)},
                KernelChoice{style.access, style.simd, problem.precision},
                style.fused,
                job.threads};
    check_field_file(job, setup);

    Plan plan;
    plan.parameters = wanted.parameters;
    if (style.simd) {
        const auto tuning = choose_tuning(setup, job);
        if (const auto* refusal = std::get_if<Refusal>(&tuning)) return *refusal;
        const auto& chosen = std::get<Tuning>(tuning);
        setup.choice.stores = chosen.stores;
        setup.block = chosen.block;
        setup.prefetch = chosen.prefetch;
        setup.prefetch_rows = chosen.prefetch_rows.value_or(0);
        setup.storage.lanes = chosen.row_alignment;
        for (const auto& [name, value] : chosen.as_parameters()) plan.parameters[name] = value;
    }
    if (style.arrangement == Arrangement::nproma) {
        setup.storage.nproma = wanted.integer("nproma");
        setup.choice.loop_exchange = wanted.integer("loop_exchange") == 1;
    }
    if (const auto refusal = refusal_of(setup)) return *refusal;

    plan.grid = setup.domain->name();
    plan.traffic = setup.traffic();
    plan.intermediates = setup.intermediate_bytes();
    if (setup.choice.stores == Stores::streaming) plan.moves.push_back(Move::streaming_store);
    if (setup.prefetch > 0 || setup.prefetch_rows > 0) plan.moves.push_back(Move::prefetched_load);
    plan.memory = memory_of(setup);
    plan.details = {{"stores", name_of(setup.choice.stores)},
                    {"edges_per_rank", setup.domain->owned(Location::edge)},
                    {"table_bytes_per_rank", table_bytes(setup)}};
    // All cases with an exchange are timed alike, whether or not they must rewrite what they send.
    plan.communicates = plan.consumes_input = wanted.times_halo();
    plan.has_phases = wanted.times_halo() || (recipe.stages.size() > 1 && !style.fused);
    plan.overlaps = setup.overlaps();
    plan.build = [&job, setup, strategy] { return build_mesh_instance(job, setup, strategy); };
    return plan;
}

} // namespace torusbench
