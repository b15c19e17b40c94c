#include "base/limits.hpp"
#include "codegen/built_in.hpp"
#include "language/interpreter.hpp"
#include "workloads/cache_parameters.hpp"
#include "workloads/halo/field_exchange.hpp"
#include "workloads/mesh/planning.hpp"

namespace torusbench::workloads::on_mesh {
namespace {

/// What a kfirst block keeps in the cache for each vertex of its rows.
Bytes reused_per_vertex(const Setup& setup) {
    constexpr Index columns_of_a_stage = 6;       // three rows of two vertex fields, or two rows of edges
    constexpr Index columns_of_fused_inputs = 21; // seven rows of edges
    const Bytes column = setup.levels() * bytes_of(setup.types().wp);
    return setup.variant().is_fused ? intermediate_bytes(setup, true) + columns_of_fused_inputs * column
                                    : columns_of_a_stage * column;
}

/// The width of even kfirst strips whose reused rows stay in the cache.
Index kfirst_row(const Setup& setup, const machine::Job& job, Index longest_row) {
    // Strips that fit a smaller L2 lose more by fetching their sides twice than they gain over the L3.
    constexpr Bytes smallest_l2_for_strips = 1 << 20;
    const Bytes l2 = job.places.front().hardware.l2_bytes;
    const Index in_l2 = l2 / reused_per_vertex(setup);
    const Index in_l3 = job.l3_share / job.threads / reused_per_vertex(setup);
    // The reused rows get a third of a cache, since the other fields stream through it between two uses.
    const Index of_a_stage = l2 >= smallest_l2_for_strips ? in_l2 / 3 : std::min<Index>(in_l3 / 3, 512);
    // A fused strip recomputes its sides, which below 128 vertices costs more than keeping its rows in the L3.
    const Index widest =
        setup.variant().is_fused ? std::max(in_l2, std::clamp<Index>(in_l3, 16, 128)) : std::max<Index>(of_a_stage, 48);
    return ceil_div(longest_row, ceil_div(longest_row, widest));
}

/// Adds what `tune` prunes by, which is known on a tile.
void describe_blocks(const machine::Job& job, const Setup& setup, harness::Plan& plan) {
    const auto own = setup.domain->tile();
    if (!own) return;
    const auto sides = job.world.max({static_cast<double>(own->nx), static_cast<double>(own->ny)});
    const auto cut = [&](const char* name, Index block, Index side) {
        if (block >= side) plan.clipped[name] = 0;
        return block == 0 ? side : std::min(block, side);
    };
    const Index rows = cut("block_x", setup.space.block.nx, static_cast<Index>(sides[0]));
    const Index row = cut("block_y", setup.space.block.ny, static_cast<Index>(sides[1]));
    Problem one_level = setup.wanted.problem;
    one_level.levels = 1;
    plan.reused = setup.variant().arrangement == Arrangement::ifirst
                      ? traffic_of(*setup.program, one_level, lattice_counts(rows * row)).constant
                      : row * reused_per_vertex(setup);
}

} // namespace

Traffic traffic_of(const MeshProgram& program, const Problem& problem, const Counts& computed,
                   const Presence* presence) {
    const auto& variables = program.program.variables;
    const auto values = [&](std::size_t n) {
        const language::Shape& shape = variables[n].shape;
        if (presence != nullptr && presence->values.contains(n)) return presence->values.at(n);
        return (shape.location ? computed[*shape.location] : 1) * (shape.level ? problem.levels : 1);
    };
    const auto bytes = [&](std::size_t n) {
        return values(n) * bytes_of(variables[n].type(RealTypes(problem.precision)));
    };
    const auto outputs = program.program.with_role(language::Role::output);
    Traffic traffic{.points = values(outputs.front())};
    for (const std::size_t input : program.schedule.inputs) {
        const Bytes read = bytes(input) * std::ssize(program.schedule.slots_read.at(input));
        traffic.read += read;
        if (!variables[input].is_state()) traffic.constant += read;
    }
    for (const std::size_t output : outputs) traffic.written += bytes(output);
    const std::vector<Index> flops = program.program.flops();
    for (std::size_t n = 0; n < flops.size(); ++n) traffic.flops += flops[n] * values(n);
    return traffic;
}

Bytes intermediate_bytes(const Setup& setup, bool per_vertex_of_a_ring) {
    std::map<std::string, Bytes> by_key;
    for (const language::Nest& nest : setup.nests())
        for (const Kernel& kernel : (*setup.kernels)[&nest - setup.nests().data()])
            for (const std::size_t n : kernel.stores) {
                const Index width =
                    per_vertex_of_a_ring ? 1 : setup.space.threads * (setup.row_length() + 2 * setup.fusion.margin);
                Index points = setup.is_in_ring(n)
                                   ? setup.fusion.rows[setup.program->nest_of[n]] * kinds_of(nest.location) * width
                                   : 0;
                if (setup.has_field(n) && setup.variable(n).role != language::Role::output && !per_vertex_of_a_ring)
                    points += setup.domain->owned()[nest.location];
                by_key[setup.field(n).key] =
                    points * setup.levels_of(n) * bytes_of(setup.variable(n).type(setup.types()));
            }
    Bytes bytes = 0;
    for (const Converted& field : per_vertex_of_a_ring ? std::vector<Converted>{} : setup.converted())
        bytes += setup.domain->owned()[field.own.location.value()] * field.own.shape.layout.levels *
                 bytes_of(field.own.shape.type);
    for (const auto& array : by_key) bytes += array.second;
    return bytes;
}

std::optional<harness::Refusal> choose_tuning(const machine::Job& job, Setup& setup, harness::Plan& plan) {
    const Case& wanted = setup.wanted;
    const bool ifirst = setup.variant().arrangement == Arrangement::ifirst;
    const bool in_blocks = setup.variant().arrangement == Arrangement::nproma;
    const bool is_fused = setup.variant().is_fused;
    const Bytes footprint = plan.traffic.bytes() + intermediate_bytes(setup);
    const auto largest =
        job.world.max({static_cast<double>(footprint), static_cast<double>(setup.domain->longest_row())});
    const auto longest_row = static_cast<Index>(largest[1]);

    // Prefetches only cost time while the data stays in the cache, and for ifirst even while only its inputs do.
    const bool from_memory = all_from_memory(job, wanted.problem, static_cast<Bytes>(largest[0]));
    const bool prefetches =
        ifirst ? from_memory : some_from_memory(job, wanted.problem, static_cast<Bytes>(largest[0]));
    // In ICON's blocks, narrower vectors would leave more lines half written than a core can hold open.
    const bool splits_lines = in_blocks && kernel::generated_vector_bytes() < cache_line;
    const auto stores = choose_stores(wanted, from_memory && !splits_lines);
    if (const auto* refusal = std::get_if<harness::Refusal>(&stores)) return *refusal;
    // Blocks that do not end with a cache line would have it written in parts.
    setup.streams = std::get<machine::Stores>(stores) == machine::Stores::streaming &&
                    (!in_blocks || setup.space.storage.nproma * setup.space.storage.narrowest_value % cache_line == 0);
    // What is under way must fit the L1, so a loop with more streams looks less far ahead in each. ifirst has a dozen.
    const bool has_many_streams = std::ranges::any_of(setup.nests(), [](const language::Nest& nest) {
        return std::ranges::any_of(nest.loops, [](const language::Loop& loop) { return loop.loads.size() > 12; });
    });
    const Bytes usual = ifirst                     ? 384
                        : splits_lines || is_fused ? 512
                        : !has_many_streams        ? far_prefetch
                        : in_blocks                ? 1024
                                                   : 512;
    setup.prefetch = wanted.integer_or("prefetch", prefetches && setup.fusion.groups.size() != 1 ? usual : 0);
    if (setup.fusion.groups.size() == 1) setup.prefetch_rows = wanted.integer_or("prefetch_rows", prefetches ? 1 : 0);
    if (is_fused) plan.parameters["prefetch_rows"] = setup.prefetch_rows;

    // kfirst keeps three rows of columns in the L2, and ifirst the coefficients of about 1,000 vertices.
    mesh::SpaceChoice& space = setup.space;
    if (!in_blocks) {
        space.block.ny = wanted.integer_or("block_y", ifirst ? 512 : kfirst_row(setup, job, longest_row));
        const Index row = space.block.ny > 0 ? std::min(space.block.ny, longest_row) : longest_row;
        space.block.nx = wanted.integer_or("block_x", ifirst ? std::max<Index>(1, 1024 / row) : 0);
        plan.parameters["block_x"] = space.block.nx;
        plan.parameters["block_y"] = space.block.ny;
        describe_blocks(job, setup, plan);
    }
    space.has_runs = space.storage.order == usual_order(setup.variant(), true);
    if (ifirst || in_blocks)
        space.granule = space.storage.lanes = kernel::generated_vector_bytes() / bytes_of(setup.types().wp);
    // One kernel streams a whole line.
    for (const language::Nest& nest : setup.nests())
        for (const language::Loop& loop : nest.loops)
            for (const std::size_t stored : loop.stores)
                if ((ifirst || in_blocks) && setup.streams)
                    space.granule =
                        std::max(space.granule, cache_line / bytes_of(setup.variable(stored).type(setup.types())));

    plan.parameters["stores"] = name_of(setup.streams ? machine::Stores::streaming : machine::Stores::normal);
    plan.parameters["prefetch"] = setup.prefetch;
    if (setup.streams) plan.moves.push_back(Move::streaming_store);
    if (setup.prefetch > 0 || setup.prefetch_rows > 0) plan.moves.push_back(Move::prefetched_load);
    return std::nullopt;
}

std::optional<harness::Refusal> measure_memory(const Setup& setup, harness::Plan& plan) {
    constexpr Bytes per_loop_and_vertex_of_a_batch = 1024;
    const Index columns = knows_levels(setup.program->program) ? setup.levels() : 1;
    plan.memory = Arena::bytes_for(setup.shapes()) +
                  (setup.domain->tile() ? 0 : mesh::memory_of_part(setup.domain->owned()[Location::vertex])) +
                  (setup.vertices_per_batch(false) + columns * setup.vertices_per_batch(true)) *
                      std::ssize(setup.nests()) * per_loop_and_vertex_of_a_batch;
    // Set-up holds a fused variant's neighbours, and its rings are larger at a strip's start.
    constexpr Bytes per_fused_point = 64;
    for (const language::Nest& nest : setup.nests())
        if (setup.variant().is_fused) plan.memory += per_fused_point * setup.sizes[nest.location];
    if (setup.variant().is_fused) plan.memory += 3 * intermediate_bytes(setup);
    constexpr Bytes per_composed_point = 512;
    for (std::size_t nest = 0; nest < setup.nests().size(); ++nest)
        if ((*setup.kernels)[nest].empty())
            plan.memory += per_composed_point * setup.sizes[setup.nests()[nest].location];
    Bytes largest_halo = 0;
    for (const auto* by_stage : {&setup.extents.before, &setup.extents.after})
        for (const auto& needs : *by_stage)
            for (const auto& [region, variables] : needs) {
                Bytes halo = 0;
                for (const std::size_t n : variables)
                    halo += setup.levels_of(n) * bytes_of(setup.variable(n).type(setup.types()));
                halo *= setup.domain->halo_points(setup.extents.regions, region);
                plan.memory += exchange_memory(halo, setup.levels());
                largest_halo = std::max(largest_halo, halo);
            }

    Index largest_entry = 0;
    for (std::size_t nest = 0; nest < setup.nests().size(); ++nest)
        for (const Kernel& kernel : (*setup.kernels)[nest])
            for (const codegen::Gather& gather : kernel.gathers) {
                const Index own = setup.sizes[gather.connectivity->from];
                const Index of_studies = setup.choice.has_e2ecv
                                             ? own * std::ranges::max(kernel.arguments, {}, &Argument::rows).rows
                                         : setup.variant().is_study() ? own
                                                                      : 0;
                largest_entry = std::max({largest_entry, setup.sizes[gather.connectivity->to], of_studies});
            }
    const bool is_fortran = setup.choice.file == codegen::Language::fortran;
    if (is_fortran) largest_entry = 2 * setup.sizes[Location::edge]; // with any padding
    if (setup.model || setup.variant().is_fused) largest_entry = std::max(largest_entry, setup.sizes[Location::edge]);
    const bool has_32_bits = setup.variant().is_on_gpu() || is_fortran || setup.model || setup.variant().is_fused ||
                             (!setup.variant().needs_lattice() && !setup.choice.has_long_indices);
    if (has_32_bits && largest_entry > limits::table_entries)
        return harness::Refusal{fmt::format(
            "a tile would take {} of memory, and has more points than its 32-bit table can number; use more ranks",
            format_bytes(plan.memory))};
    return halo_refusal(largest_halo);
}

} // namespace torusbench::workloads::on_mesh
