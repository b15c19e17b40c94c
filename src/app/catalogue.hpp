#pragma once

#include "bench/workload.hpp"
#include "workloads/nabla4/workload.hpp"

#include <vector>

namespace torusbench {

/// Every workload. A new one is a line here.
inline std::vector<Workload> catalogue() { return {nabla4::workload()}; }

} // namespace torusbench
