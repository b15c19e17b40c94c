#pragma once

#include "grid/part.hpp"

#include <vector>

namespace torusbench {

/// A point, and the numbers of its neighbours in the order that a kernel takes them.
struct LinkedPoint {
    Local point;
    std::array<std::int32_t, 6> neighbours;
};

/// What a strided kernel can walk.
struct RunShape {
    int slots;
    Index period;  ///< each point is like the one this many before it,
    Index step;    ///< but with neighbours whose numbers are higher by this
    Index granule; ///< of a run's start and length
};

/// Finds the runs among points that are to be numbered in this order, by checking every neighbour. What is left at a
/// run's end moves behind later runs until it fills a granule, so nothing needs padding.
std::vector<Range> pack_runs(std::vector<LinkedPoint>& points, const RunShape& shape);

} // namespace torusbench
