#pragma once

#include "bench/workload.hpp"

namespace torusbench {

Workload sweep_workload();

} // namespace torusbench
