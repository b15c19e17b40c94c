#pragma once

#include "bench/workload.hpp"
#include "halo/strategies.hpp"

#include <vector>

namespace torusbench {

/// Every workload, each able to use these strategies.
std::vector<Workload> catalogue(const Strategies& strategies);

} // namespace torusbench
