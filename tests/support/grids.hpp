#pragma once

#include "mesh/generators.hpp"
#include "support/namespaces.hpp"

#include <cstdint>

namespace torusbench::testing {

/// The same grid as another generator might give it: all points renumbered, and all slots in another order.
Grid shuffled(Grid grid, std::uint64_t seed);

/// A plane or a sphere, as `--grid` names it.
Grid generated(const std::string& name);

/// Without about a sixth of its cells, so that it has coasts, islands, and vertices where two coasts touch.
Grid with_holes(const Grid& grid, std::uint64_t seed);

/// The smallest closed grid that is no torus.
Grid tetrahedron();

} // namespace torusbench::testing
