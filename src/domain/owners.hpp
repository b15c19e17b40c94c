#pragma once

#include "grid/connectivity.hpp"

#include <cstdint>
#include <vector>

namespace torusbench {

/// The part of each vertex of any grid, from METIS. Every part gets a vertex, if there are enough.
std::vector<std::int32_t> owners_of_vertices(const Connectivity& grid, int parts);

} // namespace torusbench
