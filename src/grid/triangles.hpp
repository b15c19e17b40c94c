#pragma once

#include "grid/connectivity.hpp"

namespace torusbench {

using Triangle = std::array<std::int32_t, 3>;

/// The grid that these cells form, with up to six at a vertex. Edges are numbered and directed as the cells first name
/// them. If all cells turn the same way, a vertex's edges do too.
Connectivity tables_of_triangles(const std::vector<Triangle>& cells);

} // namespace torusbench
