#pragma once

#include "grid/connectivity.hpp"

namespace torusbench {

/// Throws a message that names the table and the element, unless the tables agree with each other.
void check_consistency(const Connectivity& grid);

} // namespace torusbench
