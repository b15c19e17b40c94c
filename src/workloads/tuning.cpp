#include "workloads/tuning.hpp"

namespace torusbench {

std::string name_of(Stores stores) { return stores == Stores::normal ? "normal" : "streaming"; }

std::vector<Parameter> tuning_parameters(Arrangement arrangement) {
    const bool ifirst = arrangement == Arrangement::ifirst;
    constexpr Index largest_block = Index{1} << 30;
    return {choice_parameter("stores", "auto streams where the data outgrows the rank's L3 share",
                             {"auto", name_of(Stores::normal), name_of(Stores::streaming)}),
            integer_parameter("prefetch", "bytes ahead", ifirst ? 512 : 2048, 0, Index{1} << 20),
            integer_parameter("block_x", "vertices of a cache block in x; 0 for all", ifirst ? 4 : 0, 0, largest_block),
            integer_parameter("block_y", "vertices of a cache block in y; 0 for all", 0, 0, largest_block)};
}

std::variant<Tuning, Refusal> choose_tuning(const Case& wanted, const Job& job, Arrangement arrangement,
                                            const Traffic& traffic, ValueType real) {
    const VectorUnit unit = vector_unit();
    const bool outgrows_cache = job.world.max(static_cast<double>(traffic.bytes())) > static_cast<double>(job.l3_share);
    const std::string& stores = wanted.choice("stores");
    const bool streaming =
        stores == "auto" ? outgrows_cache && unit.has_streaming_stores : stores == name_of(Stores::streaming);
    if (streaming && !unit.has_streaming_stores)
        return Refusal{fmt::format("the vector target {} has no streaming stores", unit.target)};
    return Tuning{streaming ? Stores::streaming : Stores::normal,
                  {wanted.integer("block_x"), wanted.integer("block_y")},
                  wanted.integer("prefetch"),
                  arrangement == Arrangement::ifirst ? std::max<Index>(1, unit.width / bytes_of(real)) : 1};
}

} // namespace torusbench
