#pragma once

#include "bench/workload.hpp"
#include "halo/strategies.hpp"

namespace torusbench {

Workload stencil_workload(const Strategies& strategies);

} // namespace torusbench
