#pragma once

#include "grid/connectivity.hpp"

#include <cstdint>

namespace torusbench::testing {

Connectivity tables_of(const Lattice& lattice);

/// The same grid as another generator might give it: all points renumbered, and all slots in another order.
Connectivity shuffled(Connectivity grid, std::uint64_t seed);

/// The grid that these triangles form, which may be open or any closed surface.
Connectivity tables_of_triangles(const std::vector<std::array<std::int32_t, 3>>& cells);

/// The smallest closed grid that is no torus.
Connectivity tetrahedron();

} // namespace torusbench::testing
