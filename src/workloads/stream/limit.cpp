#include "workloads/stream/limit.hpp"

#include "workloads/stream/loop.hpp"

namespace torusbench {

std::vector<Plan> limit_plans(const Job& job, const Traffic& traffic) {
    // Many streams suit the hardware's prefetchers, and few the software's.
    std::vector<Plan> plans;
    for (const Stores stores : {Stores::normal, Stores::streaming})
        if (stores == Stores::normal || vector_unit().has_streaming_stores)
            for (const auto& [streams, prefetch] : {std::pair<Index, Bytes>{4, 0}, {2, 512}})
                plans.push_back(
                    plan_stream_like(job, traffic, {.streams = streams, .prefetch = prefetch, .stores = stores}));
    return plans;
}

} // namespace torusbench
