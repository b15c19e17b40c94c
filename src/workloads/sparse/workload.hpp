#pragma once

#include "bench/workload.hpp"
#include "halo/strategies.hpp"

namespace torusbench {

/// The sparse product of an implicit Runge-Kutta step on the grid's vertices, in three formats.
Workload spmv_workload(const Strategies& strategies);

} // namespace torusbench
