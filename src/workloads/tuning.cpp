#include "workloads/tuning.hpp"

namespace torusbench {
namespace {

constexpr const char* automatic = "auto";

Parameter or_automatic(Parameter parameter) {
    parameter.choices = {automatic};
    parameter.fallback = automatic;
    return parameter;
}

/// The length of which three rows of two fields fill the L2. Shorter rows than 32 cost more than they save.
Index columns_in_l2(const Job& job, Bytes column) {
    return std::max<Index>(job.places.front().hardware.l2_bytes / column / 6, 32);
}

} // namespace

std::string name_of(Stores stores) { return stores == Stores::normal ? "normal" : "streaming"; }

Values Tuning::as_parameters() const {
    return {{"stores", name_of(stores)}, {"prefetch", prefetch}, {"block_x", block.nx}, {"block_y", block.ny}};
}

std::vector<Parameter> tuning_parameters() {
    constexpr Index largest_block = Index{1} << 30;
    return {
        choice_parameter("stores", "streaming stores bypass the caches",
                         {automatic, name_of(Stores::normal), name_of(Stores::streaming)}),
        or_automatic(integer_parameter("prefetch", "bytes to fetch ahead; 0 for none", 0, 0, Index{1} << 20)),
        or_automatic(integer_parameter("block_x", "a cache block's vertices in x; 0 for all", 0, 0, largest_block)),
        or_automatic(integer_parameter("block_y", "a cache block's vertices in y; 0 for all", 0, 0, largest_block))};
}

std::variant<Tuning, Refusal> choose_tuning(const Case& wanted, const Job& job, Arrangement arrangement, Extent tile,
                                            const Traffic& traffic, ValueType real) {
    const VectorUnit unit = vector_unit();
    const bool ifirst = arrangement == Arrangement::ifirst;
    const auto largest = job.world.max({static_cast<double>(traffic.bytes()), static_cast<double>(tile.ny)});
    // Streaming stores and prefetches only cost time while the data stays in the cache.
    const bool outgrows_cache = largest[0] > static_cast<double>(job.l3_share);
    const auto given_or = [&](const char* name, Index otherwise) {
        return wanted.parameters.at(name) == Value(automatic) ? otherwise : wanted.integer(name);
    };

    const std::string& stores = wanted.choice("stores");
    const bool streaming =
        stores == automatic ? outgrows_cache && unit.has_streaming_stores : stores == name_of(Stores::streaming);
    if (streaming && !unit.has_streaming_stores)
        return Refusal{fmt::format("the vector target {} has no streaming stores", unit.target)};

    Tuning tuning;
    tuning.stores = streaming ? Stores::streaming : Stores::normal;
    // ifirst reads a dozen streams at once and kfirst three, so that each looks less far ahead.
    tuning.prefetch = given_or("prefetch", !outgrows_cache ? 0 : ifirst ? 384 : 2048);
    // kfirst keeps three rows of columns in the L2, and ifirst the coefficients of about 1,000 vertices.
    tuning.block.ny = given_or("block_y", ifirst ? 512 : columns_in_l2(job, wanted.problem.levels * bytes_of(real)));
    const auto longest_row = static_cast<Index>(largest[1]);
    const Index row = tuning.block.ny > 0 ? std::min(tuning.block.ny, longest_row) : longest_row;
    tuning.block.nx = given_or("block_x", ifirst ? std::max<Index>(1, 1024 / row) : 0);
    tuning.row_alignment = ifirst ? unit.width / bytes_of(real) : 1;
    return tuning;
}

} // namespace torusbench
