#pragma once

#include "bench/plan.hpp"

namespace torusbench {

/// What one thread has of each cache under a search's load. 0 where there is none.
struct ThreadCaches {
    Bytes l1 = 0;
    Bytes l2 = 0;
    Bytes l3 = 0;
};

/// Whether the cache sizes alone show that `candidate` cannot beat the default.
bool is_hopeless(const Plan& candidate, const Plan& usual, CacheState state, const ThreadCaches& caches, int threads);

} // namespace torusbench
