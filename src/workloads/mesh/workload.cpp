#include "base/limits.hpp"
#include "codegen/built_in.hpp"
#include "codegen/composition.hpp"
#include "codegen/prelude/gpu.hpp"
#include "language/interpreter.hpp"
#include "mesh/files/digest.hpp"
#include "mesh/ordering.hpp"
#include "workloads/built_in.hpp"
#include "workloads/cache_parameters.hpp"
#include "workloads/gpu.hpp"
#include "workloads/halo/field_exchange.hpp"
#include "workloads/mesh/setup.hpp"

#include <filesystem>

namespace torusbench::workloads::on_mesh {
namespace {

using codegen::Kernels;
using codegen::Tables;
using codegen::Traversal;
using language::Exchanging;

Parameter switch_parameter(const char* name, const char* help, Index fallback) {
    return with_trials(integer_parameter(name, help, fallback, 0, 1), {0, 1});
}

constexpr auto tables_parameter = "tables";

/// In the order of `Tables`.
Names kinds_of_tables() { return {"stored", "chased", "composed"}; }

Tables tables_in(const Case& wanted) {
    if (!wanted.parameters.contains(tables_parameter)) return Tables::stored;
    return static_cast<Tables>(
        find_name(to_text(wanted.parameters.at(tables_parameter)), kinds_of_tables(), "kind of table"));
}

std::vector<Parameter> gpu_parameters(bool has_loop) {
    // Naive threads load a point's coefficients anew for each level, so a block has several, which find them in its
    // cache.
    std::vector all{
        with_trials(integer_parameter("block_edges", "a GPU block's threads along a row of points", 32, 1,
                                      kernel::most_threads),
                    {16, 32, 64, 128, 256}),
        with_trials(integer_parameter("block_rows", "its threads across those rows; edges have 3 to a row of vertices",
                                      has_loop ? 6 : 3, 1, kernel::most_threads),
                    {1, 3, 6, 9, 12}),
        with_trials(integer_parameter("block_levels", "its threads along the levels", has_loop ? 1 : 4, 1,
                                      kernel::most_threads_in_z),
                    {1, 2, 4, 8, 16})};
    if (has_loop)
        all.push_back(with_trials(
            integer_parameter("levels_per_thread", "the levels that a GPU's thread computes", 20, 1, limits::levels),
            {4, 8, 12, 16, 20, 40, 80}));
    return all;
}

std::vector<Parameter> parameters_of(const MeshVariant& variant, const MeshProgram& program) {
    std::vector<Parameter> all;
    const bool in_blocks = variant.arrangement == Arrangement::nproma;
    if (in_blocks) all = {nproma_parameter()};
    if (in_blocks && variant.access == Access::table && !variant.is_simd())
        all.push_back(switch_parameter("loop_exchange", "1 puts the level loop innermost", 1));
    if (variant.is_simd()) all.insert(all.end(), {stores_parameter(), prefetch_parameter()});
    if (variant.is_simd() && !in_blocks)
        all.insert(all.end(), {block_parameter('x', {1, 2, 4, 8, 16, 32, 64, 0}),
                               block_parameter('y', {16, 32, 64, 128, 256, 512, 1024, 0})});
    if (variant.is_fused) all.push_back(prefetch_rows_parameter());
    if (variant.is_on_gpu()) all = gpu_parameters(variant.traversal == Traversal::gpu_kloop);
    const bool needs_rows = variant.is_fused || (in_blocks && !variant.is_icons() && !variant.is_simd());
    if ((variant.access == Access::table || variant.access == Access::gtfn) && !needs_rows)
        all.push_back(order_parameter());
    if (variant.access == Access::table && variant.traversal == Traversal::plain && program.has_studies) {
        all.push_back(with_trials({"index_bits", "the size of a table's entries", Index{32}, {"32", "64"}}, {32, 64}));
        all.push_back(
            with_trials(choice_parameter("e2ecv", "how a slot's coefficients are found", {"computed", "table"}),
                        {"computed", "table"}));
    }
    if (variant.is_fused || (variant.access == Access::table && !variant.is_on_gpu()))
        all.push_back(choice_parameter(tables_parameter,
                                       "chased follows E2C2V through shorter tables; composed joins two linear stages",
                                       kinds_of_tables()));
    if (variant.access != Access::periodic && !variant.is_on_gpu())
        all.push_back(switch_parameter("overlap", "1 computes the interior while messages travel", 0));
    if (variant.access != Access::periodic && !variant.is_on_gpu() && !variant.is_fused)
        all.push_back(
            integer_parameter(recompute_parameter, "1 exchanges one deeper halo, and computes into it", 0, 0, 1));
    if (!in_blocks && !variant.is_on_gpu() && !variant.is_study())
        all.insert(all.end(),
                   {integer_parameter("convert", "1 converts from and to ICON's layout in each call", 0, 0, 1),
                    integer_parameter("convert_nproma", "the points per block of that layout", 16, 1, Index{1} << 24)});
    return all;
}

Lineage lineage_of(const MeshVariant& variant) {
    if (*variant.parent != '\0')
        return {variant.access == Access::table && !variant.is_fused ? "" : variant.parent, variant.parent,
                variant.change};
    if (variant.is_on_gpu()) return {"", "", "", "the naive kernel"};
    return {"", "", "", "ICON today", "for data that is already in its layout"};
}

std::optional<std::string> why_no_gtfn() {
    if (kernel::has_gtfn()) return std::nullopt;
    return "this build found no GridTools; docs/building.md says how to add it";
}

PointOrder usual_order(const MeshVariant& variant, bool has_tiles) {
    const bool is_renumbered = variant.arrangement == Arrangement::nproma && !variant.is_icons();
    return is_renumbered ? PointOrder::per_orientation : mesh::usual_order(variant.arrangement, has_tiles);
}

bool is_set_to(const Case& wanted, const std::string& name, const Value& value) {
    return wanted.parameters.contains(name) && wanted.parameters.at(name) == value;
}

/// The same on all ranks.
std::optional<harness::Refusal> refusal_of(const MeshVariant& variant, const Case& wanted, const mesh::Domain& domain) {
    if (!domain.is_lattice() && variant.needs_lattice())
        return harness::Refusal{
            fmt::format("{} is no regular torus, so strides do not reach every neighbour. {}", domain.name(),
                        variant.is_on_gpu() ? "Use the unstructured variants"
                                            : "hybrid-ifirst-simd and hybrid-kfirst-simd use them wherever they do")};
    if (!domain.has_tiles() && variant.needs_tile())
        return harness::Refusal{"it works on rectangles, which only --partition tiles gives"};
    if (const auto reason = why_no_gtfn(); reason && variant.access == Access::gtfn) return harness::Refusal{*reason};
    if (wanted.problem.precision != Precision::all_double) {
        if (variant.is_study()) return harness::Refusal{"it exists only in double"};
        if (is_set_to(wanted, "index_bits", Index{64}) || is_set_to(wanted, "e2ecv", "table"))
            return harness::Refusal{"with index_bits=64 or e2ecv=table it exists only in double"};
    }
    if (variant.access == Access::periodic && domain.owned()[Location::vertex] < domain.counts()[Location::vertex])
        return harness::Refusal{"it needs the whole grid on a rank. Add --mode replicate"};
    if (variant.access == Access::periodic && wanted.times_halo())
        return harness::Refusal{"the periodic variants have no halo, so they run only with --halo none", true};
    for (const char* name : {"overlap", recompute_parameter})
        if (is_set_to(wanted, name, Index{1}) && !wanted.times_halo())
            return harness::Refusal{fmt::format("{}=1 cannot run with --halo none, which times no exchange. Name a "
                                                "strategy, such as --halo isend",
                                                name),
                                    true};
    if (!variant.is_on_gpu()) return std::nullopt;
    if (wanted.times_halo())
        return harness::Refusal{"the GPU variants fill their halos once, and time no exchange. Use --halo none"};
    if (wanted.problem.cache != CacheState::warm)
        return harness::Refusal{"--cache cold and step are states of the CPU's caches. Use --cache warm"};
    const Triple block{wanted.integer("block_edges"), wanted.integer("block_rows"), wanted.integer("block_levels")};
    if (volume_of(block) <= kernel::most_threads) return std::nullopt;
    return harness::Refusal{
        fmt::format("{} cannot have block_edges={} block_rows={} block_levels={}, whose product is over {}",
                    wanted.variant, block[0], block[1], block[2], kernel::most_threads),
        true};
}

/// The reads of a nest that `tables=chased` follows.
std::vector<mesh::Chain> chains_in(const language::Nest& nest) {
    std::vector<mesh::Chain> chains;
    for (const language::Loop& loop : nest.loops)
        for (const language::Read& load : loop.loads)
            if (const auto chain = load.through == nullptr ? std::nullopt : mesh::chain_of(*load.through))
                chains.push_back(*chain);
    return chains;
}

std::optional<std::string> why_not_with(Tables tables, const MeshVariant& variant, const MeshProgram& program,
                                        const mesh::Domain& domain) {
    if (tables == Tables::stored) return std::nullopt;
    if (variant.is_fused != (tables == Tables::composed))
        return variant.is_fused ? "the fused variants have no tables=chased"
                                : "only the fused variants have tables=composed";
    if (tables == Tables::chased) {
        if (!std::ranges::all_of(program.schedule.nests, &std::vector<mesh::Chain>::empty, chains_in))
            return std::nullopt;
        return program.name +
               " reads none of the chains that tables=chased follows: E2C2V, E2C2E, C2E2C2E and C2E2C2E2C";
    }
    if (contains(composable_nests(program, domain.gaps()), true)) return std::nullopt;
    return fmt::format("tables=composed needs a linear stage that only linear stages read, with values at all points. "
                       "On {}, {} has none",
                       domain.name(), program.name);
}

/// Without `presence`, all points have values.
Traffic traffic_of(const MeshProgram& program, const Problem& problem, const Counts& computed,
                   const Presence* presence = nullptr) {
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

/// Of the arrays that only pass values on, without their halos. Or what rings have for each vertex of a row.
Bytes intermediate_bytes(const Setup& setup, bool per_vertex_of_a_ring = false) {
    std::map<std::string, Bytes> by_key;
    for (const language::Nest& nest : setup.nests())
        for (const Kernel& kernel : (*setup.kernels)[&nest - setup.nests().data()])
            for (const std::size_t n : kernel.stores) {
                if (!setup.is_in_ring(n) && setup.variable(n).role == language::Role::output) continue;
                const Index width =
                    per_vertex_of_a_ring ? 1 : setup.space.threads * (setup.row_length() + 2 * setup.fusion.margin);
                const Index points =
                    setup.is_in_ring(n) ? setup.fusion.rows[setup.program->nest_of[n]] * kinds_of(nest.location) * width
                                        : setup.domain->owned()[nest.location];
                by_key[setup.field(n).key] =
                    points * setup.levels_of(n) * bytes_of(setup.variable(n).type(setup.types()));
            }
    for (const std::size_t output : setup.program->program.with_role(language::Role::output))
        if (!setup.is_in_ring(output)) by_key.erase(setup.field(output).key);
    Bytes bytes = 0;
    for (const Converted& field : per_vertex_of_a_ring ? std::vector<Converted>{} : setup.converted())
        bytes += setup.domain->owned()[field.own.location.value()] * field.own.shape.layout.levels *
                 bytes_of(field.own.shape.type);
    for (const auto& array : by_key) bytes += array.second;
    return bytes;
}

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
    // A fused strip recomputes its sides, which below 64 vertices costs more than keeping its rows in the L3.
    const Index widest =
        setup.variant().is_fused ? std::max(in_l2, std::clamp<Index>(in_l3, 16, 64)) : std::max<Index>(of_a_stage, 48);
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

/// Decides the parameters of a `-simd` variant, in both. They depend on the layout and never on the access, so that a
/// table variant and its strided partner get the same. Collective, so that `auto` means the same on all ranks.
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
    const auto stores =
        choose_stores(wanted, from_memory && (!in_blocks || kernel::generated_vector_bytes() >= cache_line));
    if (const auto* refusal = std::get_if<harness::Refusal>(&stores)) return *refusal;
    // Blocks that do not end with a cache line would have it written in parts.
    setup.streams = std::get<machine::Stores>(stores) == machine::Stores::streaming &&
                    (!in_blocks || setup.space.storage.nproma * setup.space.storage.narrowest_value % cache_line == 0);
    // ifirst reads a dozen streams at once and kfirst three, so that each looks less far ahead.
    setup.prefetch = wanted.integer_or("prefetch", !prefetches || is_fused ? 0
                                                   : ifirst                ? 384
                                                   : in_blocks             ? 1024
                                                                           : far_prefetch);
    if (is_fused)
        plan.parameters["prefetch_rows"] = setup.prefetch_rows = wanted.integer_or("prefetch_rows", prefetches ? 1 : 0);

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

/// Sets the plan's memory, unless the arrays are past a limit.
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

codegen::KernelHeader header_for(const MeshProgram& program, const MeshVariant& variant, const Case& wanted,
                                 const std::string& path) {
    codegen::KernelHeader header{codegen::language_of(path), program.name, &variant, wanted.problem.precision};
    // Some go with a halo strategy, which is no part of a kernel.
    for (const auto& [name, value] : wanted.parameters)
        if (codegen::KernelHeader::is_fixed(name) || (contains(wanted.changed, name) && name != "overlap" &&
                                                      name != recompute_parameter && name != tables_parameter))
            header.settings[name] = to_text(value);
    return header;
}

/// Enough for all variants, so that they share a domain, and for the reference of what absent ranks would send.
mesh::Reach reach_for(const MeshProgram& program, bool may_lack_ranks) {
    const auto reach_if = [&](Exchanging exchanging) {
        return mesh::reach_of(extents_of(program.program, program.schedule, exchanging, {1, true}).regions);
    };
    const mesh::Reach exchanged = reach_if(Exchanging::in_each_call);
    mesh::Reach reach = reach_if(Exchanging::only_inputs);
    for (const auto depth : {&mesh::Reach::around_vertices, &mesh::Reach::around_cells, &mesh::Reach::on_tile}) {
        reach.*depth = may_lack_ranks ? reach.*depth + exchanged.*depth : std::max(reach.*depth, exchanged.*depth);
        // `has` asks for the neighbours of the outermost points too.
        reach.*depth = depth == &mesh::Reach::on_tile ? std::max(reach.*depth, mesh::least_reach + 2)
                                                      : std::max(reach.*depth + 1, mesh::least_reach);
    }
    return reach;
}

/// Plans the cases of one program, and keeps what they share.
class Planner : public std::enable_shared_from_this<Planner> {
public:
    Planner(MeshProgram own, std::shared_ptr<MeshResources> resources)
        : program(std::make_shared<const MeshProgram>(std::move(own))), resources_(std::move(resources)) {}

    std::shared_ptr<const mesh::Domain> domain_of(const Problem& problem, const machine::Job& job,
                                                  bool listed = false) {
        return resources_->domains.get(job.world, problem, reach_for(*program, problem.job_ranks > 0), listed);
    }

    /// Of a user's file, which runs as the variant that it came from.
    harness::Variant variant_of(const std::string& path, const machine::Job& job) {
        const std::shared_ptr<OwnKernel> own = resources_->own_kernel(job.world, path);
        const codegen::KernelHeader& header = own->header;
        harness::Variant variant{own->name,
                                 "",
                                 {header.variant->name, header.variant->name, std::filesystem::path(path).filename()},
                                 {},
                                 {}};
        variant.file = path;
        job.world.together([&] {
            variant.parameters = own->parameters_from(parameters_of(*header.variant, *program));
            Kernels kernels;
            for (const Kernel& routine : routines_of(header, *program, path)) kernels.push_back({routine});
            own_kernels_[own.get()] = std::make_shared<const Kernels>(std::move(kernels));
        });
        own->compile(job);
        variant.plan = [planner = shared_from_this(), own](const Case& wanted,
                                                           const machine::Job& own_job) -> harness::Planned {
            if (const auto refusal = own->refusal_of(wanted)) return *refusal;
            if (tables_in(wanted) != Tables::stored)
                return harness::Refusal{"a kernel file has only tables=stored", true};
            return planner->plan(*own->header.variant, wanted, own_job, own);
        };
        return variant;
    }

    harness::Planned plan(const MeshVariant& variant, const Case& wanted, const machine::Job& job,
                          const std::shared_ptr<const OwnKernel>& own = {}) {
        const auto gpu = variant.is_on_gpu() ? choose_gpu(job) : GpuChoice{};
        if (const auto* refusal = std::get_if<harness::Refusal>(&gpu)) return *refusal;
        if (const auto refusal = refusal_of(variant, wanted, *domain_of(wanted.problem, job))) return *refusal;
        if (const auto reason = why_not_with(tables_in(wanted), variant, *program, *domain_of(wanted.problem, job)))
            return harness::Refusal{*reason, true};
        Setup setup = setup_of(variant, wanted, job, own);

        harness::Plan plan;
        plan.traffic = traffic_of(*program, wanted.problem, setup.computed(), setup.presence.get());
        if (job.world.sum(static_cast<double>(plan.traffic.points)) == 0) {
            const Variable& first = setup.variable(program->program.with_role(language::Role::output).front());
            if (const Location location = first.shape.location.value();
                job.world.sum(static_cast<double>(setup.domain->owned()[location])) == 0)
                return harness::Refusal{
                    fmt::format("the parts that were launched own no {}. Use fewer --job-ranks", name_of(location)),
                    true};
            return harness::Refusal{
                fmt::format("on {} with {}, each point of '{}' ({}:{}) needs a neighbour or a level that is missing. "
                            "`where` spares a branch only by a condition on k, levels, params and has",
                            setup.domain->name(), counted(setup.levels(), "level"), first.name, program->program.file,
                            first.at.line),
                true};
        }
        plan.parameters = wanted.parameters;
        plan.parameters["order"] =
            mesh::name_of(setup.space.storage.order); // of strides too, whose baseline must have the same
        if (is_set_to(wanted, "convert", Index{1})) {
            const PointOrder order = mesh::usual_order(Arrangement::nproma, setup.domain->has_tiles());
            setup.model = {.regions = setup.space.regions,
                           .storage = {Arrangement::nproma, order, wanted.integer("convert_nproma")},
                           .skipped = setup.space.skipped};
            setup.model_sizes = setup.domain->sizes(*setup.model);
        }
        if (const auto refusal = variant.is_simd() ? choose_tuning(job, setup, plan) : std::nullopt) return *refusal;
        setup.sizes = setup.domain->sizes(setup.space);
        const gpu::Device* device = std::get<GpuChoice>(gpu).device.get();
        describe(job, setup, device, plan);
        if (const auto refusal = measure_memory(setup, plan)) return *refusal;

        if (device != nullptr) return on_gpu(job, setup, std::get<GpuChoice>(gpu), std::move(plan));
        if (!own)
            plan.source = [program = program, &variant, wanted](const std::string& path) {
                if (tables_in(wanted) != Tables::stored)
                    throw bad_input("--emit writes kernels only with tables=stored");
                return kernel_file(*program, header_for(*program, variant, wanted, path));
            };
        plan.build = [planner = shared_from_this(), &job, setup,
                      strategy = halo::strategy_of(wanted, resources_->strategies)] {
            return build_instance(job, setup, planner->functions_of(job, setup, nullptr), strategy);
        };
        return plan;
    }

    std::shared_ptr<const MeshProgram> program;

private:
    std::shared_ptr<const Kernels> kernels_of(const codegen::KernelChoice& choice) {
        auto& known =
            kernels_[{choice.variant, choice.precision, choice.gaps, choice.has_lattice_slots, choice.loop_exchange,
                      choice.has_long_indices, choice.has_e2ecv, choice.is_listed, choice.tables}];
        if (!known) known = std::make_shared<const Kernels>(codegen::kernels_of(*program, choice));
        return known;
    }

    Setup setup_of(const MeshVariant& variant, const Case& wanted, const machine::Job& job,
                   const std::shared_ptr<const OwnKernel>& own) {
        const Problem& problem = wanted.problem;
        const PointOrder order = order_in(wanted).value_or(usual_order(variant, domain_of(problem, job)->has_tiles()));
        const auto domain = domain_of(problem, job, !has_rows(order));
        const codegen::KernelChoice choice{&variant,
                                           problem.precision,
                                           domain->gaps(),
                                           domain->has_lattice_slots(),
                                           is_set_to(wanted, "loop_exchange", Index{1}),
                                           is_set_to(wanted, "index_bits", Index{64}),
                                           is_set_to(wanted, "e2ecv", "table"),
                                           own ? std::optional(own->header.language) : std::nullopt,
                                           !domain->tile(),
                                           tables_in(wanted)};
        const Exchanging exchanging = variant.is_fused || is_set_to(wanted, recompute_parameter, Index{1})
                                          ? Exchanging::only_inputs
                                      : wanted.times_halo() ? Exchanging::in_each_call
                                                            : Exchanging::once;
        // ICON's exchanges fill its whole halo.
        language::Extents extents = extents_of(program->program, program->schedule, exchanging,
                                               {domain->basis() == Location::cell ? 1 : 0, domain->has_absent_parts()});
        std::optional<std::size_t> chased_cells;
        if (choice.tables == Tables::chased) {
            chased_cells = extents.regions.size();
            mesh::Region& cells = extents.regions.emplace_back(mesh::Region{Location::cell});
            for (std::size_t nest = 0; nest < extents.of_nest.size(); ++nest)
                for (const mesh::Chain& chain : chains_in(program->schedule.nests[nest]))
                    cells.readers.push_back({extents.of_nest[nest], chain.to_cells});
        }
        const Index lanes = variant.is_on_gpu() ? kernel::gpu_lanes : 1;
        const bool has_floats = std::ranges::any_of(program->program.variables, [&](const Variable& any) {
            return any.shape.location && any.type(RealTypes(problem.precision)) == ValueType::float32;
        });

        return job.world.made_together([&] {
            for (const Variable& variable : program->program.variables)
                for (const language::Node& node : variable.formula)
                    if (node.read.through != nullptr) domain->check(*node.read.through);
            auto& presence = presences_[{domain.get(), problem.levels}];
            if (!presence) presence = std::make_shared<const Presence>(presence_of(*program, *domain, problem.levels));
            auto& known = known_[domain.get()];
            if (!known) known = std::make_shared<KnownValues>();
            // A chain may lead through a cell that has no value itself.
            ByLocation<std::vector<Index>> skipped = presence->skipped;
            if (chased_cells) skipped[Location::cell].clear();
            return Setup{wanted,
                         program,
                         choice,
                         own ? own_kernels_.at(own.get()) : kernels_of(choice),
                         extents,
                         domain,
                         presence,
                         known,
                         Inputs(*program, problem, *domain, resources_->files.get(problem.field_file)),
                         {.regions = extents.regions,
                          .storage = {variant.arrangement, order,
                                      variant.arrangement == Arrangement::nproma ? wanted.integer("nproma") : 1, lanes,
                                      bytes_of(has_floats ? ValueType::float32 : ValueType::float64)},
                          .threads = variant.is_on_gpu() ? 1 : job.threads,
                          .granule = lanes,
                          .seed = problem.seed,
                          .has_no_tables = variant.needs_lattice(),
                          .wraps = variant.access == Access::periodic,
                          .skipped = skipped},
                         own,
                         variant.is_fused ? fusion_of(*program, extents) : Fusion{},
                         chased_cells};
        });
    }

    static kernel::Function* built_in(const machine::Job& job, const std::string& source, const gpu::Device* device) {
        if (job.is_simulated && device == nullptr) return nullptr;
        return device != nullptr ? device->find_built_in(codegen::digest_of(source))
                                 : kernel::find_built_in(codegen::digest_of(source));
    }

    static std::string target_of(const gpu::Device* device) {
        return device != nullptr ? device->properties().architecture : "";
    }

    /// Collective, since it finds the compiler if a kernel needs one.
    void describe(const machine::Job& job, const Setup& setup, const gpu::Device* device, harness::Plan& plan) {
        plan.grid = setup.domain->name();
        plan.digests = setup.domain->digests();
        plan.details = setup.domain->details();
        plan.details["edges_per_rank"] = setup.domain->owned()[Location::edge];
        plan.intermediates = intermediate_bytes(setup);
        // All cases with an exchange are timed alike, whether or not they must rewrite what they send.
        const auto any = [](const auto& by_stage) { return !std::ranges::all_of(by_stage, std::ranges::empty); };
        plan.communicates = plan.consumes_input =
            setup.wanted.times_halo() && (any(setup.extents.before) || any(setup.extents.after));
        if (device == nullptr && (!setup.variant().is_icons() || setup.own))
            plan.details["way"] = setup.model                                          ? convert_layout
                                  : setup.variant().arrangement == Arrangement::nproma ? keep_layout
                                                                                       : change_layout;
        plan.has_phases = setup.wanted.times_halo() || setup.model ||
                          (program->schedule.stages.size() > 1 && !setup.variant().is_fused && device == nullptr);
        plan.overlaps = setup.overlaps();
        if (!program->is_built_in) {
            plan.details["program"] = join(program->program.lines, "\n");
            plan.digests["workload"] = mesh::digest_of_text(to_text(plan.details["program"]));
        }
        if (setup.own) {
            plan.is_users_code = true;
            plan.details.insert({{"kernel", setup.own->path}, {"compiler", setup.own->command}});
            plan.digests["kernel"] = setup.own->digest;
        }
        for (const auto& of_nest : *setup.kernels)
            for (const Kernel& kernel : of_nest)
                for (const std::string& source : kernel.sources) {
                    if (source.empty() || built_in(job, source, device) != nullptr) continue;
                    plan.details["compiler"] = resources_->libraries.command(job, target_of(device));
                    resources_->libraries.announce(standalone(source, setup.variant()), target_of(device));
                }
    }

    Functions functions_of(const machine::Job& job, const Setup& setup, const gpu::Device* device) {
        Functions functions;
        if (setup.own) {
            job.world.together([&] {
                for (const auto& of_nest : *setup.kernels) {
                    const auto entries = setup.own->entries_of(functions.of_loop.size(), of_nest.front());
                    functions.of_loop.push_back({{entries[0], entries[1] != nullptr ? entries[1] : entries[0]}});
                    functions.preparations.push_back(entries[2]);
                }
            });
            return functions;
        }
        const auto function_of = [&](const std::string& source) -> kernel::Function* {
            if (kernel::Function* known = built_in(job, source, device); known != nullptr || source.empty())
                return known;
            const auto library =
                resources_->libraries.library_of(job, standalone(source, setup.variant()), target_of(device));
            functions.libraries.push_back(library);
            return library->entry<kernel::Function>();
        };
        for (const auto& of_nest : *setup.kernels) {
            auto& own = functions.of_loop.emplace_back();
            for (const Kernel& kernel : of_nest)
                own.push_back({function_of(kernel.sources[0]), function_of(kernel.sources[1])});
        }
        return functions;
    }

    harness::Planned on_gpu(const machine::Job& job, const Setup& setup, const GpuChoice& choice, harness::Plan plan) {
        const gpu::Device& device = *choice.device;
        const Bytes bytes = Arena::bytes_for(setup.shapes());
        if (choice.share_of(bytes) > 1)
            return harness::Refusal{
                fmt::format("{} would need {} on a GPU that has {}. Use a smaller grid, or fewer levels",
                            counted(choice.ranks_on_it, "rank"), format_bytes(choice.ranks_on_it * bytes),
                            format_bytes(device.properties().memory))};
        plan.details.insert({{"device", device.properties().name},
                             {"device_l2_bytes", device.properties().l2},
                             {"ranks_per_device", choice.ranks_on_it}});
        if (setup.variant().traversal == Traversal::gpu_kloop)
            plan.clipped["levels_per_thread"] = std::min(setup.wanted.integer("levels_per_thread"), setup.levels());
        plan.device_limits = [&job, choice, traffic = plan.traffic] { return gpu_limit_plans(job, choice, traffic); };
        plan.device_share = choice.share_of(bytes);
        plan.build = [planner = shared_from_this(), &job, setup, &device] {
            return build_gpu_instance(job, setup, planner->functions_of(job, setup, &device), device);
        };
        return plan;
    }

    std::shared_ptr<MeshResources> resources_;
    std::map<std::tuple<const MeshVariant*, Precision, mesh::Gaps, bool, bool, bool, bool, bool, Tables>,
             std::shared_ptr<const Kernels>>
        kernels_;
    std::map<const OwnKernel*, std::shared_ptr<const Kernels>> own_kernels_;
    std::map<std::pair<const mesh::Domain*, Index>, std::shared_ptr<const Presence>> presences_;
    std::map<const mesh::Domain*, std::shared_ptr<KnownValues>> known_;
};

/// What ICON's dynamical core works on in a step.
Bytes state_per_cell_and_level(Precision precision) {
    return precision == Precision::all_double ? 696 : precision == Precision::mixed ? 454 : 348;
}

} // namespace
} // namespace torusbench::workloads::on_mesh

namespace torusbench::workloads {

harness::Workload mesh_workload(codegen::MeshProgram program, const std::string& summary,
                                std::shared_ptr<MeshResources> resources) {
    using namespace on_mesh;
    harness::Workload workload{program.name, summary, {}};
    workload.halos = halo::halo_names(resources->strategies);
    const auto planner = std::make_shared<Planner>(std::move(program), std::move(resources));
    const MeshProgram& own = *planner->program;
    for (const MeshVariant& variant : codegen::mesh_variants) {
        if (!own.suits(variant)) continue;
        const auto is_main = [&](Access with_strides) {
            const bool is_minor =
                variant.arrangement == Arrangement::nproma && variant.has_strides() && !variant.is_simd();
            return !variant.is_on_gpu() && !is_minor &&
                   (variant.access == Access::table || variant.access == with_strides);
        };
        workload.variants.push_back({variant.name, variant.summary, lineage_of(variant), parameters_of(variant, own),
                                     [planner, &variant](const Case& wanted, const machine::Job& job) {
                                         return planner->plan(variant, wanted, job);
                                     },
                                     is_main(Access::strided), is_main(Access::hybrid),
                                     variant.is_on_gpu()              ? why_no_gpu
                                     : variant.access == Access::gtfn ? why_no_gtfn
                                                                      : nullptr,
                                     variant.is_on_gpu()});
        if (variant.arrangement == Arrangement::kfirst && variant.is_simd() && variant.has_strides() &&
            !variant.is_fused)
            workload.variants.back().also_main_with = {{"convert", Index{1}}};
    }
    workload.is_on_lattice = [planner](const Problem& problem, const machine::Job& job) {
        return planner->domain_of(problem, job)->has_tiles();
    };
    workload.model_state = [planner](const Problem& problem, const machine::Job& job) -> Bytes {
        if (planner->program->is_substep) return 0;
        return planner->domain_of(problem, job)->owned()[Location::cell] * problem.levels *
               state_per_cell_and_level(problem.precision);
    };
    workload.bytes_per_vertex = [planner](const Problem& problem) {
        return traffic_of(*planner->program, problem, lattice_counts(1)).bytes() -
               traffic_of(*planner->program, problem, {}).bytes();
    };
    workload.levels_in = [planner](const std::string& path) { return levels_in_field_file(*planner->program, path); };
    if (own.schedule.stages.size() > 1) workload.default_halo = halo::set_up_strategy().name;
    workload.variant_in = [planner](const std::string& path, const machine::Job& job) {
        return planner->variant_of(path, job);
    };
    workload.is_mesh_program = true;
    return workload;
}

} // namespace torusbench::workloads
