#pragma once

#include "bench/plan.hpp"
#include "parallel/job.hpp"

#include <vector>

namespace torusbench {

/// Streaming loops with the footprint and the read/write mix of `traffic`. The fastest is the limit.
std::vector<Plan> limit_plans(const Job& job, const Traffic& traffic);

} // namespace torusbench
