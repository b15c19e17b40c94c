#include "workloads/stream/limit.hpp"

#include "workloads/cache_parameters.hpp"
#include "workloads/stream/loop.hpp"

#include <set>

namespace torusbench {

std::vector<Plan> limit_plans(const Job& job, const Traffic& traffic) {
    std::vector<Plan> plans;
    const auto add = [&](const StreamLoop& shape) { plans.push_back(plan_stream_like(job, traffic, shape)); };
    const Stores cheapest = vector_unit().has_streaming_stores ? Stores::streaming : Stores::normal;
    // Many streams suit the hardware's prefetchers, and few the software's.
    for (const Stores stores : std::set{Stores::normal, cheapest}) {
        add({.streams = 4, .stores = stores});
        add({.streams = 2, .prefetch = 512, .stores = stores});
    }
    // The kernels fetch this far ahead, and would beat the loops above on Zen 5.
    add({.streams = 2, .prefetch = far_prefetch, .stores = cheapest});
    return plans;
}

} // namespace torusbench
