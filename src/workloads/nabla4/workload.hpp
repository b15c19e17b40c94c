#pragma once

#include "bench/workload.hpp"

namespace torusbench::nabla4 {

Workload workload();

} // namespace torusbench::nabla4
