#pragma once

#include "core/case.hpp"
#include "grid/connectivity.hpp"
#include "grid/vector.hpp"

#include <vector>

namespace torusbench {

/// A generated grid that is no torus. Its cells turn anticlockwise.
struct Surface {
    Connectivity tables;
    std::vector<Vector> vertices; ///< on the unit sphere, or in the plane with edges of length 1
    GridChoice choice;
};

/// For a plane or a sphere.
Surface generate(const GridChoice& grid);

/// What `generate` would give, without the work. Refuses a grid past the limit.
GridSummary summarise(const GridChoice& grid);

} // namespace torusbench
