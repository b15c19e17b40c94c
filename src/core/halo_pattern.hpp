#pragma once

#include "core/index.hpp"

#include <vector>

namespace torusbench {

/// What a rank swaps with one other rank, or with itself. The n-th point that one side sends is the
/// n-th that the other receives.
struct HaloNeighbour {
    int rank = 0;
    std::vector<Index> send;
    std::vector<Index> receive;
};

/// One entry per distinct neighbour, on however many sides it lies.
using HaloPattern = std::vector<HaloNeighbour>;

} // namespace torusbench
