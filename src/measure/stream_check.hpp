#pragma once

#include "bench/plan.hpp"
#include "core/counter.hpp"
#include "parallel/job.hpp"

#include <map>
#include <vector>

namespace torusbench {

/// Finds out what share of each stream's cache lines the miss events see, on rank 0 alone. Collective.
void check_against_streams(const Job& job, const std::map<Move, Plan>& streams, std::vector<Event>& events);

} // namespace torusbench
