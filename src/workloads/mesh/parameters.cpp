#include "base/limits.hpp"
#include "codegen/built_in.hpp"
#include "codegen/composition.hpp"
#include "codegen/prelude/gpu.hpp"
#include "workloads/built_in.hpp"
#include "workloads/cache_parameters.hpp"
#include "workloads/mesh/planning.hpp"

namespace torusbench::workloads::on_mesh {
namespace {

using codegen::Traversal;

Parameter switch_parameter(const char* name, const char* help, Index fallback) {
    return with_trials(integer_parameter(name, help, fallback, 0, 1), {0, 1});
}

/// In the order of `Tables`.
Names kinds_of_tables() { return {"stored", "chased", "composed"}; }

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

bool needs_one_halo(const Case& wanted) {
    return is_set_to(wanted, "overlap", Index{1}) || tables_in(wanted) == Tables::composed;
}

} // namespace

bool fuses_all(const Case& wanted, const MeshProgram& program) {
    if (wanted.choice(fuse_parameter) != automatic) return wanted.choice(fuse_parameter) != between_exchanges;
    // Where exchanges come often, little is left to fuse between them. Where they are rare, one halo would be deep.
    const auto exchanged = extents_of(program.program, program.schedule, language::Exchanging::in_each_call);
    return needs_one_halo(wanted) || 2 * fusion_of(program, exchanged).groups.size() > program.schedule.stages.size();
}

Tables tables_in(const Case& wanted) {
    if (!wanted.parameters.contains(tables_parameter)) return Tables::stored;
    return static_cast<Tables>(
        find_name(to_text(wanted.parameters.at(tables_parameter)), kinds_of_tables(), "kind of table"));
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
    if (variant.is_fused)
        all.insert(
            all.end(),
            {prefetch_rows_parameter(),
             with_trials(choice_parameter(fuse_parameter,
                                          "all stages, on one deep halo, or those between the program's exchanges",
                                          {automatic, "all", between_exchanges}),
                         {"all", between_exchanges})});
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

std::optional<harness::Refusal> refusal_of(const MeshVariant& variant, const Case& wanted, const mesh::Domain& domain) {
    if (!domain.is_lattice() && variant.needs_lattice())
        return harness::Refusal{
            fmt::format("{} is no regular torus, so strides do not reach every neighbour. {}", domain.name(),
                        variant.is_on_gpu() ? "Use the unstructured variants"
                                            : "hybrid-ifirst-simd and hybrid-kfirst-simd use them wherever they do")};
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
    if (is_set_to(wanted, fuse_parameter, between_exchanges) && needs_one_halo(wanted))
        return harness::Refusal{"overlap=1 and tables=composed need fuse=all", true};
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

} // namespace torusbench::workloads::on_mesh
