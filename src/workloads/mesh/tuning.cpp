#include "workloads/mesh/tuning.hpp"

namespace torusbench {
namespace {

/// The widest kfirst block whose reused rows stay in the cache.
Index kfirst_row(const Setup& setup, const Job& job, Index longest_row) {
    const Bytes column = setup.levels() * bytes_of(RealTypes(setup.wanted.problem.precision).wp);
    const Index in_l2 = job.places.front().hardware.l2_bytes / column;
    // Three rows of two vertex fields, or two rows of edges. Shorter rows cost more than they save.
    if (!setup.fused) return std::max<Index>(in_l2 / 6, 32);
    // A strip recomputes its sides, which below 64 vertices costs more than keeping its rows in the L3.
    constexpr Index rows_of_rings_and_input = 45;
    const Index in_l3 = job.l3_share / job.threads / column;
    const Index widest =
        std::max(in_l2 / rows_of_rings_and_input, std::clamp<Index>(in_l3 / rows_of_rings_and_input, 16, 64));
    return ceil_div(longest_row, ceil_div(longest_row, widest));
}

} // namespace

Values Tuning::as_parameters() const {
    Values values{{"stores", name_of(stores)}, {"prefetch", prefetch}, {"block_x", block.nx}, {"block_y", block.ny}};
    if (prefetch_rows) values["prefetch_rows"] = *prefetch_rows;
    return values;
}

std::vector<Parameter> tuning_parameters(bool fused) {
    constexpr Index largest_block = Index{1} << 30;
    std::vector all{
        choice_parameter("stores", "streaming stores bypass the caches",
                         {automatic, name_of(Stores::normal), name_of(Stores::streaming)}),
        prefetch_parameter(),
        or_automatic(integer_parameter("block_x", "a cache block's vertices in x; 0 for all", 0, 0, largest_block)),
        or_automatic(integer_parameter("block_y", "a cache block's vertices in y; 0 for all", 0, 0, largest_block))};
    if (fused)
        all.push_back(
            or_automatic(integer_parameter("prefetch_rows", "rows of the input to fetch ahead; 0 for none", 0, 0, 16)));
    return all;
}

std::variant<Tuning, Refusal> choose_tuning(const Setup& setup, const Job& job) {
    const Case& wanted = setup.wanted;
    const VectorUnit unit = vector_unit();
    const bool ifirst = setup.storage.arrangement == Arrangement::ifirst;
    const Bytes footprint = setup.traffic().bytes() + setup.intermediate_bytes();
    const auto largest =
        job.world.max({static_cast<double>(footprint), static_cast<double>(setup.domain->longest_row())});
    const auto longest_row = static_cast<Index>(largest[1]);
    // Streaming stores and prefetches only cost time while the data stays in the cache.
    const bool outgrows_cache = largest[0] > static_cast<double>(job.l3_share);

    const std::string& stores = wanted.choice("stores");
    const bool streaming =
        stores == automatic ? outgrows_cache && unit.has_streaming_stores : stores == name_of(Stores::streaming);
    if (streaming && !unit.has_streaming_stores)
        return Refusal{fmt::format("the vector target {} has no streaming stores", unit.target)};

    Tuning tuning;
    tuning.stores = streaming ? Stores::streaming : Stores::normal;
    // ifirst reads a dozen streams at once and kfirst three, so that each looks less far ahead.
    tuning.prefetch = wanted.integer_or("prefetch", !outgrows_cache || setup.fused ? 0 : ifirst ? 384 : 2048);
    if (setup.fused) tuning.prefetch_rows = wanted.integer_or("prefetch_rows", outgrows_cache ? 1 : 0);
    // kfirst keeps three rows of columns in the L2, and ifirst the coefficients of about 1,000 vertices.
    tuning.block.ny = wanted.integer_or("block_y", ifirst ? 512 : kfirst_row(setup, job, longest_row));
    const Index row = tuning.block.ny > 0 ? std::min(tuning.block.ny, longest_row) : longest_row;
    tuning.block.nx = wanted.integer_or("block_x", ifirst ? std::max<Index>(1, 1024 / row) : 0);
    tuning.row_alignment = ifirst ? unit.width / bytes_of(RealTypes(wanted.problem.precision).wp) : 1;
    return tuning;
}

} // namespace torusbench
