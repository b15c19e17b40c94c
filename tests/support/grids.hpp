#pragma once

#include "grid/triangles.hpp"

#include <cstdint>

namespace torusbench::testing {

Connectivity tables_of(const Lattice& lattice);

/// The same grid as another generator might give it: all points renumbered, and all slots in another order.
Connectivity shuffled(Connectivity grid, std::uint64_t seed);

/// A plane or a sphere, as `--grid` names it.
Connectivity generated(const std::string& name);

/// Without about a sixth of its cells, so that it has coasts, islands, and vertices where two coasts touch.
Connectivity with_holes(const Connectivity& grid, std::uint64_t seed);

/// The smallest closed grid that is no torus.
Connectivity tetrahedron();

} // namespace torusbench::testing
