#pragma once

#include "bench/workload.hpp"

namespace torusbench {

Workload advection_workload();

} // namespace torusbench
